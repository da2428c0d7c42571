package chunk

import (
	"math/bits"

	"github.com/tutti-sql/tutti/column/simd"
)

// frame is words in frame-of-reference encoding: each is held as its offset from the least of them.
type frame interface {
	size() int
	at(row int) int64
	read(dst []int64, from int)
	readRows(dst []int64, from int, rows []int32)
	andBetween(mask []uint64, from, n int, low, high int64)
	andMember(mask []uint64, from, n int, base int64, set []uint64)
}

// packed is a frame whose offsets each fit a T.
type packed[T simd.Packed] struct {
	min, max int64
	values   []T
}

func (p *packed[T]) size() int { return len(p.values) * bits.Len64(uint64(^T(0))) / 8 }

func (p *packed[T]) at(row int) int64 { return p.min + int64(p.values[row]) }

func (p *packed[T]) read(dst []int64, from int) {
	simd.Widen(dst, p.values[from:from+len(dst)], p.min)
}

func (p *packed[T]) readRows(dst []int64, from int, rows []int32) {
	simd.WidenRows(dst, p.values[from:], rows, p.min)
}

func (p *packed[T]) andBetween(mask []uint64, from, n int, low, high int64) {
	low, high = max(low, p.min), min(high, p.max)
	switch {
	case low > high:
		clear(mask)
	case low > p.min || high < p.max:
		simd.AndBetween(mask, p.values[from:from+n], T(low-p.min), T(high-p.min))
	}
}

func (p *packed[T]) andMember(mask []uint64, from, n int, base int64, set []uint64) {
	simd.AndMember(mask, p.values[from:from+n], p.min-base, set)
}

// constant is a frame whose words are all the same.
type constant int64

func (constant) size() int { return 0 }

func (c constant) at(int) int64 { return int64(c) }

func (c constant) read(dst []int64, _ int) {
	for i := range dst {
		dst[i] = int64(c)
	}
}

func (c constant) readRows(dst []int64, _ int, _ []int32) { c.read(dst, 0) }

func (c constant) andBetween(mask []uint64, _, _ int, low, high int64) {
	if int64(c) < low || int64(c) > high {
		clear(mask)
	}
}

func (c constant) andMember(mask []uint64, _, _ int, base int64, set []uint64) {
	bit := uint64(int64(c) - base)
	if int64(c) < base || bit/64 >= uint64(len(set)) || set[bit/64]>>(bit%64)&1 == 0 {
		clear(mask)
	}
}
