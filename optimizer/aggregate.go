package optimizer

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type aggregateOp struct{ *plan.Aggregate }

func (p *planner) chooseAggregate(n *plan.Aggregate) *relation {
	p.hasChoice = p.hasChoice || len(n.Keys) > 0
	r := p.aggregated(n)
	if !p.enabled(earlyGroups) {
		return r
	}
	var lates []plan.ColumnSet
	if r.rows >= minEarlyGroups {
		// The inputs that are only grouped by are joined late: all of them, or those with wide columns.
		grouped := groupColumns(n).List()
		wide := slices.DeleteFunc(slices.Clone(grouped), func(c plan.ColumnID) bool {
			return p.columns.Type(c).InWords()
		})
		lates = append(lates, plan.SetOf(grouped...))
		if len(wide) > 0 && len(wide) < len(grouped) {
			lates = append(lates, plan.SetOf(wide...))
		}
	}
	if len(n.Keys) > 0 && r.inputs[0].fansOut() {
		lates = append(lates, plan.Output(n.Input))
	}
	for _, late := range lates {
		if early := p.groupedEarly(n, late); early != nil && early.cost < r.cost {
			r = early
		}
	}
	return r
}

// fansOut reports whether a join gives many times the rows of its larger side.
func (r *relation) fansOut() bool {
	if _, ok := r.op.(*joinOp); ok && r.rows > max(4*max(r.inputs[0].rows, r.inputs[1].rows), minTrialRows) {
		return true
	}
	_, groups := r.op.(*aggregateOp)
	return !groups && slices.ContainsFunc(r.inputs, (*relation).fansOut)
}

// aggregated returns the relation that groups n's input just as n says.
func (p *planner) aggregated(n *plan.Aggregate) *relation {
	known := groupColumns(n)
	input := p.choose(n.Input, goal{needed: plan.NodeReads(n), grouped: known})
	r := &relation{
		op: &aggregateOp{n}, inputs: []*relation{input}, columns: plan.Output(n), name: "groups of " + input.name,
		rows: p.groups(input, n.Keys), layout: input.layoutOn(known), equal: input.equal,
	}
	r.layout.sorted = r.layout.sorted && len(n.Keys) == 1
	for _, call := range n.Calls {
		if call.Func.Summary == function.Count {
			// It takes k*k/2 rows to make k different counts.
			p.statsOf(call.Column).distinct = math.Sqrt(2 * input.rows)
		}
	}
	work := costCall*float64(len(n.Calls)) + costHeldColumn*p.width(plan.SetOf(n.Carried...))*r.rows/input.rows
	switch {
	case r.layout.sorted:
		work += costSortedGroup
	case r.layout.keys != nil:
		work += costPieceGroup
	case len(n.Keys) > 0:
		work += p.groupCost(n.Keys, r.rows)
		partials := partialRows(r.rows, input.rows, p.playersFor(input.rows))
		r.cost += p.linkCost(partials, p.width(r.columns)) + partials*costPieceGroup
		r.layout = layout{keys: n.Keys}
	}
	r.cost += input.cost + input.rows*work
	return r
}

// groupColumns returns the columns on which the rows of a group agree.
func groupColumns(n *plan.Aggregate) plan.ColumnSet {
	return plan.SetOf(slices.Concat(n.Keys, n.Carried)...)
}

// partialRows returns how many rows are left when each player groups its own share.
func partialRows(groups, rows float64, players int) float64 {
	return min(float64(players)*thinned(groups, rows, rows/float64(players)), rows)
}

// groupCost is the cost of finding a row's group among all of them.
func (p *planner) groupCost(keys []plan.ColumnID, groups float64) float64 {
	slots := 1.0
	for _, key := range keys {
		slots *= p.statsOf(key).span()
	}
	if suitsArray(slots, groups) {
		return costArrayIndex.at(groups) + costArrayProbe.at(groups)
	}
	return costHashGroup.at(groups) * float64(len(keys))
}

func (op *aggregateOp) build(p *planner, r *relation, want request) *stage {
	input := r.inputs[0]
	var cut request
	if r.layout.table != nil {
		cut = p.cutFor(r.layout, want, input.scannedRows())
	}
	if p.fillsBuckets(r.rows) {
		cut.grouped = op.Keys
	}
	cut.natural = slices.ContainsFunc(op.Calls, collectsAsGiven)
	s := p.build(input, cut)
	in := p.together(s, op.Keys, op.Carried, want)
	if cut.natural {
		in = inNaturalOrder(in)
	}
	if in.link.Method == physical.Same {
		whole := p.group(in, op.Aggregate, r.rows, want.order)
		if !s.Sequential() {
			whole.decide("No repartition", 18, "rows with equal %s share a partition already", p.list(op.Keys))
		}
		return whole
	}
	partials := partialRows(r.rows, s.Rows, s.Partitions)
	shrinks := partials <= maxPartialShare.at(r.rows)*s.Rows || len(op.Keys) == 0
	tentative := !shrinks && (p.mayShrink(op.Aggregate, input) || p.options.ForceParallel && s.Rows < rowsForPlayer)
	if !shrinks && !tentative || !plan.Splittable(op.Calls) ||
		p.options.ForceAggregator == SortAggregator && len(op.Keys) > 0 {
		whole := p.group(in, op.Aggregate, r.rows, want.order)
		whole.decide("Repartition", 6, "%s go to their groups as they are, without partial results", countRows(s.Rows))
		return whole
	}
	parts := p.split(op.Calls, props.Of(op.Input).NotNull)
	partial := p.add(&physical.Aggregator{
		Keys: op.Keys, Carried: op.Carried, Calls: parts.Partial, Partial: true, Tentative: tentative,
	}, partials, same(s))
	if tentative {
		partial.decide("Aggregator", 18,
			"each node sums up its share of %s first, for as long as that leaves fewer to move", countRows(s.Rows))
	} else {
		partial.decide("Aggregator", 18, "each node sums up its share of %s first, so only %s move",
			countRows(s.Rows), countRows(partials))
	}
	combine := &plan.Aggregate{Keys: op.Keys, Carried: op.Carried, Calls: parts.Combine}
	return p.define(p.group(p.together(partial, op.Keys, op.Carried, want), combine, r.rows, want.order), parts.Finish)
}

// collectsAsGiven reports whether a call's result shows the order in which it is given its rows.
func collectsAsGiven(call plan.AggregateCall) bool {
	return call.Func.Split == nil && call.Func.Order == nil && !call.Distinct
}

// mayShrink reports whether grouping in advance is worth a try, though the estimate is against it.
// That assumes keys that are independent and functions that lose nothing, which few are.
// A try that fails must cost little, so no partial result may be an array.
func (p *planner) mayShrink(n *plan.Aggregate, input *relation) bool {
	for _, key := range n.Keys {
		if p.statsOf(key).table != nil && (len(n.Keys) == 1 || p.distinct(input, key) > maxTrialShare*input.rows) {
			return false
		}
	}
	return input.rows >= minTrialRows && plan.Splittable(n.Calls) &&
		!slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
			return slices.ContainsFunc(call.Func.Split.Parts, func(part function.Part) bool {
				return part.Partial.Result.IsArray()
			})
		})
}

// group adds the stage that finds whole groups within each piece.
func (p *planner) group(in feed, n *plan.Aggregate, rows float64, preferred []plan.SortKey) *stage {
	spec := &physical.Aggregator{Keys: n.Keys, Carried: n.Carried, Calls: n.Calls}
	if len(n.Keys) == 0 {
		return p.add(spec, rows, in)
	}
	adjacent := in.properties().Adjacent(n.Keys, n.Carried)
	if p.options.ForceAggregator == SortAggregator && !adjacent {
		in, adjacent = p.sortedPieces(in, groupOrder(n.Keys, preferred)), true
	}
	if !adjacent || p.options.ForceAggregator == HashAggregator {
		s := p.add(spec, rows, in)
		s.decide("Aggregator", 18, "%s by %s are held in a table, which needs no sort", count(rows, "group"),
			p.list(n.Keys))
		return s
	}
	if len(n.Calls) == 0 && in.properties().Adjacent(n.Keys, nil) && in.properties().Together(n.Keys) {
		s := p.add(&physical.RemoveDuplicates{Keys: n.Keys, Count: 1}, rows, in)
		s.decide("Remove Duplicates", 19, "rows with equal %s are adjacent, so the first of each run is kept",
			p.list(n.Keys))
		return s
	}
	spec.Sorted = true
	s := p.add(spec, rows, in)
	s.decide("Aggregator", 19, "rows with equal %s are adjacent, so %s stream through one at a time",
		p.list(n.Keys), count(rows, "group"))
	return s
}

// split is plan.Split, and notes the functions that finish the calls.
func (p *planner) split(calls []plan.AggregateCall, notNull plan.ColumnSet) plan.SplitCalls {
	for _, call := range calls {
		if finish := call.Func.Split.Finish; finish != nil {
			p.finishes = append(p.finishes, finish)
		}
	}
	return plan.Split(calls, p.columns, notNull)
}
