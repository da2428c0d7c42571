package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// inlineCTEs replaces each reader of a CTE by the CTE's tree, if it is the only
// reader or if computing the rows again costs less than sharing them.
//
//	WITH w AS (SELECT * FROM t WHERE a > 0) SELECT * FROM w
//	=> SELECT * FROM (SELECT * FROM t WHERE a > 0) w
func (r *rewriter) inlineCTEs() {
	readers := map[*plan.CTE]int{}
	r.bottomUp(func(node plan.Node) plan.Node {
		if ref, ok := node.(*plan.CTERef); ok {
			readers[ref.CTE]++
		}
		return node
	})
	if len(readers) == 0 {
		return
	}
	r.bottomUp(func(node plan.Node) plan.Node {
		ref, ok := node.(*plan.CTERef)
		if !ok || readers[ref.CTE] > 1 && !isCheap(ref.CTE.Root) {
			return node
		}
		return r.inPlaceOf(ref, readers[ref.CTE] > 1)
	})
}

// inlineBoundCTEs is inlineCTEs before unnesting. It takes only the CTEs that PostgreSQL
// would merge into their one reader, and that have an expression which meets the test.
func (r *rewriter) inlineBoundCTEs(test func(*plan.Expr) bool) {
	readers := map[*plan.CTE]int{}
	r.eachBoundTree(func(root plan.Node) plan.Node {
		plan.Walk(root, func(node plan.Node) {
			if ref, ok := node.(*plan.CTERef); ok {
				readers[ref.CTE]++
			}
		})
		return root
	})
	inliner := &transformer{f: func(node plan.Node) plan.Node {
		ref, ok := node.(*plan.CTERef)
		if !ok || readers[ref.CTE] > 1 || ref.CTE.Fenced || !plan.HasExpr(ref.CTE.Root, test) ||
			isVolatile(ref.CTE.Root) {
			return node
		}
		return r.inPlaceOf(ref, false)
	}}
	if len(readers) > 0 {
		r.eachBoundTree(inliner.apply)
	}
}

// inPlaceOf returns a CTE's tree, or a copy of it, under a reader's columns.
func (r *rewriter) inPlaceOf(ref *plan.CTERef, copied bool) plan.Node {
	root, renaming := ref.CTE.Root, plan.Renaming(nil)
	if copied {
		root, renaming = r.clone(root)
	}
	sources := make([]plan.ColumnID, len(ref.Columns))
	for i, position := range ref.Positions {
		sources[i] = renaming.Of(ref.CTE.Columns[position])
	}
	if ref.CTE.Fenced {
		root = &plan.Fence{Input: root}
	}
	return r.aliases(root, ref.Columns, sources)
}

// isCheap reports whether a tree is no more than a filtered scan of a stored table, or has no rows.
func isCheap(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan:
		return n.Table() != nil
	case *plan.Fence:
		return isCheap(n.Input)
	case *plan.Filter:
		return !slices.ContainsFunc(n.Conditions, (*plan.Expr).Volatile) && isCheap(n.Input)
	case *plan.Project:
		return every(n.Definitions, func(d plan.Definition) bool {
			return d.Expr.Op == plan.Ref || isConstant(d.Expr)
		}) && isCheap(n.Input)
	}
	return isEmpty(node)
}
