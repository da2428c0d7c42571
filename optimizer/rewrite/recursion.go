package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// pushRecursion runs one recursion for all rows of the domain. Each row carries the
// domain's columns from round to round.
func (d *domain) pushRecursion(n *plan.Recursion) (plan.Node, plan.Renaming) {
	var feedbacks []*plan.Feedback
	plan.Walk(n.Step, func(node plan.Node) {
		if f, ok := node.(*plan.Feedback); ok && f.Loop == n.Loop {
			f.Awaits, feedbacks = d.outer.List(), append(feedbacks, f)
		}
	})
	both := &plan.Union{Branches: []plan.Node{n.Seed, n.Step}, Sources: n.Sources, Columns: n.Columns}
	_, names := d.pushUnion(both)
	n.Seed, n.Step, n.Sources, n.Columns = both.Branches[0], both.Branches[1], both.Sources, both.Columns
	if slices.ContainsFunc(feedbacks, func(f *plan.Feedback) bool { return f.Awaits != nil }) {
		d.fail(sqlerr.Unsupported("a recursive reference in a LATERAL subquery of a correlated recursive query"))
	}
	return n, names
}

func (d *domain) pushFeedback(n *plan.Feedback) (plan.Node, plan.Renaming) {
	names := d.freshNames()
	n.Columns, n.Awaits = slices.Concat(n.Columns, d.list(names)), nil
	return n, names
}
