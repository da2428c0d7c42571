package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

var numericType = column.Numeric.Type()

// divideSums turns sum(x / c) and avg(x / c) into a sum of x that is divided once, where no
// x / c is rounded. Quotients have scales of their own, which makes them slow to add.
func (r *rewriter) divideSums() {
	r.bottomUp(func(node plan.Node) plan.Node {
		n, ok := node.(*plan.Aggregate)
		if !ok {
			return node
		}
		below, _ := n.Input.(*plan.Project)
		var finished []plan.Definition
		calls := n.Calls
		n.Calls = nil
		for _, call := range calls {
			if q, ok := summedQuotient(call, below); ok {
				finished = append(finished, plan.Definition{Column: call.Column, Expr: r.divideSum(n, call, q)})
			} else {
				n.Calls = append(n.Calls, call)
			}
		}
		return project(n, finished)
	})
}

// exactQuotient is a division by a constant that is the same as a multiplication by its inverse.
type exactQuotient struct {
	dividend, divisor *plan.Expr
	inverse           column.Value
	// one has the dividend's scale.
	one column.Value
}

func summedQuotient(call plan.AggregateCall, below *plan.Project) (q exactQuotient, ok bool) {
	if below == nil || call.Distinct || call.Func.Order != nil || call.Func.Name != "sum" && call.Func.Name != "avg" {
		return q, false
	}
	at := slices.IndexFunc(below.Definitions, func(d plan.Definition) bool { return d.Column == call.Args[0] })
	if at < 0 {
		return q, false
	}
	e := below.Definitions[at].Expr
	if e.Op != plan.Call || e.Func != onNumerics("/", 2) || e.Args[1].Op != plan.Const || e.Args[0].Volatile() {
		return q, false
	}
	q.dividend, q.divisor = e.Args[0], e.Args[1]
	whole, scale, known := q.dividend.Digits()
	limit, fits := decimal.Pow10(whole + scale)
	if q.inverse, ok = exactInverse(q.divisor.Value); !ok || !known || !fits {
		return q, false
	}
	one, _ := decimal.Pow10(scale)
	q.one = column.Value{Word: one, Scale: int16(scale)}
	// The greatest dividend's quotient has the fewest places.
	greatest, err := decimal.FromScaled(max(limit, one), int16(scale)).Div(q.divisor.Value.Numeric())
	return q, err == nil && greatest.Scale() >= scale+int(q.inverse.Scale)
}

// exactInverse returns 1 / c, if that has only a few digits.
func exactInverse(c column.Value) (column.Value, bool) {
	const maxPlaces = 6
	if c.Null || c.Spans || c.Word == 0 || c.Scale < 0 {
		return c, false
	}
	for places := range int16(maxPlaces + 1) {
		if power, ok := decimal.Pow10(int(places + c.Scale)); ok && power%c.Word == 0 {
			return column.Value{Word: power / c.Word, Scale: places}, true
		}
	}
	return c, false
}

// divideSum adds calls to n, and returns the value that the given one would have had. A sum has
// the greatest scale of its terms. That is the one of the least dividend, if 0 counts as 1.
func (r *rewriter) divideSum(n *plan.Aggregate, call plan.AggregateCall, q exactQuotient) *plan.Expr {
	constant := func(v column.Value) *plan.Expr { return plan.Constant(numericType, v) }
	compute := func(name string, args ...*plan.Expr) *plan.Expr {
		return plan.Apply(onNumerics(name, len(args)), args...)
	}
	total := func(name string, arg plan.ColumnID) *plan.Expr {
		f, _ := function.ResolveAggregate(name, []column.Type{numericType})
		id := r.columns.Add(name, f.Result)
		n.Calls = append(n.Calls, plan.AggregateCall{Column: id, Func: f, Args: []plan.ColumnID{arg}, Filter: call.Filter})
		return r.columns.Ref(id)
	}
	x, zero := r.define(&n.Input, "dividend", q.dividend), constant(column.Value{})
	size := r.define(&n.Input, "size", &plan.Expr{Op: plan.Case, Type: numericType, Args: []*plan.Expr{
		compute("=", r.columns.Ref(x), zero), constant(q.one), compute("abs", r.columns.Ref(x)),
	}})
	sum := compute("+", compute("*", total("sum", x), constant(q.inverse)), compute("*", compute("/", total("min", size), q.divisor), zero))
	if call.Func.Name == "sum" {
		return sum
	}
	count := total("count", x)
	cast, _ := function.FindCast(count.Type, numericType, function.Implicit)
	return compute("/", sum, plan.Apply(cast, count))
}

// onNumerics returns the built-in function of so many numerics.
func onNumerics(name string, args int) *function.Scalar {
	f, _ := function.ResolveScalar(name, slices.Repeat([]column.Type{numericType}, args))
	return f
}
