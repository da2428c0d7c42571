package stage

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// ErrUpsertedTwice reports two proposed rows that have one key.
var ErrUpsertedTwice = sqlerr.New(sqlerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")

// uniqueKeys keeps the rows that a unique constraint would take.
type uniqueKeys struct {
	deduplicator
	spec *physical.RemoveDuplicates
	kept []bool
}

func (u *uniqueKeys) Push(b *column.Batch) error {
	keys := u.keys.Pick(b)
	rows := u.runs.Starts(keys)
	if len(rows) < b.Rows && u.spec.NullsDiffer {
		rows = u.withNullKeys(rows, keys)
	}
	if len(rows) < b.Rows && u.spec.Rejects {
		return ErrUpsertedTwice
	}
	return u.out.PushRows(u.Consumer, b, rows)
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
