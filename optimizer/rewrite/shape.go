package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// isRepeatable reports whether a tree is sure to give the same rows each time.
func isRepeatable(root plan.Node) bool {
	repeatable := true
	plan.Walk(root, func(node plan.Node) {
		_, limits := node.(*plan.Limit)
		_, numbers := node.(*plan.Window) // ties may fall either way
		repeatable = repeatable && !limits && !numbers
		plan.VisitExprs(node, func(e **plan.Expr) { repeatable = repeatable && !(*e).Volatile() })
	})
	return repeatable
}

func readsOneTable(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan:
		return n.Table() != nil
	case *plan.Filter, *plan.Project:
		return readsOneTable(*node.Inputs()[0])
	}
	return false
}

// readsAny reports whether anything in a tree reads one of the columns.
func readsAny(node plan.Node, columns plan.ColumnSet) bool {
	return plan.NodeReads(node).Intersects(columns) ||
		slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return readsAny(*input, columns) })
}

// hasOneRow reports whether a node always gives exactly one row.
func hasOneRow(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Values:
		return len(n.Rows) == 1
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Project, *plan.Serial, *plan.Sequence, *plan.Fence:
		return hasOneRow(*n.Inputs()[0])
	case *plan.Join:
		return hasOneRow(n.Left) && (n.Kind == plan.SingleJoin || n.Kind == plan.MarkJoin ||
			n.Kind == plan.InnerJoin && len(n.Conditions) == 0 && hasOneRow(n.Right))
	}
	return false
}

func isUnit(node plan.Node) bool {
	values, ok := node.(*plan.Values)
	return ok && len(values.Rows) == 1 && len(values.Columns) == 0
}

func isEmpty(node plan.Node) bool {
	values, ok := node.(*plan.Values)
	return ok && len(values.Rows) == 0
}

// asInnerJoin returns node if it is an inner join whose sides are independent.
func asInnerJoin(node plan.Node) (*plan.Join, bool) {
	join, ok := node.(*plan.Join)
	return join, ok && join.Kind == plan.InnerJoin && !join.Lateral
}

// givesRight reports whether a join of the kind gives its right side's columns.
func givesRight(kind plan.JoinKind) bool {
	return kind != plan.SemiJoin && kind != plan.AntiJoin && kind != plan.MarkJoin
}

func isVolatile(root plan.Node) bool { return plan.HasExpr(root, (*plan.Expr).Volatile) }

func hasEffects(root plan.Node) bool { return plan.HasExpr(root, (*plan.Expr).HasEffects) }

// hasJoin reports whether a tree has a join, or a CTE that might.
func hasJoin(root plan.Node) bool {
	return plan.HasNode(root, func(node plan.Node) bool {
		switch node.(type) {
		case *plan.Join, *plan.CTERef:
			return true
		}
		return false
	})
}
