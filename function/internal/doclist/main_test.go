package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPageIsCurrent(t *testing.T) {
	written, err := os.ReadFile("../../../docs/functions.md")
	require.NoError(t, err)
	require.True(t, string(written) == page(), "docs/functions.md is stale: run go generate ./function/...")
}
