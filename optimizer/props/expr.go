package props

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// IsEquality reports whether e is "=" or IS NOT DISTINCT FROM.
func IsEquality(e *plan.Expr) bool {
	return e.Op == plan.NotDistinct || e.Comparison() == function.Equal
}

// RespectsEquality reports whether e has the same value for all rows that agree on
// the columns that it reads. A cast of a numeric to text, for one, does not.
func RespectsEquality(e *plan.Expr) bool {
	switch {
	case e.Op == plan.Ref:
		return column.KeyIsValue(e.Type)
	case e.Op == plan.SubqueryOp, e.Op == plan.Call && e.Func.Volatile:
		return false
	}
	compares := e.Comparison() != 0 || e.Op == plan.In || e.Op == plan.NotDistinct || e.Op == plan.IsNull
	return all(e.Args, func(arg *plan.Expr) bool { return compares && arg.Op == plan.Ref || RespectsEquality(arg) })
}

// isRepeatable reports whether e depends on nothing but the columns that it names.
func isRepeatable(e *plan.Expr) bool {
	return !e.Contains(func(part *plan.Expr) bool {
		return part.Op == plan.SubqueryOp || part.Op == plan.Call && part.Func.Volatile
	})
}

// NeverNull reports whether e has a value whenever the given columns do.
func NeverNull(e *plan.Expr, notNull plan.ColumnSet) bool {
	neverNull := func(arg *plan.Expr) bool { return NeverNull(arg, notNull) }
	switch e.Op {
	case plan.Const:
		return !e.Value.Null
	case plan.Ref:
		return notNull.Has(e.Column)
	case plan.IsNull, plan.NotDistinct:
		return true
	case plan.And, plan.Or, plan.Not, plan.In:
		return all(e.Args, neverNull)
	case plan.Coalesce:
		return slices.ContainsFunc(e.Args, neverNull)
	case plan.Case:
		for i := 1; i < len(e.Args); i += 2 {
			if !neverNull(e.Args[i]) {
				return false
			}
		}
		return neverNull(e.Args[len(e.Args)-1])
	case plan.Call:
		return isTotal(e.Func) && all(e.Args, neverNull)
	}
	return false
}

// isTotal reports whether f is known to give null only for a null argument.
func isTotal(f *function.Scalar) bool {
	return f.IsCast() && !f.GivesNulls || f.Operation.IsArithmetic() || f.Comparison != 0
}

// NullWhen reports whether e is null whenever all the given columns are.
func NullWhen(e *plan.Expr, nulls plan.ColumnSet) bool {
	null := func(arg *plan.Expr) bool { return NullWhen(arg, nulls) }
	switch e.Op {
	case plan.Const:
		return e.Value.Null
	case plan.Ref:
		return nulls.Has(e.Column)
	case plan.Call:
		return !e.Func.SeesNulls && slices.ContainsFunc(e.Args, null)
	case plan.Not, plan.In:
		return null(e.Args[0])
	case plan.And, plan.Or, plan.Coalesce:
		return all(e.Args, null)
	case plan.Case:
		for i := 1; i < len(e.Args); i += 2 {
			if !null(e.Args[i]) && !RejectsNulls(e.Args[i-1], nulls) {
				return false
			}
		}
		return null(e.Args[len(e.Args)-1])
	}
	return false
}

// RejectsNulls reports whether a condition cannot be true when all the given columns are null.
func RejectsNulls(condition *plan.Expr, nulls plan.ColumnSet) bool {
	rejects := func(arg *plan.Expr) bool { return RejectsNulls(arg, nulls) }
	switch {
	case condition.Op == plan.Const:
		return condition.Value.Null || condition.Value.Word == 0
	case condition.Op == plan.And:
		return slices.ContainsFunc(condition.Args, rejects)
	case condition.Op == plan.Or:
		return all(condition.Args, rejects)
	case condition.Op == plan.Not && condition.Args[0].Op == plan.IsNull:
		return NullWhen(condition.Args[0].Args[0], nulls)
	}
	return NullWhen(condition, nulls)
}

func all(exprs []*plan.Expr, test func(*plan.Expr) bool) bool {
	return !slices.ContainsFunc(exprs, func(e *plan.Expr) bool { return !test(e) })
}
