package decimal

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFromFloatAgreesWithText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		digits := []int{6, 15}[r.IntN(2)]
		// Short decimals, ties at the last digit and values next to powers of ten.
		f := []float64{r.Float64(), float64(r.IntN(1e6)), float64(r.Int64N(int64(pow10[digits]))) + 0.5, 1}[r.IntN(4)]
		f = f / math.Pow10(r.IntN(24)) * math.Pow10(r.IntN(3)*r.IntN(8)) * float64(1-2*r.IntN(2))
		if f = math.Float64frombits(math.Float64bits(f) + uint64(r.IntN(3)*(r.IntN(19)-9))); math.IsNaN(f) {
			continue
		}
		if want, got := fromFloatByText(f, digits), FromFloat(f, digits); want != got {
			require.Equal(t, string(want.AppendText(nil)), string(got.AppendText(nil)), "%v to %d digits", f, digits)
		}
	}
}
