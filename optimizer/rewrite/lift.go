package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// lift returns a tree that reads no outer column, and conditions that pick from its
// rows those that node gives for one outer row. This is the dependent join with its
// domain replaced by the columns that are equated with it. The given tree is not changed.
func (r *rewriter) lift(node plan.Node, outer plan.ColumnSet) (lifted plan.Node, conditions []*plan.Expr, ok bool) {
	if !readsAny(node, outer) {
		return node, nil, true
	}
	switch n := node.(type) {
	case *plan.Filter:
		input, below, ok := r.lift(n.Input, outer)
		conditions, kept, movable := liftConditions(below, n.Conditions, outer)
		return filter(input, kept), conditions, ok && movable
	case *plan.Join:
		return r.liftJoin(n, outer)
	case *plan.Fence:
		input, conditions, ok := r.lift(n.Input, outer)
		return &plan.Fence{Input: input}, conditions, ok
	}
	if plan.NodeReads(node).Intersects(outer) {
		return nil, nil, false
	}
	switch n := node.(type) {
	case *plan.Project:
		// The definitions would be computed for rows that no outer row asks for.
		if slices.ContainsFunc(n.Definitions, func(d plan.Definition) bool { return !isHarmless(d.Expr) }) {
			return nil, nil, false
		}
		input, conditions, ok := r.lift(n.Input, outer)
		return project(input, n.Definitions), conditions, ok
	case *plan.Aggregate:
		input, keys, conditions, ok := r.liftAsKeys(n.Input, outer)
		grouped := &plan.Aggregate{Input: input, Keys: distinct(append(keys, n.Keys...)), Calls: n.Calls}
		return grouped, conditions, ok && len(n.Keys) > 0
	case *plan.Limit:
		input, keys, conditions, ok := r.liftAsKeys(n.Input, outer)
		limit := *n
		limit.Input, limit.Per = input, distinct(append(keys, n.Per...))
		return &limit, conditions, ok
	}
	return nil, nil, false
}

// liftConditions adds to the conditions lifted from below those of a node's own that
// must go with them: the correlated ones, and any that can fail and was guarded.
func liftConditions(below, own []*plan.Expr, outer plan.ColumnSet) (lifted, kept []*plan.Expr, ok bool) {
	lifted, kept = partition(own, func(c *plan.Expr) bool { return c.ReadsAny(outer) || len(below) > 0 && c.CanFail() })
	return append(below, lifted...), kept, !slices.ContainsFunc(own, (*plan.Expr).Volatile)
}

func (r *rewriter) liftJoin(n *plan.Join, outer plan.ColumnSet) (plan.Node, []*plan.Expr, bool) {
	if n.Lateral || n.Kind == plan.FullJoin || n.Kind == plan.SingleJoin {
		return nil, nil, false
	}
	join := *n
	left, conditions, ok := r.lift(n.Left, outer)
	if !ok {
		return nil, nil, false
	}
	join.Left = left
	if n.Kind != plan.InnerJoin {
		return &join, conditions, !plan.NodeReads(n).Intersects(outer) && !readsAny(n.Right, outer)
	}
	right, more, ok := r.lift(n.Right, outer)
	own, kept, movable := liftConditions(nil, n.Conditions, outer)
	join.Right, join.Conditions = right, kept
	return &join, slices.Concat(conditions, more, own), ok && movable
}

// liftAsKeys is lift for the input of a node that works on groups of rows. It
// succeeds if an outer row picks all the rows that have one value of some keys.
func (r *rewriter) liftAsKeys(
	node plan.Node, outer plan.ColumnSet,
) (lifted plan.Node, keys []plan.ColumnID, conditions []*plan.Expr, ok bool) {
	lifted, conditions, ok = r.lift(node, outer)
	if !ok {
		return nil, nil, nil, false
	}
	inner := plan.Output(lifted)
	for i, c := range conditions {
		if !c.ReadsAny(inner) {
			continue
		}
		side := slices.IndexFunc(c.Args, func(arg *plan.Expr) bool { return arg.ReadsAny(inner) })
		if !props.IsEquality(c) || c.Args[side].ReadsAny(outer) || c.Args[1-side].ReadsAny(inner) {
			return nil, nil, nil, false
		}
		if i > 0 && c.Args[side].CanFail() {
			return nil, nil, nil, false
		}
		if c.Args[side].Op != plan.Ref {
			args := slices.Clone(c.Args)
			args[side] = r.columns.Ref(r.define(&lifted, "key", args[side]))
			conditions[i] = withArgs(c, args)
		}
		keys = append(keys, conditions[i].Args[side].Column)
	}
	return lifted, distinct(keys), conditions, true
}
