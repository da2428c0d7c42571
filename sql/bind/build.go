package bind

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// The types that the binder itself deals in.
var (
	untyped     = column.Unknown.Type()
	boolType    = column.Bool.Type()
	textType    = column.Text.Type()
	integerType = column.Int4.Type()
	bigintType  = column.Int8.Type()
	instantType = column.TimestampTZ.Type()
)

func nullOf(t column.Type) *plan.Expr { return plan.Constant(t, column.Null) }

func textConstant(s string) *plan.Expr { return plan.Constant(textType, column.TextValue(s)) }

func nameConstant(s string) *plan.Expr { return plan.Constant(column.Name.Type(), column.TextValue(s)) }

func integerConstant(n int) *plan.Expr {
	return plan.Constant(integerType, column.WordValue(int64(n)))
}

func bigintConstant(n int64) *plan.Expr { return plan.Constant(bigintType, column.WordValue(n)) }

func emptyArray(element column.Type) *plan.Expr {
	return plan.Constant(column.ArrayOf(element.Bare()), column.TextValue(""))
}

func not(e *plan.Expr) *plan.Expr { return plan.Predicate(plan.Not, e) }

func isNull(e *plan.Expr) *plan.Expr { return plan.Predicate(plan.IsNull, e) }

// negatedIf returns NOT e if negate is set, and else e.
func negatedIf(negate bool, e *plan.Expr) *plan.Expr {
	if negate {
		return not(e)
	}
	return e
}

// connect returns the condition that all of the conditions hold, or else that any does.
func connect(all bool, conditions []*plan.Expr) *plan.Expr {
	if all {
		return plan.AndOf(conditions...)
	}
	return plan.OrOf(conditions...)
}

func (b *assembler) equal(x, y plan.ColumnID) *plan.Expr {
	return plan.Compare(function.Equal, b.columns.Ref(x), b.columns.Ref(y))
}

func (b *assembler) isSet(id plan.ColumnID) *plan.Expr {
	return not(isNull(b.columns.Ref(id)))
}

// ifElse returns CASE WHEN test THEN yes ELSE no END, for branches of one type.
func ifElse(test, yes, no *plan.Expr) *plan.Expr {
	if yes.Equal(no) {
		return no
	}
	return &plan.Expr{Op: plan.Case, Type: no.Type, Args: []*plan.Expr{test, yes, no}}
}

func notExists(rows plan.Node) *plan.Expr {
	return not(subqueryExpr(&plan.Subquery{Kind: plan.ExistsSubquery, Root: rows}, boolType))
}

func subqueryExpr(sub *plan.Subquery, t column.Type) *plan.Expr {
	return &plan.Expr{Op: plan.SubqueryOp, Type: t, Subquery: sub}
}
