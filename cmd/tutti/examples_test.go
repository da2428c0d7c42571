package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestExamples compares scripts in examples/ with what psql prints for them on PostgreSQL 18.
func TestExamples(t *testing.T) {
	outputs, err := filepath.Glob("testdata/examples/*.out")
	require.NoError(t, err)
	require.NotEmpty(t, outputs)
	for _, output := range outputs {
		name := strings.TrimSuffix(filepath.Base(output), ".out")
		t.Run(name, func(t *testing.T) {
			want, err := os.ReadFile(output)
			require.NoError(t, err)
			got, err := run(t, "", filepath.Join("..", "..", "examples", name+".sql"))
			require.NoError(t, err)
			assert.Equal(t, string(want), got)
		})
	}
}
