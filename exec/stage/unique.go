package stage

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// ErrUpsertedTwice reports two proposed rows that have one key.
var ErrUpsertedTwice = sqlerr.New(sqlerr.CardinalityViolation,
	"ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")

// uniqueKeys keeps the rows that a unique constraint would take.
type uniqueKeys struct {
	deduplicator
	spec *physical.RemoveDuplicates
	kept []bool
	// acts is nil unless the spec has Acts. acted is its value for the last row of the batch before.
	acts  *flow.Picker
	flat  column.Vector
	acted bool
}

func newUniqueKeys(base deduplicator, spec *physical.RemoveDuplicates, input []plan.ColumnID) *uniqueKeys {
	u := &uniqueKeys{deduplicator: base, spec: spec}
	if spec.Acts != 0 {
		u.acts = flow.NewPicker(input, []plan.ColumnID{spec.Acts})
	}
	return u
}

func (u *uniqueKeys) Push(b *column.Batch) error {
	keys := u.keys.Pick(b)
	rows := u.runs.Starts(keys)
	if len(rows) < b.Rows && u.spec.NullsDiffer {
		rows = u.withNullKeys(rows, keys)
	}
	switch {
	case !u.spec.Rejects:
		return u.out.PushRows(u.Consumer, b, rows)
	case u.acts == nil && len(rows) < b.Rows, u.acts != nil && u.repeatsAnAction(b, rows):
		return ErrUpsertedTwice
	}
	return u.Consumer.Push(u.out.Pick(b))
}

// repeatsAnAction reports whether a row other than the first of each key follows one that acts.
func (u *uniqueKeys) repeatsAnAction(b *column.Batch, firsts []int32) bool {
	for row, acts := range u.acts.Pick(b).Columns[0].Flat(&u.flat).Words {
		if len(firsts) > 0 && int(firsts[0]) == row {
			firsts = firsts[1:]
		} else if u.acted {
			return true
		}
		u.acted = acts != 0
	}
	return false
}

func (u *uniqueKeys) withNullKeys(rows []int32, keys *column.Batch) []int32 {
	u.kept = column.Resize(u.kept, keys.Rows)
	clear(u.kept)
	for _, row := range rows {
		u.kept[row] = true
	}
	for _, key := range keys.Columns {
		for row, null := range key.Nulls {
			u.kept[row] = u.kept[row] || null
		}
	}
	u.rows = flow.RowsWhere(u.rows, u.kept, true)
	return u.rows
}
