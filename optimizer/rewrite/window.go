package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// groupWholePartitions turns a Window whose calls all aggregate whole partitions into a
// join with the groups, which needs no order. That reads the input twice, so it must
// be one that is cheap to repeat.
//
//	SELECT x, sum(x) OVER (PARTITION BY k) FROM t
//	=> SELECT x, s FROM t JOIN (SELECT k, sum(x) AS s FROM t GROUP BY k) USING (k)
func (r *rewriter) groupWholePartitions() {
	r.bottomUp(func(node plan.Node) plan.Node {
		n, ok := node.(*plan.Window)
		if !ok || !readsOneTable(n.Input) || !isRepeatable(n.Input) ||
			len(n.Order)+len(n.Ties) > 0 || !every(n.Calls, aggregatesPartition) {
			return node
		}
		input, names := r.clone(n.Input)
		groups := &plan.Aggregate{Input: input, Keys: slices.Clone(n.Partition)}
		for _, c := range n.Calls {
			groups.Calls = append(groups.Calls,
				plan.AggregateCall{Column: c.Column, Func: c.Aggregate, Args: c.Args, Filter: c.Filter})
		}
		plan.MapReads(groups, names.Of)
		join, notNull := &plan.Join{Left: n.Input, Right: groups}, props.Of(n.Input).NotNull
		for _, id := range n.Partition {
			join.Conditions = append(join.Conditions, r.agree(id, names.Of(id), notNull.Has(id)))
		}
		return join
	})
}

// aggregatesPartition reports whether a call of a window without an order sees its whole partition.
func aggregatesPartition(c plan.WindowCall) bool {
	f := c.Frame
	return c.Aggregate != nil && c.Aggregate.Split != nil && f.Exclude == plan.ExcludeNone &&
		(f.Unit == plan.RangeFrame || f.Start.Kind == plan.Unbounded && f.End.Kind == plan.Unbounded)
}
