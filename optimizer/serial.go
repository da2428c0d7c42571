package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// serialOp computes definitions that have side effects, on one player.
type serialOp struct{ *plan.Serial }

func (p *planner) chooseSerial(n *plan.Serial, g goal) *relation {
	r := p.choose(n.Input, goal{needed: g.reading(n).needed}).above(serialOp{n},
		costExpression*float64(len(n.Definitions)))
	r.columns, r.layout = plan.Output(n), layout{}
	return r
}

func (op serialOp) build(p *planner, r *relation, _ request) *stage {
	s := p.build(r.inputs[0], p.towards(r.inputs[0], op.Order))
	spec := &physical.Transformer{Definitions: op.Definitions, Effects: true, RowByRow: p.rowByRow[op.Serial]}
	serial := p.add(spec, s.Rows, p.inOrder(s, op.Order, 0))
	serial.natural = true
	return serial
}

// findRowByRow returns the nodes that must not compute their side effects a batch at a time.
// That shows if another call uses the same state, as currval does after nextval, or if a LIMIT
// above may stop the job in the middle of a batch.
func findRowByRow(root plan.Node) map[plan.Node]bool {
	type call struct {
		node     plan.Node
		function *function.Scalar
	}
	var calls []call
	var found map[plan.Node]bool
	mark := func(node plan.Node) {
		if found == nil {
			found = map[plan.Node]bool{}
		}
		found[node] = true
	}
	var visit func(node plan.Node, limited bool)
	visit = func(node plan.Node, limited bool) {
		switch n := node.(type) {
		case *plan.Limit:
			limited = limited || n.Count != plan.NoLimit && len(n.Per) == 0
		case *plan.Aggregate:
			limited = false
		case *plan.Serial, *plan.Values:
			plan.VisitExprs(n, func(e **plan.Expr) {
				(*e).Contains(func(part *plan.Expr) bool {
					if part.Op == plan.Call && part.Func.InOrder {
						calls = append(calls, call{node, part.Func})
						if limited {
							mark(node)
						}
					}
					return false
				})
			})
		}
		for _, input := range node.Inputs() {
			visit(*input, limited)
		}
	}
	visit(root, false)
	for _, cte := range plan.CTEs(root) {
		visit(cte.Root, false)
	}
	// The cells of VALUES are computed one by one anyway, so they count as one user of each state.
	calls = slices.CompactFunc(calls, func(a, b call) bool {
		_, values := a.node.(*plan.Values)
		return values && a.node == b.node && a.function.State == b.function.State
	})
	users := map[string]int{}
	for _, c := range calls {
		users[c.function.State]++
	}
	for _, c := range calls {
		if users[c.function.State] > 1 || users[""] > 0 && len(calls) > 1 {
			mark(c.node)
		}
	}
	return found
}
