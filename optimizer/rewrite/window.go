package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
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

// groupWholePartitions turns a Window whose calls all aggregate whole partitions into a
// join with the groups, which needs no order. That reads the input twice, so it must
// be one that is cheap to repeat.
func (r *rewriter) groupWholePartitions() {
	r.bottomUp(func(node plan.Node) plan.Node {
		n, ok := node.(*plan.Window)
		if !ok || !readsOneTable(n.Input) || !isRepeatable(n.Input) ||
			len(n.Order) > 0 || !every(n.Calls, aggregatesPartition) {
			return node
		}
		input, names := r.clone(n.Input)
		groups := &plan.Aggregate{Input: input, Keys: slices.Clone(n.Partition)}
		for _, c := range n.Calls {
			groups.Calls = append(groups.Calls, plan.AggregateCall{Column: c.Column, Func: c.Aggregate, Args: c.Args, Filter: c.Filter})
		}
		plan.MapReads(groups, names.Of)
		join, notNull := &plan.Join{Left: n.Input, Right: groups}, props.Of(n.Input).NotNull
		for _, id := range n.Partition {
			a, b := r.columns.Ref(id), r.columns.Ref(names.Of(id))
			if notNull.Has(id) && a.Type.IsOrdinal() {
				join.Conditions = append(join.Conditions, plan.Compare(function.Equal, a, b))
			} else {
				join.Conditions = append(join.Conditions, plan.Predicate(plan.NotDistinct, a, b))
			}
		}
		return join
	})
}

func readsOneTable(node plan.Node) bool {
	switch node.(type) {
	case *plan.Scan:
		return true
	case *plan.Filter, *plan.Project:
		return readsOneTable(*node.Inputs()[0])
	}
	return false
}

// aggregatesPartition reports whether a call of a window without an order sees its whole partition.
func aggregatesPartition(c plan.WindowCall) bool {
	f := c.Frame
	return c.Aggregate != nil && c.Aggregate.Split != nil && f.Exclude == plan.ExcludeNone &&
		(f.Unit == plan.RangeFrame || f.Start.Kind == plan.Unbounded && f.End.Kind == plan.Unbounded)
}
