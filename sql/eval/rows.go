package eval

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

func everyRow(dst []int32, n int) []int32 {
	dst = column.Resize(dst, n)
	for i := range dst {
		dst[i] = int32(i)
	}
	return dst
}

// keepByRow keeps each row r for which keep[r] is 1.
func keepByRow(rows []int32, keep []int64) []int32 {
	n := 0
	for _, r := range rows {
		rows[n] = r
		n += int(keep[r])
	}
	return rows[:n]
}

// keepByPosition keeps each rows[i] for which keep[i] is 1.
func keepByPosition(rows []int32, keep []int64) []int32 {
	keep = keep[:len(rows)]
	n := 0
	for i, r := range rows {
		rows[n] = r
		n += int(keep[i])
	}
	return rows[:n]
}

// truth reads boolean vectors as conditions.
type truth struct {
	flat  column.Vector
	words []int64
}

// of returns 1 for each row that is true, and 0 for each that is false or null.
func (t *truth) of(v *column.Vector) []int64 {
	v = v.Flat(&t.flat)
	if v.Nulls == nil {
		return v.Words
	}
	t.words = column.Resize(t.words, v.Len())
	clear(t.words)
	simd.OrFlipped(t.words, v.Words, v.Nulls, 0)
	return t.words
}

// nullUnion finds the rows that are null in any of several vectors.
type nullUnion struct{ buffer []bool }

// add returns the union of two sets of flags, either of which may be nil. It
// writes only to its own buffer, which a may be.
func (u *nullUnion) add(a, b []bool) []bool {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	u.buffer = column.Resize(u.buffer, len(a))
	simd.OrFlags(u.buffer, a, b)
	return u.buffer
}
