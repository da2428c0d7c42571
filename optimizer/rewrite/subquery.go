package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Unnesting follows Neumann and Kemper, "Unnesting Arbitrary Queries". Each subquery
// becomes a dependent (lateral) join, here. Where the correlation can be lifted into
// the join's conditions it is, at once: see lift.go. The joins that remain dependent
// are given their domains afterwards: see domain.go.

// unnester replaces subqueries by joins.
type unnester struct {
	*rewriter
	tree transformer
	// unnested holds the subqueries whose own trees have none left.
	unnested map[*plan.Subquery]bool
}

// unnestSubqueries turns every subquery into a join.
//
//	SELECT * FROM t WHERE EXISTS (SELECT FROM u WHERE u.k = t.k)
//	=> SELECT * FROM t SEMI JOIN u ON u.k = t.k
func (r *rewriter) unnestSubqueries() {
	u := &unnester{rewriter: r, unnested: map[*plan.Subquery]bool{}}
	u.tree.f = u.unnest
	r.query.Root, r.subqueries = u.tree.apply(r.query.Root), nil
}

func hasSubquery(e *plan.Expr) bool { return e.HasSubquery() }

// unnest removes the subqueries of a node whose inputs have none.
func (u *unnester) unnest(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Filter:
		return u.where(n.Input, n.Conditions)
	case *plan.Project:
		plan.VisitExprs(n, u.hostAt(&n.Input).extractAt)
	case *plan.Serial:
		h := u.hostAt(&n.Input)
		h.order = n.Order
		plan.VisitExprs(n, h.extractAt)
	case *plan.Join:
		return u.join(n)
	case *plan.Values:
		if spread := u.spreadRows(n, hasSubquery); spread != node {
			return u.tree.apply(spread)
		}
	case *plan.Generate:
		if slices.ContainsFunc(n.Args, hasSubquery) {
			join := &plan.Join{Left: unit(), Right: n, Lateral: true}
			plan.VisitExprs(n, u.hostAt(&join.Left).extractAt)
			return join
		}
	}
	return node
}

// where filters input. As in PostgreSQL, conditions with subqueries are tried last.
func (u *unnester) where(input plan.Node, conditions []*plan.Expr) plan.Node {
	nested, plain := partition(conditions, hasSubquery)
	input = filter(input, plain)
	h := u.hostAt(&input)
	for _, c := range nested {
		if !h.joinCondition(c) {
			c = h.extract(c, nil)
			input = filter(input, []*plan.Expr{c})
		}
	}
	return input
}

func (u *unnester) join(j *plan.Join) plan.Node {
	if j.Kind == plan.RightJoin {
		j.Kind, j.Left, j.Right = plan.LeftJoin, j.Right, j.Left
	}
	if j.Lateral && isVolatile(j.Right) && readsAny(j.Right, plan.Output(j.Left)) {
		u.runPerRow(j, takeOrder(&j.Left))
	}
	nested, plain := partition(j.Conditions, hasSubquery)
	j.Conditions = plain
	if j.Kind == plan.InnerJoin {
		return u.where(u.decorrelate(j), nested)
	}
	var twoSided []*plan.Expr
	for _, c := range nested {
		left, right, reads := plan.Output(j.Left), plan.Output(j.Right), subqueryReads(c)
		var h *host
		switch {
		case j.Kind == plan.LeftJoin && !reads.Intersects(left) && !c.ReadsAny(left):
			j.Right = u.where(j.Right, []*plan.Expr{c})
			continue
		case !reads.Intersects(left):
			h = u.hostAt(&j.Right)
			h.hidden = left
		case !reads.Intersects(right):
			h = u.hostAt(&j.Left)
			h.hidden = right
		default:
			twoSided = append(twoSided, c)
			continue
		}
		j.Conditions = append(j.Conditions, h.extract(c, nil))
	}
	if len(twoSided) > 0 {
		if j.Kind == plan.FullJoin {
			return u.splitFullJoin(j, slices.Concat(j.Conditions, twoSided))
		}
		j.Right, j.Conditions, j.Lateral = u.where(j.Right, append(j.Conditions, twoSided...)), nil, true
	}
	return u.decorrelate(j)
}

// runPerRow makes a lateral join compute its right side for each left row, in an order.
func (r *rewriter) runPerRow(j *plan.Join, order []plan.SortKey) {
	j.Row = r.columns.Add("outer_row", column.Int8.Type())
	j.Left = &plan.Sequence{Input: j.Left, Column: j.Row, Order: slices.Clone(order)}
}

// subqueryReads returns every column that is read within e's subqueries.
func subqueryReads(e *plan.Expr) plan.ColumnSet {
	var reads plan.ColumnSet
	e.Contains(func(part *plan.Expr) bool {
		sub := part.Subquery
		if sub == nil {
			return false
		}
		reads.Add(sub.Column)
		if sub.Test != nil {
			reads = reads.Union(plan.Reads(sub.Test)).Union(subqueryReads(sub.Test))
		}
		plan.Walk(sub.Root, func(node plan.Node) {
			reads = reads.Union(plan.NodeReads(node))
			plan.VisitExprs(node, func(e **plan.Expr) { reads = reads.Union(subqueryReads(*e)) })
		})
		return false
	})
	return reads
}

// spreadRows gives each row that has an expression of some sort a Project of its own.
func (r *rewriter) spreadRows(n *plan.Values, special func(*plan.Expr) bool) plan.Node {
	isSpecial := func(row []*plan.Expr) bool { return slices.ContainsFunc(row, special) }
	if !slices.ContainsFunc(n.Rows, isSpecial) {
		return n
	}
	if len(n.Rows) == 1 {
		return project(unit(), definitionsOf(n.Columns, n.Rows[0]))
	}
	union := &plan.Union{Columns: n.Columns}
	for rows := n.Rows; len(rows) > 0; {
		ids := make([]plan.ColumnID, len(n.Columns))
		for i, id := range n.Columns {
			ids[i] = r.fresh(id)
		}
		count := slices.IndexFunc(rows, isSpecial)
		if count < 0 {
			count = len(rows)
		}
		count = max(count, 1)
		union.Branches = append(union.Branches,
			r.spreadRows(&plan.Values{Columns: ids, Rows: rows[:count:count]}, special))
		union.Sources = append(union.Sources, ids)
		rows = rows[count:]
	}
	return union
}
