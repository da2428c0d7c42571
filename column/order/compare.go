// Package order puts rows in order, for the Sort stage or the Sort Merge collector. It works on the
// keys that column.Key gives, so it knows only words and spans.
package order

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// key is one sort key's values for a batch.
type key struct {
	*column.Vector
	column.Direction
}

// keyed holds the keys of a batch, most significant first.
type keyed struct {
	keys    []key
	scratch []column.Vector
}

func (k *keyed) load(rows *column.Batch, keys []column.SortKey) {
	if len(k.scratch) < len(keys) {
		k.scratch = make([]column.Vector, len(keys))
	}
	k.keys = k.keys[:0]
	for i, by := range keys {
		k.keys = append(k.keys, key{column.Key(rows.Columns[by.Column], &k.scratch[i]), by.Direction})
	}
}

// compareKeys orders row i of a and row j of b.
func compareKeys(a []key, i int, b []key, j int) int {
	for k, x := range a {
		y := b[k]
		var c int
		switch xNull, yNull := x.IsNull(i), y.IsNull(j); {
		case xNull || yNull:
			c = compareNulls(xNull, yNull, x.Direction)
		case x.Spans:
			c = directed(bytes.Compare(x.Bytes(i), y.Bytes(j)), x.Direction)
		default:
			c = directed(cmp.Compare(x.Words[i], y.Words[j]), x.Direction)
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

// compareNulls orders two values of which at least one is null.
func compareNulls(aNull, bNull bool, d column.Direction) int {
	if aNull == bNull {
		return 0
	}
	if aNull == d.NullsFirst {
		return -1
	}
	return 1
}

func directed(c int, d column.Direction) int {
	if d.Descending {
		return -c
	}
	return c
}

// flip is the mask that makes unsigned order the key's direction.
func (k key) flip() uint64 { return -uint64(simd.Bit(k.Descending)) }

// abbreviate returns a number that never decreases from one row to a later one in order.
func (k key) abbreviate(i int) uint64 {
	switch {
	case k.IsNull(i):
		return -uint64(simd.Bit(!k.NullsFirst))
	case k.Spans:
		return spanDigit(k.Data, k.Words[i], 0) ^ k.flip()
	}
	return uint64(k.Words[i]^math.MinInt64) ^ k.flip()
}

// digitBytes is how much of a span one digit holds.
const digitBytes = 7

// spanDigit returns the span's next bytes from depth on, padded with zeros, and
// below them how many bytes are left, up to one more than it holds.
func spanDigit(data []byte, span int64, depth int) uint64 {
	at, left := column.SpanOffset(span)+depth, min(column.SpanLength(span)-depth, digitBytes+1)
	var digit uint64
	if at+8 <= len(data) {
		digit = binary.BigEndian.Uint64(data[at:])
	} else {
		var padded [8]byte
		copy(padded[:], data[at:])
		digit = binary.BigEndian.Uint64(padded[:])
	}
	return digit&^(math.MaxUint64>>(8*min(left, digitBytes)&63)) | uint64(left)
}

// IsSorted reports whether the rows are in the order of the keys.
func IsSorted(rows *column.Batch, keys []column.SortKey) bool {
	if len(keys) == 0 || rows.Rows < 2 {
		return true
	}
	var k keyed
	k.load(rows, keys)
	first := k.keys[0]
	if first.Spans || slices.Contains(first.Nulls, true) {
		for i := 1; i < rows.Rows; i++ {
			if compareKeys(k.keys, i-1, k.keys, i) > 0 {
				return false
			}
		}
		return true
	}
	words, flip, rest := first.Words, int64(first.flip()), k.keys[1:]
	for i := 1; i < len(words); i++ {
		a, b := words[i-1]^flip, words[i]^flip
		if a > b || len(rest) > 0 && a == b && compareKeys(rest, i-1, rest, i) > 0 {
			return false
		}
	}
	return true
}

// CompareRows orders row i of a and row j of b. It is too slow to call for every row.
func CompareRows(a *column.Batch, i int, b *column.Batch, j int, keys []column.SortKey) int {
	for _, by := range keys {
		x, y := a.Columns[by.Column].Value(i), b.Columns[by.Column].Value(j)
		var c int
		if x.Null || y.Null {
			c = compareNulls(x.Null, y.Null, by.Direction)
		} else {
			c = directed(column.CompareValues(a.Columns[by.Column].Type, x, y), by.Direction)
		}
		if c != 0 {
			return c
		}
	}
	return 0
}
