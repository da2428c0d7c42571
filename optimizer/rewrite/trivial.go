package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// dropTrivialNodes removes nodes that do nothing, and those whose input has no rows.
//
//	FROM t LEFT JOIN (SELECT * FROM u WHERE false) u USING (k)
//	=> FROM t, with nulls for u's columns
func (r *rewriter) dropTrivialNodes() {
	r.bottomUp(func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Join:
			return r.trivialJoin(n)
		case *plan.Union:
			return r.trivialUnion(n)
		case *plan.CTERef:
			if isEmpty(n.CTE.Root) {
				return emptyLike(n)
			}
		case *plan.Limit:
			if n.Count == 0 || isEmpty(n.Input) {
				return emptyLike(n)
			}
			if n.Count == plan.NoLimit && n.Offset == 0 && len(n.Order) == 0 {
				return n.Input
			}
		case *plan.Aggregate:
			if len(n.Keys) > 0 && isEmpty(n.Input) {
				return emptyLike(n)
			}
		case *plan.Filter, *plan.Project, *plan.Window, *plan.Serial, *plan.Sequence, *plan.Fence:
			if isEmpty(*n.Inputs()[0]) {
				return emptyLike(n)
			}
		}
		return node
	})
}

func (r *rewriter) trivialJoin(j *plan.Join) plan.Node {
	switch {
	case isEmpty(j.Left) && j.Kind == plan.FullJoin && !isEmpty(j.Right):
		return r.withNulls(j.Right, plan.Output(j.Left))
	case isEmpty(j.Left):
		return emptyLike(j)
	case isEmpty(j.Right):
		return r.withoutMatches(j)
	case j.Kind == plan.InnerJoin && isUnit(j.Right):
		return filter(j.Left, j.Conditions)
	case j.Kind == plan.InnerJoin && isUnit(j.Left):
		return filter(j.Right, j.Conditions)
	}
	return j
}

// withoutMatches returns what a join gives when its right side is empty.
func (r *rewriter) withoutMatches(j *plan.Join) plan.Node {
	switch j.Kind {
	case plan.InnerJoin, plan.SemiJoin:
		return emptyLike(j)
	case plan.AntiJoin:
		return j.Left
	case plan.MarkJoin:
		return project(j.Left, []plan.Definition{{Column: j.Mark, Expr: plan.Boolean(false)}})
	}
	return r.withNulls(j.Left, plan.Output(j.Right))
}

// trivialUnion drops empty branches and takes in those of nested Unions.
func (r *rewriter) trivialUnion(n *plan.Union) plan.Node {
	flat := &plan.Union{Columns: n.Columns}
	for b, branch := range n.Branches {
		if nested, ok := branch.(*plan.Union); ok {
			flat.Branches = append(flat.Branches, nested.Branches...)
			for _, inner := range nested.Sources {
				sources := make([]plan.ColumnID, len(n.Columns))
				for i, id := range n.Sources[b] {
					sources[i] = inner[slices.Index(nested.Columns, id)]
				}
				flat.Sources = append(flat.Sources, sources)
			}
		} else if !isEmpty(branch) {
			flat.Branches, flat.Sources = append(flat.Branches, branch), append(flat.Sources, n.Sources[b])
		}
	}
	switch len(flat.Branches) {
	case 0:
		return emptyLike(n)
	case 1:
		return r.aliases(flat.Branches[0], n.Columns, flat.Sources[0])
	}
	return flat
}
