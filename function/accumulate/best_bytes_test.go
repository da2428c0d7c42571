package accumulate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column"
)

func TestBestBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`(aaaaaaa)?[\x00aé]{0,3}`), 1, 6).Draw(t, "texts")
		values := []column.Value{column.Null}
		for _, s := range texts {
			values = append(values, column.TextValue(s))
		}
		rows := rapid.SliceOfN(rapid.Int32Range(0, int32(len(texts))), 0, 8).Draw(t, "repeats")
		for i := range values {
			rows = append(rows, int32(i))
		}
		var v column.Vector
		v.Gather(column.VectorOf(column.Bytea.Type(), values...), rows)
		require.Equal(t, column.TextValue(slices.Max(texts)), v.Value(bestBytes(&v, false)))
		require.Equal(t, column.TextValue(slices.Min(texts)), v.Value(bestBytes(&v, true)))
	})
}
