package decimal

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShortCutsAgreeWithTheGeneralCode(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	word := func() int64 {
		return []int64{
			int64(r.Uint64()) >> r.IntN(64), int64(pow10[r.IntN(19)]), r.Int64N(9) - 4, math.MinInt64,
		}[r.IntN(13)/4]
	}
	var sum Total
	var want Decimal
	taken := 0
	for i := range 100_000 {
		a, aScale, b, bScale := word(), int16(r.IntN(24)), word(), int16(r.IntN(24))
		got, ok := DivScaled(a, aScale, b, bScale)
		var several Block
		alsoOK := several.Divide([]int64{a, a}, aScale, []int64{b, b}, bScale)
		if alsoOK != ok || ok && Decode(several.Append(nil, 1)) != got {
			t.Fatalf("%d / %d: a block does not give %s", a, b, got)
		}
		other := word()
		_, otherOK := DivScaled(7, aScale, other, bScale)
		bothOK := several.Divide([]int64{7, a}, aScale, []int64{other, b}, bScale)
		if bothOK != (ok && otherOK) || bothOK && Decode(several.Append(nil, 1)) != got {
			t.Fatalf("%d / %d: a block does not give %s after another divisor", a, b, got)
		}
		if !ok {
			continue
		}
		taken++
		d, e := FromScaled(a, aScale), FromScaled(b, bScale)
		if want := d.quotient(e, quotientScale(d, e), HalfAway); got != want {
			t.Fatalf("%s / %s: got %s, want %s", d, e, got, want)
		}
		if i%20 == 0 {
			want = []Decimal{{}, got.Neg(), nan, Infinity(true)}[r.IntN(4)]
			sum = Total{recent: want}
		}
		want = want.Add(got)
		sum.AddEncoded(got.Append(nil))
		if string(sum.Sum().Append(nil)) != string(want.Append(nil)) {
			t.Fatalf("adding %s: got %s, want %s", got, sum.Sum(), want)
		}
	}
	require.Greater(t, taken, 50_000)
}

func TestLowPowersAgreeWithTheGeneralCode(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	taken := 0
	for range 50_000 {
		coefficient := []int64{
			int64(r.Uint64()) >> r.IntN(64), int64(pow10[r.IntN(19)]) + r.Int64N(3) - 1,
			316227766016837933 / int64(pow10[r.IntN(18)]),
		}[r.IntN(3)]
		d, e := FromScaled(coefficient, int16(r.IntN(24))), FromInt64(r.Int64N(6))
		if got, ok := d.lowPower(e); ok {
			want, err := d.anyPower(e)
			require.NoError(t, err)
			require.Equal(t, want.String(), got.String(), "%s ^ %s", d, e)
			taken++
		}
	}
	require.Greater(t, taken, 10_000)
}
