package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// SQL promises nothing about the order of a sorted subquery, but PostgreSQL keeps it and people rely
// on that. So each relation carries the keys that its rows count as sorted by, and hands them to
// whatever can observe an order: an aggregate such as array_agg, a window, DISTINCT ON, LIMIT, a call
// with side effects, the client. No node sorts the subquery itself, so an order that nobody observes
// costs nothing.

// sorted tells the calls with side effects above it in which order they take the rows.
func sorted(node plan.Node, order []plan.SortKey) plan.Node {
	if len(order) == 0 {
		return node
	}
	return &plan.Limit{Input: node, Order: slices.Clone(order), Count: plan.NoLimit}
}

// thenBy returns an order followed by those of more keys whose columns it lacks.
func thenBy(order, more []plan.SortKey) []plan.SortKey {
	order = slices.Clone(order)
	for _, key := range more {
		if !slices.Contains(sortColumns(order), key.Column) {
			order = append(order, key)
		}
	}
	return order
}

// resorted returns the order of rows after ORDER BY own. PostgreSQL leaves rows alone that are in it already.
func resorted(arriving, own []plan.SortKey) []plan.SortKey {
	if len(own) <= len(arriving) && slices.Equal(arriving[:len(own)], own) {
		return arriving
	}
	return own
}

// orderOfGroups returns the order that groups keep: that of their rows, if it begins with all their keys.
func orderOfGroups(arriving []plan.SortKey, keys []plan.ColumnID) []plan.SortKey {
	if len(arriving) == 0 {
		return nil
	}
	set := plan.SetOf(keys...)
	if n := set.Len(); n <= len(arriving) && set.SubsetOf(plan.SetOf(sortColumns(arriving[:n])...)) {
		return arriving[:n:n]
	}
	return nil
}

// takeInOrder makes an aggregate that can observe it take its rows in the order in which
// they arrive. If the call has an ORDER BY of its own, that only settles ties.
func (b *assembler) takeInOrder(call *aggregateCall, arriving []plan.SortKey) {
	own := call.function.Order
	if len(arriving) == 0 || call.distinct || len(call.direct) > 0 || !call.function.SeesOrder() ||
		own != nil && own.SkipsNulls {
		return
	}
	order, args := function.Ordering{Passed: len(call.args)}, slices.Clone(call.args)
	if own != nil {
		order.Passed, order.Keys = own.Passed, slices.Clone(own.Keys)
	}
	first := len(order.Keys)
	for _, key := range arriving {
		ref := b.columns.Ref(key.Column)
		position := slices.IndexFunc(args, ref.Equal)
		if position < 0 {
			position, args = len(args), append(args, ref)
		}
		order.Keys = append(order.Keys, column.SortKey{Column: position, Direction: key.Direction})
	}
	call.args = bySortKeys(order.Keys[first:], args)
	call.function = call.function.OrderedBy(order)
}

// joinedOrder returns the order of a join's rows. A lateral join takes the left rows in turn, and
// gives each one's matches in their order. So does a left join, but its matches have no order.
func (b *assembler) joinedOrder(join *plan.Join, left, right []plan.SortKey) []plan.SortKey {
	if len(left) > 0 && join.Lateral && plan.HasExpr(join.Right, (*plan.Expr).HasEffects) {
		join.Left = sorted(join.Left, left)
	}
	if len(left) > 0 && join.Lateral && len(right) == 0 {
		right = b.numberResults(join.Right)
	}
	switch {
	case join.Lateral && len(right) > 0:
		row := &plan.Sequence{Input: join.Left, Column: b.columns.Add("left_row", bigintType)}
		join.Left = row
		return slices.Concat(left, []plan.SortKey{{Column: row.Column}}, right)
	case join.Lateral, join.Kind == plan.LeftJoin, join.Kind == plan.InnerJoin && givesOneRow(join.Right):
		return left
	case join.Kind == plan.InnerJoin && givesOneRow(join.Left):
		return right
	}
	return nil
}

// numberResults makes a set-returning call number its rows, and returns that number as their
// order. It returns nil for any other node.
func (b *assembler) numberResults(node plan.Node) []plan.SortKey {
	switch n := node.(type) {
	case *plan.Project:
		return b.numberResults(n.Input)
	case *plan.Generate:
		*n = *b.zip([]*plan.Generate{n}, true)
		return []plan.SortKey{{Column: n.Columns[len(n.Columns)-1]}}
	}
	return nil
}

// givesOneRow reports whether a node is a row of values or of totals.
func givesOneRow(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Values:
		return len(n.Rows) == 1
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Project:
		return givesOneRow(n.Input)
	}
	return false
}

// isSorted reports whether a branch of UNION ALL was written with an order. One that keeps only
// its first row has no keys left, but its place among the branches still counts.
func isSorted(branch relation) bool { return len(branch.order) > 0 || isFirstOfSort(branch.node) }

func isFirstOfSort(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Limit:
		return n.Count == 1 && len(n.Order) > 0 && len(n.Per) == 0
	case *plan.Project, *plan.Filter, *plan.Fence:
		return isFirstOfSort(*n.Inputs()[0])
	}
	return false
}

// appendSorted is UNION ALL of two sides of which at least one has an order. The result is
// sorted by the number of the branch, and then by the keys of each branch, which are null in the
// others. A chain of unions keeps one number, and shares the columns of keys that are alike.
func (b *assembler) appendSorted(left, right relation, types []column.Type) relation {
	width := len(types)
	sides := [2]*projection{b.projectOver(left.node), b.projectOver(right.node)}
	number := func(side, n int) plan.ColumnID { return sides[side].column("branch", bigintConstant(int64(n))) }
	keys, branches := slices.Clone(left.order), left.branches
	if branches == 0 {
		keys, branches = slices.Insert(keys, 0, plan.SortKey{Column: number(0, 0)}), 1
	}
	rightKeys, rest := []plan.ColumnID{number(1, branches)}, right.order
	for i := 1; i < len(keys) || len(rest) > 0; i++ {
		if i == len(keys) {
			none := sides[0].column("key", nullOf(b.columns.Type(rest[0].Column)))
			keys = append(keys, plan.SortKey{Column: none, Direction: rest[0].Direction})
		}
		t := b.columns.Type(keys[i].Column)
		if len(rest) > 0 && rest[0].Direction == keys[i].Direction && b.columns.Type(rest[0].Column) == t {
			rightKeys, rest = append(rightKeys, rest[0].Column), rest[1:]
		} else {
			rightKeys = append(rightKeys, sides[1].column("key", nullOf(t)))
		}
	}
	left.node, left.ids = sides[0].node(), slices.Concat(left.ids, sortColumns(keys))
	right.node, right.ids = sides[1].node(), slices.Concat(right.ids, rightKeys)
	left.names = slices.Concat(left.names, slices.Repeat([]string{"key"}, len(keys)))
	both := b.union(left, right, slices.Concat(types, b.columns.Types(sortColumns(keys))), true)
	for i := range keys {
		keys[i].Column = both.ids[width+i]
	}
	return relation{
		node: both.node, ids: both.ids[:width:width], names: both.names[:width:width], order: keys,
		branches: branches + 1,
	}
}
