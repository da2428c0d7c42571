package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// dropRepeatChecks stops looking for rows that share a key where no two can, and
// testing constraints for nulls where there can be none.
//
//	SELECT DISTINCT ON (id) * FROM t, where id is the primary key
//	=> SELECT * FROM t
func (r *rewriter) dropRepeatChecks() {
	var memo props.Memo
	r.bottomUp(func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Limit:
			if len(n.Per) > 0 && n.Offset == 0 && n.Count != 0 && memo.Of(n.Input).IsKey(plan.SetOf(n.Per...)) {
				return n.Input
			}
		case *plan.Filter:
			if slices.ContainsFunc(n.Conditions, (*plan.Expr).IsAssertion) {
				return r.withoutNullTests(n, memo.Of(n.Input).NotNull)
			}
		case *plan.ByKey:
			input := memo.Of(n.Input)
			if input.AtMostOneRow() {
				return n.Input
			}
			if input.IsKey(plan.SetOf(n.Keys...)) {
				n.Repeats, n.Order = plan.KeepRepeats, nil
			}
		}
		return node
	})
}

func (r *rewriter) withoutNullTests(n *plan.Filter, notNull plan.ColumnSet) plan.Node {
	conditions := make([]*plan.Expr, len(n.Conditions))
	for i, c := range n.Conditions {
		conditions[i] = c.Rewrite(func(e *plan.Expr) *plan.Expr {
			if e.Op == plan.IsNull && e.Args[0].Op == plan.Ref && notNull.Has(e.Args[0].Column) {
				return plan.Boolean(false)
			}
			return r.simplifyTop(e)
		})
	}
	return filter(n.Input, conjuncts(conditions...))
}
