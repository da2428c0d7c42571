package flow

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column"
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
