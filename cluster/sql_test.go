package cluster

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/sqllogictest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

// TestSQLFiles runs the SQL test files with all that can leave the server doing so.
func TestSQLFiles(t *testing.T) {
	const folder = "../sqllogictest/testdata/"
	files, err := sqllogictest.Load(folder)
	require.NoError(t, err)
	for name, c := range map[string]struct {
		nodes     []int
		chunkRows int
		settings  map[string]string
	}{
		"uneven-hosts":   {[]int{1, 2, 1}, 64, map[string]string{"apt_batch_rows": "16"}},
		"join-spill":     {[]int{1, 1}, 0, map[string]string{"apt_force_join": "join", "apt_force_spill": "on"}},
		"all-uncombined": {[]int{2, 1}, 64, map[string]string{"apt_disable_combination": "on"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster, options := simulate(t, c.nodes...)
			options.ChunkRows = c.chunkRows
			runner := sqllogictest.Runner{Server: wiretest.Start(t, options).Config(t), Timeout: time.Minute}
			runner.Server.RuntimeParams["apt_distribute"] = "on"
			maps.Copy(runner.Server.RuntimeParams, c.settings)
			for _, file := range files {
				t.Run(strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file.Name), folder), ".test"), func(t *testing.T) {
					report, err := runner.Run(t.Context(), file)
					for _, failure := range report.Failures {
						t.Error(failure)
					}
					require.NoError(t, err)
				})
			}
			assert.Positive(t, cluster.jobs.Load())
			t.Log(cluster.jobs.Load(), "jobs used the hosts")
		})
	}
}
