package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
)

func TestFilesFolderKeepsApartFromTheServersOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("files", 0o700))
	require.NoError(t, os.Symlink("files", "link"))
	disk, err := filepath.Abs("files/disk")
	require.NoError(t, err)

	assert.NoError(t,
		checkFilesFolder(configs.Settings{Files: "files", Data: "files-data", Nodes: configs.LocalNodes(2)}))
	for _, settings := range []configs.Settings{
		{Files: ".", Data: "data"},
		{Files: "files", Data: "files"},
		{Files: "files", Data: "link/data"},
		{Files: "link", Data: "."},
		{Files: "files", Data: "data", TLSKey: "files/key"},
		{Files: "files", Data: "data", Nodes: configs.Nodes{{Disks: []configs.Resource{{Path: disk}}}}},
	} {
		assert.Error(t, checkFilesFolder(settings), "%+v", settings)
	}
}
