package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// bindGroupBy binds plain grouping, for which GROUP BY DISTINCT means nothing more.
func (q *selection) bindGroupBy(n *pg.SelectStmt) error {
	q.block.clause = inGroupBy
	return q.addGroupItems(n.GroupClause)
}

func (q *selection) addGroupItems(items []*pg.Node) error {
	for _, item := range items {
		q.grouped = true
		if err := q.addGroupItem(item); err != nil {
			return err
		}
	}
	return nil
}

func (q *selection) addGroupItem(item *pg.Node) error {
	if row := item.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		return q.addGroupItems(row.Args)
	}
	if set := item.GetGroupingSet(); set != nil {
		switch set.Kind {
		case pg.GroupingSetKind_GROUPING_SET_EMPTY:
			return nil
		case pg.GroupingSetKind_GROUPING_SET_SETS:
			return q.unsupported(set.Location, "GROUPING SETS")
		default:
			return q.unsupported(set.Location, "%s", sqlWords(set.Kind.String(), "GROUPING_SET_"))
		}
	}
	position, _, err := q.findTarget(item)
	if err != nil {
		return err
	}
	if at := q.targets[position].aggregatesAt; len(at) > 0 {
		return q.errorAt(at[0], sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
	}
	if !slices.Contains(q.groupBy, position) {
		q.groupBy = append(q.groupBy, position)
	}
	return nil
}

// grouping rewrites expressions over the rows of FROM into ones over the groups.
type grouping struct {
	*scope
	node *plan.Aggregate
	// keys are the grouped expressions, and keySet their columns.
	keys   []plan.Definition
	keySet plan.ColumnSet
	useOf  map[*plan.Expr]use
}

// group returns the block's Aggregate, and rewrites the targets and HAVING to read it.
func (q *selection) group(input plan.Node) (plan.Node, error) {
	input = q.expandGroupedSets(input, pick(q.targets, q.groupBy))
	g := &grouping{scope: q.scope, node: &plan.Aggregate{}, useOf: map[*plan.Expr]use{}}
	for _, u := range q.block.uses {
		g.useOf[u.ref] = u
	}
	keys := q.projectOver(input)
	for _, t := range pick(q.targets, q.groupBy) {
		if id := keys.sharedColumn(t.name, t.Expr); !g.keySet.Has(id) {
			g.keySet.Add(id)
			g.keys, g.node.Keys = append(g.keys, plan.Definition{Column: id, Expr: t.Expr}), append(g.node.Keys, id)
		}
	}
	g.node.Input, g.node.Calls = q.aggregateCalls(keys.node(), q.block.aggregates)

	var err error
	for i := range q.targets {
		if q.targets[i].Expr, err = g.rewrite(q.targets[i].Expr); err != nil {
			return nil, err
		}
	}
	for _, call := range q.block.sets {
		if call.Args, err = g.rewriteAll(call.Args); err != nil {
			return nil, err
		}
	}
	q.having, err = g.rewriteAll(q.having)
	return g.node, err
}

func (g *grouping) rewriteAll(exprs []*plan.Expr) ([]*plan.Expr, error) {
	rewritten := make([]*plan.Expr, len(exprs))
	for i, e := range exprs {
		var err error
		if rewritten[i], err = g.rewrite(e); err != nil {
			return nil, err
		}
	}
	return rewritten, nil
}

// rewrite replaces the largest parts of e that are keys, and checks the columns that remain.
func (g *grouping) rewrite(e *plan.Expr) (_ *plan.Expr, err error) {
	if e.Op == plan.Const {
		return e, nil
	}
	for _, key := range g.keys {
		if key.Expr.Equal(e) {
			return g.columns.Ref(key.Column), nil
		}
	}
	if e.Op == plan.Ref {
		return e, g.checkRef(e)
	}
	clone := *e
	if e.Op == plan.SubqueryOp {
		clone.Subquery, err = g.rewriteSubquery(e.Subquery)
	} else {
		clone.Args, err = g.rewriteAll(e.Args)
	}
	return &clone, err
}

func (g *grouping) checkRef(ref *plan.Expr) (err error) {
	if operand := g.hoisted[ref.Column]; operand != nil {
		g.hoisted[ref.Column], err = g.rewrite(operand)
		return err
	}
	if g.block.groupedSets.Has(ref.Column) {
		return sqlerr.New(sqlerr.GroupingError, "a set-returning function that is part of a grouping key must be used as that key")
	}
	if u, own := g.useOf[ref]; own && !g.admit(u) {
		return g.errorAt(u.at, sqlerr.GroupingError,
			`column "%s" must appear in the GROUP BY clause or be used in an aggregate function`, u.fullName())
	}
	return nil
}

func (g *grouping) rewriteSubquery(sub *plan.Subquery) (_ *plan.Subquery, err error) {
	logged := g.block.subqueryUses[sub]
	for _, u := range g.block.uses[logged.from:logged.to] {
		if !u.aggregated && !g.admit(u) {
			return nil, g.errorAt(u.at, sqlerr.GroupingError, `subquery uses ungrouped column "%s" from outer query`, u.fullName())
		}
	}
	if sub.Test == nil {
		return sub, nil
	}
	clone := *sub
	clone.Test, err = g.rewrite(sub.Test)
	return &clone, err
}

// admit reports whether a column has one value in each group. One that its table's
// grouped primary key determines is carried through the Aggregate.
func (g *grouping) admit(u use) bool {
	if g.keySet.Has(u.id) {
		return true
	}
	if len(u.owner.key) == 0 || !plan.SetOf(u.owner.key...).SubsetOf(g.keySet) {
		return false
	}
	if !slices.Contains(g.node.Carried, u.id) {
		g.node.Carried = append(g.node.Carried, u.id)
	}
	return true
}

func (f field) fullName() string { return cmp.Or(f.owner.name, "unnamed_subquery") + "." + f.name }
