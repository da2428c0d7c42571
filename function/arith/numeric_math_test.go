package arith

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/decimal"
)

var mathTrials = flag.Int("math.trials", 3000, "random operands for each function of numerics")

func TestNumericMathAgreesWithDecimal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	// operand has up to 18 digits, of which up to whole come before the point. Some lie near 1.
	operand := func(whole int) decimal.Decimal {
		digits := 1 + r.IntN(18)
		limit, _ := decimal.Pow10(digits)
		d := decimal.FromScaled(r.Int64N(limit)-r.Int64N(limit/10+1), int16(max(digits-whole+r.IntN(whole+4), 0)))
		if r.IntN(4) == 0 {
			return d.Add(decimal.FromInt64(1))
		}
		return d
	}
	outcome := func(d decimal.Decimal, err error) string {
		if err != nil {
			return err.Error()
		}
		return string(d.AppendText(nil))
	}
	for range *mathTrials {
		x, y, small := operand(12), operand(3), operand(1)
		operands := []string{outcome(x, nil), outcome(y, nil), outcome(small, nil)}
		require.Equal(t, outcome(x.Ln()), outcome(LnNumeric(x)), operands)
		require.Equal(t, outcome(y.Log(x)), outcome(LogNumeric(y, x)), operands)
		require.Equal(t, outcome(small.Exp()), outcome(ExpNumeric(small)), operands)
		require.Equal(t, outcome(y.Pow(small)), outcome(PowerNumeric(y, small)), operands)
	}
}
