package stored

import (
	"cmp"
	"math"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
	"github.com/tutti-sql/tutti/storage/segment"
)

// bestFirst puts the rows that are likeliest to reach the top first, so that the cutoff drops the others unread.
func bestFirst(pieces []segment.Piece, position int, descending bool) {
	if position == catalog.RowID {
		return
	}
	rank := func(p ...segment.Extent) int64 {
		switch {
		case len(p) == 0:
			return math.MaxInt64
		case descending:
			return ^p[0].Group.Zone(position).Max
		}
		return p[0].Group.Zone(position).Min
	}
	for i := range pieces {
		pieces[i] = slices.Clone(pieces[i])
		slices.SortStableFunc(pieces[i], func(a, b segment.Extent) int { return cmp.Compare(rank(a), rank(b)) })
	}
	slices.SortStableFunc(pieces, func(a, b segment.Piece) int { return cmp.Compare(rank(a...), rank(b...)) })
}

type cutoffTest struct {
	rangeTest
	cutoff *dynamic.Cutoff
	active bool
}

func (t *cutoffTest) excludes(s *scanner) (bool, error) {
	// A range drops nulls, so it is of no use where they are wanted.
	t.active = t.cutoff.Set && (!t.cutoff.NullsFirst || s.zone(t.column).Nulls == 0)
	if !t.active {
		return false, nil
	}
	t.low, t.high = t.cutoff.Range()
	return t.rangeTest.excludes(s)
}

func (t *cutoffTest) apply(s *scanner, rows int) error {
	if !t.active {
		return nil
	}
	return t.rangeTest.apply(s, rows)
}
