package arith

import (
	cryptorand "crypto/rand"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"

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
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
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

// RandomNormal is random_normal([mean [, deviation]]).
func RandomNormal(args []*column.Vector, out *column.Vector) error {
	for i, dst := 0, out.Floats(); i < len(dst); i++ {
		if dst[i] = rand.NormFloat64(); len(args) > 1 {
			dst[i] *= args[1].Floats()[i]
		}
		if len(args) > 0 {
			dst[i] += args[0].Floats()[i]
		}
	}
	return nil
}

// RandomBetween is random(low, high) for numerics, at the greater of their scales.
func RandomBetween(low, high decimal.Decimal) (decimal.Decimal, error) {
	switch {
	case !low.IsFinite() || !high.IsFinite():
		return low, sqlerr.New(sqlerr.InvalidParameterValue, "bounds must be finite numbers")
	case low.Cmp(high) > 0:
		return low, sqlerr.New(sqlerr.InvalidParameterValue, "lower bound must be less than or equal to upper bound")
	}
	width := high.Sub(low)
	if steps, ok := width.Scaled(); ok {
		return low.Add(decimal.FromScaled(int64(rand.Uint64N(uint64(steps)+1)), int16(width.Scale()))), nil
	}
	steps, _ := new(big.Int).SetString(strings.Replace(width.String(), ".", "", 1), 10)
	chosen, err := cryptorand.Int(cryptorand.Reader, steps.Add(steps, big.NewInt(1)))
	if err != nil {
		return low, err
	}
	distance, err := decimal.Parse(chosen.String() + "e-" + strconv.Itoa(width.Scale()))
	return low.Add(distance), err
}
