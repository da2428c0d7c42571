package configs

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func load(t *testing.T, yaml string, args ...string) (Settings, error) {
	t.Helper()
	if yaml != "" {
		path := filepath.Join(t.TempDir(), "settings")
		require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
		args = append(args, "--config", path)
	}
	var flags pflag.FlagSet
	ServeFlags(&flags)
	require.NoError(t, flags.Parse(args))
	return Load(&flags)
}

func TestSampleHasTheDefaults(t *testing.T) {
	t.Setenv("APT_CONFIG_FILE", "")
	defaults, err := load(t, "")
	require.NoError(t, err)
	assert.Len(t, defaults.Nodes, runtime.GOMAXPROCS(0))
	sample, err := load(t, "", "--config", "tutti.yaml")
	require.NoError(t, err)
	assert.Equal(t, defaults, sample)
}

func TestPrecedence(t *testing.T) {
	t.Setenv("TUTTI_DATA", "variable")
	t.Setenv("TUTTI_LOG_LEVEL", "debug")
	got, err := load(t, "data: file\nlog-level: error\nmemory: 1.5GiB\nnodes: 3\nallow-unencrypted: true",
		"--data", "flag")
	require.NoError(t, err)
	assert.Equal(t, Settings{
		Data: "flag", LogLevel: slog.LevelDebug, Memory: 3 << 29, Nodes: LocalNodes(3),
		AllowUnencrypted: true, Listen: "127.0.0.1:5433",
		HTTP: "127.0.0.1:5480", HTTPMayMove: true, HTTPNames: []string{}, Cluster: Cluster{ChunkCache: 10 << 30},
	}, got)
}

func TestChoiceOfNodes(t *testing.T) {
	t.Setenv("APT_CONFIG_FILE", "3node.apt")
	check := func(want int, yaml string, args ...string) {
		t.Helper()
		got, err := load(t, yaml, args...)
		require.NoError(t, err)
		assert.Len(t, got.Nodes, want)
	}
	check(3, "")
	check(7, "nodes: 7")
	check(4, "nodes: 7", "--apt-config", "4node.apt")
	check(7, "apt-config: 4node.apt", "--nodes", "7")
}

func TestBadSettings(t *testing.T) {
	for yaml, want := range map[string]string{
		"node: 2":                         `unknown key "node"`,
		"data: {path: x}":                 `unknown key "data.path"`,
		"files: [a, b]":                   `key "files" takes one value`,
		"nodes: 0":                        `nodes: "0" is not a number from 1 to 256`,
		"nodes: many":                     `nodes: "many"`,
		"nodes: 2\napt-config: 2node.apt": "both set",
		"apt-config: missing.apt":         "missing.apt",
		"memory: lots":                    `memory: "lots" is not a size`,
		"memory: -1GiB":                   "is not a size",
		"memory: 1e30GiB":                 "is not a size",
		"memory: 4":                       "less than the least",
		"log-level: loud":                 `log-level: "loud"`,
		"allow-unencrypted: perhaps":      "neither true nor false",
		"data: [":                         "yaml",
	} {
		_, err := load(t, yaml)
		assert.ErrorContains(t, err, want, yaml)
	}
}

func TestAllowedMemory(t *testing.T) {
	check := func(want int64, files ...string) {
		t.Helper()
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:    8388608 kB\nMemFree: 1 kB\n")}}
		for i := 0; i < len(files); i += 2 {
			root[files[i]] = &fstest.MapFile{Data: []byte(files[i+1] + "\n")}
		}
		assert.Equal(t, want, allowedMemory(root))
	}
	check(8 << 30)
	check(8<<30, "proc/self/cgroup", "0::/", "sys/fs/cgroup/memory.max", "max")
	check(1000, "proc/self/cgroup", "0::/a/b", "sys/fs/cgroup/a/b/memory.max", "2000",
		"sys/fs/cgroup/a/memory.max", "1000")
	check(3000, "proc/self/cgroup", "5:cpu:/x\n4:memory:/y", "sys/fs/cgroup/memory/memory.limit_in_bytes", "3000")
	check(8<<30, "proc/self/cgroup", "4:memory:/", "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712")
}
