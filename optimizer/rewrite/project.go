package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// dropRenames replaces each column that only repeats another by that other.
//
//	SELECT b FROM (SELECT a AS b FROM t) q
//	=> SELECT a FROM t
func (r *rewriter) dropRenames() {
	renaming := plan.Renaming{}
	r.bottomUp(func(node plan.Node) plan.Node {
		if len(renaming) > 0 {
			plan.MapReads(node, renaming.Of)
		}
		switch n := node.(type) {
		case *plan.Project:
			return project(n.Input, slices.DeleteFunc(n.Definitions, func(d plan.Definition) bool {
				renames := d.Expr.Op == plan.Ref && d.Expr.Type == r.columns.Type(d.Column)
				if renames {
					renaming[d.Column] = d.Expr.Column
				}
				return renames
			}))
		case *plan.Aggregate:
			n.Keys = distinct(n.Keys)
			n.Carried = distinct(slices.Concat(n.Keys, n.Carried))[len(n.Keys):]
		case *plan.Window:
			n.Partition = distinct(n.Partition)
		case *plan.Limit:
			n.Per = distinct(n.Per)
		}
		return node
	})
	if len(renaming) == 0 {
		return
	}
	renamed := func(ids []plan.ColumnID) []plan.ColumnID {
		ids = slices.Clone(ids)
		for i, id := range ids {
			ids[i] = renaming.Of(id)
		}
		return ids
	}
	for _, cte := range plan.CTEs(r.query.Root) {
		cte.Columns = renamed(cte.Columns)
	}
	r.query.Output = renamed(r.query.Output)
	for i, key := range r.query.Order {
		r.query.Order[i].Column = renaming.Of(key.Column)
	}
}

// liftProjects merges Projects that meet, and moves those that stand between inner
// joins above them.
//
//	SELECT y FROM (SELECT k, a + 1 AS y FROM t JOIN u USING (k)) q JOIN v USING (k)
//	=> SELECT a + 1 FROM t JOIN u USING (k) JOIN v USING (k)
func (r *rewriter) liftProjects() {
	r.bottomUp(func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Project:
			return r.mergeProjects(n)
		case *plan.Join:
			return r.liftOverJoin(n)
		}
		return node
	})
}

func (r *rewriter) mergeProjects(upper *plan.Project) plan.Node {
	lower, ok := upper.Input.(*plan.Project)
	if !ok {
		return upper
	}
	values := valuesOf(lower)
	merged := slices.Clone(lower.Definitions)
	for _, d := range upper.Definitions {
		if d.Expr, ok = r.inline(d.Expr, values); !ok {
			return upper
		}
		merged = append(merged, d)
	}
	lower.Definitions = merged
	return lower
}

func (r *rewriter) liftOverJoin(j *plan.Join) plan.Node {
	if _, inner := asInnerJoin(j); !inner {
		return j
	}
	for _, side := range j.Inputs() {
		p, ok := (*side).(*plan.Project)
		if ok && hidesInnerJoin(p) && r.inlineIntoJoin(j, p) {
			*side = p.Input
			p.Input = r.liftOverJoin(j)
			return r.mergeProjects(p)
		}
	}
	return j
}

// hidesInnerJoin reports whether there is an inner join under nodes that can move away.
func hidesInnerJoin(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Project:
		return every(n.Definitions, func(d plan.Definition) bool { return !d.Expr.Volatile() }) &&
			hidesInnerJoin(n.Input)
	case *plan.Filter:
		return hidesInnerJoin(n.Input)
	}
	_, inner := asInnerJoin(node)
	return inner
}

func valuesOf(p *plan.Project) map[plan.ColumnID]*plan.Expr {
	values := make(map[plan.ColumnID]*plan.Expr, len(p.Definitions))
	for _, d := range p.Definitions {
		values[d.Column] = d.Expr
	}
	return values
}

// An expression may grow freely up to smallExpr parts, and beyond that by
// maxGrowth at a time. Stacked Projects could otherwise double it at each step.
const smallExpr, maxGrowth = 256, 32

// inline returns e with columns replaced by their values, simplified, unless that
// would compute a volatile value twice or make e too large.
func (r *rewriter) inline(e *plan.Expr, values map[plan.ColumnID]*plan.Expr) (*plan.Expr, bool) {
	growth := 0
	readsVolatile := e.Contains(func(part *plan.Expr) bool {
		value := values[part.Column]
		if value == nil {
			return false
		}
		growth += size(value) - 1
		return value.Volatile()
	})
	if readsVolatile || growth > maxGrowth && size(e)+growth > smallExpr {
		return e, false
	}
	if inlined := e.Substitute(values); inlined != e {
		return r.simplify(inlined), true
	}
	return e, true
}

func size(e *plan.Expr) int {
	n := 1
	for _, arg := range e.Args {
		n += size(arg)
	}
	return n
}
