package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// splitCalls computes aggregates in steps: partial calls over some rows, calls that
// combine their results, and definitions that finish what needs it. Part i is
// partial[i], and combine[i] combines it.
type splitCalls struct {
	partial, combine []plan.AggregateCall
	finish           []plan.Definition
}

func splittable(calls []plan.AggregateCall) bool {
	return !slices.ContainsFunc(calls, func(c plan.AggregateCall) bool { return c.Distinct || c.Func.Split == nil })
}

// split splits calls that are splittable. Equal parts are computed once, so that
// sum(x) and avg(x) share a sum.
func (p *planner) split(calls []plan.AggregateCall) splitCalls {
	var s splitCalls
	// Calls that are their own only part go first, so that it can take their column.
	for _, call := range calls {
		if split := call.Func.Split; split.Finish == nil {
			if c := s.part(p, call, split.Parts[0], call.Column); c != call.Column {
				s.finish = append(s.finish, plan.Definition{Column: call.Column, Expr: p.columns.Ref(c)})
			}
		}
	}
	for _, call := range calls {
		split := call.Func.Split
		if split.Finish == nil {
			continue
		}
		p.finishes = append(p.finishes, split.Finish)
		result := &plan.Expr{Op: plan.Call, Type: p.columns.Type(call.Column), Func: split.Finish}
		for _, part := range split.Parts {
			result.Args = append(result.Args, p.columns.Ref(s.part(p, call, part, 0)))
		}
		s.finish = append(s.finish, plan.Definition{Column: call.Column, Expr: result})
	}
	return s
}

// part returns the column of a combined part. A new one is put in into, unless that is 0.
func (s *splitCalls) part(p *planner, call plan.AggregateCall, part function.Part, into plan.ColumnID) plan.ColumnID {
	t := part.Partial.Result
	if into != 0 {
		t = p.columns.Type(into)
	}
	for i, other := range s.partial {
		if other.Func == part.Partial && other.Filter == call.Filter && slices.Equal(other.Args, call.Args) && p.columns.Type(other.Column) == t {
			return s.combine[i].Column
		}
	}
	if into == 0 {
		into = p.columns.Add(part.Partial.Name, t)
	}
	partial := p.columns.Add("partial_"+part.Partial.Name, t)
	s.partial = append(s.partial, plan.AggregateCall{Column: partial, Func: part.Partial, Args: call.Args, Filter: call.Filter})
	s.combine = append(s.combine, plan.AggregateCall{Column: into, Func: part.Combine, Args: []plan.ColumnID{partial}})
	return into
}
