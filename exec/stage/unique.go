package stage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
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
	u.kept = flow.Resize(u.kept, keys.Rows)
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

// NewSurrogateKey returns a Surrogate Key.
func NewSurrogateKey(env *flow.Env, spec *physical.SurrogateKey, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return &surrogateKey{Consumer: next, out: flow.NewPicker(append(slices.Clip(input), spec.Column), env.Stage.Output)}
}

// pieceKeyBits leaves each piece room for 68 billion rows.
const pieceKeyBits = 36

type surrogateKey struct {
	flow.Consumer
	next int64
	keys column.Vector
	all  column.Batch
	out  *flow.Picker
}

func (s *surrogateKey) Begin(piece int) error {
	s.next = int64(piece) << pieceKeyBits
	return s.Consumer.Begin(piece)
}

func (s *surrogateKey) Push(b *column.Batch) error {
	s.keys.Reset(column.Int8.Type(), b.Rows)
	for i := range s.keys.Words {
		s.keys.Words[i] = s.next + int64(i)
	}
	s.next += int64(b.Rows)
	s.all.Rows, s.all.Columns = b.Rows, append(append(s.all.Columns[:0], b.Columns...), &s.keys)
	return s.Consumer.Push(s.out.Pick(&s.all))
}
