// Package props derives what is certain about the rows of a plan node. It finds their keys, functional
// dependencies and not-null columns.
//
// Values "agree" here as they do in GROUP BY: null agrees with null, and 1.0 with 1.00.
package props

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// Props describes one node's rows. It never changes.
type Props struct {
	// Output is the columns that the node gives.
	Output plan.ColumnSet
	// NotNull is those of them that are never null.
	NotNull plan.ColumnSet

	// dependencies may pass through columns that the node no longer gives.
	dependencies []dependency
	// key is one key, if keyed. The others are the sets that determine it.
	key   plan.ColumnSet
	keyed bool
}

// dependency says that rows that agree on from also agree on to.
type dependency struct{ from, to plan.ColumnSet }

// closure returns the given columns and all that they determine.
func (p *Props) closure(columns plan.ColumnSet) plan.ColumnSet {
	columns = columns.Union(plan.ColumnSet{})
	for grew := true; grew; {
		grew = false
		for _, d := range p.dependencies {
			if d.from.SubsetOf(columns) && !d.to.SubsetOf(columns) {
				columns.AddAll(d.to)
				grew = true
			}
		}
	}
	if p.keyed && p.key.SubsetOf(columns) {
		return columns.Union(p.Output)
	}
	return columns
}

// Determines reports whether rows that agree on from also agree on to.
func (p *Props) Determines(from, to plan.ColumnSet) bool { return to.SubsetOf(p.closure(from)) }

// IsKey reports whether no two rows agree on the columns.
func (p *Props) IsKey(columns plan.ColumnSet) bool { return p.keyed && p.Determines(columns, p.key) }

// AtMostOneRow reports whether there cannot be a second row.
func (p *Props) AtMostOneRow() bool { return p.IsKey(plan.ColumnSet{}) }

// Reduce splits columns into some that determine the rest, and the rest. Both keep
// their order, and earlier columns are kept in preference to later ones.
func (p *Props) Reduce(columns []plan.ColumnID) (kept, determined []plan.ColumnID) {
	kept = slices.Clone(columns)
	for i, id := range slices.Backward(columns) {
		others := plan.SetOf(kept[:i]...)
		others.Add(kept[i+1:]...)
		if p.closure(others).Has(id) {
			kept = slices.Delete(kept, i, i+1)
			determined = append(determined, id)
		}
	}
	slices.Reverse(determined)
	return kept, determined
}

// MatchesAtMostOnce reports whether the conditions pair any row from elsewhere with
// at most one of these rows.
func (p *Props) MatchesAtMostOnce(conditions []*plan.Expr) bool {
	return p.keyed && p.IsKey(p.pinned(conditions))
}

// pinned returns the columns that the conditions equate with values from elsewhere.
func (p *Props) pinned(conditions []*plan.Expr) plan.ColumnSet {
	var pinned plan.ColumnSet
	for _, c := range conditions {
		if !IsEquality(c) {
			continue
		}
		for i, side := range c.Args {
			if other := c.Args[1-i]; side.Op == plan.Ref && p.Output.Has(side.Column) &&
				!other.ReadsAny(p.Output) && isRepeatable(other) {
				pinned.Add(side.Column)
			}
		}
	}
	return pinned
}

// extended returns a copy to which more may be added.
func (p *Props) extended() *Props {
	clone := *p
	clone.dependencies = slices.Clip(p.dependencies)
	return &clone
}

func (p *Props) depend(from, to plan.ColumnSet) {
	p.dependencies = append(p.dependencies, dependency{from, to})
}

// setKey also records the key as a dependency, which outlives it in a join.
func (p *Props) setKey(key plan.ColumnSet) {
	p.key, p.keyed = key, true
	p.depend(key, p.Output)
}
