package decimal

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestRoundedRoot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := uint128{
			rapid.Uint64Max(1<<62-1).Draw(t, "high") * uint64(rapid.IntRange(0, 1).Draw(t, "wide")),
			rapid.Uint64().Draw(t, "low"),
		}
		want := new(big.Int)
		a.toBig(want)
		want.Sqrt(want.Lsh(want, 2)).Add(want, big.NewInt(1)).Rsh(want, 1)
		require.Equal(t, want.Uint64(), a.roundedRoot())
	})
}
