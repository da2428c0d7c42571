package sqllogictest_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/optimizer"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

type settings = map[string]string

type configuration struct {
	name             string
	nodes, chunkRows int
	settings         settings
}

// throughViews checks that storing a query and printing it keep its meaning.
const throughViews = "through-views"

// configurations are the ways in which every file is run. None may change an answer.
var configurations = append([]configuration{
	{"1-node", 1, 0, nil},
	{"1-node-in-pieces", 1, 64, settings{"apt_force_parallel": "on"}},
	{"2-nodes", 2, 0, nil},
	{throughViews, 2, 0, nil},
	{"5-nodes-parallel", 5, 0, settings{"apt_force_parallel": "on"}},
	{"tiny-batches", 2, 7, settings{"apt_force_parallel": "on", "apt_batch_rows": "3"}},
	{
		"uncombined", 2, 64,
		settings{"apt_force_parallel": "on", "apt_disable_combination": "on", "apt_batch_rows": "16"},
	},
	{
		"lookup-hash", 2, 64,
		settings{"apt_force_parallel": "on", "apt_force_join": "lookup", "apt_force_aggregator": "hash"},
	},
	{"spill", 2, 64, settings{"apt_force_spill": "on", "apt_batch_rows": "64"}},
	{"spill-parallel", 3, 64, settings{"apt_force_spill": "on", "apt_force_parallel": "on", "apt_batch_rows": "16"}},
	{"sparse", 2, 64, settings{"apt_force_join": "sparse"}},
	{"join", 5, 64, settings{"apt_force_parallel": "on", "apt_force_join": "join"}},
	{
		"merge-sort", 2, 64,
		settings{"apt_force_parallel": "on", "apt_force_join": "merge", "apt_force_aggregator": "sort"},
	},
}, withoutOptimizations()...)

// withoutOptimizations has a configuration that lacks each optional rewrite, and one that lacks them all.
func withoutOptimizations() []configuration {
	all := optimizer.Optimizations()
	list := []configuration{{"without-any", 2, 64, settings{"apt_disable_optimizations": strings.Join(all, ",")}}}
	for _, name := range all {
		list = append(list, configuration{
			"without-" + name, 2, 64, settings{"apt_disable_optimizations": name, "apt_force_parallel": "on"},
		})
	}
	return list
}

// TestFiles runs testdata. To run one file one way: -run TestFiles/2-nodes/ddl/views.
func TestFiles(t *testing.T) {
	files, err := sqllogictest.Load("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, c := range configurations {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			server := wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(c.nodes), ChunkRows: c.chunkRows})
			runner := sqllogictest.Runner{
				Server: server.Config(t), Timeout: time.Minute, ThroughViews: c.name == throughViews,
			}
			maps.Copy(runner.Server.RuntimeParams, c.settings)
			for _, file := range files {
				name := strings.TrimPrefix(filepath.ToSlash(file.Name), "testdata/")
				t.Run(strings.TrimSuffix(name, ".test"), func(t *testing.T) {
					report, err := runner.Run(t.Context(), file)
					for _, failure := range report.Failures {
						t.Error(failure)
					}
					require.NoError(t, err)
				})
			}
		})
	}
}
