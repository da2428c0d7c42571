// Package compare holds the kernels that compare values, for all types. Package function declares them
// and states their contract.
//
// Outcomes are the bits of a function.Comparison: 1 less, 2 equal and 4 greater.
package compare

import (
	"bytes"
	"encoding/binary"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function/arith"
)

const (
	less = 1 << iota
	equal
	greater
)

// holds returns 1 if the result of a three-way comparison is among the outcomes.
func holds(outcomes uint8, order int) int64 { return int64(outcomes >> (uint(order+1) & 3) & 1) }

// Numerics returns the kernel of a comparison of numerics of any scales and forms.
func Numerics(outcomes uint8) arith.Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		if a, b, ok := arith.Align(args[0], args[1], out.Words); ok {
			simd.CompareWords(out.Words, a, b, outcomes)
			return nil
		}
		if withConstant(out.Words, args[0], args[1], outcomes) ||
			withConstant(out.Words, args[1], args[0], outcomes&equal|outcomes&less<<2|outcomes&greater>>2) {
			return nil
		}
		byDifference(out.Words, args[0], args[1], outcomes)
		return nil
	}
}

func byDifference(dst []int64, a, b *column.Vector, outcomes uint8) {
	var x, y decimal.Block
	for from := 0; from < len(dst); from += decimal.BlockRows {
		results := dst[from:min(from+decimal.BlockRows, len(dst))]
		subtracted := a.Numerics(from, &x) && b.Numerics(from, &y) && x.Sub(&y)
		for i := range results {
			if subtracted {
				results[i] = holds(outcomes, x.Sign(i))
			} else {
				results[i] = holds(outcomes, a.Numeric(from+i).Cmp(b.Numeric(from+i)))
			}
		}
	}
}

// withConstant compares words with a constant that has more digits, as an average has, by its floor at their scale.
func withConstant(dst []int64, v, constant *column.Vector, outcomes uint8) bool {
	if v.Spans || !constant.Const {
		return false
	}
	floor, exact, ok := column.OrdinalBounds(column.Type{
		Kind: column.Numeric, Length: column.MaxWordDigits, Scale: v.Scale,
	}, constant.Type, constant.Value(0))
	if !ok {
		return false
	}
	if !exact {
		outcomes = outcomes&^equal | outcomes&less<<1
	}
	for i := range dst {
		dst[i] = floor
	}
	simd.CompareWords(dst, v.Words, dst, outcomes)
	return true
}

// ByKeys returns a kernel, for one goroutine, that compares arguments with the same keys.
func ByKeys(outcomes uint8) arith.Kernel {
	var scratch [2]column.Vector
	return func(args []*column.Vector, out *column.Vector) error {
		compareKeys(out.Words, column.Key(args[0], &scratch[0]), column.Key(args[1], &scratch[1]), outcomes)
		return nil
	}
}

// OwnKeys returns the kernel that compares values that are their own keys.
func OwnKeys(outcomes uint8) arith.Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		compareKeys(out.Words, args[0], args[1], outcomes)
		return nil
	}
}

func compareKeys(dst []int64, a, b *column.Vector, outcomes uint8) {
	switch {
	case !a.Spans:
		simd.CompareWords(dst, a.Words, b.Words, outcomes)
	case outcomes == equal:
		equalSpans(dst, a, b)
	case outcomes == less|greater:
		equalSpans(dst, a, b)
		for i := range dst {
			dst[i] ^= 1
		}
	default:
		for i := range dst {
			dst[i] = holds(outcomes, bytes.Compare(a.Bytes(i), b.Bytes(i)))
		}
	}
}

func equalSpans(dst []int64, a, b *column.Vector) {
	if a.Const {
		a, b = b, a
	}
	if b.Const {
		equalToConstant(dst, a, b.Bytes(0))
		return
	}
	for i := range dst {
		dst[i] = simd.Bit(column.SpanLength(a.Words[i]^b.Words[i]) == 0 && a.Text(i) == b.Text(i))
	}
}

// equalToConstant settles most rows by their length and first word, without a call.
func equalToConstant(dst []int64, v *column.Vector, constant []byte) {
	var padded [8]byte
	unused := 8 * (len(padded) - copy(padded[:], constant))
	head, mask := binary.LittleEndian.Uint64(padded[:]), ^uint64(0)>>unused
	data := v.Data
	for i, span := range v.Words[:len(dst)] {
		if offset := column.SpanOffset(span); offset+len(padded) <= len(data) {
			differences := (binary.LittleEndian.Uint64(data[offset:])^head)&mask |
				uint64(column.SpanLength(span)^len(constant))
			dst[i] = simd.Bit(differences == 0)
			if len(constant) <= len(padded) || differences != 0 {
				continue
			}
		}
		dst[i] = simd.Bit(bytes.Equal(v.Bytes(i), constant))
	}
}
