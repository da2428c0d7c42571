package plan

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
)

// callCanFail reports whether a call's own function can raise an error for some
// values of its arguments.
func (e *Expr) callCanFail() bool {
	if safe := e.Func.SafeWith; safe != nil && e.Args[safe.Position].Op == Const {
		return !safe.Accepts(e.Args[safe.Position].Value)
	}
	return !e.Func.NeverFails && (!e.Func.OnlyOverflows || e.integerDigits() > decimal.MaxIntegerDigits)
}

// integerDigits bounds the digits before the point of a numeric or integer expression.
func (e *Expr) integerDigits() int {
	const wordDigits = column.MaxWordDigits + 1
	switch {
	case e.Type.Kind.IsInteger(), e.Op == Const && !e.Value.Spans:
		return wordDigits
	case e.Type.Kind == column.Numeric && e.Type.Length > 0:
		return max(int(e.Type.Length)-int(e.Type.Scale), 0)
	case e.Op == Call && e.Func.IsCast():
		return e.Args[0].integerDigits()
	case e.Op == Call && e.Func.OnlyOverflows:
		return e.Args[0].integerDigits() + e.Args[1].integerDigits() + 1
	}
	return decimal.MaxIntegerDigits
}
