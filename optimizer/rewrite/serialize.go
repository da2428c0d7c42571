package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

// serialize moves the expressions with side effects from Projects and Filters into Serial
// nodes, which no other pass moves, copies or drops.
//
//	SELECT nextval('s'), x FROM (SELECT * FROM t ORDER BY x) q WHERE y > 0
//	=> SELECT nextval('s'), x FROM t WHERE y > 0, with the calls made in order of x
//
// The binder has put a sort beneath the calls that observe an order. The Serial takes that
// order over, so the conditions and joins in between stay free to move.
func (r *rewriter) serialize() {
	if !r.effects {
		return
	}
	var visit func(plan.Node) plan.Node
	visit = func(node plan.Node) plan.Node {
		for _, input := range node.Inputs() {
			*input = visit(*input)
		}
		switch n := node.(type) {
		case *plan.Project:
			if slices.ContainsFunc(n.Definitions, definesEffects) {
				order := takeOrder(&n.Input)
				return definedInOrder(n.Input, n.Definitions, order)
			}
		case *plan.Filter:
			return r.serializeFilter(n)
		case *plan.Sequence:
			if len(n.Order) == 0 {
				n.Order = takeOrder(&n.Input)
			}
		}
		return node
	}
	r.eachBoundTree(visit)
}

func definesEffects(d plan.Definition) bool { return d.Expr.HasEffects() }

// definedInOrder returns input with the definitions, of which those with side effects are computed in an order.
func definedInOrder(input plan.Node, definitions []plan.Definition, order []plan.SortKey) plan.Node {
	serial, pure := partition(definitions, definesEffects)
	if len(serial) > 0 {
		input = &plan.Serial{Input: input, Definitions: serial, Order: slices.Clone(order)}
	}
	return project(input, pure)
}

// serializeFilter tries the conditions with side effects last, each on the rows that are left.
func (r *rewriter) serializeFilter(n *plan.Filter) plan.Node {
	serial, pure := partition(n.Conditions, (*plan.Expr).HasEffects)
	if len(serial) == 0 {
		return n
	}
	order := takeOrder(&n.Input)
	node := filter(n.Input, pure)
	for _, c := range serial {
		id := r.columns.Add("condition", c.Type)
		node = filter(definedInOrder(node, []plan.Definition{{Column: id, Expr: c}}, order),
			[]*plan.Expr{r.columns.Ref(id)})
	}
	return node
}

// takeOrder returns the order in which rows arrive at a place, and removes a node that only sorts them.
func takeOrder(place *plan.Node) []plan.SortKey {
	switch n := (*place).(type) {
	case *plan.Limit:
		if n.Count == plan.NoLimit && n.Offset == 0 && len(n.Per) == 0 {
			// A second such node was for conditions that turned out to have no effects.
			*place = n.Input
			takeOrder(place)
		}
		return slices.Clone(n.Order)
	case *plan.Serial:
		return slices.Clone(n.Order)
	case *plan.Sequence:
		return slices.Clone(n.Order)
	case *plan.Filter, *plan.Project, *plan.Fence, *plan.Window:
		return takeOrder(n.Inputs()[0])
	case *plan.Join:
		if _, expands := n.Right.(*plan.Generate); expands {
			return takeOrder(&n.Left)
		}
	}
	return nil
}

// after returns an order by a column, if there is one, and then by more keys.
func after(first plan.ColumnID, order []plan.SortKey) []plan.SortKey {
	if first == 0 {
		return order
	}
	return slices.Insert(slices.Clone(order), 0, plan.SortKey{Column: first})
}
