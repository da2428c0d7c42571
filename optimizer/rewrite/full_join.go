package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// splitFullJoin unnests a full join whose conditions have a subquery that reads both
// sides. It becomes the left join, and the right rows that have no match.
func (u *unnester) splitFullJoin(j *plan.Join, conditions []*plan.Expr) plan.Node {
	j.Left, j.Right = u.computedOnce(j.Left), u.computedOnce(j.Right)
	if !isRepeatable(j) || slices.ContainsFunc(conditions, (*plan.Expr).Volatile) {
		u.fail(sqlerr.Unsupported("a correlated or volatile FULL JOIN whose condition has a subquery on both sides"))
		return j
	}
	// The subqueries name the sides' columns, so each half is unnested under those
	// ids and gets its own only afterwards.
	half := func(kind plan.JoinKind, kept, other plan.Node) plan.Node {
		return u.decorrelate(&plan.Join{
			Kind: kind, Left: copyTree(kept), Right: u.where(copyTree(other), conditions), Lateral: true,
		})
	}
	union := &plan.Union{Columns: plan.Output(j).List()}
	add := func(branch plan.Node, given plan.ColumnSet) {
		branch, renaming := u.clone(branch)
		var nulls plan.ColumnSet
		sources := make([]plan.ColumnID, len(union.Columns))
		for i, id := range union.Columns {
			sources[i] = renaming.Of(id)
			if !given.Has(id) {
				sources[i] = u.fresh(id)
				nulls.Add(sources[i])
			}
		}
		union.Branches, union.Sources = append(union.Branches, u.withNulls(branch, nulls)),
			append(union.Sources, sources)
	}
	add(half(plan.LeftJoin, j.Left, j.Right), plan.Output(j))
	add(half(plan.AntiJoin, j.Right, j.Left), plan.Output(j.Right))
	return union
}

// computedOnce makes a CTE of a tree that could give other rows a second time, unless it is correlated.
func (u *unnester) computedOnce(root plan.Node) plan.Node {
	var reads, defined plan.ColumnSet
	plan.Walk(root, func(node plan.Node) {
		reads.AddAll(plan.NodeReads(node))
		plan.VisitDefined(node, func(id *plan.ColumnID) { defined.Add(*id) })
	})
	if isRepeatable(root) || !reads.SubsetOf(defined) {
		return root
	}
	return u.asCTE("side", root)
}

// copyTree copies every node, and keeps the column ids.
func copyTree(node plan.Node) plan.Node {
	node = plan.Copy(node)
	for _, input := range node.Inputs() {
		*input = copyTree(*input)
	}
	return node
}
