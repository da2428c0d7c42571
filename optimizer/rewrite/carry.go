package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// isRestriction reports whether a condition holds a column to a range or list of constants.
func isRestriction(c *plan.Expr) bool {
	if op := c.Comparison(); c.Op != plan.In && (op == 0 || op == function.NotEqual) {
		return false
	}
	return c.Args[0].Op == plan.Ref && isConstant(c.Args[1])
}

// restrictions returns some that are true of every row of a node. They may be about
// columns that it no longer gives.
func restrictions(node plan.Node) []*plan.Expr {
	switch n := node.(type) {
	case *plan.Filter:
		own, _ := partition(n.Conditions, isRestriction)
		return append(restrictions(n.Input), own...)
	case *plan.Project, *plan.Aggregate, *plan.Limit, *plan.Window, *plan.Fence:
		return restrictions(*n.Inputs()[0])
	case *plan.Join:
		if n.Kind == plan.InnerJoin {
			return append(restrictions(n.Left), restrictions(n.Right)...)
		}
		if n.Kind != plan.FullJoin {
			return restrictions(n.Left)
		}
	}
	return nil
}

// carryConstants returns the restrictions on target columns that follow, through the
// equalities among the conditions, from the known ones and from the conditions' own.
func carryConstants(known, conditions []*plan.Expr, target plan.ColumnSet) []*plan.Expr {
	own, rest := partition(conditions, isRestriction)
	known = append(known, own...)
	if len(known) == 0 {
		return nil
	}
	equals := map[plan.ColumnID][]*plan.Expr{}
	for _, c := range rest {
		if !props.IsEquality(c) {
			continue
		}
		if a, b := c.Args[0], c.Args[1]; a.Op == plan.Ref && b.Op == plan.Ref {
			equals[a.Column], equals[b.Column] = append(equals[a.Column], b), append(equals[b.Column], a)
		}
	}
	var carried []*plan.Expr
	for _, c := range known[:min(len(known), maxCompared)] {
		reached := plan.SetOf(c.Args[0].Column)
		for queue := slices.Clone(equals[c.Args[0].Column]); len(queue) > 0; queue = queue[1:] {
			ref := queue[0]
			if reached.Has(ref.Column) {
				continue
			}
			reached.Add(ref.Column)
			queue = append(queue, equals[ref.Column]...)
			if moved := restrict(ref, c); moved != nil && target.Has(ref.Column) {
				carried = append(carried, moved)
			}
		}
	}
	return carried
}

// restrict returns a restriction as it reads for another column, or nil if the types differ too much.
func restrict(ref, c *plan.Expr) *plan.Expr {
	from, to := c.Args[0].Type, ref.Type
	switch {
	case from.Bare() == to.Bare():
		return withArgs(c, append([]*plan.Expr{ref}, c.Args[1:]...))
	case c.Op != plan.In && from.Kind.IsInteger() && to.Kind.IsInteger():
		return simplifyComparison(plan.Compare(c.Comparison(), ref, c.Args[1]))
	}
	return nil
}
