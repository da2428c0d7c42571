package spill

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Table is a key table that can be closed to new keys when memory runs out. Rows
// with new keys are then spilled, to be offered again once the table has been
// emptied. So a key's rows all meet in one filling, and no state is ever spilled.
type Table struct {
	*keytable.Table
	env           *flow.Env
	columns, keys []plan.ColumnID
	keysOf        *flow.Picker
	rowsOf        *flow.Selector

	depth    int
	finder   *keytable.Finder // set while closed
	overflow *Partitions

	ids, known, unknown []int32
}

// NewTable returns an open table of the keys of rows that have the columns.
func NewTable(env *flow.Env, columns, keys []plan.ColumnID) *Table {
	return &Table{
		Table: keytable.New(len(keys)), env: env, columns: columns, keys: keys,
		keysOf: flow.NewPicker(columns, keys), rowsOf: env.NewSelector(columns, columns),
	}
}

// Close stops the table from growing.
func (t *Table) Close() {
	if t.finder == nil {
		t.finder, t.overflow = t.NewFinder(), NewPartitions(t.env, t.columns, t.keys, t.depth)
	}
}

// Add returns the rows of b that the table takes, which may be none, with their
// ids and the positions of those among them that brought new keys.
func (t *Table) Add(b *column.Batch) (taken *column.Batch, ids, fresh []int32, err error) {
	t.ids = column.Resize(t.ids, b.Rows)
	if t.finder == nil {
		return b, t.ids, t.Insert(t.keysOf.Pick(b), t.ids), nil
	}
	t.finder.Find(t.keysOf.Pick(b), t.ids)
	t.known, t.unknown = column.Resize(t.known, b.Rows), column.Resize(t.unknown, b.Rows)
	known := 0
	for row, id := range t.ids {
		t.known[known], t.unknown[row-known], t.ids[known] = int32(row), int32(row), id
		known += int(simd.Bit(id >= 0))
	}
	if known < b.Rows {
		err = t.overflow.Add(t.rowsOf.Gather(b, t.unknown[:b.Rows-known]))
	}
	return t.rowsOf.Gather(b, t.known[:known]), t.ids[:known], nil, err
}

// Drain calls done, empties the table, and offers the spilled rows to add, a
// partition at a time, calling done after each. add is expected to call Add.
func (t *Table) Drain(add func(*column.Batch) error, done func() error) error {
	if err := done(); err != nil {
		return err
	}
	overflow := t.overflow
	t.finder, t.overflow = nil, nil
	if t.Len() > 0 {
		t.Reset(t.Len())
	}
	if overflow == nil {
		return nil
	}
	if err := overflow.Flush(); err != nil {
		return err
	}
	t.depth++
	defer func() { t.depth-- }()
	runs := overflow.Runs
	for i := range runs {
		if runs[i].Rows == 0 {
			continue
		}
		if err := runs[i].Each(t.env, t.env.Columns.Types(t.columns), add); err != nil {
			return err
		}
		runs[i].Drop(t.env)
		if err := t.Drain(add, done); err != nil {
			return err
		}
	}
	return nil
}
