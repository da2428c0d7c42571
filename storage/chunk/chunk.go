// Package chunk holds one column of one row group. It is small on disk, and in memory it is laid out
// so that filters run on it with vector instructions.
package chunk

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// MaxRows is the most rows that a chunk holds.
const MaxRows = 1 << 16

// Chunk is a decoded run of values. It never changes, so goroutines may share it.
type Chunk struct {
	typ   column.Type
	rows  int
	scale int16

	// words has the values, or the codes if dict is set. It is nil for plain spans.
	words frame
	dict  *column.Vector
	// Row i of plain spans is data[offsets[i]:offsets[i+1]].
	data    []byte
	offsets []uint32

	// valid is nil if no row is null, and else has a spare word at its end.
	valid []uint64
}

// As returns the chunk with its values of type t. That is its own type, or another version of its enum.
func (c *Chunk) As(t column.Type) *Chunk {
	if t.Descriptor == c.typ.Descriptor {
		return c
	}
	retyped := *c
	retyped.typ = t
	if c.dict != nil {
		retyped.dict = new(column.Vector)
		retyped.dict.View(c.dict, 0, c.dict.Len())
		retyped.dict.Type = t
	}
	return &retyped
}

// Rows returns the number of rows.
func (c *Chunk) Rows() int { return c.rows }

// Size returns about how many bytes of memory the chunk takes.
func (c *Chunk) Size() int {
	const overhead = 256
	size := overhead + len(c.data) + 4*len(c.offsets) + 8*len(c.valid)
	if c.words != nil {
		size += c.words.size()
	}
	if c.dict != nil {
		size += c.dict.Size()
	}
	return size
}

// Dict returns the values of a dictionary-coded chunk, always at the same address,
// and nil for any other chunk.
func (c *Chunk) Dict() *column.Vector { return c.dict }

// IsNull reports whether a row is null.
func (c *Chunk) IsNull(row int) bool { return c.valid != nil && c.valid[row>>6]>>(row&63)&1 == 0 }

// Word returns a row of a discrete chunk.
func (c *Chunk) Word(row int) int64 { return c.words.at(row) }

// Value copies one row out of the chunk.
func (c *Chunk) Value(row int) column.Value {
	var v column.Vector
	c.Read(row, 1, &v)
	return v.Value(0)
}

// Read makes out the n rows that start at from. Spans share the chunk's bytes,
// and unless they are dictionary-coded they lie end to end.
func (c *Chunk) Read(from, n int, out *column.Vector) {
	c.reset(out, n)
	if c.words != nil {
		c.words.read(out.Words, from)
	} else {
		words, start := out.Words, c.offsets[from]
		for i, end := range c.offsets[from+1:][:len(words)] {
			words[i], start = column.Span(int(start), int(end-start)), end
		}
	}
	if c.valid != nil {
		simd.ClearBitsToFlags(out.EnsureNulls(), c.valid, from)
	}
}

// ReadRows is Read for chosen rows, which count from the row from.
func (c *Chunk) ReadRows(from int, rows []int32, out *column.Vector) {
	c.reset(out, len(rows))
	if c.words != nil {
		c.words.readRows(out.Words, from, rows)
	} else {
		words, offsets := out.Words[:len(rows)], c.offsets[from:]
		for i, r := range rows {
			words[i] = column.Span(int(offsets[r]), int(offsets[r+1]-offsets[r]))
		}
	}
	if c.valid != nil {
		dst, valid := out.EnsureNulls()[:len(rows)], c.valid
		for i, r := range rows {
			row := uint(from + int(r))
			dst[i] = valid[row>>6]&(1<<(row&63)) == 0
		}
	}
}

func (c *Chunk) reset(out *column.Vector, n int) {
	out.Reset(c.typ, n)
	switch {
	case c.dict != nil:
		out.Dict, out.Spans = c.dict, false
	case c.words != nil:
		out.SetScale(c.scale)
	default:
		out.ShareData(c.data)
	}
}

// AndBetween clears bit i of mask unless row from+i is between low and high, for
// n rows. It tests discrete words, or the codes if there is a dictionary. Nulls fail.
func (c *Chunk) AndBetween(from, n int, low, high int64, mask []uint64) {
	mask = mask[:simd.MaskWords(n)]
	c.words.andBetween(mask, from, n, low, high)
	c.AndNotNull(from, n, mask)
}

// AndMember is like AndBetween, but keeps a row if bit (word - base) of set is 1.
func (c *Chunk) AndMember(from, n int, base int64, set []uint64, mask []uint64) {
	mask = mask[:simd.MaskWords(n)]
	c.words.andMember(mask, from, n, base, set)
	c.AndNotNull(from, n, mask)
}

// AndNotNull clears bit i of mask if row from+i is null, for n rows of any chunk.
func (c *Chunk) AndNotNull(from, n int, mask []uint64) {
	if c.valid == nil {
		return
	}
	valid, shift := c.valid[from/64:], uint(from%64)
	for i := range mask[:simd.MaskWords(n)] {
		mask[i] &= valid[i]>>shift | valid[i+1]<<(64-shift)
	}
}
