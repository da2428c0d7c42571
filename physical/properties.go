package physical

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Properties is what is certain of the rows on a link. The optimizer reads it to
// leave out sorts and partitioners, and Check to prove that it was right to.
//
// It may name columns that the link no longer carries: what they were equal to
// still has their order and partitioning.
type Properties struct {
	// Single says that there is exactly one piece.
	Single       bool
	Partitioning Partitioning
	// Order is the order of each piece. If Consecutive, the pieces also follow each
	// other in it.
	Order       []plan.SortKey
	Consecutive bool

	equal    plan.Equivalences
	constant plan.ColumnSet
	// forked holds the columns of a Copy. Its branches may meet again with different
	// rows under the same names, so nothing is recorded about these.
	forked plan.ColumnSet
}

// Partitioning says which piece a row is in. Its fields mean what a Link's do.
// The zero value, without keys, says nothing.
type Partitioning struct {
	Method    Method
	Keys      []plan.ColumnID
	Buckets   int
	Ranges    RangeMap
	Heavy     []column.Value
	CopyHeavy bool
	// By is the key of Sampled. No other rows are cut alike, so it has no Keys.
	By plan.SortKey
}

// Link returns a link that cuts rows into the same pieces, by other columns.
func (p Partitioning) Link(keys []plan.ColumnID) Link {
	if p.Method == Range {
		return Link{Method: Range, Order: Ascending(keys), Ranges: p.Ranges}
	}
	return Link{Method: p.Method, Keys: keys, Buckets: p.Buckets}
}

// Ascending returns the default order on the columns.
func Ascending(columns []plan.ColumnID) []plan.SortKey {
	order := make([]plan.SortKey, len(columns))
	for i, c := range columns {
		order[i].Column = c
	}
	return order
}

// OrderColumns returns the columns of an order.
func OrderColumns(order []plan.SortKey) []plan.ColumnID {
	columns := make([]plan.ColumnID, len(order))
	for i, key := range order {
		columns[i] = key.Column
	}
	return columns
}

// Equal reports whether two columns agree in every row.
func (p Properties) Equal(a, b plan.ColumnID) bool { return p.equal.Agree(a, b) }

// fixedBy reports whether rows that agree on the given columns agree on c.
func (p Properties) fixedBy(c plan.ColumnID, given []plan.ColumnID) bool {
	for _, class := range p.equal {
		if class.Has(c) {
			return class.Intersects(p.constant) || slices.ContainsFunc(given, class.Has)
		}
	}
	return p.constant.Has(c) || slices.Contains(given, c)
}

func (p Properties) allFixedBy(columns, given []plan.ColumnID) bool {
	return !slices.ContainsFunc(columns, func(c plan.ColumnID) bool { return !p.fixedBy(c, given) })
}

// Together reports whether rows that agree on the columns share a piece.
func (p Properties) Together(columns []plan.ColumnID) bool {
	return p.Single || p.keyed() && p.allFixedBy(p.Partitioning.Keys, columns)
}

func (p Properties) keyed() bool { return len(p.Partitioning.Keys) > 0 && p.Partitioning.Heavy == nil }

// Adjacent reports whether, within a piece, rows that agree on keys follow each
// other. The keys determine the carried columns.
func (p Properties) Adjacent(keys, carried []plan.ColumnID) bool {
	known := slices.Concat(keys, carried)
	var prefix []plan.ColumnID
	for _, key := range p.Order {
		if !p.fixedBy(key.Column, known) {
			break
		}
		prefix = append(prefix, key.Column)
	}
	return p.allFixedBy(keys, prefix)
}

// Sorted returns how many leading keys of order each piece is sorted on.
func (p Properties) Sorted(order []plan.SortKey) int {
	have, columns := p.Order, OrderColumns(order)
	for i, key := range order {
		if p.fixedBy(key.Column, columns[:i]) {
			continue
		}
		for len(have) > 0 && p.fixedBy(have[0].Column, columns[:i]) {
			have = have[1:]
		}
		if len(have) == 0 || have[0].Direction != key.Direction || !p.Equal(have[0].Column, key.Column) {
			return i
		}
	}
	return len(order)
}

// RangesLead reports whether pieces that are each in order would be Consecutive.
func (p Properties) RangesLead(order []plan.SortKey) bool {
	if p.Partitioning.Method == Sampled {
		return len(order) > 0 && order[0] == p.Partitioning.By
	}
	return p.Partitioning.Method == Range && len(order) > 0 &&
		order[0].Direction == column.Direction{} && p.Equal(order[0].Column, p.Partitioning.Keys[0])
}

// PartitionedBy finds each of the partitioning's keys among keys, and returns
// their positions there. It returns nil unless all are found.
func (p Properties) PartitionedBy(keys []plan.ColumnID) []int {
	if !p.keyed() {
		return nil
	}
	positions := make([]int, len(p.Partitioning.Keys))
	for i, key := range p.Partitioning.Keys {
		positions[i] = slices.IndexFunc(keys, func(c plan.ColumnID) bool { return p.Equal(c, key) })
		if positions[i] < 0 {
			return nil
		}
	}
	return positions
}

// CoPartitioned reports whether all rows that m could pair lie in pieces of the same number.
func CoPartitioned(left, right Properties, m *Match) bool {
	if left.Single || right.Single {
		return left.Single && right.Single
	}
	l, r := left.Partitioning, right.Partitioning
	if len(l.Keys) == 0 || len(l.Keys) != len(r.Keys) || l.Method != r.Method || l.Buckets != r.Buckets ||
		l.Ranges != r.Ranges {
		return false
	}
	if !slices.Equal(l.Heavy, r.Heavy) ||
		l.Heavy != nil && (l.CopyHeavy == r.CopyHeavy || !MayCopyHeavy(m.Kind, l.CopyHeavy)) {
		return false
	}
	for i := range l.Keys {
		paired := false
		for k := range m.PlainKeys() {
			paired = paired || left.Equal(l.Keys[i], m.LeftKeys[k]) && right.Equal(r.Keys[i], m.RightKeys[k])
		}
		if !paired {
			return false
		}
	}
	return true
}

// unordered returns p without its order and partitioning.
func (p Properties) unordered() Properties {
	return Properties{equal: p.equal, constant: p.constant, forked: p.forked}
}

func (p *Properties) equate(a, b plan.ColumnID) {
	if !p.forked.Has(a) && !p.forked.Has(b) {
		p.equal = p.equal.With(a, b)
	}
}

func (p *Properties) fix(c plan.ColumnID) {
	if !p.forked.Has(c) {
		p.constant = p.constant.Union(plan.SetOf(c))
	}
}

// assume records what follows from conditions that every row meets.
func (p *Properties) assume(conditions []*plan.Expr) {
	for _, e := range conditions {
		if e.Comparison() != function.Equal {
			continue
		}
		a, b := e.Args[0], e.Args[1]
		if a.Op != plan.Ref {
			a, b = b, a
		}
		switch {
		case a.Op != plan.Ref:
		case b.Op == plan.Const:
			p.fix(a.Column)
		case b.Op == plan.Ref && column.SameKeys(a.Type, b.Type):
			p.equate(a.Column, b.Column)
		}
	}
}

func (p Properties) defining(definitions []plan.Definition) Properties {
	for _, d := range definitions {
		switch d.Expr.Op {
		case plan.Const:
			p.fix(d.Column)
		case plan.Ref:
			p.equate(d.Column, d.Expr.Column)
		}
	}
	return p
}

// Mergeable reports whether both sides are in the order that a Merge needs.
func Mergeable(left, right Properties, m *Match) bool {
	return m.PlainKeys() > 0 && left.Sorted(Ascending(m.LeftKeys[:1])) == 1 &&
		right.Sorted(Ascending(m.RightKeys[:1])) == 1
}

// SortedWithin reports whether, in each piece, rows that agree on keys follow each
// other in the order.
func (p Properties) SortedWithin(keys []plan.ColumnID, order []plan.SortKey) bool {
	if !p.Adjacent(keys, nil) {
		return false
	}
	p.constant = p.constant.Union(plan.SetOf(keys...))
	return p.Sorted(slices.Clip(order)) == len(order)
}
