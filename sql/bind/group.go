package bind

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// grouping rewrites expressions over the rows of FROM into ones over the groups.
type grouping struct {
	*scope
	node *plan.Aggregate
	// keys are the grouped expressions, and keySet their columns.
	keys   []plan.Definition
	keySet plan.ColumnSet
	// common has the keys that are in every grouping set.
	common plan.ColumnSet
	useOf  map[*plan.Expr]use
}

// group returns the block's groups and their order, and rewrites the targets and HAVING to read them.
func (q *selection) group(input plan.Node, arriving []plan.SortKey) (plan.Node, []plan.SortKey, error) {
	input = q.expandGroupedSets(input, xslices.Pick(q.targets, q.groupBy))
	g := &grouping{scope: q.scope, node: &plan.Aggregate{}, useOf: map[*plan.Expr]use{}}
	for _, u := range q.block.uses {
		g.useOf[u.ref] = u
	}
	input, keyOf := g.defineKeys(input, q)
	sets := make([]plan.ColumnSet, len(q.block.groupingSets))
	g.common = g.keySet
	for i, set := range q.block.groupingSets {
		sets[i] = plan.SetOf(xslices.Pick(keyOf, set)...)
		g.common = g.common.Intersect(sets[i])
	}
	for _, call := range q.block.aggregates {
		q.takeInOrder(call, arriving)
	}
	g.node.Input, g.node.Calls = q.aggregateCalls(input, q.block.aggregates)
	if err := g.rewriteClauses(q, keyOf); err != nil {
		return nil, nil, err
	}
	groups, err := g.overSets(sets)
	if len(sets) > 1 {
		return groups, nil, err
	}
	return groups, orderOfGroups(arriving, g.node.Keys), err
}

// defineKeys returns input with a column for each key, and the key that each target is, or 0.
func (g *grouping) defineKeys(input plan.Node, q *selection) (plan.Node, []plan.ColumnID) {
	keys := q.projectOver(input)
	keyOf := make([]plan.ColumnID, len(q.targets))
	var twins []plan.Definition
	for _, position := range q.groupBy {
		t := q.targets[position]
		id := keys.sharedColumn(t.name, t.Expr)
		if g.keySet.Has(id) && len(q.block.groupingSets) > 1 {
			// Two targets with one value are two keys, since a set may have only one of them.
			twin := plan.Definition{Column: q.columnLike(id), Expr: q.columns.Ref(id)}
			id, twins = twin.Column, append(twins, twin)
		}
		keyOf[position] = id
		if !g.keySet.Has(id) {
			g.keySet.Add(id)
			g.keys, g.node.Keys = append(g.keys, plan.Definition{Column: id, Expr: t.Expr}), append(g.node.Keys, id)
		}
	}
	return (&projection{input: keys.node(), definitions: twins}).node(), keyOf
}

// rewriteClauses makes all that comes after grouping read the groups.
func (g *grouping) rewriteClauses(q *selection, keyOf []plan.ColumnID) (err error) {
	for i := range q.targets {
		if key := keyOf[i]; key != 0 && key != g.keyFor(q.targets[i].Expr) {
			q.targets[i].Expr = q.columns.Ref(key)
		} else if q.targets[i].Expr, err = g.rewrite(q.targets[i].Expr); err != nil {
			return err
		}
	}
	for _, call := range q.block.sets {
		if call.Args, err = g.rewriteAll(call.Args); err != nil {
			return err
		}
	}
	q.having, err = g.rewriteAll(q.having)
	return err
}

// keyFor returns the column of the key that e is, or 0.
func (g *grouping) keyFor(e *plan.Expr) plan.ColumnID {
	for _, key := range g.keys {
		if g.same(key.Expr, e) {
			return key.Column
		}
	}
	return 0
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
	key := g.keyFor(e)
	if isFixed(e) && (key == 0 || g.common.Has(key)) {
		return e, nil
	}
	if key != 0 {
		return g.columns.Ref(key), nil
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
		return sqlerr.New(sqlerr.GroupingError,
			"a set-returning function that is part of a grouping key must be used as that key")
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
			return nil, g.errorAt(u.at, sqlerr.GroupingError, `subquery uses ungrouped column "%s" from outer query`,
				u.fullName())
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
	if len(u.owner.key) == 0 || !plan.SetOf(u.owner.key...).SubsetOf(g.common) {
		return false
	}
	if g.resolution != nil { // the query is only valid while the table has this key
		indexes := u.owner.table.Indexes
		g.depend(indexes[slices.IndexFunc(indexes, func(x catalog.Index) bool { return x.Primary })].ID)
	}
	if !slices.Contains(g.node.Carried, u.id) {
		g.node.Carried = append(g.node.Carried, u.id)
	}
	return true
}

func (f field) fullName() string { return cmp.Or(f.owner.name, "unnamed_subquery") + "." + f.name }
