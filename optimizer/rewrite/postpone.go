package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// postponeFailures computes each definition that can fail above the joins, filters and limits
// that drop rows. PostgreSQL merges a view into the query that reads it, to the same effect.
//
//	SELECT v.qty FROM (SELECT id, qty::int AS qty FROM raw) v JOIN valid USING (id)
//	=> SELECT raw.qty::int FROM raw JOIN valid USING (id)
//
// A join can also multiply rows. So a costly definition is still attempted where it was, and is
// computed again above the join only where that gave null: coalesce(early, raw.qty::int).
func (r *rewriter) postponeFailures() {
	p := &postponer{rewriter: r, moves: mayFail}
	r.eachTree(func(root plan.Node, _ *plan.CTE) plan.Node { return p.whole(root) })
	if p.moved {
		r.unlessDisabled("projects", r.liftProjects)
	}
}

// postponeSubqueries does the same for the subqueries that can fail, while they are still expressions.
//
//	FROM (SELECT id, (SELECT x FROM u WHERE u.k = t.k) FROM t) v JOIN valid USING (id)
//	=> SELECT id, (SELECT x FROM u WHERE u.k = t.k) FROM t JOIN valid USING (id)
func (r *rewriter) postponeSubqueries() {
	if len(r.subqueries) > 0 {
		r.inlineBoundCTEs(hasFailingSubquery)
		r.eachBoundTree((&postponer{rewriter: r, moves: hasFailingSubquery, bound: true}).whole)
	}
}

// mayFail is CanFail, but for sums and products that would need a hundred thousand digits to fail.
func mayFail(e *plan.Expr) bool {
	if e.Op == plan.Call && !e.Func.OnlyOverflows && e.CallCanFail() {
		return true
	}
	return e.Op != plan.Try && slices.ContainsFunc(e.Args, mayFail)
}

func hasFailingSubquery(e *plan.Expr) bool {
	return e.Contains(func(part *plan.Expr) bool {
		sub := part.Subquery
		if sub == nil {
			return false
		}
		generates := func(node plan.Node) bool {
			_, ok := node.(*plan.Generate)
			return ok
		}
		fails := func(e *plan.Expr) bool { return mayFail(e) || hasFailingSubquery(e) }
		return sub.Kind == plan.ScalarSubquery && !props.Of(sub.Root).AtMostOneRow() ||
			sub.Test != nil && fails(sub.Test) || plan.HasExpr(sub.Root, fails) || plan.HasNode(sub.Root, generates)
	})
}

type postponer struct {
	*rewriter
	moves func(*plan.Expr) bool
	// bound says that conditions are still where they were written, and may have subqueries.
	bound bool
	moved bool
}

// ahead describes what a node's rows still have to pass.
type ahead struct {
	// drops says that some node may drop rows, and joins that one may also repeat them.
	drops, joins bool
	// padded says that an outer join may add rows of nulls.
	padded bool
	// pinned are the columns that some node needs as they are, such as keys.
	pinned plan.ColumnSet
}

func (a ahead) pinning(columns plan.ColumnSet) ahead {
	a.pinned = a.pinned.Union(columns)
	return a
}

// whole returns a tree that gives all of root's columns.
func (p *postponer) whole(root plan.Node) plan.Node {
	node, _ := p.visit(root, ahead{})
	return node
}

// visit returns a node, and the definitions that are still to be computed above it.
// Each of those may read the ones before it.
func (p *postponer) visit(node plan.Node, a ahead) (_ plan.Node, late []plan.Definition) {
	if !a.drops {
		a = ahead{}
	}
	switch n := node.(type) {
	case *plan.Project:
		node, late = p.visitProject(n, a)
	case *plan.Filter:
		inner := a
		inner.drops = true
		// A condition that has not passed a Project needs all its rows.
		if _, stuck := n.Input.(*plan.Project); stuck || p.bound {
			inner = inner.pinning(allReads(plan.AndOf(n.Conditions...)))
		}
		n.Input, late = p.visit(n.Input, inner)
		if !p.inlineLate(n, late) {
			n.Input, late = computed(n.Input, late), nil
		}
	case *plan.Limit:
		inner := a.pinning(plan.NodeReads(n))
		inner.drops = true
		n.Input, late = p.visit(n.Input, inner)
	case *plan.Join:
		late = p.visitJoin(n, a)
	default:
		for _, input := range node.Inputs() {
			*input = p.whole(*input)
		}
	}
	if !a.drops {
		return computed(node, late), nil
	}
	return node, late
}

func (p *postponer) visitProject(n *plan.Project, a ahead) (plan.Node, []plan.Definition) {
	stays := func(d plan.Definition) bool {
		return !a.drops || a.pinned.Has(d.Column) || d.Expr.Volatile()
	}
	below := a
	for _, d := range n.Definitions {
		if stays(d) {
			below = below.pinning(allReads(d.Expr))
		}
	}
	input, late := p.visit(n.Input, below)
	var waiting plan.ColumnSet
	for _, d := range late {
		waiting.Add(d.Column)
	}
	var early []plan.Definition
	var present *plan.Expr
	for _, d := range n.Definitions {
		waits := len(late) > 0 && allReads(d.Expr).Intersects(waiting)
		if stays(d) || !waits && !p.moves(d.Expr) {
			early = append(early, d)
			continue
		}
		e := d.Expr
		// Above an outer join, the definition must be null in the rows that the join adds.
		if a.padded && !props.NullWhen(e, plan.Reads(e)) {
			if present == nil {
				present = p.columns.Ref(p.columns.Add("present", column.Bool.Type()))
				early = append(early, plan.Definition{Column: present.Column, Expr: plan.Boolean(true)})
			}
			e = onlyIf(present, e)
		}
		if a.joins && !waits && !p.bound && isCostly(d.Expr) {
			attempt := plan.Definition{Column: p.fresh(d.Column), Expr: plan.Attempt(d.Expr, null(e.Type))}
			early, e = append(early, attempt), coalesce(p.columns.Ref(attempt.Column), e)
		}
		late = append(late, plan.Definition{Column: d.Column, Expr: e})
	}
	p.moved = p.moved || len(late) > 0
	return project(input, early), late
}

func (p *postponer) visitJoin(j *plan.Join, a ahead) []plan.Definition {
	if j.Kind == plan.FullJoin || j.Kind == plan.RightJoin {
		j.Left, j.Right = p.whole(j.Left), p.whole(j.Right)
		return nil
	}
	conditions := j.Conditions
	if j.Test != nil {
		conditions = append(slices.Clip(conditions), j.Test)
	}
	left := a.pinning(p.needs(conditions))
	left.joins = left.joins || givesRight(j.Kind) && j.Kind != plan.SingleJoin
	right := left
	left.drops = left.drops || j.Kind == plan.InnerJoin || j.Kind == plan.SemiJoin || j.Kind == plan.AntiJoin
	right.drops, right.joins = true, true
	right.padded = right.padded || j.Kind == plan.LeftJoin || j.Kind == plan.SingleJoin
	if j.Lateral {
		plan.Walk(j.Right, func(node plan.Node) {
			left = left.pinning(plan.NodeReads(node))
			plan.VisitExprs(node, func(e **plan.Expr) { left = left.pinning(subqueryReads(*e)) })
		})
		right = ahead{}
	}
	var lateLeft, lateRight []plan.Definition
	j.Left, lateLeft = p.visit(j.Left, left)
	j.Right, lateRight = p.visit(j.Right, right)
	late := slices.Concat(lateLeft, lateRight)
	switch {
	case !p.inlineLate(j, late):
		j.Left, j.Right = computed(j.Left, lateLeft), computed(j.Right, lateRight)
		return nil
	case !givesRight(j.Kind):
		return lateLeft
	}
	return late
}

// needs returns the columns that a join's conditions need as they are. Those are the ones that it
// could match by: of its equalities, or without any, of its other comparisons.
func (p *postponer) needs(conditions []*plan.Expr) (needed plan.ColumnSet) {
	isKey := func(c *plan.Expr) bool { return props.IsEquality(c) && !isConstant(c.Args[1]) }
	keyed := slices.ContainsFunc(conditions, isKey)
	for _, c := range conditions {
		if p.bound || isKey(c) || !keyed && c.Comparison() != 0 {
			needed.AddAll(allReads(c))
		}
	}
	return needed
}

// inlineLate makes a node compute the late definitions that it reads for itself, and reports
// whether it could. It changes nothing if not.
func (p *postponer) inlineLate(node plan.Node, late []plan.Definition) bool {
	if len(late) == 0 {
		return true
	}
	var inlined []*plan.Expr
	ok := true
	plan.VisitExprs(node, func(e **plan.Expr) {
		own := *e
		for i := len(late) - 1; i >= 0 && ok; i-- {
			own, ok = p.inline(own, map[plan.ColumnID]*plan.Expr{late[i].Column: late[i].Expr})
		}
		inlined = append(inlined, own)
	})
	if ok {
		plan.VisitExprs(node, func(e **plan.Expr) { *e, inlined = inlined[0], inlined[1:] })
	}
	return ok
}

// computed returns a node with definitions that may read each other, in as few Projects as will do.
func computed(node plan.Node, definitions []plan.Definition) plan.Node {
	var defined plan.ColumnSet
	first := 0
	for i, d := range definitions {
		if allReads(d.Expr).Intersects(defined) {
			node, first, defined = project(node, definitions[first:i:i]), i, plan.ColumnSet{}
		}
		defined.Add(d.Column)
	}
	return project(node, definitions[first:])
}

func allReads(e *plan.Expr) plan.ColumnSet { return plan.Reads(e).Union(subqueryReads(e)) }

// isCostly reports whether e does more than arithmetic on words.
func isCostly(e *plan.Expr) bool {
	return e.Contains(func(part *plan.Expr) bool {
		return !part.Type.InWords() ||
			part.Op == plan.Call && !part.Func.IsCast() && !function.IsOperator(part.Func.Name)
	})
}
