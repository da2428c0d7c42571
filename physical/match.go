package physical

import (
	"slices"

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

// MatchesOf returns the matches of a Lookup, Join or Merge, and else nil.
func MatchesOf(spec Spec) []Match {
	switch s := spec.(type) {
	case *Lookup:
		return s.Matches
	case *Join:
		return s.Matches
	case *Merge:
		return s.Matches
	}
	return nil
}

// AnyGivesRightAlone reports whether one of the matches is of a kind that GivesRightAlone.
func AnyGivesRightAlone(matches []Match) bool {
	return slices.ContainsFunc(matches, func(m Match) bool { return GivesRightAlone(m.Kind) })
}
