package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

func (p *pusher) pushIntoJoin(j *plan.Join, above []*plan.Expr) plan.Node {
	strengthen(j, above)
	if anti, ok := p.asAntiJoin(j, above); ok {
		return p.push(anti, above)
	}
	if _, inner := asInnerJoin(j); inner {
		return p.pushIntoGroup(j, above)
	}
	if j.Kind == plan.FullJoin {
		j.Left, j.Right = p.push(j.Left, nil), p.push(j.Right, nil)
		return filter(j, above)
	}
	left := plan.Output(j.Left)
	toLeft, stuck := splitBySide(above, left)
	if j.Lateral {
		j.Left = p.push(j.Left, toLeft)
		return filter(j, stuck)
	}
	if j.Kind == plan.SemiJoin {
		var own []*plan.Expr
		own, j.Conditions = partition(j.Conditions, func(c *plan.Expr) bool {
			return c.ReadsOnly(left) && isHarmless(c)
		})
		toLeft = append(toLeft, own...)
		toLeft = append(toLeft, carryConstants(restrictions(j.Right), j.Conditions, left)...)
	}
	j.Left = p.push(j.Left, toLeft)

	right := plan.Output(j.Right)
	toRight, kept := splitBySide(j.Conditions, right)
	toRight = append(toRight, carryConstants(restrictions(j.Left), kept, right)...)
	j.Right, j.Conditions = p.push(j.Right, toRight), guardKeys(kept, left)
	return filter(j, stuck)
}

// splitBySide returns what the conditions ask of one side of a join, and those of
// them that must still be tried after it.
func splitBySide(conditions []*plan.Expr, side plan.ColumnSet) (onSide, rest []*plan.Expr) {
	onSide, rest = partition(conditions, func(c *plan.Expr) bool { return c.ReadsOnly(side) && !c.Volatile() })
	for _, c := range rest {
		onSide = append(onSide, implied(c, side)...)
	}
	return onSide, rest
}

// joinGroup is adjacent inner joins, with their conditions taken out.
type joinGroup struct {
	conditions []*plan.Expr
	leaves     []plan.Node
	// columns holds the output of each join and leaf.
	columns map[plan.Node]plan.ColumnSet
}

// pushIntoGroup pools the conditions of adjacent inner joins, adds those that follow
// from them, and puts each at the lowest place that has its columns.
func (p *pusher) pushIntoGroup(top *plan.Join, above []*plan.Expr) plan.Node {
	g := &joinGroup{columns: map[plan.Node]plan.ColumnSet{}}
	g.gather(top)
	conditions := append(g.conditions, above...)
	var derived, known []*plan.Expr
	for _, leaf := range g.leaves {
		known = append(known, restrictions(leaf)...)
		for _, c := range conditions {
			derived = append(derived, implied(c, g.columns[leaf])...)
		}
	}
	conditions = append(conditions, derived...)
	conditions = conjuncts(append(conditions, carryConstants(known, conditions, g.columns[top])...)...)
	if slices.ContainsFunc(conditions, neverTrue) {
		return emptyLike(top)
	}
	return p.distribute(g, top, conditions)
}

// gather takes the conditions out of a group's joins and the Filters among them,
// and returns the node that is left in node's place.
func (g *joinGroup) gather(node plan.Node) plan.Node {
	if f, ok := node.(*plan.Filter); ok && !slices.ContainsFunc(f.Conditions, (*plan.Expr).Volatile) {
		node = g.gather(f.Input)
		g.conditions = append(g.conditions, f.Conditions...)
		return node
	}
	j, inner := asInnerJoin(node)
	if !inner {
		g.leaves = append(g.leaves, node)
		g.columns[node] = plan.Output(node)
		return node
	}
	j.Left = g.gather(j.Left)
	j.Right = g.gather(j.Right)
	g.columns[j] = g.columns[j.Left].Union(g.columns[j.Right])
	var movable []*plan.Expr
	movable, j.Conditions = sift(j.Conditions, stable)
	g.conditions = append(g.conditions, movable...)
	return j
}

func (p *pusher) distribute(g *joinGroup, node plan.Node, conditions []*plan.Expr) plan.Node {
	j, inner := asInnerJoin(node)
	if !inner {
		return p.push(node, conditions)
	}
	for _, side := range j.Inputs() {
		columns := g.columns[*side]
		var own []*plan.Expr
		own, conditions = partition(conditions, func(c *plan.Expr) bool { return c.ReadsOnly(columns) })
		*side = p.distribute(g, *side, own)
	}
	j.Conditions = append(conditions, j.Conditions...)
	return j
}
