package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// foreignSparse is a Sparse Lookup in another database (R13). Since each query costs a
// round trip, it gathers small batches into full ones.
type foreignSparse struct {
	*holder
	databases remote.Databases
	query     *remote.Query
	key       int
	waiting   *column.Batch
	flat      column.Vector
}

// NewForeignSparse returns one player's part of a Sparse Lookup in a foreign table.
func NewForeignSparse(env *flow.Env, spec *physical.ForeignLookup, databases remote.Databases, left []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return &foreignSparse{
		holder: newHolder(env, &spec.Match, left, spec.Reference.Columns, false, next), databases: databases, query: &spec.Reference.Query,
		key: flow.Position(left, spec.Match.LeftKeys[0]), waiting: env.NewBatch(left),
	}
}

func (s *foreignSparse) Push(b *column.Batch) error {
	if s.waiting.Rows+b.Rows > s.env.BatchRows {
		if err := s.matchWaiting(); err != nil {
			return err
		}
	}
	s.waiting.Append(b)
	return nil
}

func (s *foreignSparse) End() error {
	if err := s.matchWaiting(); err != nil {
		return err
	}
	return s.holder.End()
}

func (s *foreignSparse) matchWaiting() error {
	if s.waiting.Rows == 0 {
		return nil
	}
	defer s.waiting.Clear()
	keys := s.waiting.Columns[s.key].Flat(&s.flat)
	if err := s.fill(func() error { return s.databases.Seek(s.env.Context, s.query, keys, s.env.BatchRows, s.pushRight) }); err != nil {
		return err
	}
	if err := s.holder.Push(s.waiting); err != nil {
		return err
	}
	return s.conclude()
}
