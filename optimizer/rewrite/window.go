package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// pushIntoWindow passes the conditions that keep or drop whole partitions, and notes
// any bound that the others put on the rank.
func (p *pusher) pushIntoWindow(n *plan.Window, conditions []*plan.Expr) plan.Node {
	if every(n.Calls, func(c plan.WindowCall) bool { return c.Func.Counts() }) {
		for _, c := range conditions {
			if top := greatestRank(n, c); top > 0 && (n.Top == 0 || top < n.Top) {
				n.Top = top
			}
		}
	}
	return p.pushIntoGroups(n, n.Partition, conditions, true)
}

// greatestRank returns a rank above which no row meets the condition, or 0.
func greatestRank(n *plan.Window, c *plan.Expr) int64 {
	comparison := c.Comparison()
	if comparison == 0 {
		return 0
	}
	ref, bound := c.Args[0], c.Args[1]
	if ref.Op != plan.Ref {
		ref, bound, comparison = bound, ref, comparison.Commuted()
	}
	ranks := ref.Op == plan.Ref && slices.ContainsFunc(n.Calls, func(call plan.WindowCall) bool {
		return call.Column == ref.Column && call.Func != function.DenseRank
	})
	if !ranks || comparison&function.Greater != 0 || bound.Op != plan.Const || !bound.Type.Kind.IsInteger() || bound.Value.Word <= 0 {
		return 0
	}
	if comparison == function.Less {
		return bound.Value.Word - 1
	}
	return bound.Value.Word
}

func (p *pruner) narrowWindow(n *plan.Window) plan.Node {
	n.Calls = slices.DeleteFunc(n.Calls, func(call plan.WindowCall) bool { return !p.needed.Has(call.Column) })
	if len(n.Calls) == 0 {
		return n.Input
	}
	return n
}
