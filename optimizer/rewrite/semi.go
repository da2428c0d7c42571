package rewrite

import (
	"cmp"

	"github.com/tutti-sql/tutti/sql/plan"
)

// pushSemiJoins moves each semi or anti join down to the input whose columns it
// reads, which also lets the inner joins around it meet.
//
//	FROM (t JOIN u USING (k)) SEMI JOIN v ON v.x = t.x
//	=> FROM (t SEMI JOIN v ON v.x = t.x) JOIN u USING (k)
func (r *rewriter) pushSemiJoins() {
	r.bottomUp(func(node plan.Node) plan.Node {
		j, ok := node.(*plan.Join)
		if !ok || j.Kind != plan.SemiJoin && j.Kind != plan.AntiJoin || !every(j.Conditions, isHarmless) {
			return node
		}
		reads := plan.Reads(j.Conditions...).Intersect(plan.Output(j.Left))
		if reads.Empty() {
			return node
		}
		place := lowestPlace(j.Left, reads)
		if place == nil {
			return node
		}
		top := j.Left
		j.Left, *place = *place, j
		return top
	})
}

// lowestPlace returns the lowest side of a join under node at which rows may be
// dropped by the given columns, or nil if there is none.
func lowestPlace(node plan.Node, reads plan.ColumnSet) *plan.Node {
	var sides []*plan.Node
	switch n := node.(type) {
	case *plan.Project, *plan.Filter:
		// Passing a node that joins nothing on gains only if something lower does.
		return lowestPlace(*n.Inputs()[0], reads)
	case *plan.Join:
		if _, inner := asInnerJoin(n); inner {
			sides = n.Inputs()
		} else if !givesRight(n.Kind) {
			return lowestPlace(n.Left, reads)
		} else if n.Kind != plan.FullJoin {
			sides = n.Inputs()[:1]
		}
	}
	for _, side := range sides {
		if reads.SubsetOf(plan.Output(*side)) {
			return cmp.Or(lowestPlace(*side, reads), side)
		}
	}
	return nil
}
