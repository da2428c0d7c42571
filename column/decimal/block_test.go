package decimal

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBlocksAgreeWithDecimals(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	random := func() Decimal {
		m := uint128{r.Uint64() >> r.IntN(160), r.Uint64() >> r.IntN(70)}
		return fromSmall(m, []int{2, r.IntN(8), r.IntN(30), MaxScale / 2}[r.IntN(13)/4], r.IntN(2) == 0)
	}
	operations := []struct {
		block   func(a, b *Block) bool
		decimal func(a, b Decimal) Decimal
	}{{(*Block).Add, Decimal.Add}, {(*Block).Sub, Decimal.Sub}, {(*Block).Mul, Decimal.Mul}}
	for _, op := range operations {
		taken := 0
		for range 30_000 {
			d := random()
			e := []Decimal{random(), d, d.Neg()}[r.IntN(12)/10*(1+r.IntN(2))]
			a, b := Block{Len: 1}, Block{Len: 1}
			require.True(t, a.Decode(0, d.Append(nil)) && b.Decode(0, e.Append(nil)))
			if !op.block(&a, &b) {
				continue
			}
			taken++
			want, word := op.decimal(d, e), make([]int64, 1)
			if string(a.Append(nil, 0)) != string(want.Append(nil)) || a.Sign(0) != want.Sign() {
				t.Fatalf("%s and %s: got %s, want %s", d, e, Decode(a.Append(nil, 0)), want)
			}
			if scale, ok := a.Scaled(word); ok && FromScaled(word[0], scale) != want {
				t.Fatalf("%s is not %d at scale %d", want, word[0], scale)
			}
		}
		require.Greater(t, taken, 10_000)
	}
	for _, d := range []Decimal{nan, Infinity(true), FromInt64(1).shift(40)} {
		require.False(t, new(Block).Decode(0, d.Append(nil)))
	}
}
