package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/source"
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
	searched, _ := m.Searched()
	table := p.add(&physical.LookupCreate{}, right.Rows, same(right))
	s := p.addMatch(r, UseLookup, m, p.spread(left, op.work),
		feed{from: table, link: physical.Link{Method: physical.Entire}})
	switch {
	case m.Range != nil:
		s.decide("Range lookup", 12, "%s, %s, is searched by the bounds on %s", reference.name,
			countRows(reference.rows), p.list(slices.Compact(searched)))
	case m.Alternatives != nil:
		s.decide("Lookup", 12, "%s, %s, is indexed once for each side of an OR", reference.name,
			countRows(reference.rows))
	case !op.fits:
		s.decide("Lookup", 12, "%s, %s, must be held whole, as no equality divides it", reference.name,
			countRows(reference.rows))
	default:
		s.decide("Lookup", 12, "%s, %s, fits in memory", reference.name, countRows(reference.rows))
	}
	return s
}

func (op *joinOp) buildSparse(p *planner, r *relation, want request) *stage {
	reference := r.inputs[1]
	scan := reference.op.(*scanOp)
	m, left, _ := op.match(p, op.buildPrimary(p, r, want), nil)
	m.Conditions = slices.Concat(scan.residual, m.Conditions)
	spec := &physical.SparseLookup{
		Reference: physical.Scan{Access: scan.planned.Access, Selection: scan.selection()}, Match: m,
	}
	seek := p.seek(scan, m.RightKeys[0], p.columns.Type(m.LeftKeys[0]))
	if seek == nil { // planning has failed since the seek was chosen
		return p.add(spec, r.rows, same(left))
	}
	spec.Reference.Access = seek.Access
	s := p.add(spec, r.rows, same(left))
	s.decide("Sparse lookup", 13, "%s", seek.Reason(source.SeekWords{
		Key: p.list(m.RightKeys[:1]), Size: countRows(reference.rows),
		Primary: r.inputs[0].name + ", " + countRows(left.Rows),
	}))
	return s
}
