package arith

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// NarrowInteger casts to a smaller integer.
func NarrowInteger(args []*column.Vector, out *column.Vector) error {
	copy(out.Words, args[0].Words)
	return checkRange(out, false)
}

// IntegerToBool casts all but 0 to true.
func IntegerToBool(args []*column.Vector, out *column.Vector) error {
	for i, w := range args[0].Words {
		out.Words[i] = int64(uint64(w|-w) >> 63)
	}
	return nil
}

// IntegerToFloat casts to the nearest float.
func IntegerToFloat(args []*column.Vector, out *column.Vector) error {
	dst := out.Floats()
	if out.Type.Kind == column.Float4 {
		for i, w := range args[0].Words {
			dst[i] = float64(float32(w))
		}
		return nil
	}
	for i, w := range args[0].Words {
		dst[i] = float64(w)
	}
	return nil
}

// FloatToInteger casts to the nearest integer, and halves to the even one.
func FloatToInteger(args []*column.Vector, out *column.Vector) error {
	overflow := false
	for i, x := range args[0].Floats() {
		fits := x >= -0x1p63 && x < 0x1p63
		out.Words[i], overflow = int64(math.RoundToEven(x)), overflow || !fits
	}
	return checkRange(out, overflow)
}

// NarrowFloat casts double precision to real.
func NarrowFloat(args []*column.Vector, out *column.Vector) error {
	in := args[0].Floats()
	copy(out.Floats(), in)
	return finishFloats(out, in, in, true)
}

// ToNumeric casts an integer or numeric to a numeric type with any modifiers.
func ToNumeric(args []*column.Vector, out *column.Vector) error {
	in, t := args[0], out.Type
	if t.Length == 0 {
		return Identity(args, out)
	}
	if rescale(out.Words, in, int(t.Scale), decimal.HalfAway) && haveDigits(out.Words, int(t.Length)) {
		out.SetScale(t.Scale)
		return nil
	}
	return eachNumeric(out, func(i int) (decimal.Decimal, error) { return column.FitNumeric(in.Numeric(i), t) })
}

// haveDigits reports whether no word has more than that many digits.
func haveDigits(words []int64, digits int) bool {
	limit, ok := decimal.Pow10(digits)
	if !ok {
		return true
	}
	least, greatest := simd.MinMax(words)
	return least > -limit && greatest < limit
}

// FloatToNumeric casts by the digits that the float's type always keeps.
func FloatToNumeric(args []*column.Vector, out *column.Vector) error {
	in, digits := args[0].Floats(), 15
	if args[0].Type.Kind == column.Float4 {
		digits = 6
	}
	return eachNumeric(out, func(i int) (decimal.Decimal, error) {
		return column.FitNumeric(decimal.FromFloat(in[i], digits), out.Type)
	})
}

// NumericToInteger casts to the nearest integer, and halves away from zero.
func NumericToInteger(args []*column.Vector, out *column.Vector) error {
	if rescale(out.Words, args[0], 0, decimal.HalfAway) {
		return checkRange(out, false)
	}
	for i := range out.Words {
		d := args[0].Numeric(i)
		n, fits := d.Int64()
		switch {
		case d.IsNaN():
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert NaN to %s", out.Type.Kind)
		case !d.IsFinite():
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert infinity to %s", out.Type.Kind)
		case !fits:
			return OutOfRange(out.Type.Kind)
		}
		out.Words[i] = n
	}
	return checkRange(out, false)
}

// NumericToFloat casts to the nearest float.
func NumericToFloat(args []*column.Vector, out *column.Vector) error {
	const exactDigits = 15 // a double holds these, so that dividing rounds only once
	in, dst := args[0], out.Floats()
	if power, ok := decimal.Pow10(int(in.Scale)); ok && !in.Spans && out.Type.Kind == column.Float8 &&
		haveDigits(in.Words, exactDigits) {
		for i, w := range in.Words {
			dst[i] = float64(w) / float64(power)
		}
		return nil
	}
	for i := range dst {
		var ok bool
		if dst[i], ok = in.Numeric(i).Float(8 * int(out.Type.Size())); !ok {
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "\"%s\" is out of range for type %s", in.Numeric(i),
				out.Type.Kind)
		}
	}
	return nil
}
