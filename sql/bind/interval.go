package bind

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// intervalFields is the grammar's mask for a range of fields such as DAY TO HOUR.
type intervalFields int32

const AllFields intervalFields = 0x7fff

// fieldBits lists the fields from the largest down.
var fieldBits = [...]struct {
	bit  intervalFields
	name string
}{{1 << 2, "year"}, {1 << 1, "month"}, {1 << 3, "day"}, {1 << 10, "hour"}, {1 << 11, "minute"}, {1 << 12, "second"}}

// ends names the first and last fields of the range.
func (f intervalFields) ends() (first, last string) {
	for _, field := range fieldBits {
		if f&field.bit != 0 {
			if last = field.name; first == "" {
				first = last
			}
		}
	}
	if first == "" {
		return "year", "second"
	}
	return first, last
}

// castToFields converts to an interval of a range of fields. A literal's last number
// counts the smallest field, and anything smaller is cut off.
func (b *binder) castToFields(t term, to column.Type, fields intervalFields) (*plan.Expr, error) {
	if to.Array {
		return nil, b.unsupported(t.at, "an array of intervals with fields")
	}
	first, last := fields.ends()
	if t.Type == untyped && !t.Value.Null {
		v, err := datetime.ParseIntervalFields(t.Value.Bytes, datetime.ParseUnit(first), datetime.ParseUnit(last))
		if err == nil {
			v, err = v.Round(int(to.Length) - 1)
		}
		if err != nil {
			return nil, b.locate(t.at, err)
		}
		return plan.Constant(to, column.TextValue(string(v.Encode(nil)))), nil
	}
	e, err := b.coerce(t, to, function.Explicit)
	if err != nil || last == "second" {
		return e, err
	}
	return b.operator("date_trunc", t.at, term{Expr: textConstant(last)}, term{Expr: e})
}
