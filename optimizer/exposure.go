package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// exposure is what a key filter on some column would bear on.
type exposure struct {
	// saved is the cost that would vanish if the filter dropped every row.
	saved float64
	// tested is the number of scanned rows that the filter would look at.
	tested float64
}

func (e exposure) plus(o exposure) exposure { return exposure{e.saved + o.saved, e.tested + o.tested} }

// exposure estimates the effect of a key filter on c. One that is made for each
// piece reaches only the scan that streams through r.
func (r *relation) exposure(c plan.ColumnID, piecewise bool) exposure {
	if piecewise && r.layout.table == nil {
		return exposure{}
	}
	var e exposure
	switch op := r.op.(type) {
	case *scanOp:
		return exposure{op.avoidable, op.scanned}
	case *limitOp, *recursionOp, *windowOp, *byKeyOp, sequenceOp, *readerOp:
		return e
	case *unionOp:
		for b, input := range r.inputs {
			e = e.plus(input.exposure(op.Sources[b][slices.Index(op.Columns, c)], piecewise))
		}
		return e
	}
	equals := r.equal.Of(c)
	for i, input := range r.inputs {
		if found := equals.Intersect(input.columns); !found.Empty() && (i == 0 || !piecewise) {
			e = e.plus(input.exposure(found.List()[0], piecewise))
		}
	}
	if e.tested > 0 {
		e.saved = max(e.saved+r.ownCost(), 0)
	}
	return e
}

// exposure is relation.exposure for a class.
func (c *candidate) exposure(key *class, piecewise bool) exposure {
	if c.inputs&key.inputs == 0 {
		return exposure{}
	}
	if c.input != nil {
		if piecewise {
			return key.memberIn(c.inputs).streamed
		}
		return key.memberIn(c.inputs).exposed
	}
	var e exposure
	if moved := c.method >= UseJoin && !c.stays[0]; !piecewise || !moved {
		if e = c.left.exposure(key, piecewise); e.tested > 0 {
			e.saved = e.saved*c.thinning + c.leftCost
		}
	}
	if !piecewise && c.method != UseSparseLookup {
		if right := c.right.exposure(key, false); right.tested > 0 {
			e = e.plus(right).plus(exposure{saved: c.rightCost})
		}
	}
	return e
}

// filterLeft costs in the key filters that would pay.
func (m *matchup) filterLeft(c *candidate, piecewise bool) {
	if !physical.NeedsLeftMatch(m.kind) {
		return
	}
	best := 0.0
	for i := range m.step.keys[:min(len(m.step.keys), 64)] {
		key := &m.step.keys[i]
		kept := m.step.kept(key, m.l)
		if key.nullsMatch || kept > maxFilterShare {
			continue
		}
		e := m.left.exposure(key.classes[m.l], piecewise)
		saved := min(e.saved, m.left.cost)*(1-kept) - e.tested*costKeyFilter
		if piecewise && i == c.lead && m.left.layout.sorted && e.tested > 0 {
			c.filters |= 1 << i // it lets the scan skip whole row groups
		}
		// The join itself also has fewer rows to look for.
		if gain := saved + m.left.rows*(1-kept)*costJoinLeft; e.tested > 0 && gain > 0 {
			c.filters |= 1 << i
			if kept < c.thinning {
				best, c.thinning = saved, kept
			}
		}
	}
	c.cost -= best
}
