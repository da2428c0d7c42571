package bind

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// lendWindowOperands adds the calls' operands to the targets, so that grouping
// rewrites them too. applyWindows takes them back.
func (q *selection) lendWindowOperands() (places []**plan.Expr) {
	for _, call := range q.block.windows.calls {
		places = append(places, call.operands()...)
	}
	for _, place := range places {
		q.targets = append(q.targets, target{term: term{Expr: *place, at: noLocation}})
	}
	return places
}

// applyWindows stacks a Window on the input for each different partitioning and order.
func (q *selection) applyWindows(input plan.Node, lent []**plan.Expr, arriving []plan.SortKey) plan.Node {
	own := len(q.targets) - len(lent)
	for i, place := range lent {
		*place = q.targets[own+i].Expr
	}
	q.targets = q.targets[:own]
	if len(q.block.windows.calls) == 0 {
		return input
	}
	// The filters come first, because the arguments are computed only for the rows that pass.
	filters := q.projectOver(input)
	for _, call := range q.block.windows.calls {
		if call.filter != nil {
			call.filter = q.columns.Ref(filters.sharedColumn("filter", call.filter))
		}
	}
	operands := q.projectOver(filters.node())
	var nodes []*plan.Window
	for _, call := range q.block.windows.calls {
		n := call.node(operands)
		same := func(o *plan.Window) bool {
			return slices.Equal(n.Partition, o.Partition) && slices.Equal(n.Order, o.Order)
		}
		if i := slices.IndexFunc(nodes, same); i >= 0 {
			nodes[i].Calls = append(nodes[i].Calls, n.Calls...)
		} else {
			nodes = append(nodes, n)
		}
	}
	slices.SortStableFunc(nodes, compareWindows)
	input = operands.node()
	for _, n := range nodes {
		if slices.ContainsFunc(n.Calls, func(c plan.WindowCall) bool { return c.SeesTies() }) {
			n.Ties = slices.DeleteFunc(slices.Clone(arriving), func(key plan.SortKey) bool {
				return slices.Contains(n.Partition, key.Column) || slices.Contains(sortColumns(n.Order), key.Column)
			})
		}
		n.Input, input = input, n
	}
	return input
}

// compareWindows puts a window just before those that can reuse its partitioning or
// its sort (R18). Those without a partitioning run on one player, so they come last.
func compareWindows(a, b *plan.Window) int {
	if len(a.Partition) == 0 != (len(b.Partition) == 0) {
		return len(b.Partition) - len(a.Partition)
	}
	return cmp.Or(slices.Compare(a.Partition, b.Partition), slices.Compare(sortColumns(b.Order), sortColumns(a.Order)))
}

// node returns a Window, without an input, for the call alone.
func (c *windowCall) node(operands *projection) *plan.Window {
	define := func(name string, e *plan.Expr) plan.ColumnID {
		if e == nil {
			return 0
		}
		// A volatile key of a named window is still computed only once.
		if i := slices.IndexFunc(operands.definitions, func(d plan.Definition) bool { return d.Expr == e }); i >= 0 {
			return operands.definitions[i].Column
		}
		return operands.sharedColumn(name, e)
	}
	n, call := &plan.Window{}, c.WindowCall
	for _, e := range c.partition {
		n.Partition = append(n.Partition, define("partition_key", e))
	}
	n.Partition = xslices.SortedSet(n.Partition)
	for i, e := range c.order {
		if id := define("order_key", e); !slices.Contains(sortColumns(n.Order), id) {
			n.Order = append(n.Order, plan.SortKey{Column: id, Direction: c.directions[i]})
		}
	}
	call.Filter = define("filter", c.filter)
	for _, arg := range c.args {
		if c.filter != nil && (arg.CanFail() || arg.HasEffects()) {
			arg = ifElse(c.filter, arg, nullOf(arg.Type))
		}
		call.Args = append(call.Args, define("window_arg", arg))
	}
	call.Frame = c.frame
	call.Frame.Key = define("range_key", c.key)
	call.Frame.Start.Limit, call.Frame.End.Limit = define("range_start", c.limits[0]), define("range_end", c.limits[1])
	n.Calls = []plan.WindowCall{call}
	return n
}
