package optimizer

import (
	"iter"
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// output is one of the things that a job ends in: a change, or else its result.
type output struct {
	change *plan.Change
	// rows is nil for a change that needs none.
	rows *relation
	// work is the cost of sorting and storing them.
	work float64
}

// chooseOutputs returns an output for each of a query's changes, and then one for any result.
func (p *planner) chooseOutputs(q *plan.Query) []output {
	var outputs []output
	result := q.Root
	if effects, ok := q.Root.(*plan.Effects); ok {
		for i := range effects.Changes {
			o := output{change: &effects.Changes[i]}
			if c := o.change; !deletesAll(c) {
				o.rows = p.choose(c.Input, goal{needed: c.Reads()})
				o.work = o.rows.rows * float64(len(c.New)) * costStoredValue
			}
			outputs = append(outputs, o)
		}
		result = effects.Result
	}
	if result == nil {
		return outputs
	}
	needed := plan.SetOf(slices.Concat(q.Output, physical.OrderColumns(q.Order))...)
	o := output{rows: p.choose(result, goal{needed: needed})}
	if len(q.Order) > 0 {
		o.work = sortCost(o.rows.rows, float64(needed.Len()))
	}
	return append(outputs, o)
}

// buildOutputs returns the stages in which the job ends.
func (p *planner) buildOutputs(outputs []output, q *plan.Query) []*stage {
	ends := make([]*stage, len(outputs))
	for i, o := range outputs {
		if o.change != nil {
			ends[i] = p.change(o.change, o.rows)
			ends[i].Work += o.work
			continue
		}
		s := p.build(o.rows, p.towards(o.rows, q.Order))
		s.Work += o.work
		ends[i] = p.add(&physical.Export{Columns: q.Output}, s.Rows, p.inOrder(s, q.Order, 0))
	}
	return ends
}

// relations yields the outputs' relations and all below them. A shared CTE's come once.
func relations(outputs []output) iter.Seq[*relation] {
	return func(yield func(*relation) bool) {
		var waiting []*relation
		for _, o := range outputs {
			if o.rows != nil {
				waiting = append(waiting, o.rows)
			}
		}
		var shared []*relation
		for ; len(waiting) > 0 && yield(waiting[0]); waiting = waiting[1:] {
			waiting = append(waiting, waiting[0].inputs...)
			if reader, ok := waiting[0].op.(*readerOp); ok && !slices.Contains(shared, reader.shared) {
				waiting, shared = append(waiting, reader.shared), append(shared, reader.shared)
			}
		}
	}
}

// totalWork returns the cost of all the outputs.
func totalWork(outputs []output) (work float64) {
	for r := range relations(outputs) {
		work += r.ownCost()
	}
	for _, o := range outputs {
		work += o.work
	}
	return work
}
