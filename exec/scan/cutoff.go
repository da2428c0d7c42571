package scan

import (
	"github.com/tutti-sql/tutti/exec/flow"
)

// UseCutoff makes the scanner drop the rows that sort after a cutoff as it moves.
func (s *Scanner) UseCutoff(cutoff *flow.Cutoff) {
	if col := flow.Position(s.spec.Columns, s.spec.Cutoff); !s.isID(col) {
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
