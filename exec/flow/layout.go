package flow

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Position returns where a column lies in batches of the given columns.
func Position(in []plan.ColumnID, id plan.ColumnID) int {
	at := slices.Index(in, id)
	if at < 0 {
		panic(fmt.Sprintf("column %d is not among %v", id, in))
	}
	return at
}

// SortKeys turns keys that name columns into keys that name positions.
func SortKeys(in []plan.ColumnID, order []plan.SortKey) []column.SortKey {
	keys := make([]column.SortKey, len(order))
	for i, k := range order {
		keys[i] = column.SortKey{Column: Position(in, k.Column), Direction: k.Direction}
	}
	return keys
}

// Picker takes some columns of a batch, in an order of its own, without copying.
type Picker struct {
	positions []int
	picked    column.Batch
}

// NewPicker returns a picker of the wanted columns from batches of in.
func NewPicker(in, wanted []plan.ColumnID) *Picker {
	p := &Picker{positions: make([]int, len(wanted))}
	p.picked.Columns = make([]*column.Vector, len(wanted))
	for i, id := range wanted {
		p.positions[i] = Position(in, id)
	}
	return p
}

// Pick returns b's wanted columns, valid until the next call.
func (p *Picker) Pick(b *column.Batch) *column.Batch {
	p.picked.Rows = b.Rows
	for i, at := range p.positions {
		p.picked.Columns[i] = b.Columns[at]
	}
	return &p.picked
}

// Selector takes some columns and some rows of a batch.
type Selector struct {
	*Picker
	selected *column.Batch
}

// NewSelector returns a selector of the wanted columns from batches of in.
func (e *Env) NewSelector(in, wanted []plan.ColumnID) *Selector {
	return &Selector{NewPicker(in, wanted), e.NewBatch(wanted)}
}

// Gather returns the given rows of b, valid as long as b is and until the next call.
func (s *Selector) Gather(b *column.Batch, rows []int32) *column.Batch {
	s.selected.Gather(s.Pick(b), rows)
	return s.selected
}

// PushRows pushes the given ascending rows of b, if there are any.
func (s *Selector) PushRows(to Consumer, b *column.Batch, rows []int32) error {
	switch len(rows) {
	case 0:
		return nil
	case b.Rows:
		return to.Push(s.Pick(b))
	}
	return to.Push(s.Gather(b, rows))
}

// RowsWhere returns the positions of the flags that equal want, in dst's memory.
func RowsWhere(dst []int32, flags []bool, want bool) []int32 {
	dst = Resize(dst, len(flags))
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

func pieceStarts(pieces, starts []int32) {
	clear(starts)
	for _, piece := range pieces {
		starts[piece]++
	}
	SizesToStarts(starts)
}

// SizesToStarts replaces the sizes of ranges that follow each other with where they start.
func SizesToStarts(sizes []int32) {
	total := int32(0)
	for i, size := range sizes {
		sizes[i] = total
		total += size
	}
}

// LayOut appends to block the rows of staged in the order of their pieces, which it
// overwrites, and sets where each piece ends among them.
func LayOut(block, staged *column.Batch, pieces, ends []int32) {
	pieceStarts(pieces, ends)
	for row, piece := range pieces {
		pieces[row] = ends[piece]
		ends[piece]++
	}
	block.Rows += staged.Rows
	for i, v := range block.Columns {
		v.AppendPermuted(staged.Columns[i], pieces)
	}
}

// GroupByPiece returns the row numbers in the order of their pieces, in dst's
// memory, and sets where each piece ends among them.
func GroupByPiece(dst, pieces, ends []int32) []int32 {
	pieceStarts(pieces, ends)
	dst = Resize(dst, len(pieces))
	for row, piece := range pieces {
		dst[ends[piece]] = int32(row)
		ends[piece]++
	}
	return dst
}
