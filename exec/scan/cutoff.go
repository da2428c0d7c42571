package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/storage"
)

// BestFirst puts the rows that are likeliest to reach the top first, so that the cutoff drops the others unread.
func BestFirst(spec *physical.Scan, pieces []storage.Piece) {
	position := spec.Positions[flow.Position(spec.Columns, spec.Cutoff.Column)]
	if position == catalog.RowID {
		return
	}
	rank := func(p ...storage.Extent) int64 {
		switch {
		case len(p) == 0:
			return math.MaxInt64
		case spec.Cutoff.Descending:
			return ^p[0].Group.Zone(position).Max
		}
		return p[0].Group.Zone(position).Min
	}
	for i := range pieces {
		pieces[i] = slices.Clone(pieces[i])
		slices.SortStableFunc(pieces[i], func(a, b storage.Extent) int { return cmp.Compare(rank(a), rank(b)) })
	}
	slices.SortStableFunc(pieces, func(a, b storage.Piece) int { return cmp.Compare(rank(a...), rank(b...)) })
}

// UseCutoff makes the scanner drop the rows that sort after a cutoff as it moves.
func (s *Scanner) UseCutoff(cutoff *flow.Cutoff) {
	if col := flow.Position(s.spec.Columns, s.spec.Cutoff.Column); !s.isID(col) {
		s.tests = append([]*rankedTest{{test: &cutoffTest{rangeTest: rangeTest{column: col}, cutoff: cutoff}}}, s.tests...)
	}
}

type cutoffTest struct {
	rangeTest
	cutoff *flow.Cutoff
	active bool
}

func (t *cutoffTest) excludes(s *Scanner) (bool, error) {
	// A range drops nulls, so it is of no use where they are wanted.
	if t.active = t.cutoff.Set && (!t.cutoff.NullsFirst || s.zone(t.column).Nulls == 0); !t.active {
		return false, nil
	}
	t.low, t.high = t.cutoff.Range()
	return t.rangeTest.excludes(s)
}

func (t *cutoffTest) apply(s *Scanner, rows int) error {
	if !t.active {
		return nil
	}
	return t.rangeTest.apply(s, rows)
}
