package join

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/scan"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage"
)

// sparse is a Sparse Lookup: it fetches by key the right rows that each batch needs (R13).
type sparse struct {
	*holder
	data    *storage.DataSet
	scanner *scan.Scanner
	key     int

	flat  column.Vector
	keys  []int64
	piece storage.Piece
}

// NewSparse returns one player's part of a Sparse Lookup in a table.
func NewSparse(env *flow.Env, spec *physical.SparseLookup, data *storage.DataSet, left []plan.ColumnID, next flow.Consumer) flow.Consumer {
	m := &spec.Match
	needed := plan.Reads(m.Conditions...)
	if m.Test != nil {
		needed = needed.Union(plan.Reads(m.Test))
	}
	needed.Add(slices.Concat(m.RightKeys, m.Output)...)
	right := needed.Intersect(plan.SetOf(spec.Reference.Columns...)).List()
	return &sparse{
		holder: newHolder(env, m, left, right, false, next), data: data, scanner: scan.New(env, &spec.Reference, right, nil),
		key: flow.Position(left, m.LeftKeys[0]),
	}
}

func (s *sparse) Push(b *column.Batch) (err error) {
	key := b.Columns[s.key].Flat(&s.flat)
	s.keys = s.keys[:0]
	for i, w := range key.Words {
		if !key.IsNull(i) {
			s.keys = append(s.keys, w)
		}
	}
	slices.Sort(s.keys)
	if s.piece, err = s.data.Seek(slices.Compact(s.keys), s.piece[:0]); err != nil {
		return err
	}
	if err := s.fill(func() error { return s.scanner.Read(s.piece, s.pushRight) }); err != nil {
		return err
	}
	if err := s.holder.Push(b); err != nil {
		return err
	}
	return s.conclude()
}
