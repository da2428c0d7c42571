package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// levelScales gives the branches of CASE, COALESCE, GREATEST and LEAST one scale where that cannot
// show. The values of coalesce(price, 0) have two, so they are spans, and several times slower than words.
//
//	WHERE coalesce(price, 0) > 5
//	=> WHERE coalesce(price, 0.00) > 5
func (r *rewriter) levelScales() {
	r.bottomUp(func(node plan.Node) plan.Node {
		plan.VisitExprs(node, func(e **plan.Expr) { *e = (*e).Rewrite(levelArgs) })
		if n, ok := node.(*plan.Aggregate); ok {
			below, _ := n.Input.(*plan.Project)
			result := r.replaceSums(n, r.levelSum)
			r.levelCounts(n, below)
			return result
		}
		return node
	})
}

// levelArgs levels the arguments of a call that sees only their values.
func levelArgs(e *plan.Expr) *plan.Expr {
	if e.Op != plan.In && (e.Op != plan.Call || !e.Func.IgnoresScale(e.Type)) {
		return e
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if l, ok := level(arg); ok {
			args[i] = l.value
		}
	}
	return withArgs(e, args)
}

// levelSum adds up level terms, and rounds to the greatest scale that any would have had.
func (r *rewriter) levelSum(n *plan.Aggregate, call plan.AggregateCall, term *plan.Expr) (sum, terms *plan.Expr) {
	l, ok := level(term)
	if !ok || l.value == term {
		return nil, nil
	}
	terms = r.columns.Ref(r.define(&n.Input, "term", l.value))
	sum = r.total(n, call, "sum", terms)
	if l.shown == nil {
		return sum, terms
	}
	scales := r.columns.Ref(r.define(&n.Input, "scale", onlyIf(isPresent(terms), l.shown)))
	return compute("round", sum, r.total(n, call, "max", scales)), terms
}

// levelCounts levels what count(DISTINCT) tells apart, if the Project below n computes that.
func (r *rewriter) levelCounts(n *plan.Aggregate, below *plan.Project) {
	for i, call := range n.Calls {
		if below == nil || call.Func.Summary != function.Count || !call.Distinct {
			continue
		}
		if e := valuesOf(below)[call.Args[0]]; e != nil && !e.Volatile() {
			if l, ok := level(e); ok && l.value != e {
				n.Calls[i].Args = []plan.ColumnID{r.define(&n.Input, "value", l.value)}
			}
		}
	}
}

// leveled stands in for a numeric expression, with equal values that all have one scale.
type leveled struct {
	value *plan.Expr
	scale int
	// shown computes the scale of the expression's own value. It is nil if that is always the same.
	shown *plan.Expr
}

func (l leveled) shownScale() *plan.Expr {
	if l.shown != nil {
		return l.shown
	}
	return plan.Constant(column.Int4.Type(), column.WordValue(int64(l.scale)))
}

// level fails unless the scales of all e's parts are known and small.
func level(e *plan.Expr) (l leveled, ok bool) {
	switch {
	case e.Type.IsArray():
	case e.Type.Kind.IsInteger():
		return leveled{value: e}, true
	case e.Type.Kind != column.Numeric:
	case e.Op == plan.Const:
		l, ok = leveled{value: e, scale: int(e.Value.Scale)}, !e.Value.Spans
	case e.Type.Length > 0:
		l, ok = leveled{value: e, scale: int(e.Type.Scale)}, true
	case e.Op == plan.Case, e.Op == plan.Coalesce, e.Op == plan.Call && e.Func.Operation == function.Pick:
		l, ok = levelBranches(e)
	case e.Op == plan.Call:
		l, ok = levelCall(e)
	}
	return l, ok && l.scale >= 0 && l.scale < column.MaxWordDigits
}

func levelCall(e *plan.Expr) (l leveled, ok bool) {
	keepsScale := len(e.Args) == 1 &&
		(e.Func.IsCast() || e.Func == onNumerics("-", 1) || e.Func == onNumerics("abs", 1))
	if !keepsScale && (!e.Func.OnlyOverflows || len(e.Args) != 2) {
		return l, false
	}
	a, ok := level(e.Args[0])
	if !ok || keepsScale {
		return leveled{withArgs(e, []*plan.Expr{a.value}), a.scale, a.shown}, ok
	}
	b, ok := level(e.Args[1])
	if !ok {
		return l, false
	}
	l.value, l.scale = withArgs(e, []*plan.Expr{a.value, b.value}), max(a.scale, b.scale)
	switch {
	case e.Func.Operation == function.Multiply:
		l.scale = a.scale + b.scale
		if a.shown != nil || b.shown != nil {
			l.shown = compute("+", a.shownScale(), b.shownScale())
		}
	case (a.shown != nil || a.scale < l.scale) && (b.shown != nil || b.scale < l.scale):
		l.shown = compute("greatest", a.shownScale(), b.shownScale())
	}
	return l, true
}

func levelBranches(e *plan.Expr) (l leveled, ok bool) {
	last, branches := len(e.Args)-1, map[int]leveled{}
	for i, arg := range e.Args {
		if e.Op == plan.Case && i%2 == 0 && i < last {
			continue
		}
		if branches[i], ok = level(arg); !ok {
			return l, false
		}
		l.scale = max(l.scale, branches[i].scale)
	}
	args, even := slices.Clone(e.Args), true
	for i, b := range branches {
		args[i], even = padded(b, l.scale), even && (isNull(b.value) || b.shown == nil && b.scale == l.scale)
	}
	l.value = withArgs(e, args)
	if even {
		return l, true
	}
	l.shown = &plan.Expr{Op: plan.Case, Type: column.Int4.Type()}
	for i, arg := range args {
		b, isBranch := branches[i]
		switch {
		case !isBranch:
			l.shown.Args = append(l.shown.Args, arg)
			continue
		case i < last && e.Op == plan.Coalesce:
			l.shown.Args = append(l.shown.Args, isPresent(b.value))
		case i < last && e.Op == plan.Call: // the first of equal values wins
			l.shown.Args = append(l.shown.Args, compute("=", arg, l.value))
		}
		l.shown.Args = append(l.shown.Args, b.shownScale())
	}
	return l, true
}

// padded returns a value at a scale no less than its own.
func padded(l leveled, scale int) *plan.Expr {
	if l.scale == scale || isNull(l.value) {
		return l.value
	}
	if l.value.Op == plan.Const {
		if word, fits := l.value.Value.Numeric().Round(scale, decimal.HalfAway).Scaled(); fits {
			return plan.Constant(numericType, column.Value{Word: word, Scale: int16(scale)})
		}
	}
	one, _ := decimal.Pow10(scale - l.scale)
	return plan.Apply(onNumerics("*", 2), l.value,
		plan.Constant(numericType, column.Value{Word: one, Scale: int16(scale - l.scale)}))
}

func isPresent(e *plan.Expr) *plan.Expr {
	return plan.Predicate(plan.Not, plan.Predicate(plan.IsNull, e))
}

// compute calls the built-in function that takes the arguments as they are.
func compute(name string, args ...*plan.Expr) *plan.Expr {
	types := make([]column.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type
	}
	f, _ := function.ResolveScalar(name, types)
	return plan.Apply(f, args...)
}
