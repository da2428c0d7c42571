package arith

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

const radiansPerDegree = math.Pi / 180

var errOutsideDomain = sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")

// Pi is pi().
func Pi(_ []*column.Vector, out *column.Vector) error {
	fill(out.Words, int64(math.Float64bits(math.Pi)))
	return nil
}

// Sign returns -1, 0 or 1, and 0 for NaN.
func Sign(x float64) float64 {
	if x > 0 || x < 0 {
		return math.Copysign(1, x)
	}
	return 0
}

// inRange checks a result that is zero or infinite only if its argument is.
func inRange(result, x float64) (float64, error) {
	switch {
	case result > 0 && result <= math.MaxFloat64:
	case math.IsInf(result, 0) && IsFinite(x):
		return result, ErrFloatOverflow
	case result == 0 && x != 0 && IsFinite(x):
		return result, errFloatUnderflow
	}
	return result, nil
}

// Degrees converts from radians.
func Degrees(x float64) (float64, error) { return inRange(x/radiansPerDegree, x) }

// Radians converts from degrees.
func Radians(x float64) (float64, error) { return inRange(x*radiansPerDegree, x) }

// Sqrt returns the square root.
func Sqrt(x float64) (float64, error) {
	if x < 0 {
		return 0, decimal.ErrNegativeRoot
	}
	return math.Sqrt(x), nil
}

// Exp returns e to the power of x.
func Exp(x float64) (float64, error) { return inRange(wide{hi: x}.exp(), x) }

// Ln returns the natural logarithm.
func Ln(x float64) (float64, error) { return logarithm(x, false) }

// Log10 returns the logarithm to the base 10.
func Log10(x float64) (float64, error) { return logarithm(x, true) }

func logarithm(x float64, decimalBase bool) (float64, error) {
	switch {
	case x == 0:
		return 0, decimal.ErrLogOfZero
	case x < 0:
		return 0, decimal.ErrLogOfNegative
	case !IsFinite(x):
		return x, nil
	case decimalBase:
		return wideLog(x).mul(wideLog10E).hi, nil
	}
	return wideLog(x).hi, nil
}

// Power returns x to the power of y.
func Power(x, y float64) (float64, error) {
	switch {
	case x == 0 && y < 0:
		return 0, decimal.ErrZeroToNegative
	case x < 0 && math.Floor(y) < y:
		return 0, decimal.ErrComplexExponent
	case x == 0, math.Abs(x) == 1 && math.Abs(y) > 1<<53, !IsFinite(x), !IsFinite(y):
		return math.Pow(x, y), nil
	case y == 2:
		return inRange(x*x, x)
	}
	const decisive = 1e30 // a greater exponent overflows or underflows no less
	log, factor := wideLog(math.Abs(x)), y
	if math.Abs(y) > decisive {
		factor = math.Copysign(decisive, y)
	}
	product := float64(log.hi * factor)
	result := wide{product, math.FMA(log.hi, factor, -product) + log.lo*factor}.exp()
	if x < 0 && math.Mod(y, 2) != 0 {
		result = -result
	}
	return inRange(result, x)
}

// Within returns the kernel of a function that is defined from low to high, and for NaN.
func Within(low, high float64, f func(float64) float64) Kernel {
	return OnFloatChecked(within(low, high, f))
}

func within(low, high float64, f func(float64) float64) func(float64) (float64, error) {
	return func(x float64) (float64, error) {
		if x < low || x > high {
			return 0, errOutsideDomain
		}
		return f(x), nil
	}
}
