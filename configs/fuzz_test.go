package configs

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseAPT(f *testing.F) {
	sample, err := os.ReadFile("2node.apt")
	require.NoError(f, err)
	f.Add(string(sample))
	f.Add(`{ node n { fastname "a" pools "" "b" resource scratchdisk "s" {pool "sort"} } /* c */ }`)
	f.Fuzz(func(t *testing.T, text string) {
		nodes, err := ParseAPT("test.apt", text)
		if err != nil {
			require.ErrorContains(t, err, "test.apt")
			return
		}
		require.NotEmpty(t, nodes.Working())
	})
}
