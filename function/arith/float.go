package arith

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ErrFloatOverflow reports an infinite result of finite operands.
var ErrFloatOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")

var errFloatUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")

// IsFinite reports whether x is neither NaN nor an infinity.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// AddFloats is +.
func AddFloats(args []*column.Vector, out *column.Vector) error {
	dst, a, b := floatPair(args, out)
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
	return finishFloats(out, a, b, false)
}

// SubtractFloats is -.
func SubtractFloats(args []*column.Vector, out *column.Vector) error {
	dst, a, b := floatPair(args, out)
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
	return finishFloats(out, a, b, false)
}

// MultiplyFloats is *.
func MultiplyFloats(args []*column.Vector, out *column.Vector) error {
	dst, a, b := floatPair(args, out)
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
	return finishFloats(out, a, b, true)
}

// DivideFloats is /.
func DivideFloats(args []*column.Vector, out *column.Vector) error {
	dst, a, b := floatPair(args, out)
	for i := range dst {
		if b[i] == 0 && !math.IsNaN(a[i]) {
			return decimal.ErrDivisionByZero
		}
		dst[i] = a[i] / b[i]
	}
	return finishFloats(out, a, b, true)
}

// finishFloats rounds results to real if that is their type, and checks that finite
// operands gave no infinity and, if the operation can underflow, no false zero.
func finishFloats(out *column.Vector, a, b []float64, canUnderflow bool) error {
	results := out.Floats()
	if out.Type.Kind == column.Float4 {
		for i, x := range results {
			results[i] = float64(float32(x))
		}
	}
	for i, x := range results {
		switch {
		case IsFinite(x) && (x != 0 || !canUnderflow), !IsFinite(a[i]), !IsFinite(b[i]):
		case x != 0:
			return ErrFloatOverflow
		case a[i] != 0 && b[i] != 0:
			return errFloatUnderflow
		}
	}
	return nil
}

// NegateFloat is prefix -.
func NegateFloat(args []*column.Vector, out *column.Vector) error {
	for i, w := range args[0].Words {
		out.Words[i] = w ^ math.MinInt64
	}
	return nil
}

// AbsFloat is abs.
func AbsFloat(args []*column.Vector, out *column.Vector) error {
	for i, w := range args[0].Words {
		out.Words[i] = w & math.MaxInt64
	}
	return nil
}

// OnFloat returns the kernel of a function that is defined everywhere.
func OnFloat(f func(float64) float64) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		dst := out.Floats()
		for i, x := range args[0].Floats() {
			dst[i] = f(x)
		}
		return nil
	}
}

// OnFloatChecked returns the kernel of a function that can fail.
func OnFloatChecked(f func(float64) (float64, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) (err error) {
		dst := out.Floats()
		for i, x := range args[0].Floats() {
			if dst[i], err = f(x); err != nil {
				return err
			}
		}
		return nil
	}
}

// OnFloatPair is OnFloatChecked for two arguments.
func OnFloatPair(f func(x, y float64) (float64, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) (err error) {
		dst, a, b := floatPair(args, out)
		for i := range dst {
			if dst[i], err = f(a[i], b[i]); err != nil {
				return err
			}
		}
		return nil
	}
}
