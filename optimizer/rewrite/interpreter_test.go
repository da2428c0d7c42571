package rewrite

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// row gives columns their values.
type row map[plan.ColumnID]column.Value

func (r row) with(other row) row {
	joined := make(row, len(r)+len(other))
	maps.Copy(joined, r)
	maps.Copy(joined, other)
	return joined
}

// interpreter runs any plan, bound or normal, by the definitions of its nodes. It
// panics with a failure when the query raises an error.
type interpreter struct {
	columns *plan.Columns
	// steps counts down, because nested subqueries take exponential time here.
	steps *int
}

var errTooSlow = errors.New("too many steps")

type failure struct{ error }

func must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}

// answer returns a query's rows as sorted text.
func answer(q *plan.Query, steps int) (lines []string, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case failure:
			lines, err = nil, problem.error
		default:
			panic(problem)
		}
	}()
	in := interpreter{q.Columns, &steps}
	for _, r := range in.run(q.Root, nil) {
		lines = append(lines, in.text(r, q.Output))
	}
	slices.Sort(lines)
	return lines, nil
}

func (in interpreter) text(r row, ids []plan.ColumnID) string {
	fields := make([]string, len(ids))
	for i, id := range ids {
		fields[i] = plan.Constant(in.columns.Type(id), r[id]).Format(in.columns)
	}
	return strings.Join(fields, "|")
}

func rowOf(ids []plan.ColumnID, value func(i int) column.Value) row {
	r := row{}
	for i, id := range ids {
		r[id] = value(i)
	}
	return r
}

func (in interpreter) run(node plan.Node, outer row) (rows []row) {
	switch n := node.(type) {
	case *plan.Scan:
		for _, stored := range tables[n.Table().Name.Name] {
			rows = append(rows, rowOf(n.Columns, func(i int) column.Value { return stored[n.Positions[i]] }))
		}
	case *plan.Values:
		for _, exprs := range n.Rows {
			rows = append(rows, rowOf(n.Columns, func(i int) column.Value { return in.value(exprs[i], outer) }))
		}
	case *plan.Generate:
		return in.generate(n, outer)
	case *plan.CTERef:
		for _, r := range in.run(n.CTE.Root, nil) {
			rows = append(rows, rowOf(n.Columns, func(i int) column.Value { return r[n.CTE.Columns[n.Positions[i]]] }))
		}
	case *plan.Fence:
		return in.run(n.Input, outer)
	case *plan.Sequence:
		for i, r := range in.run(n.Input, outer) {
			rows = append(rows, r.with(row{n.Column: column.WordValue(int64(i))}))
		}
	case *plan.Filter:
		rows, _ = partition(in.run(n.Input, outer), func(r row) bool { return in.holds(n.Conditions, outer.with(r)) })
	case *plan.Project:
		for _, r := range in.run(n.Input, outer) {
			visible := outer.with(r)
			for _, d := range n.Definitions {
				r[d.Column] = in.value(d.Expr, visible)
			}
			rows = append(rows, r)
		}
	case *plan.Union:
		for b, branch := range n.Branches {
			for _, r := range in.run(branch, outer) {
				r = outer.with(r)
				rows = append(rows, rowOf(n.Columns, func(i int) column.Value { return r[n.Sources[b][i]] }))
			}
		}
	case *plan.Join:
		return in.join(n, outer)
	case *plan.Aggregate:
		return in.aggregate(n, outer)
	case *plan.Limit:
		return in.limit(n, outer)
	}
	return rows
}

func (in interpreter) generate(n *plan.Generate, outer row) (rows []row) {
	var args []*column.Vector
	for _, arg := range n.Args {
		args = append(args, column.VectorOf(arg.Type, in.value(arg, outer)))
	}
	expander, count, out := n.Func.NewExpander(), []int64{0}, &column.Vector{}
	must(0, expander.Expand(args, count))
	for i := range count[0] {
		out.Reset(in.columns.Type(n.Columns[0]), 1)
		must(0, expander.Read([]int32{0}, []int64{i}, []*column.Vector{out}))
		rows = append(rows, row{n.Columns[0]: out.Value(0)})
	}
	return rows
}

func nullsOf(node plan.Node) row {
	return rowOf(plan.Output(node).List(), func(int) column.Value { return column.Null })
}

func (in interpreter) join(n *plan.Join, outer row) (rows []row) {
	var right []row
	if !n.Lateral {
		right = in.run(n.Right, outer)
	}
	matched := map[int]bool{}
	for _, l := range in.run(n.Left, outer) {
		if n.Lateral {
			right = in.run(n.Right, outer.with(l))
		}
		var pairs []row
		for i, r := range right {
			in.step()
			if pair := l.with(r); in.holds(n.Conditions, outer.with(pair)) {
				pairs, matched[i] = append(pairs, pair), true
			}
		}
		switch {
		case n.Kind == plan.MarkJoin:
			rows = append(rows, l.with(row{n.Mark: in.forAny(n.Test, pairs, outer)}))
		case !givesRight(n.Kind):
			if (len(pairs) > 0) == (n.Kind == plan.SemiJoin) {
				rows = append(rows, l)
			}
		case n.Kind == plan.SingleJoin && len(pairs) > 1:
			panic(errSecondRow)
		case len(pairs) == 0 && n.Kind != plan.InnerJoin && n.Kind != plan.RightJoin:
			rows = append(rows, l.with(nullsOf(n.Right)))
		default:
			rows = append(rows, pairs...)
		}
	}
	for i, r := range right {
		if !matched[i] && (n.Kind == plan.RightJoin || n.Kind == plan.FullJoin) {
			rows = append(rows, r.with(nullsOf(n.Left)))
		}
	}
	return rows
}

var errSecondRow = failure{sqlerr.New(sqlerr.CardinalityViolation, "more than one row")}

func (in interpreter) groups(rows []row, keys []plan.ColumnID, outer row) (groups [][]row) {
	places := map[string]int{}
	for _, r := range rows {
		key := in.text(outer.with(r), keys)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], r)
	}
	return groups
}

func (in interpreter) aggregate(n *plan.Aggregate, outer row) (rows []row) {
	groups, given := in.groups(in.run(n.Input, outer), n.Keys, outer), slices.Concat(n.Keys, n.Carried)
	if len(groups) == 0 && len(n.Keys) == 0 {
		groups = [][]row{nil}
	}
	for _, group := range groups {
		r := rowOf(given, func(i int) column.Value { return outer.with(group[0])[given[i]] })
		for _, call := range n.Calls {
			r[call.Column] = in.accumulate(call, group, outer)
		}
		rows = append(rows, r)
	}
	return rows
}

func (in interpreter) accumulate(call plan.AggregateCall, group []row, outer row) column.Value {
	result := in.columns.Type(call.Column)
	accumulator, seen := call.Func.New(in.columns.Types(call.Args), result), map[string]bool{}
	accumulator.Resize(1)
	for _, r := range group {
		r = outer.with(r)
		key := in.text(r, call.Args)
		if call.Filter != 0 && r[call.Filter] != yes || call.Distinct && seen[key] {
			continue
		}
		seen[key] = true
		var args []*column.Vector
		for _, id := range call.Args {
			args = append(args, column.VectorOf(in.columns.Type(id), r[id]))
		}
		must(0, accumulator.Add([]int32{0}, args))
	}
	out := column.NewVector(result)
	must(0, accumulator.Results(0, 1, out))
	return out.Value(0)
}

func (in interpreter) limit(n *plan.Limit, outer row) (rows []row) {
	for _, group := range in.groups(in.run(n.Input, outer), n.Per, outer) {
		slices.SortStableFunc(group, func(a, b row) int { return in.compare(a, b, n.Order) })
		group = group[min(int(n.Offset), len(group)):]
		if n.Count != plan.NoLimit {
			group = group[:min(int(n.Count), len(group))]
		}
		rows = append(rows, group...)
	}
	return rows
}

func (in interpreter) compare(a, b row, order []plan.SortKey) int {
	for _, key := range order {
		switch x, y := a[key.Column], b[key.Column]; {
		case x == y:
		case x.Null || y.Null:
			if x.Null == key.NullsFirst {
				return -1
			}
			return 1
		case key.Descending:
			return column.CompareValues(in.columns.Type(key.Column), y, x)
		default:
			return column.CompareValues(in.columns.Type(key.Column), x, y)
		}
	}
	return 0
}

var yes, no = column.BoolValue(true), column.BoolValue(false)

func (in interpreter) holds(conditions []*plan.Expr, r row) bool {
	return every(conditions, func(c *plan.Expr) bool { return in.value(c, r) == yes })
}

func (in interpreter) forAny(test *plan.Expr, rows []row, outer row) column.Value {
	result := no
	for _, r := range rows {
		if test == nil {
			return yes
		}
		if v := in.value(test, outer.with(r)); v == yes {
			return yes
		} else if v.Null {
			result = v
		}
	}
	return result
}

func (in interpreter) step() {
	*in.steps--
	if *in.steps < 0 {
		panic(failure{errTooSlow})
	}
}

func (in interpreter) value(e *plan.Expr, r row) column.Value {
	in.step()
	switch e.Op {
	case plan.Const:
		return e.Value
	case plan.Ref:
		v, ok := r[e.Column]
		if !ok {
			panic("undefined column " + in.columns.Name(e.Column))
		}
		return v
	case plan.SubqueryOp:
		return in.subquery(e.Subquery, r)
	case plan.Try:
		return in.attempt(e, r)
	case plan.Case:
		args := e.Args
		for len(args) > 1 && in.value(args[0], r) != yes {
			args = args[2:]
		}
		return in.value(args[min(1, len(args)-1)], r)
	}
	var args []*plan.Expr
	for _, arg := range e.Args {
		v := in.value(arg, r)
		if e.Op == plan.And && v == no || e.Op == plan.Or && v == yes || e.Op == plan.Coalesce && !v.Null {
			return v
		}
		args = append(args, plan.Constant(arg.Type, v))
	}
	return must(eval.Constant(withArgs(e, args)))
}

func (in interpreter) subquery(sub *plan.Subquery, outer row) column.Value {
	switch rows := in.run(sub.Root, outer); {
	case sub.Kind != plan.ScalarSubquery:
		return in.forAny(sub.Test, rows, outer)
	case len(rows) == 0:
		return column.Null
	case len(rows) == 1:
		return outer.with(rows[0])[sub.Column]
	}
	panic(errSecondRow)
}

func (in interpreter) attempt(e *plan.Expr, r row) (value column.Value) {
	defer func() {
		switch problem := recover(); problem {
		case nil:
		case failure{errTooSlow}:
			panic(problem)
		default:
			value = e.Args[1].Value
		}
	}()
	return in.value(e.Args[0], r)
}
