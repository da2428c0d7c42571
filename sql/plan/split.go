package plan

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
)

// SplitCalls computes aggregates in steps: partial calls over some rows, calls that
// combine their results, and definitions that finish what needs it. Part i is
// Partial[i], and Combine[i] combines it.
type SplitCalls struct {
	Partial, Combine []AggregateCall
	Finish           []Definition
}

// Splittable reports whether all the calls can be computed in steps.
func Splittable(calls []AggregateCall) bool {
	return !slices.ContainsFunc(calls, func(c AggregateCall) bool { return c.Distinct || c.Func.Split == nil })
}

// Split splits calls that are Splittable. Equal parts are computed once, so that
// sum(x) and avg(x) share a sum, and the means of columns that are never null a count.
func Split(calls []AggregateCall, columns *Columns, notNull ColumnSet) SplitCalls {
	var s SplitCalls
	// Calls that are their own only part go first, so that it can take their column.
	for _, call := range calls {
		if split := call.Func.Split; split.Finish == nil {
			if c := s.part(columns, call, split.Parts[0], call.Column); c != call.Column {
				s.Finish = append(s.Finish, Definition{Column: call.Column, Expr: columns.Ref(c)})
			}
		}
	}
	for _, call := range calls {
		split := call.Func.Split
		if split.Finish == nil {
			continue
		}
		result := &Expr{Op: Call, Type: columns.Type(call.Column), Func: split.Finish}
		for _, part := range split.Parts {
			of := call
			if part.Partial.Summary == function.Count && SetOf(call.Args...).SubsetOf(notNull) {
				part, of.Args = function.CountRows().Split.Parts[0], nil
			}
			result.Args = append(result.Args, columns.Ref(s.part(columns, of, part, 0)))
		}
		s.Finish = append(s.Finish, Definition{Column: call.Column, Expr: result})
	}
	return s
}

// part returns the column of a combined part. A new one is put in into, unless that is 0.
func (s *SplitCalls) part(columns *Columns, call AggregateCall, part function.Part, into ColumnID) ColumnID {
	t := part.Partial.Result
	if into != 0 {
		t = columns.Type(into)
	}
	for i, other := range s.Partial {
		if other.Func == part.Partial && other.Filter == call.Filter && slices.Equal(other.Args, call.Args) &&
			columns.Type(other.Column) == t {
			return s.Combine[i].Column
		}
	}
	if into == 0 {
		into = columns.Add(part.Partial.Name, t)
	}
	partial := columns.Add("partial_"+part.Partial.Name, t)
	s.Partial = append(s.Partial,
		AggregateCall{Column: partial, Func: part.Partial, Args: call.Args, Filter: call.Filter})
	s.Combine = append(s.Combine, AggregateCall{Column: into, Func: part.Combine, Args: []ColumnID{partial}})
	return into
}
