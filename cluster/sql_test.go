package cluster

import (
	"flag"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest"
	"github.com/tutti-sql/tutti/sqllogictest/differential"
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
				t.Run(strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file.Name), folder), ".test"),
					func(t *testing.T) {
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

var (
	randomQueries = flag.Int("queries", 750, "how many random queries to run")
	firstSeed     = flag.Uint64("seed", 0, "the first round's seed")
)

// TestRandomQueries compares the hosts' answers with those of one machine.
func TestRandomQueries(t *testing.T) {
	t.Parallel()
	const queriesPerRound = 250
	cluster, options := simulate(t, 2, 1, 2)
	options.ChunkRows = 16
	config := wiretest.Start(t, options).Config(t)
	config.RuntimeParams["apt_distribute"] = "on"
	spread, alone := connect(t, config), connect(t, wiretest.Start(t, session.Options{}).Config(t))
	for i := range *randomQueries / queriesPerRound {
		seed := *firstSeed + uint64(i)
		round := differential.NewRound(seed, alone.PgConn, spread.PgConn)
		for range queriesPerRound {
			outcome, err := round.Next(t.Context())
			require.NoError(t, err)
			require.NotEqual(t, differential.Different, outcome.Verdict, "-seed %d:\n%s", seed, outcome.Reproduction)
		}
	}
	assert.Greater(t, cluster.jobs.Load(), int64(*randomQueries/2))
}
