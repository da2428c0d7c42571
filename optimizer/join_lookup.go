package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// buildPrimary builds the left side of a lookup, with players enough for the work.
func (op *joinOp) buildPrimary(p *planner, r *relation, want request) *stage {
	if !want.cut() {
		want.players = max(want.players, p.playersFor(op.work))
	}
	return p.build(r.inputs[0], want)
}

// spread deals out the rows of a sequential stage if a lookup makes much work of them.
func (p *planner) spread(s *stage, work float64) feed {
	if s.Sequential() && s.Rows > 2*column.BatchRows && work > 4*s.Rows {
		return dealt(s, p.playersFor(work))
	}
	return same(s)
}

func (op *joinOp) buildLookup(p *planner, r *relation, want request) *stage {
	reference := r.inputs[1]
	m, left, right := op.match(p, op.buildPrimary(p, r, want), p.build(reference, request{}))
	if len(op.keys) == 0 {
		m.Range = findBand(op.conditions, reference.columns)
	}
	table := p.add(&physical.LookupCreate{}, right.Rows, same(right))
	s := p.addMatch(r, UseLookup, m, p.spread(left, op.work), feed{from: table, link: physical.Link{Method: physical.Entire}})
	switch {
	case m.Range != nil:
		s.decide("Range lookup", 12, "%s, %s, is searched by the bounds on %s", reference.name, countRows(reference.rows), p.columns.Name(m.Range.Value))
	case !op.fits:
		s.decide("Lookup", 12, "%s, %s, must be held whole, as no equality divides it", reference.name, countRows(reference.rows))
	default:
		s.decide("Lookup", 12, "%s, %s, fits in memory", reference.name, countRows(reference.rows))
	}
	return s
}

func (op *joinOp) buildSparse(p *planner, r *relation, want request) *stage {
	reference := r.inputs[1]
	scan, stored := reference.op.(*scanOp)
	if !stored {
		return op.buildForeignLookup(p, r, want)
	}
	m, left, _ := op.match(p, op.buildPrimary(p, r, want), nil)
	s := p.add(&physical.SparseLookup{Reference: *scan.spec(), Match: m}, r.rows, same(left))
	s.decide("Sparse lookup", 13, "%s is stored in order of %s, so it is read only for the keys of %s, %s",
		reference.name, p.list(m.RightKeys[:1]), r.inputs[0].name, countRows(left.Rows))
	return s
}

// findBand looks for conditions that bound a left column by right ones. It prefers
// a column that has both bounds.
func findBand(conditions []*plan.Expr, right plan.ColumnSet) *physical.RangeMatch {
	var bands []*physical.RangeMatch
	for _, e := range conditions {
		op := e.Comparison()
		if op == 0 || op == function.Equal || op == function.NotEqual {
			continue
		}
		value, bound := e.Args[0], e.Args[1]
		if right.Has(value.Column) {
			value, bound, op = bound, value, op.Commuted()
		}
		if value.Op != plan.Ref || bound.Op != plan.Ref || right.Has(value.Column) || !right.Has(bound.Column) ||
			!value.Type.IsOrdinal() || !column.SameKeys(value.Type, bound.Type) {
			continue
		}
		i := slices.IndexFunc(bands, func(b *physical.RangeMatch) bool { return b.Value == value.Column })
		if i < 0 {
			i, bands = len(bands), append(bands, &physical.RangeMatch{Value: value.Column})
		}
		if op&function.Greater != 0 {
			bands[i].Low = bound.Column
		} else {
			bands[i].High = bound.Column
		}
		if bands[i].Low != 0 && bands[i].High != 0 {
			return bands[i]
		}
	}
	if bands == nil {
		return nil
	}
	return bands[0]
}
