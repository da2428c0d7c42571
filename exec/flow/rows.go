package flow

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// RowsWhere returns the positions of the flags that equal want, in dst's memory.
func RowsWhere(dst []int32, flags []bool, want bool) []int32 {
	dst = column.Resize(dst, len(flags))
	n := 0
	for i, flag := range flags {
		dst[n] = int32(i)
		n += int(simd.Bit(flag == want))
	}
	return dst[:n]
}

// CountUpTo returns how many of the ascending words are at most limit. It has no
// branch that depends on them, so searches for unrelated limits run side by side.
func CountUpTo(words []int64, limit int64) int {
	if len(words) == 0 {
		return 0
	}
	at := 0
	for n := len(words); n > 1; n -= n / 2 {
		at += n / 2 & -int(simd.Bit(words[at+n/2-1] <= limit))
	}
	return at + int(simd.Bit(words[at] <= limit))
}

// EachWindow lends a large batch to f, at most size rows at a time.
func EachWindow(b *column.Batch, size int, f func(*column.Batch) error) error {
	window := column.NewUntypedBatch(len(b.Columns))
	return column.Windows(b.Rows, size, func(from, to int) error {
		window.View(b, from, to)
		return f(window)
	})
}

// Doubled returns s with room for one more. append alone grows a large slice by a
// quarter, which copies it too often.
func Doubled[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}
