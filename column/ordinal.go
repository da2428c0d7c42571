package column

import (
	"math"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
)

// OrdinalBounds places a constant among the words of an ordinal type: floor is the
// greatest word that is no greater than it, and exact says that they are equal.
// ok is false if that cannot be said, as of a null, NaN or a value beyond int64.
func OrdinalBounds(of, constant Type, v Value) (floor int64, exact, ok bool) {
	isNumber := func(t Type) bool { return t.Kind.IsInteger() || t.Kind == Numeric }
	switch {
	case v.Null, !of.IsOrdinal():
		return 0, false, false
	case isNumber(of) && isNumber(constant):
		d := v.Numeric()
		rounded := d.Round(int(of.Scale), decimal.Floor)
		floor, ok = rounded.Scaled()
		return floor, ok && rounded.Cmp(d) == 0, ok
	case of.Kind == constant.Kind:
		return v.Word, true, true
	case of.Kind == Date && constant.Kind == Timestamp:
		if datetime.TimestampIsInfinite(v.Word) {
			return datetime.TimestampToDate(v.Word), true, true
		}
		days, micros := datetime.Split(v.Word)
		return days, micros == 0, true
	case of.Kind == Timestamp && constant.Kind == Date:
		if datetime.DateIsInfinite(v.Word) {
			return math.MaxInt64 ^ v.Word>>63, true, true
		}
		ok = max(v.Word, -v.Word) <= math.MaxInt64/datetime.MicrosPerDay
		return v.Word * datetime.MicrosPerDay, ok, ok
	}
	return 0, false, false
}
