package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// strengthenJoins gives each outer join the simplest kind that has the same effect.
//
//	FROM t LEFT JOIN u USING (k) WHERE u.x > 0
//	=> FROM t JOIN u USING (k) WHERE u.x > 0
func (r *rewriter) strengthenJoins() {
	// A join only ever loses rows here, so what the memo says stays true.
	var memo props.Memo
	var visit func(node plan.Node, above []*plan.Expr)
	visit = func(node plan.Node, above []*plan.Expr) {
		switch n := node.(type) {
		case *plan.Filter:
			visit(n.Input, slices.Concat(above, n.Conditions))
		case *plan.Project:
			values := valuesOf(n)
			below := make([]*plan.Expr, len(above))
			for i, c := range above {
				below[i], _ = r.inline(c, values)
			}
			visit(n.Input, below)
		case *plan.Aggregate, *plan.Fence:
			visit(*n.Inputs()[0], above)
		case *plan.Join:
			if n.Kind == plan.SingleJoin && memo.Of(n.Right).MatchesAtMostOnce(n.Conditions) {
				n.Kind = plan.LeftJoin
			}
			strengthen(n, above)
			left, right := conditionsOnSides(n, above)
			visit(n.Left, left)
			visit(n.Right, right)
		default:
			for _, input := range node.Inputs() {
				visit(*input, nil)
			}
		}
	}
	r.eachTree(func(root plan.Node, _ *plan.CTE) plan.Node {
		visit(root, nil)
		return root
	})
}

// strengthen stops a join from adding rows of nulls that the conditions above reject.
func strengthen(j *plan.Join, above []*plan.Expr) {
	rejected := func(side plan.Node) bool {
		if len(above) == 0 {
			return false
		}
		nulls := plan.Output(side)
		return slices.ContainsFunc(above, func(c *plan.Expr) bool { return props.RejectsNulls(c, nulls) })
	}
	if j.Kind == plan.FullJoin && rejected(j.Left) {
		j.Kind = plan.LeftJoin
	}
	if j.Kind == plan.FullJoin && rejected(j.Right) {
		j.Kind, j.Left, j.Right = plan.LeftJoin, j.Right, j.Left
	}
	if j.Kind == plan.LeftJoin && rejected(j.Right) {
		j.Kind = plan.InnerJoin
	}
}

// conditionsOnSides returns, for each side, conditions that a row must meet to matter.
func conditionsOnSides(j *plan.Join, above []*plan.Expr) (left, right []*plan.Expr) {
	switch j.Kind {
	case plan.FullJoin:
		return nil, nil
	case plan.InnerJoin, plan.SemiJoin:
		both := slices.Concat(j.Conditions, above)
		return both, both
	}
	return above, j.Conditions
}

// asAntiJoin recognises a left join of which only the rows without a match are
// wanted, and returns it as an anti join under the right columns' nulls.
func (r *rewriter) asAntiJoin(j *plan.Join, above []*plan.Expr) (plan.Node, bool) {
	if j.Kind != plan.LeftJoin {
		return nil, false
	}
	wantsNoMatch := func(c *plan.Expr) bool {
		return c.Op == plan.IsNull && c.Args[0].Op == plan.Ref && plan.Output(j.Right).Has(c.Args[0].Column) &&
			props.Of(filter(j.Right, j.Conditions)).NotNull.Has(c.Args[0].Column)
	}
	if !slices.ContainsFunc(above, wantsNoMatch) {
		return nil, false
	}
	nulls := plan.Output(j.Right)
	right, renaming := r.clone(j.Right)
	j.Kind, j.Right = plan.AntiJoin, right
	plan.MapReads(j, renaming.Of)
	return r.withNulls(j, nulls), true
}
