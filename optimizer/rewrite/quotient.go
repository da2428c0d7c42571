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
//
//	SELECT sum(price / 2) FROM t
//	=> SELECT sum(price) * 0.5 FROM t, at the scale that the quotients would have had
func (r *rewriter) divideSums() {
	r.bottomUp(func(node plan.Node) plan.Node {
		if n, ok := node.(*plan.Aggregate); ok {
			return r.replaceSums(n, r.divideSum)
		}
		return node
	})
}

// exactQuotient is a division by a constant that is the same as a multiplication by its inverse.
type exactQuotient struct {
	dividend, divisor *plan.Expr
	inverse           column.Value
	// one has the dividend's scale.
	one column.Value
}

func asExactQuotient(e *plan.Expr) (q exactQuotient, ok bool) {
	if e.Op != plan.Call || e.Func != onNumerics("/", 2) || e.Args[1].Op != plan.Const {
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

// divideSum is a summer. A sum has the greatest scale of its terms. That is the one of the least
// dividend, if 0 counts as 1.
func (r *rewriter) divideSum(n *plan.Aggregate, call plan.AggregateCall, term *plan.Expr) (sum, terms *plan.Expr) {
	q, ok := asExactQuotient(term)
	if !ok {
		return nil, nil
	}
	constant := func(v column.Value) *plan.Expr { return plan.Constant(numericType, v) }
	x, zero := r.columns.Ref(r.define(&n.Input, "dividend", q.dividend)), constant(column.Value{})
	size := r.columns.Ref(r.define(&n.Input, "size", &plan.Expr{Op: plan.Case, Type: numericType, Args: []*plan.Expr{
		compute("=", x, zero), constant(q.one), compute("abs", x),
	}}))
	exact := compute("*", r.total(n, call, "sum", x), constant(q.inverse))
	return compute("+", exact, compute("*", compute("/", r.total(n, call, "min", size), q.divisor), zero)), x
}

// onNumerics returns the built-in function of so many numerics.
func onNumerics(name string, args int) *function.Scalar {
	f, _ := function.ResolveScalar(name, slices.Repeat([]column.Type{numericType}, args))
	return f
}
