// Package simd holds the engine's innermost loops.
//
// Each kernel hands as many whole blocks as it can to AVX2 or AVX-512 code, where
// the processor has that, and finishes in plain Go. The Go loop alone is the whole
// kernel elsewhere, and is the oracle in tests. No kernel reads or writes past
// the length of a slice, or the capacity of one that it grows.
//
// A mask is a []uint64 in which bit i stands for row i. Bits past the last row are zero.
package simd

//go:generate go run ./internal/generate -out vector_amd64.s -stubs vector_amd64.go -pkg simd

import (
	"math/bits"
	"slices"
)

// Packed is an integer as a chunk stores it.
type Packed interface {
	uint8 | uint16 | uint32 | uint64
}

// MaskWords returns the length of a mask for n rows.
func MaskWords(n int) int { return (n + 63) / 64 }

// FillMask sets the first n bits of mask and clears the others.
func FillMask(mask []uint64, n int) {
	for i := range mask[:n/64] {
		mask[i] = ^uint64(0)
	}
	clear(mask[n/64:])
	if n%64 != 0 {
		mask[n/64] = 1<<(n%64) - 1
	}
}

// CountMask returns the number of set bits.
func CountMask(mask []uint64) int {
	n := 0
	for _, w := range mask {
		n += bits.OnesCount64(w)
	}
	return n
}

// MaskToRows returns the numbers of the set bits, ascending, in dst's memory if they fit.
func MaskToRows(dst []int32, mask []uint64) []int32 {
	const slack = 16 // the vector code stores that many rows at a time
	count := CountMask(mask)
	dst = slices.Grow(dst[:0], count+slack)[:count]
	if !maskToRowsFast(dst, mask) {
		maskToRows(dst, mask)
	}
	return dst
}

func maskToRows(dst []int32, mask []uint64) {
	n := 0
	for i, w := range mask {
		for ; w != 0; w &= w - 1 {
			dst[n] = int32(i<<6 + bits.TrailingZeros64(w))
			n++
		}
	}
}

// TrueRows returns the rows whose word is not 0, in dst's memory if all rows would fit.
func TrueRows(dst []int32, words []int64) []int32 {
	dst = slices.Grow(dst[:0], len(words))[:len(words)]
	done, n := trueRowsFast(dst, words)
	for i := done; i < len(words); i++ {
		dst[n] = int32(i)
		n += int(Bit(words[i] != 0))
	}
	return dst[:n]
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
