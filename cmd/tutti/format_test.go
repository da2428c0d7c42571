package main

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestEveryStoredFormatOpens opens a data folder of each format version, as
// testdata/formats/write.sql made it then. Never rewrite an archive: add one.
func TestEveryStoredFormatOpens(t *testing.T) {
	archives, err := filepath.Glob("testdata/formats/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	want, err := os.ReadFile("testdata/formats/read.out")
	require.NoError(t, err)
	for _, path := range archives {
		archive, err := zip.OpenReader(path)
		require.NoError(t, err)
		data := t.TempDir()
		require.NoError(t, os.CopyFS(data, archive))
		require.NoError(t, archive.Close())
		got, err := run(t, "", "--data", data, "testdata/formats/read.sql")
		require.NoError(t, err, path)
		require.Equal(t, string(want), got, path)
	}
}
