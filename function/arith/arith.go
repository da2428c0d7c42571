// Package arith holds the kernels that compute with numbers. Package function declares them and states
// their contract.
package arith

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Kernel has the form of function.Kernel.
type Kernel = func(args []*column.Vector, out *column.Vector) error

// Identity copies its argument.
func Identity(args []*column.Vector, out *column.Vector) error {
	in := args[0]
	copy(out.Words, in.Words)
	out.Spans, out.Scale = in.Spans, in.Scale
	if in.Spans {
		out.ShareData(in.Data)
	}
	return nil
}

// OutOfRange returns the error for a value that an integer kind cannot hold.
func OutOfRange(kind column.Kind) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", kind)
}

// checkRange checks that the integers just computed in 64 bits fit out's type.
func checkRange(out *column.Vector, overflow bool) error {
	if kind := out.Type.Kind; kind != column.Int8 {
		limit := int64(math.MaxInt32)
		if kind == column.Int2 {
			limit = math.MaxInt16
		}
		least, greatest := simd.MinMax(out.Words)
		overflow = overflow || least < ^limit || greatest > limit
	}
	if overflow {
		return OutOfRange(out.Type.Kind)
	}
	return nil
}

// fill sets all of words, which is not empty, with a few wide copies.
func fill(words []int64, w int64) {
	words[0] = w
	for done := 1; done < len(words); done *= 2 {
		copy(words[done:], words[:done])
	}
}

// wordPair returns the words of two arguments and the result, at one length.
func wordPair(args []*column.Vector, out *column.Vector) (dst, a, b []int64) {
	return out.Words, args[0].Words[:out.Len()], args[1].Words[:out.Len()]
}

// floatPair is wordPair for floats.
func floatPair(args []*column.Vector, out *column.Vector) (dst, a, b []float64) {
	return out.Floats(), args[0].Floats()[:out.Len()], args[1].Floats()[:out.Len()]
}
