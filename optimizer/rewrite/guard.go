package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// guard lists conditions that are all true, tried in order, of the rows for which
// an expression is computed.
type guard []*plan.Expr

func (g guard) and(c *plan.Expr) guard { return append(slices.Clip(g), c) }

// protect returns e where the guard holds, and elsewhere null without computing e.
func (g guard) protect(e *plan.Expr) *plan.Expr {
	for _, c := range slices.Backward(g) {
		e = onlyIf(c, e)
	}
	return e
}

// applyGuard keeps a subquery from raising errors for rows that do not need its
// value, by making all in it that can fail depend on the guard. It reports whether
// there was any such thing.
func (h *host) applyGuard(j *plan.Join, g guard) bool {
	// A guard that holds more often than it need is still right.
	if end := slices.IndexFunc(g, func(c *plan.Expr) bool { return c.Volatile() || c.ReadsAny(h.hidden) }); end >= 0 {
		g = g[:end]
	}
	if len(g) == 0 {
		return false
	}
	// A guarded key would be computed for each pair of an inner row and a value of the correlation.
	correlated := readsAny(j.Right, plan.Output(*h.input))
	var id plan.ColumnID
	needed := func() *plan.Expr {
		if id == 0 {
			all := g[:len(g)-1].protect(g[len(g)-1])
			id = h.define(h.input, "needed", coalesce(all, plan.Boolean(false)))
		}
		return h.columns.Ref(id)
	}
	guardNode := func(node plan.Node) {
		plan.VisitExprs(node, func(e **plan.Expr) {
			switch n := node.(type) {
			case *plan.Generate:
				// The function itself can fail, but not for null arguments.
				if !isConstant(*e) || every(n.Args, isConstant) && generateFails(n) {
					*e = onlyIf(needed(), *e)
				}
			case *plan.Join:
				if n != j && (!correlated || !props.IsEquality(*e)) {
					*e = guardFailures(*e, needed)
				}
			default:
				if !correlated || !isJoinKey(node, *e) {
					*e = guardFailures(*e, needed)
				}
			}
		})
		if join, ok := node.(*plan.Join); ok && join.Kind == plan.SingleJoin {
			join.Conditions = append(join.Conditions, needed())
		}
	}
	if j.Test != nil {
		j.Test = guardFailures(j.Test, needed)
	}
	guardNode(j)
	plan.Walk(j.Right, guardNode)
	return id != 0
}

// generateFails reports whether a set-returning function rejects its constant arguments.
func generateFails(n *plan.Generate) bool {
	args := make([]*column.Vector, len(n.Args))
	for i, arg := range n.Args {
		if isNull(arg) {
			return false
		}
		args[i] = column.VectorOf(arg.Type, arg.Value)
	}
	_, err := n.Func.Count(args)
	return err != nil
}

// guardFailures computes the parts of e that can fail or have effects only where needed is true. It
// leaves comparisons in sight, so that a join can still match by them.
func guardFailures(e *plan.Expr, needed func() *plan.Expr) *plan.Expr {
	switch {
	case !e.CanFail() && !e.HasEffects():
		return e
	case e.Op != plan.And && (e.Comparison() == 0 || !e.Func.NeverFails):
		return onlyIf(needed(), e)
	}
	args := make([]*plan.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = guardFailures(arg, needed)
	}
	return withArgs(e, args)
}

// isJoinKey reports whether a node's expression may be what a join below matches by.
func isJoinKey(node plan.Node, e *plan.Expr) bool {
	f, ok := node.(*plan.Filter)
	if !ok {
		return false
	}
	_, overJoin := f.Input.(*plan.Join)
	return overJoin && props.IsEquality(e) && !isConstant(e.Args[1])
}

// guardKeys ties each left key that can fail to the conditions on the left row that
// come before it, because a join computes its keys before it tries anything else.
func guardKeys(conditions []*plan.Expr, left plan.ColumnSet) []*plan.Expr {
	var before []*plan.Expr
	for i, c := range conditions {
		if c.ReadsOnly(left) && isHarmless(c) {
			before = append(before, c)
		} else if len(before) > 0 && props.IsEquality(c) {
			args, all := slices.Clone(c.Args), plan.AndOf(slices.Clone(before)...)
			for side, key := range args {
				guarded := key.Op == plan.Case && key.Args[0].Equal(all)
				if !guarded && key.ReadsOnly(left) && key.CanFail() {
					args[side] = onlyIf(all, key)
				}
			}
			conditions[i] = withArgs(c, args)
		}
	}
	return conditions
}

// guardByCorrelation ties each condition that can fail to a correlated one before
// it. Otherwise it would be pushed down and meet rows that no outer row asks for.
func guardByCorrelation(root plan.Node, outer plan.ColumnSet) {
	plan.Walk(root, func(node plan.Node) {
		f, ok := node.(*plan.Filter)
		if !ok {
			return
		}
		var before []*plan.Expr
		for i, c := range f.Conditions {
			switch correlated := c.ReadsAny(outer); {
			case correlated && isHarmless(c):
				before = append(before, c)
			case !correlated && len(before) > 0 && c.CanFail() && !isJoinKey(f, c):
				f.Conditions[i] = onlyIf(plan.AndOf(slices.Clone(before)...), c)
			}
		}
	})
}
