package optimizer

import "github.com/tutti-sql/tutti/sql/plan"

// split is plan.Split, and notes the functions that finish the calls.
func (p *planner) split(calls []plan.AggregateCall, notNull plan.ColumnSet) plan.SplitCalls {
	for _, call := range calls {
		if finish := call.Func.Split.Finish; finish != nil {
			p.finishes = append(p.finishes, finish)
		}
	}
	return plan.Split(calls, p.columns, notNull)
}
