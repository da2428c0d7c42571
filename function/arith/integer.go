package arith

import (
	"math"
	"math/bits"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
)

// AddIntegers is +.
func AddIntegers(args []*column.Vector, out *column.Vector) error {
	return checkRange(out, simd.Add(wordPair(args, out)))
}

// SubtractIntegers is -.
func SubtractIntegers(args []*column.Vector, out *column.Vector) error {
	return checkRange(out, simd.Subtract(wordPair(args, out)))
}

// MultiplyIntegers is *.
func MultiplyIntegers(args []*column.Vector, out *column.Vector) error {
	return checkRange(out, multiplyWords(out.Words, args[0], args[1]))
}

func multiplyWords(dst []int64, a, b *column.Vector) (overflow bool) {
	if a.Const {
		a, b = b, a
	}
	if b.Const {
		return simd.MultiplyBy(dst, a.Words, b.Words[0])
	}
	return simd.Multiply(dst, a.Words, b.Words)
}

// DivideIntegers is /, which truncates.
func DivideIntegers(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	for i := range dst {
		if b[i] == 0 {
			return decimal.ErrDivisionByZero
		}
		if b[i] == -1 && a[i] == math.MinInt64 {
			return OutOfRange(out.Type.Kind)
		}
		dst[i] = a[i] / b[i]
	}
	return checkRange(out, false)
}

// ModIntegers is %.
func ModIntegers(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	for i := range dst {
		if b[i] == 0 {
			return decimal.ErrDivisionByZero
		}
		dst[i] = a[i] % b[i]
	}
	return nil
}

// NegateInteger is prefix -.
func NegateInteger(args []*column.Vector, out *column.Vector) error {
	return checkRange(out, simd.MultiplyBy(out.Words, args[0].Words, -1))
}

// AbsInteger is abs.
func AbsInteger(args []*column.Vector, out *column.Vector) error {
	return checkRange(out, absWords(out.Words, args[0].Words))
}

func absWords(dst, words []int64) (overflow bool) {
	var signs int64
	for i, w := range words[:len(dst)] {
		dst[i] = max(w, -w)
		signs |= dst[i]
	}
	return signs < 0
}

// GCDIntegers is gcd.
func GCDIntegers(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	for i := range dst {
		dst[i] = gcd(a[i], b[i])
	}
	return checkRange(out, absWords(dst, dst))
}

// LCMIntegers is lcm.
func LCMIntegers(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	overflow := false
	for i := range dst {
		dst[i] = 0
		if a[i] != 0 {
			factor := a[i] / gcd(a[i], b[i])
			high, low := bits.Mul64(uint64(max(factor, -factor)), uint64(max(b[i], -b[i])))
			dst[i], overflow = int64(low), overflow || high != 0 || low > math.MaxInt64
		}
	}
	return checkRange(out, overflow)
}

// gcd returns the greatest common divisor with either sign.
func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// And is &.
func And(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	for i := range dst {
		dst[i] = a[i] & b[i]
	}
	return nil
}

// Or is |.
func Or(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	for i := range dst {
		dst[i] = a[i] | b[i]
	}
	return nil
}

// Xor is #.
func Xor(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	for i := range dst {
		dst[i] = a[i] ^ b[i]
	}
	return nil
}

// Not is prefix ~.
func Not(args []*column.Vector, out *column.Vector) error {
	for i, w := range args[0].Words {
		out.Words[i] = ^w
	}
	return nil
}

// ShiftLeft is <<, which drops the bits that leave the type.
func ShiftLeft(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	mask, unused := shiftMask(out.Type), uint(64-8*out.Type.Size())
	for i := range dst {
		dst[i] = a[i] << (b[i] & mask) << unused >> unused
	}
	return nil
}

// ShiftRight is >>.
func ShiftRight(args []*column.Vector, out *column.Vector) error {
	dst, a, b := wordPair(args, out)
	mask := shiftMask(out.Type)
	for i := range dst {
		dst[i] = a[i] >> (b[i] & mask)
	}
	return nil
}

// shiftMask gives the bits of a shift count that PostgreSQL's processor heeds.
func shiftMask(t column.Type) int64 {
	if t.Kind == column.Int8 {
		return 63
	}
	return 31
}
