package rewrite

import (
	"github.com/tutti-sql/tutti/sql/plan"
)

// pushSemiJoins moves each semi or anti join down to the input whose columns it
// reads, which also lets the inner joins around it meet.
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
	worthPassing := false
	switch n := node.(type) {
	case *plan.Project, *plan.Filter:
		sides = n.Inputs()
	case *plan.Join:
		sides, worthPassing = n.Inputs(), givesRight(n.Kind)
		if n.Kind == plan.FullJoin {
			return nil
		}
		if _, inner := asInnerJoin(n); !inner {
			sides = sides[:1]
		}
	}
	for _, side := range sides {
		if !reads.SubsetOf(plan.Output(*side)) {
			continue
		}
		if lower := lowestPlace(*side, reads); lower != nil || !worthPassing {
			return lower
		}
		return side
	}
	return nil
}
