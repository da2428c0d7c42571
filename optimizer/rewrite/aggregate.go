package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// simplifyAggregates makes calls and keys as cheap as the input's properties allow.
//
//	SELECT k, count(DISTINCT x) FROM t GROUP BY k
//	=> SELECT k, count(x) FROM (SELECT DISTINCT k, x FROM t) GROUP BY k
func (r *rewriter) simplifyAggregates() {
	var memo props.Memo
	r.bottomUp(func(node plan.Node) plan.Node {
		n, ok := node.(*plan.Aggregate)
		if !ok {
			return node
		}
		input := memo.Of(n.Input)
		for i := range n.Calls {
			simplifyCall(&n.Calls[i], n, input)
		}
		reduceKeys(n, input)
		if args, ok := soleDistinctArgs(n.Calls); ok {
			return r.stackDistinct(n, args, input)
		}
		if len(n.Keys) == 0 && readsOneTable(n.Input) && isRepeatable(n.Input) {
			return r.separateDistinct(n)
		}
		return n
	})
}

// separateDistinct gives each set of DISTINCT arguments a copy of the input to group, and joins
// the single rows. One Aggregator would have to see all rows, and so would have one player.
func (r *rewriter) separateDistinct(n *plan.Aggregate) plan.Node {
	const maxCopies = 16
	var sets [][]plan.AggregateCall
	var plain []plan.AggregateCall
	for _, call := range n.Calls {
		switch at := slices.IndexFunc(sets, func(set []plan.AggregateCall) bool {
			return slices.Equal(set[0].Args, call.Args)
		}); {
		case !call.Distinct:
			plain = append(plain, call)
		case call.Filter != 0 || call.Func.Order != nil || len(sets) == maxCopies:
			return n
		case at < 0:
			sets = append(sets, []plan.AggregateCall{call})
		default:
			sets[at] = append(sets[at], call)
		}
	}
	if len(sets) == 0 {
		return n
	}
	n.Calls = plain
	var all plan.Node = n
	for _, calls := range sets {
		input, names := r.clone(n.Input)
		for i := range calls {
			calls[i].Args = slices.Clone(calls[i].Args)
		}
		own := &plan.Aggregate{Input: input, Calls: calls}
		plan.MapReads(own, names.Of)
		all = &plan.Join{Left: all, Right: r.stackDistinct(own, own.Calls[0].Args, props.Of(input))}
	}
	return all
}

// definitionCanFail reports whether computing a column below node may raise an error,
// which would be lost if nothing read the column.
func definitionCanFail(node plan.Node, id plan.ColumnID) bool {
	if project, ok := node.(*plan.Project); ok {
		for _, d := range project.Definitions {
			if d.Column == id {
				return d.Expr.CanFail()
			}
		}
	}
	return slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return definitionCanFail(*input, id) })
}

func simplifyCall(call *plan.AggregateCall, n *plan.Aggregate, input *props.Props) {
	if call.Func.Summary.IsExtreme() {
		call.Distinct = false
	}
	if call.Distinct && input.IsKey(plan.SetOf(slices.Concat(n.Keys, call.Args)...)) {
		call.Distinct = false
	}
	if call.Func.Summary == function.Count && !call.Distinct && len(call.Args) == 1 &&
		input.NotNull.Has(call.Args[0]) &&
		!definitionCanFail(n.Input, call.Args[0]) {
		call.Func, call.Args = function.CountRows(), nil
	}
}

// reduceKeys carries the keys that the others determine. One key always stays,
// because without keys there would be a group even for no rows.
func reduceKeys(n *plan.Aggregate, input *props.Props) {
	if len(n.Keys) < 2 {
		return
	}
	kept, determined := input.Reduce(n.Keys)
	if len(kept) == 0 {
		kept, determined = determined[:1:1], determined[1:]
	}
	n.Keys, n.Carried = kept, slices.Concat(n.Carried, determined)
}

// soleDistinctArgs returns the arguments of the DISTINCT calls, if there are some,
// all have the same, and the other calls can be computed in two steps.
func soleDistinctArgs(calls []plan.AggregateCall) ([]plan.ColumnID, bool) {
	first := slices.IndexFunc(calls, func(call plan.AggregateCall) bool { return call.Distinct })
	if first < 0 {
		return nil, false
	}
	args := calls[first].Args
	return args, every(calls, func(call plan.AggregateCall) bool {
		if call.Distinct {
			return call.Filter == 0 && slices.Equal(call.Args, args)
		}
		return call.Func.Split != nil
	})
}

// stackDistinct groups by the keys and the DISTINCT arguments first, and then by the keys.
func (r *rewriter) stackDistinct(upper *plan.Aggregate, args []plan.ColumnID, input *props.Props) plan.Node {
	lower := &plan.Aggregate{Input: upper.Input}
	keys, row := r.fieldsOf(&lower.Input, args)
	lower.Keys = distinct(slices.Concat(upper.Keys, keys))
	_, lower.Carried = partition(upper.Carried, plan.SetOf(lower.Keys...).Has)
	calls := upper.Calls
	upper.Input, upper.Calls = lower, nil
	if row != nil {
		args = []plan.ColumnID{r.define(&upper.Input, "row", row)}
	}
	var finished []plan.Definition
	for _, call := range calls {
		if call.Distinct {
			call.Distinct, call.Args = false, slices.Clone(args)
			simplifyCall(&call, upper, input)
			upper.Calls = append(upper.Calls, call)
			continue
		}
		finished = append(finished, plan.Definition{Column: call.Column, Expr: r.splitCall(call, lower, upper)})
	}
	return project(upper, finished)
}

// fieldsOf returns args as they are, unless they are one ROW that input computes. Then it adds columns
// for the fields, which are quicker to group by, and also returns the row of those.
func (r *rewriter) fieldsOf(input *plan.Node, args []plan.ColumnID) (fields []plan.ColumnID, row *plan.Expr) {
	if below, ok := (*input).(*plan.Project); ok && len(args) == 1 {
		row = valuesOf(below)[args[0]]
	}
	isPlain := func(e *plan.Expr) bool {
		return !e.Volatile() && !e.Type.IsArray() &&
			(e.Type.InWords() || e.Type.Kind.IsString() || e.Type.Kind == column.Numeric)
	}
	if row == nil || row.Func != function.Row || len(row.Args) == 0 || !every(row.Args, isPlain) {
		return args, nil
	}
	var refs []*plan.Expr
	for _, field := range row.Args {
		id := r.define(input, "field", field)
		fields, refs = append(fields, id), append(refs, r.columns.Ref(id))
	}
	return fields, withArgs(row, refs)
}

// splitCall computes a call's parts in lower, combines them in upper, and returns its value.
func (r *rewriter) splitCall(call plan.AggregateCall, lower, upper *plan.Aggregate) *plan.Expr {
	split, result := call.Func.Split, r.columns.Type(call.Column)
	var parts []*plan.Expr
	for _, part := range split.Parts {
		t := part.Partial.Result
		if split.Finish == nil {
			t = result
		}
		partial := r.columns.Add(part.Partial.Name, t)
		combined := r.fresh(partial)
		lower.Calls = append(lower.Calls, plan.AggregateCall{
			Column: partial, Func: part.Partial, Args: slices.Clone(call.Args), Filter: call.Filter,
		})
		upper.Calls = append(upper.Calls,
			plan.AggregateCall{Column: combined, Func: part.Combine, Args: []plan.ColumnID{partial}})
		parts = append(parts, r.columns.Ref(combined))
	}
	if split.Finish == nil {
		return parts[0]
	}
	return &plan.Expr{Op: plan.Call, Type: result, Func: split.Finish, Args: parts}
}
