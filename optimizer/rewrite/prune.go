package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// pruner drops the columns that nothing reads, and the nodes that only gave those.
type pruner struct {
	*rewriter
	// needed grows on the way down. Ids are unique, so one set serves all branches.
	needed plan.ColumnSet
	// memo is asked only about trees that have not been pruned yet.
	memo    props.Memo
	readers map[*plan.CTE][]*plan.CTERef
}

// pruneColumns drops the columns that nothing reads, and the joins that only gave those.
//
//	SELECT t.a FROM t LEFT JOIN u ON u.id = t.k, where id is the primary key
//	=> SELECT t.a FROM t
func (r *rewriter) pruneColumns() {
	p := &pruner{rewriter: r, needed: plan.SetOf(r.query.Output...), readers: map[*plan.CTE][]*plan.CTERef{}}
	for _, key := range r.query.Order {
		p.needed.Add(key.Column)
	}
	r.eachTree(func(root plan.Node, cte *plan.CTE) plan.Node {
		if cte != nil {
			p.narrowCTE(cte)
		}
		return p.prune(root)
	})
}

// narrowCTE keeps the columns that a reader still has.
func (p *pruner) narrowCTE(cte *plan.CTE) {
	var kept []plan.ColumnID
	for _, ref := range p.readers[cte] {
		for i, position := range ref.Positions {
			id := cte.Columns[position]
			if !slices.Contains(kept, id) {
				kept = append(kept, id)
			}
			ref.Positions[i] = slices.Index(kept, id)
		}
	}
	cte.Columns = kept
	p.needed.Add(kept...)
}

func (p *pruner) prune(node plan.Node) plan.Node {
	if replacement := p.narrow(node); replacement != node {
		return p.prune(replacement)
	}
	plan.VisitOperands(node, func(id *plan.ColumnID) { p.needed.Add(*id) })
	plan.VisitExprs(node, func(e **plan.Expr) { p.needed.AddReads(*e) })
	for _, input := range node.Inputs() {
		*input = p.prune(*input)
	}
	return node
}

// narrow drops what one node gives in vain, or returns a node to take its place.
func (p *pruner) narrow(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		n.Columns, n.Positions = pick(n.Columns, n.Columns, p.needed), pick(n.Positions, n.Columns, p.needed)
	case *plan.CTERef:
		n.Columns, n.Positions = pick(n.Columns, n.Columns, p.needed), pick(n.Positions, n.Columns, p.needed)
		p.readers[n.CTE] = append(p.readers[n.CTE], n)
	case *plan.Values:
		n.Columns = pickInRows(n.Rows, n.Columns, p.needed)
	case *plan.Generate:
		if n.Func.Narrowed != nil {
			p.narrowGenerate(n)
		}
	case *plan.Union:
		n.Columns = pickInRows(n.Sources, n.Columns, p.needed)
	case *plan.Project:
		n.Definitions = slices.DeleteFunc(n.Definitions, func(d plan.Definition) bool {
			return !p.needed.Has(d.Column)
		})
		if len(n.Definitions) == 0 {
			return n.Input
		}
	case *plan.Sequence:
		if !p.needed.Has(n.Column) {
			return n.Input
		}
	case *plan.Window:
		return p.narrowWindow(n)
	case *plan.Aggregate:
		return p.narrowAggregate(n)
	case *plan.Join:
		if p.onlyAddsUnread(n) {
			return n.Left
		}
		if n.Lateral {
			p.needed = p.needed.Union(plan.NodeReads(n.Right))
		}
	}
	return node
}

func (p *pruner) narrowGenerate(n *plan.Generate) {
	var kept []int
	var columns []plan.ColumnID
	for i, id := range n.Columns {
		if p.needed.Has(id) || kept == nil && i == len(n.Columns)-1 {
			kept, columns = append(kept, i), append(columns, id)
		}
	}
	n.Func, n.Columns = n.Func.Narrowed(kept), columns
}

func (p *pruner) narrowAggregate(n *plan.Aggregate) plan.Node {
	n.Calls = slices.DeleteFunc(n.Calls, func(call plan.AggregateCall) bool { return !p.needed.Has(call.Column) })
	n.Carried = pick(n.Carried, n.Carried, p.needed)
	switch {
	case len(n.Calls) > 0:
		return n
	case len(n.Keys) == 0 && p.effects && hasEffects(n):
		return n
	case len(n.Keys) == 0:
		return unit()
	case p.memo.Of(n.Input).IsKey(plan.SetOf(n.Keys...)):
		return n.Input
	}
	return n
}

// onlyAddsUnread reports whether a join gives each left row once, with columns that
// are not needed. PostgreSQL does not run an unread scalar subquery either.
func (p *pruner) onlyAddsUnread(j *plan.Join) bool {
	switch j.Kind {
	case plan.MarkJoin:
		return !p.needed.Has(j.Mark)
	case plan.SingleJoin, plan.LeftJoin:
		return !p.needed.Intersects(plan.Output(j.Right)) &&
			(j.Kind == plan.SingleJoin || p.memo.Of(j.Right).MatchesAtMostOnce(j.Conditions))
	}
	return false
}

// pick returns the items at the positions of the needed columns.
func pick[T any](items []T, ids []plan.ColumnID, needed plan.ColumnSet) []T {
	if every(ids, needed.Has) {
		return items
	}
	var picked []T
	for i, id := range ids {
		if needed.Has(id) {
			picked = append(picked, items[i])
		}
	}
	return picked
}

// pickInRows narrows each row to the needed columns, and returns those.
func pickInRows[T any](rows [][]T, ids []plan.ColumnID, needed plan.ColumnSet) []plan.ColumnID {
	for i, row := range rows {
		rows[i] = pick(row, ids, needed)
	}
	return pick(ids, ids, needed)
}

func (p *pruner) narrowWindow(n *plan.Window) plan.Node {
	n.Calls = slices.DeleteFunc(n.Calls, func(call plan.WindowCall) bool { return !p.needed.Has(call.Column) })
	if len(n.Calls) == 0 {
		return n.Input
	}
	return n
}
