package plan

import (
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/function"
)

// CallCanFail reports whether a call's own function can raise an error for some
// values of its arguments.
func (e *Expr) CallCanFail() bool {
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
	case e.Op == Coalesce:
		most := 0
		for _, arg := range e.Args {
			most = max(most, arg.integerDigits())
		}
		return most
	case e.Op == Call && e.Func.OnlyOverflows:
		return e.Args[0].integerDigits() + e.Args[1].integerDigits() + 1
	}
	return decimal.MaxIntegerDigits
}

// Digits bounds the digits before the point of a numeric or integer expression, and gives
// the scale that all its values have. ok is false unless both are known and small.
func (e *Expr) Digits() (whole, scale int, ok bool) {
	switch {
	case e.Op == Const && !e.Value.Spans && !e.Value.Null && (e.Type.Kind == column.Numeric || e.Type.Kind.IsInteger()):
		scale = int(e.Value.Scale)
		whole = max(len(strings.TrimPrefix(strconv.FormatInt(e.Value.Word, 10), "-"))-scale, 0)
	case e.Type.IsArray():
		return 0, 0, false
	case e.Type.Kind == column.Int2:
		whole = len("32768")
	case e.Type.Kind == column.Int4:
		whole = len("2147483648")
	case e.Type.Kind != column.Numeric:
		return 0, 0, false
	case e.Type.Length > 0:
		whole, scale = e.integerDigits(), int(e.Type.Scale)
	case e.Op == Call && e.Func.IsCast():
		return e.Args[0].Digits()
	case e.Op == Call && e.Func.OnlyOverflows && len(e.Args) == 2:
		aWhole, aScale, aOK := e.Args[0].Digits()
		bWhole, bScale, bOK := e.Args[1].Digits()
		whole, scale = max(aWhole, bWhole)+1, max(aScale, bScale)
		if e.Func.Operation == function.Multiply {
			whole, scale = aWhole+bWhole, aScale+bScale
		}
		if !aOK || !bOK {
			return 0, 0, false
		}
	default:
		return 0, 0, false
	}
	return whole, scale, scale >= 0 && whole+scale <= column.MaxWordDigits
}

// Widens reports whether from is an integer or date type whose values all keep
// their place in the other type.
func Widens(from, to column.Type) bool {
	switch {
	case from.IsArray() || to.IsArray():
		return false
	case from.Kind.IsInteger():
		return to == column.Numeric.Type() || to.Kind.IsInteger() && to.Size() > from.Size()
	}
	return from.Kind == column.Date && to.Kind == column.Timestamp
}

// Unwidened returns e without a cast that Widens.
func (e *Expr) Unwidened() *Expr {
	if e.Op == Call && e.Func.IsCast() && Widens(e.Args[0].Type, e.Type) {
		return e.Args[0]
	}
	return e
}
