package optimizer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// earlyGrouping is a join under an aggregate, divided in two. The facts have all
// that the calls read, so they can be grouped before they meet the rest. The rest
// then joins fewer rows, and its wide columns are fetched once for each group.
type earlyGrouping struct {
	kind        plan.JoinKind
	facts, rest plan.Node
	conditions  []*plan.Expr
	// below defines the calls' arguments, and above whatever else is grouped by.
	below, above []plan.Definition
}

// groupedEarly returns the best relation that groups before n's join with the
// inputs of the late columns, or nil.
func (p *planner) groupedEarly(n *plan.Aggregate, late plan.ColumnSet) *relation {
	if !plan.Splittable(n.Calls) {
		return nil
	}
	e, ok := p.divide(n, late)
	if !ok {
		return nil
	}
	later := plan.Reads(e.conditions...).Union(readThrough(groupColumns(n), e.above))
	keys := later.Intersect(plan.Output(e.facts)).List()
	if len(keys) == 0 || slices.ContainsFunc(keys, func(c plan.ColumnID) bool {
		return !column.KeyIsValue(p.columns.Type(c))
	}) {
		return nil
	}
	notNull := props.Of(e.facts).NotNull
	parts := p.split(n.Calls, notNull)
	countRowsIfNeverNull(parts.Partial, notNull)
	first := &plan.Aggregate{Input: withDefinitions(e.facts, e.below), Keys: keys, Calls: parts.Partial}
	early := p.aggregated(first)
	if early.rows > maxPartialShare.cached*early.inputs[0].rows {
		return nil
	}
	p.chosen[first] = early.above(noteOp{physical.Decision{Subject: "Aggregator", Rule: 14, Reason: fmt.Sprintf(
		"%s is grouped before it is joined, which leaves %s", early.inputs[0].name, countRows(early.rows))}}, 0)

	if e.kind == plan.LeftJoin {
		e.above = append(e.above, p.countNothing(parts)...)
	}
	joined := withDefinitions(&plan.Join{Kind: e.kind, Left: e.rest, Right: first, Conditions: e.conditions}, e.above)
	if !props.Of(joined).IsKey(plan.SetOf(n.Keys...)) {
		second := &plan.Aggregate{Input: joined, Keys: n.Keys, Carried: n.Carried, Calls: parts.Combine}
		return p.projected(p.aggregated(second), parts.Finish)
	}
	// Each group has one row, so there is nothing to combine.
	var renames []plan.Definition
	for _, call := range parts.Combine {
		renames = append(renames, plan.Definition{Column: call.Column, Expr: p.columns.Ref(call.Args[0])})
	}
	return p.projected(p.choose(withDefinitions(joined, renames), goal{needed: plan.Output(n)}), parts.Finish)
}

// countRowsIfNeverNull spares reading a column that only an outer join made nullable.
func countRowsIfNeverNull(calls []plan.AggregateCall, notNull plan.ColumnSet) {
	for i, call := range calls {
		if call.Func.Summary == function.Count && len(call.Args) == 1 && notNull.Has(call.Args[0]) {
			calls[i].Func, calls[i].Args = function.CountRows(), nil
		}
	}
}

// countNothing makes the counts of a row without a match 0 where they would be null.
func (p *planner) countNothing(parts plan.SplitCalls) []plan.Definition {
	var definitions []plan.Definition
	for i, call := range parts.Partial {
		if call.Func.Summary != function.Count {
			continue
		}
		t := p.columns.Type(call.Column)
		c := p.columns.Add(p.columns.Name(call.Column), t)
		orZero := &plan.Expr{
			Op: plan.Coalesce, Type: t,
			Args: []*plan.Expr{p.columns.Ref(call.Column), plan.Constant(t, column.WordValue(0))},
		}
		definitions = append(definitions, plan.Definition{Column: c, Expr: orZero})
		parts.Combine[i].Args = []plan.ColumnID{c}
	}
	return definitions
}

// divide divides the join under n, if there is a safe way to.
func (p *planner) divide(n *plan.Aggregate, late plan.ColumnSet) (e earlyGrouping, ok bool) {
	args := plan.NodeReads(&plan.Aggregate{Calls: n.Calls})
	grouped := groupColumns(n)
	input := n.Input
	if project, ok := input.(*plan.Project); ok {
		input = project.Input
		for _, d := range project.Definitions {
			switch {
			case d.Expr.Volatile(), args.Has(d.Column) && (grouped.Has(d.Column) || p.risky(d.Expr)):
				return e, false
			case args.Has(d.Column):
				e.below = append(e.below, d)
			default:
				e.above = append(e.above, d)
			}
		}
	}
	join, ok := input.(*plan.Join)
	if !ok || !reorderable(join) || volatile(join.Conditions) {
		return e, false
	}
	args = readThrough(args, e.below)
	e.kind = join.Kind
	switch e.kind {
	case plan.InnerJoin:
		ok = p.divideInner(&e, join, args, readThrough(late, e.above))
		return e, ok
	case plan.LeftJoin:
		// A row without a match must add nothing to any call.
		e.rest, e.facts, e.conditions = join.Left, join.Right, join.Conditions
		countsRows := slices.ContainsFunc(n.Calls, func(c plan.AggregateCall) bool { return len(c.Args) == 0 })
		return e, !countsRows && len(e.below) == 0 && args.SubsetOf(plan.Output(join.Right))
	}
	return e, false
}

// divideInner takes as the facts all that can be reached from the calls' arguments
// without passing an input that is only grouped by.
func (p *planner) divideInner(e *earlyGrouping, join *plan.Join, args, grouped plan.ColumnSet) bool {
	rest, conditions := innerInputs(join)
	var facts []plan.Node
	var columns plan.ColumnSet
	take := func(i int) {
		facts, columns = append(facts, rest[i]), columns.Union(plan.Output(rest[i]))
		rest = slices.Delete(rest, i, i+1)
	}
	seed := slices.IndexFunc(rest, func(n plan.Node) bool { return plan.Output(n).Intersects(args) })
	if seed < 0 {
		rows := func(n plan.Node) float64 { return p.choose(n, goal{}).rows }
		seed = slices.Index(rest,
			slices.MaxFunc(rest, func(a, b plan.Node) int { return cmp.Compare(rows(a), rows(b)) }))
	}
	for next := seed; next >= 0; {
		take(next)
		next = slices.IndexFunc(rest, func(n plan.Node) bool {
			own := plan.Output(n)
			return (own.Intersects(args) || !own.Intersects(grouped)) &&
				slices.ContainsFunc(conditions, func(c *plan.Expr) bool {
					return c.ReadsAny(own) && c.ReadsAny(columns)
				})
		})
	}
	if len(rest) == 0 || !args.SubsetOf(columns) {
		return false
	}
	var within []*plan.Expr
	for _, c := range conditions {
		if len(facts) > 1 && c.ReadsOnly(columns) {
			within = append(within, c)
		} else {
			e.conditions = append(e.conditions, c)
		}
	}
	e.facts, e.rest = joinAll(facts, within), joinAll(rest, nil)
	return true
}

// innerInputs returns the inputs and conditions of a tree of inner joins.
func innerInputs(node plan.Node) ([]plan.Node, []*plan.Expr) {
	join, ok := node.(*plan.Join)
	if !ok || join.Kind != plan.InnerJoin || !reorderable(join) || volatile(join.Conditions) {
		return []plan.Node{node}, nil
	}
	left, leftConditions := innerInputs(join.Left)
	right, rightConditions := innerInputs(join.Right)
	return append(left, right...), slices.Concat(leftConditions, rightConditions, join.Conditions)
}

// joinAll returns an inner join of the nodes, with all conditions at its top.
func joinAll(nodes []plan.Node, conditions []*plan.Expr) plan.Node {
	last := len(nodes) - 1
	if last == 0 {
		return nodes[0]
	}
	return &plan.Join{Left: joinAll(nodes[:last], nil), Right: nodes[last], Conditions: conditions}
}

func withDefinitions(node plan.Node, definitions []plan.Definition) plan.Node {
	if len(definitions) == 0 {
		return node
	}
	return &plan.Project{Input: node, Definitions: definitions}
}

// readThrough replaces the defined columns of a set with all that the definitions read.
func readThrough(columns plan.ColumnSet, definitions []plan.Definition) plan.ColumnSet {
	for _, d := range definitions {
		columns = columns.Without(plan.SetOf(d.Column)).Union(plan.Reads(d.Expr))
	}
	return columns
}
