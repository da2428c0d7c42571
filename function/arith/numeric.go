package arith

import (
	"math"
	"math/bits"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
)

// Each kernel here first tries the whole batch as scaled words. If an argument is
// in spans or a row overflows, it starts again with blocks, and a Decimal for each row
// of a block that fails too.

// Align returns the words of two numeric vectors at the greater of their scales,
// using scratch for those that change. ok is false if they cannot be had as words.
func Align(a, b *column.Vector, scratch []int64) (x, y []int64, ok bool) {
	switch {
	case a.Spans || b.Spans:
		return nil, nil, false
	case a.Scale < b.Scale:
		return scratch, b.Words, rescale(scratch, a, int(b.Scale), decimal.HalfAway)
	case a.Scale > b.Scale:
		return a.Words, scratch, rescale(scratch, b, int(a.Scale), decimal.HalfAway)
	}
	return a.Words, b.Words, true
}

// rescale sets dst to in's words at another scale, and reports whether it could.
func rescale(dst []int64, in *column.Vector, scale int, mode decimal.Rounding) bool {
	change := scale - int(in.Scale)
	power, ok := decimal.Pow10(max(change, -change))
	switch {
	case in.Spans, !ok, scale < 0, scale > decimal.MaxScale:
		return false
	case change == 0:
		copy(dst, in.Words)
	case change < 0:
		divideRounding(dst, in.Words, power, mode)
	case in.Const:
		high, low := bits.Mul64(uint64(max(in.Words[0], -in.Words[0])), uint64(power))
		fill(dst, in.Words[0]*power)
		return high == 0 && low <= math.MaxInt64
	default:
		return !simd.MultiplyBy(dst, in.Words, power)
	}
	return true
}

func divideRounding(dst, words []int64, power int64, mode decimal.Rounding) {
	// A remainder of up or more rounds up, and one of down or less rounds down.
	up, down := power, -power
	switch mode {
	case decimal.HalfAway:
		up, down = power/2, -power/2
	case decimal.Ceiling:
		up = 1
	case decimal.Floor:
		down = -1
	}
	for i, w := range words[:len(dst)] {
		remainder := w % power
		dst[i] = w/power - (up-1-remainder)>>63 + (remainder-down-1)>>63
	}
}

// AddNumerics is +.
func AddNumerics(args []*column.Vector, out *column.Vector) error {
	if a, b, ok := Align(args[0], args[1], out.Words); ok && !simd.Add(out.Words, a, b) {
		out.SetScale(max(args[0].Scale, args[1].Scale))
		return nil
	}
	return pairsInBlocks(args, out, (*decimal.Block).Add, decimal.Decimal.Add)
}

// SubtractNumerics is -.
func SubtractNumerics(args []*column.Vector, out *column.Vector) error {
	if a, b, ok := Align(args[0], args[1], out.Words); ok && !simd.Subtract(out.Words, a, b) {
		out.SetScale(max(args[0].Scale, args[1].Scale))
		return nil
	}
	return pairsInBlocks(args, out, (*decimal.Block).Sub, decimal.Decimal.Sub)
}

// MultiplyNumerics is *. Like the others, it also takes integers.
func MultiplyNumerics(args []*column.Vector, out *column.Vector) error {
	a, b := args[0], args[1]
	if !a.Spans && !b.Spans && a.Scale+b.Scale <= decimal.MaxScale && !multiplyWords(out.Words, a, b) {
		out.SetScale(a.Scale + b.Scale)
		return nil
	}
	return pairsInBlocks(args, out, (*decimal.Block).Mul, decimal.Decimal.Mul)
}

// NegateNumeric is prefix -.
func NegateNumeric(args []*column.Vector, out *column.Vector) error {
	if in := args[0]; !in.Spans && !simd.MultiplyBy(out.Words, in.Words, -1) {
		out.SetScale(in.Scale)
		return nil
	}
	return inBlocks(args[0], out, (*decimal.Block).Neg, decimal.Decimal.Neg)
}

// AbsNumeric is abs.
func AbsNumeric(args []*column.Vector, out *column.Vector) error {
	if in := args[0]; !in.Spans && !absWords(out.Words, in.Words) {
		out.SetScale(in.Scale)
		return nil
	}
	return inBlocks(args[0], out, (*decimal.Block).Abs, decimal.Decimal.Abs)
}

// RoundNumeric returns the kernel that rounds to the scale in its second argument,
// or to an integer if it has none.
func RoundNumeric(mode decimal.Rounding) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		scaleOf := func(i int) int {
			if len(args) == 1 {
				return 0
			}
			return int(args[1].Words[i])
		}
		if (len(args) == 1 || args[1].Const) && roundWords(out.Words, args[0], scaleOf(0), mode) {
			out.SetScale(int16(max(scaleOf(0), 0)))
			return nil
		}
		return eachNumeric(out, func(i int) (decimal.Decimal, error) {
			return args[0].Numeric(i).Round(scaleOf(i), mode), nil
		})
	}
}

// roundWords is rescale, but for a negative scale gives whole multiples of a power of ten.
func roundWords(dst []int64, in *column.Vector, scale int, mode decimal.Rounding) bool {
	if scale >= 0 {
		return rescale(dst, in, scale, mode)
	}
	dropped, ok := decimal.Pow10(int(in.Scale) - scale)
	if !ok || in.Spans {
		return false
	}
	divideRounding(dst, in.Words, dropped, mode)
	unit, _ := decimal.Pow10(-scale)
	return !simd.MultiplyBy(dst, dst, unit)
}

// SignNumeric is sign.
func SignNumeric(args []*column.Vector, out *column.Vector) error {
	if in := args[0]; !in.Spans {
		for i, w := range in.Words[:out.Len()] {
			out.Words[i] = w>>63 | simd.Bit(w != 0)
		}
		out.SetScale(0)
		return nil
	}
	return eachValue(args[0], out, func(d decimal.Decimal) decimal.Decimal {
		if d.IsNaN() {
			return d
		}
		return decimal.FromInt64(int64(d.Sign()))
	})
}

// TrimScale is trim_scale.
func TrimScale(args []*column.Vector, out *column.Vector) error {
	return eachValue(args[0], out, decimal.Decimal.Trim)
}

// ScaleOf returns the kernel of scale or, if trimmed, of min_scale.
func ScaleOf(trimmed bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		for i := range out.Words {
			d := args[0].Numeric(i)
			if trimmed {
				d = d.Trim()
			}
			out.Words[i] = int64(d.Scale())
			if !d.IsFinite() {
				out.SetNull(i)
			}
		}
		return nil
	}
}

// GCDNumerics is gcd.
func GCDNumerics(args []*column.Vector, out *column.Vector) error {
	return eachPair(args, out, decimal.Decimal.GCD)
}

// LCMNumerics is lcm.
func LCMNumerics(args []*column.Vector, out *column.Vector) error {
	return eachPair(args, out, decimal.Decimal.LCM)
}

// Quotient returns a / b without its fraction.
func Quotient(a, b decimal.Decimal) (decimal.Decimal, error) {
	return a.DivAt(b, 0, decimal.TowardZero)
}
