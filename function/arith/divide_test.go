package arith

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
)

func TestDividingToRoundAgreesWithRoundingTwice(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	power := func(limit int) int64 { p, _ := decimal.Pow10(r.IntN(limit)); return p }
	for range 50_000 {
		scale, mode := r.IntN(5), decimal.Rounding(r.IntN(4))
		divisor := (1 + r.Int64N(power(18))) * (1 - 2*r.Int64N(2))
		// Many lie at or beside a multiple of half the divisor, where two roundings could differ from one.
		dividend := []int64{
			r.Int64N(power(19)), divisor*r.Int64N(20)/2 + r.Int64N(3) - 1, -r.Int64N(power(19)),
		}[r.IntN(3)]
		a := column.VectorOf(column.Numeric.Type(), column.Value{Word: dividend, Scale: int16(r.IntN(5))})
		b := column.VectorOf(column.Numeric.Type(), column.Value{Word: divisor, Scale: int16(r.IntN(5))})
		var out column.Vector
		out.Reset(column.Numeric.Type(), 1)
		require.NoError(t, DivideToRound(scale, mode)([]*column.Vector{a, b}, &out))
		exact, err := a.Numeric(0).Div(b.Numeric(0))
		require.NoError(t, err)
		if got, want := out.Numeric(0).Round(scale, mode), exact.Round(scale, mode); got.Cmp(want) != 0 {
			t.Fatalf("%s / %s at scale %d in mode %d: got %s, want %s", a.Numeric(0), b.Numeric(0), scale,
				mode, got, want)
		}
	}
}
