package physical

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Match joins the rows so far, on the left, with one more input, on the right.
// The right rows are held in memory and the left ones stream past.
type Match struct {
	Kind plan.JoinKind
	// LeftKeys[i] equals RightKeys[i]. Their types have the same keys: see column.SameKeys.
	LeftKeys, RightKeys []plan.ColumnID
	// NullsMatch, if set, says for each key that null equals null.
	NullsMatch []bool
	// Conditions must also be true of a pair.
	Conditions []*plan.Expr
	// One of these may narrow the pairs that Conditions are tried on: to those that are within
	// a Range or, in a match without keys, that are equal in some of the Alternatives.
	Range        *RangeMatch
	Alternatives []Pair
	// Limits follow from the Conditions of a match without keys. Only a KeyFilter uses them.
	Limits []Limit

	// Mark and Test are as in plan.Join. NullAware says instead that the test is the
	// last key's equality; the pieces must then not depend on that key.
	Mark      plan.ColumnID
	Test      *plan.Expr
	NullAware bool

	// Output lists the columns that are needed after this match.
	Output []plan.ColumnID
}

// Pair is a left and a right column whose types have the same keys.
type Pair struct{ Left, Right plan.ColumnID }

// RangeMatch says that the right column is no greater than the left one in Low, and
// no less in High. One of the two may be the zero Pair.
type RangeMatch struct{ Low, High Pair }

// Limit says that an ordinal left column is no greater than a right one if Upper is set, and else no less.
type Limit struct {
	Left, Right plan.ColumnID
	Upper       bool
}

// Filtered returns the left column that a KeyFilter's Key stands for.
func (m *Match) Filtered(key int) plan.ColumnID {
	if m.Limits != nil {
		return m.Limits[key].Left
	}
	return m.LeftKeys[key]
}

// Searched returns the columns of a Range or of the Alternatives.
func (m *Match) Searched() (left, right []plan.ColumnID) {
	pairs := m.Alternatives
	if m.Range != nil {
		pairs = []Pair{m.Range.Low, m.Range.High}
	}
	for _, pair := range pairs {
		if pair != (Pair{}) {
			left, right = append(left, pair.Left), append(right, pair.Right)
		}
	}
	return left, right
}

// PlainKeys counts the keys that every pair agrees on: all but a null-aware one.
func (m *Match) PlainKeys() int {
	if m.NullAware {
		return len(m.LeftKeys) - 1
	}
	return len(m.LeftKeys)
}

// GivesRightAlone reports whether a kind of match gives right rows without a left row.
func GivesRightAlone(kind plan.JoinKind) bool {
	return kind == plan.RightJoin || kind == plan.FullJoin || kind == plan.RightSemiJoin || kind == plan.RightAntiJoin
}

// NeedsLeftMatch reports whether left rows without a match have no effect on a
// kind of match, so that a KeyFilter may drop them.
func NeedsLeftMatch(kind plan.JoinKind) bool {
	return kind == plan.InnerJoin || kind == plan.SemiJoin || kind != plan.FullJoin && GivesRightAlone(kind)
}

// MayCopyHeavy reports whether a match is right although rows of its left side, or
// else of its right, are in every piece: it must not give those on their own.
func MayCopyHeavy(kind plan.JoinKind, left bool) bool {
	if left {
		return kind == plan.InnerJoin || kind != plan.FullJoin && GivesRightAlone(kind)
	}
	return !GivesRightAlone(kind)
}

// MatchesOf returns the matches of a stage that has an input for each, and else nil.
func MatchesOf(spec Spec) []Match {
	if m, ok := spec.(interface{ matches() []Match }); ok {
		return m.matches()
	}
	return nil
}

// AnyGivesRightAlone reports whether one of the matches is of a kind that GivesRightAlone.
func AnyGivesRightAlone(matches []Match) bool {
	return slices.ContainsFunc(matches, func(m Match) bool { return GivesRightAlone(m.Kind) })
}

// Reads returns the columns of both sides that a match looks at.
func (m *Match) Reads() plan.ColumnSet {
	s := plan.Reads(m.Conditions...)
	if m.Test != nil {
		s = s.Union(plan.Reads(m.Test))
	}
	s.Add(m.LeftKeys...)
	s.Add(m.RightKeys...)
	s.Add(slices.Concat(m.Searched())...)
	for _, limit := range m.Limits {
		s.Add(limit.Right)
	}
	return s
}

func offeredByMatches(matches []Match, inputs []plan.ColumnSet) plan.ColumnSet {
	offered := inputs[0]
	for i, m := range matches {
		offered = m.Kind.Output(offered, inputs[i+1], m.Mark)
	}
	return offered
}

// narrowMatches sets each match's Output, and returns the columns needed of each input.
func narrowMatches(matches []Match, inputs []plan.ColumnSet, needed plan.ColumnSet) []plan.ColumnSet {
	reads := make([]plan.ColumnSet, len(inputs))
	for i := range slices.Backward(matches) {
		m := &matches[i]
		m.Output = needed.List()
		reads[i+1] = needed.Union(m.Reads())
		needed = reads[i+1].Intersect(offeredByMatches(matches[:i], inputs))
	}
	reads[0] = needed
	return reads
}

func (c *checking) checkMatches(matches []Match, inputs []plan.ColumnSet) error {
	left := inputs[0]
	for i := range matches {
		m, right := &matches[i], inputs[i+1]
		if len(m.LeftKeys) != len(m.RightKeys) {
			return fmt.Errorf("its sides have different numbers of keys")
		}
		output := plan.SetOf(m.Output...)
		for _, sets := range [][2]plan.ColumnSet{
			{plan.SetOf(m.LeftKeys...), left},
			{plan.SetOf(m.RightKeys...), right},
			{m.Reads(), left.Union(right)},
			{output, m.Kind.Output(left, right, m.Mark)},
		} {
			if err := c.available(sets[0], sets[1]); err != nil {
				return err
			}
		}
		for k, key := range m.LeftKeys {
			if a, b := c.score.Columns.Type(key), c.score.Columns.Type(m.RightKeys[k]); !column.SameKeys(a, b) {
				return fmt.Errorf("it matches %s with %s", a, b)
			}
		}
		left = output
	}
	if !slices.Equal(matches[len(matches)-1].Output, c.Stage.Output) {
		return fmt.Errorf("its last match does not give its output")
	}
	return nil
}
