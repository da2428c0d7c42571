package rewrite

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// summer adds calls to n, and returns the sum of a call's term from them, with a column that is
// null just where the term is. It returns nil, and adds nothing, if it knows no better way.
type summer func(n *plan.Aggregate, call plan.AggregateCall, term *plan.Expr) (sum, terms *plan.Expr)

// replaceSums offers a summer each sum and mean of a computed numeric.
func (r *rewriter) replaceSums(n *plan.Aggregate, better summer) plan.Node {
	below, ok := n.Input.(*plan.Project)
	if !ok {
		return n
	}
	var finished []plan.Definition
	calls, values := n.Calls, valuesOf(below)
	n.Calls = nil
	for _, call := range calls {
		var result, terms *plan.Expr
		adds := call.Func.Summary == function.Sum || call.Func.Summary == function.Mean
		if adds && !call.Distinct && call.Func.Order == nil {
			if term := values[call.Args[0]]; term != nil && term.Type.Kind == column.Numeric && !term.Volatile() {
				result, terms = better(n, call, term)
			}
		}
		switch {
		case result == nil:
			n.Calls = append(n.Calls, call)
			continue
		case call.Func.Summary == function.Mean:
			result = compute("/", result, plan.Cast(r.total(n, call, "count", terms), numericType))
		}
		finished = append(finished, plan.Definition{Column: call.Column, Expr: result})
	}
	return project(n, finished)
}

// total adds a call on a column, under the filter of another, and returns its result.
func (r *rewriter) total(n *plan.Aggregate, like plan.AggregateCall, name string, arg *plan.Expr) *plan.Expr {
	f, _ := function.ResolveAggregate(name, []column.Type{arg.Type.Bare()})
	id := r.columns.Add(name, f.Result)
	n.Calls = append(n.Calls,
		plan.AggregateCall{Column: id, Func: f, Args: []plan.ColumnID{arg.Column}, Filter: like.Filter})
	return r.columns.Ref(id)
}
