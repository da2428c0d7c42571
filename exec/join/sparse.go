package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// sparse is a Sparse Lookup: it fetches by key the right rows that each batch needs (R13).
type sparse struct {
	*holder
	seek source.Seeker
	key  int
	flat column.Vector
	// waiting, if each request costs a round trip, gathers small batches into full ones.
	waiting *column.Batch
}

// NewSparse returns one player's part of a Sparse Lookup. The seeker gives the spec's fetched columns.
func NewSparse(
	env *flow.Env, spec *physical.SparseLookup, seek source.Seeker, left []plan.ColumnID, next flow.Consumer,
) flow.Consumer {
	s := &sparse{
		holder: newHolder(env, &spec.Match, left, spec.Fetched(), false, next),
		seek:   seek, key: flow.Position(left, spec.Match.LeftKeys[0]),
	}
	if spec.Reference.Access.Traits().Remote {
		s.waiting = env.NewBatch(left)
	}
	return s
}

func (s *sparse) Push(b *column.Batch) error {
	if s.waiting == nil {
		return s.lookUp(b)
	}
	if s.waiting.Rows+b.Rows > s.env.BatchRows {
		if err := s.flush(); err != nil {
			return err
		}
	}
	s.waiting.Append(b)
	return nil
}

func (s *sparse) End() error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.holder.End()
}

func (s *sparse) flush() error {
	if s.waiting == nil || s.waiting.Rows == 0 {
		return nil
	}
	defer s.waiting.Clear()
	return s.lookUp(s.waiting)
}

func (s *sparse) lookUp(b *column.Batch) error {
	keys := b.Columns[s.key].Flat(&s.flat)
	if err := s.fill(func() error { return s.seek(keys, s.pushRight) }); err != nil {
		return err
	}
	if err := s.holder.Push(b); err != nil {
		return err
	}
	return s.conclude()
}
