package rewrite

import (
	"math"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// simplifyComparison puts a constant on the right and, where that is exact, leaves a
// bare value on the left, so that a scan can test it without decoding.
func simplifyComparison(e *plan.Expr) *plan.Expr {
	if isConstant(e.Args[0]) {
		swapped := []column.Type{e.Func.Args[1], e.Func.Args[0]}
		e = recompare(e.Comparison().Commuted(), swapped, e.Args[1], e.Args[0])
	}
	op, value, constant := e.Comparison(), e.Args[0], e.Args[1]
	if !isConstant(constant) {
		return e
	}
	if simpler := compareYear(op, value, constant); simpler != nil {
		return simpler
	}
	if simpler := compareUncast(op, value, constant); simpler != nil {
		return simpler
	}
	return e
}

// recompare returns a op b, by the overload that has the given parameters.
func recompare(op function.Comparison, parameters []column.Type, a, b *plan.Expr) *plan.Expr {
	f, err := function.ResolveScalar(op.String(), parameters)
	if err != nil {
		panic(err)
	}
	return plan.Apply(f, plan.Pass(a, f.Args[0]), plan.Pass(b, f.Args[1]))
}

// compareUncast compares an integer or date with a constant of its own type instead
// of a wider one. It returns nil if it cannot.
func compareUncast(op function.Comparison, value, constant *plan.Expr) *plan.Expr {
	if bare := value.Unwidened(); bare != value {
		value = bare
	} else if !plan.Widens(value.Type, constant.Type) {
		return nil
	}
	floor, exact, ok := column.OrdinalBounds(value.Type, constant.Type, constant.Value)
	if !ok || !isInside(floor, value.Type) {
		return nil
	}
	if !exact {
		switch op {
		case function.Less, function.LessOrEqual:
			op = function.LessOrEqual
		case function.Greater, function.GreaterOrEqual:
			op = function.Greater
		default:
			return nil
		}
	}
	return plan.Compare(op, value, plan.Constant(value.Type, column.WordValue(floor)))
}

// isInside reports whether a word lies strictly between the ends of an integer or date type.
func isInside(word int64, t column.Type) bool {
	greatest := int64(math.MaxInt64) >> (64 - 8*t.Size())
	return -greatest <= word && word < greatest
}

// compareYear turns a test of extract(year from d) into a range of d, or returns nil.
func compareYear(op function.Comparison, value, constant *plan.Expr) *plan.Expr {
	if value.Op != plan.Call || value.Func.Operation != function.Extract || !isConstant(value.Args[0]) ||
		!strings.EqualFold(value.Args[0].Value.Bytes, "year") {
		return nil
	}
	moment := value.Args[1]
	if kind := moment.Type.Kind; kind != column.Date && kind != column.Timestamp || moment.Volatile() {
		return nil
	}
	year, exact, ok := column.OrdinalBounds(column.Int8.Type(), constant.Type, constant.Value)
	if !ok || !exact || year < 1 || year > 9999 {
		return nil
	}
	against := func(op function.Comparison, year int64) *plan.Expr {
		return plan.Compare(op, moment, startOfYear(year, moment.Type.Kind))
	}
	switch op {
	case function.Less, function.GreaterOrEqual:
		return against(op, year)
	case function.LessOrEqual:
		return against(function.Less, year+1)
	case function.Greater:
		return against(function.GreaterOrEqual, year+1)
	case function.Equal:
		return plan.AndOf(against(function.GreaterOrEqual, year), against(function.Less, year+1))
	}
	return plan.OrOf(against(function.Less, year), against(function.GreaterOrEqual, year+1))
}

func startOfYear(year int64, kind column.Kind) *plan.Expr {
	word := datetime.Date(year, 1, 1)
	if kind == column.Timestamp {
		word *= datetime.MicrosPerDay
	}
	return plan.Constant(kind.Type(), column.WordValue(word))
}
