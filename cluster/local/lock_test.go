package local

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASecondClusterLeavesTheFolderAlone(t *testing.T) {
	programs, dir := t.TempDir(), t.TempDir()
	for _, name := range []string{"temporal", "weed"} {
		require.NoError(t, os.WriteFile(filepath.Join(programs, name), nil, 0o700))
	}
	t.Setenv("PATH", programs)
	lock, err := lockFolder(dir)
	require.NoError(t, err)
	defer func() { assert.NoError(t, lock.Close()) }()

	_, err = Start(t.Context(), Options{Dir: dir, Hosts: 1, Cores: 1})
	assert.ErrorContains(t, err, "another cluster")
	assert.NoFileExists(t, filepath.Join(dir, "cluster.apt"))
}
