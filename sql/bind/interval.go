package bind

import (
	"regexp"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// intervalFields is the grammar's mask for a range of fields such as DAY TO HOUR.
type intervalFields int32

const (
	monthField  intervalFields = 1 << 1
	yearField   intervalFields = 1 << 2
	dayField    intervalFields = 1 << 3
	hourField   intervalFields = 1 << 10
	minuteField intervalFields = 1 << 11
	secondField intervalFields = 1 << 12
	allFields   intervalFields = 0x7fff
)

// smallest names the last field of the range.
func (f intervalFields) smallest() string {
	switch {
	case f&secondField != 0:
		return "second"
	case f&minuteField != 0:
		return "minute"
	case f&hourField != 0:
		return "hour"
	case f&dayField != 0:
		return "day"
	case f&monthField != 0:
		return "month"
	case f&yearField != 0:
		return "year"
	}
	return "second"
}

var (
	wholeNumber      = regexp.MustCompile(`^\s*[-+]?\d+\s*$`)
	endsInNumber     = regexp.MustCompile(`(^|\s)[-+]?(\d+\.?\d*|\.\d+)\s*$`)
	minutesAndSecond = regexp.MustCompile(`(^|[-+\s])(\d+:\d+)(\s|$)`)
)

// castToFields converts to an interval of a range of fields. A literal's last number
// counts the smallest field, and anything smaller is cut off.
func (b *binder) castToFields(t term, to column.Type, fields intervalFields) (*plan.Expr, error) {
	if to.Array {
		return nil, b.unsupported(t.at, "an array of intervals with fields")
	}
	unit, whole := fields.smallest(), false
	if t.Type == untyped && !t.Value.Null {
		text := t.Value.Bytes
		whole = wholeNumber.MatchString(text)
		if endsInNumber.MatchString(text) {
			text += " " + unit
		} else if fields == minuteField|secondField {
			text = minutesAndSecond.ReplaceAllString(text, "${1}0:${2}${3}")
		}
		t.Expr = plan.Constant(untyped, column.TextValue(text))
	}
	e, err := b.coerce(t, to, function.Explicit)
	if err != nil || whole || unit == "second" {
		return e, err
	}
	return b.operator("date_trunc", t.at, term{Expr: textConstant(unit)}, term{Expr: e})
}
