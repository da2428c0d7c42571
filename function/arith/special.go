package arith

import (
	"math"
	"math/big"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Factorial is factorial(bigint).
func Factorial(args []*column.Vector, out *column.Vector) error {
	const largest, largestInWord = 32177, 20
	for i, n := range args[0].Words {
		switch {
		case n < 0:
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
		case n > largest:
			return decimal.ErrOverflow
		case n <= largestInWord:
			product := int64(1)
			for ; n > 1; n-- {
				product *= n
			}
			out.SetNumeric(i, decimal.FromInt64(product))
		default:
			product, err := decimal.Parse(new(big.Int).MulRange(1, n).String())
			if err != nil {
				return err
			}
			out.SetNumeric(i, product)
		}
	}
	return nil
}

// Gamma is gamma.
func Gamma(x float64) (float64, error) {
	if y := math.Gamma(x); math.IsNaN(x) || !math.IsNaN(y) {
		return inRange(y, max(x, 1))
	}
	return inRange(math.Inf(1), 1)
}

// LogGamma is lgamma.
func LogGamma(x float64) (float64, error) {
	y, _ := math.Lgamma(x)
	if math.IsInf(y, 0) {
		return inRange(math.Inf(1), x)
	}
	return y, nil
}
