package rewrite

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// openRemoteSemiJoins turns a semi join of a remote source into an inner join with the
// distinct keys of the other side. Only then can those keys be looked up in it (R13).
//
//	FROM far WHERE k IN (SELECT k FROM t)
//	=> FROM far JOIN (SELECT DISTINCT k FROM t) USING (k)
func (r *rewriter) openRemoteSemiJoins() {
	r.bottomUp(func(node plan.Node) plan.Node {
		j, ok := node.(*plan.Join)
		if !ok || j.Kind != plan.SemiJoin || len(j.Conditions) == 0 || !isRemote(j.Left) {
			return node
		}
		right := plan.Output(j.Right)
		if !every(j.Conditions, func(e *plan.Expr) bool { return equatesColumns(e, right) }) {
			return node
		}
		keys := plan.Reads(j.Conditions...).Intersect(right).List()
		return &plan.Join{Left: j.Left, Right: &plan.Aggregate{Input: j.Right, Keys: keys}, Conditions: j.Conditions}
	})
}

func isRemote(node plan.Node) bool {
	if filter, ok := node.(*plan.Filter); ok {
		node = filter.Input
	}
	scan, ok := node.(*plan.Scan)
	return ok && scan.Source.Describe().Remote
}

// equatesColumns reports whether e says that a column of the set has the same key as one outside it.
func equatesColumns(e *plan.Expr, set plan.ColumnSet) bool {
	if e.Comparison() != function.Equal {
		return false
	}
	a, b := e.Args[0], e.Args[1]
	return a.Op == plan.Ref && b.Op == plan.Ref && set.Has(a.Column) != set.Has(b.Column) &&
		column.SameKeys(a.Type, b.Type)
}
