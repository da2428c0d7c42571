package function

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareTimeCasts(t *table) {
	t.cast(tDate, tTimestamp, Implicit, dateToTimestamp)
	t.cast(tTimestamp, tDate, Assignment, timestampToDate).neverFails()
	t.cast(tTimestamp, tTimestamp, Implicit, roundTimestamps).neverFails()
	t.cast(tInterval, tInterval, Implicit, fitIntervals)
}

func declareTimeArithmetic(t *table) {
	t.commutative("+", tDate, tInt4, tDate, shiftDates(1), "Adds days.")
	t.scalar("-", takes(tDate, tInt4), tDate, shiftDates(-1), "Subtracts days.")
	t.scalar("-", takes(tDate, tDate), tInt4, daysBetween, "Counts the days between dates.")
	for _, moment := range takes(tDate, tTimestamp) {
		t.commutative("+", moment, tInterval, tTimestamp, shiftMoments(false), "Adds an interval.")
		t.scalar("-", takes(moment, tInterval), tTimestamp, shiftMoments(true), "Subtracts an interval.")
	}
	timestamps, one, two := takes(tTimestamp, tTimestamp), takes(tInterval), takes(tInterval, tInterval)
	t.scalar("-", timestamps, tInterval, subtractTimestamps, "Returns the days and time between timestamps.")
	t.scalar("age", timestamps, tInterval, intervalBetween(datetime.Age), "Subtracts in years, months, days and time.")
	t.scalar("+", two, tInterval, combineIntervals(datetime.Interval.Add), "Adds intervals.")
	t.scalar("-", two, tInterval, combineIntervals(datetime.Interval.Subtract), "Subtracts intervals.")
	t.scalar("-", one, tInterval, changeIntervals(datetime.Interval.Negate), "Negates an interval.")
	t.commutative("*", tInterval, tFloat8, tInterval, multiplyIntervals, "Multiplies an interval.")
	t.scalar("/", takes(tInterval, tFloat8), tInterval, scaleIntervals(datetime.Interval.Divide),
		"Divides an interval.")
	t.scalar("justify_hours", one, tInterval, changeIntervals(datetime.Interval.JustifyHours),
		"Turns each 24 hours into a day.")
	t.scalar("justify_days", one, tInterval, changeIntervals(datetime.Interval.JustifyDays),
		"Turns each 30 days into a month.")
	t.scalar("justify_interval", one, tInterval, changeIntervals(datetime.Interval.Justify),
		"Justifies hours and days, with one sign.")
	for _, arg := range takes(tDate, tTimestamp, tInterval) {
		t.scalar("isfinite", takes(arg), tBool, timeIsFinite, "Tests that a value is not infinite.").neverFails()
	}
}

func declareTimeConstructors(t *table) {
	t.scalar("make_date", takes(tInt4, tInt4, tInt4), tDate, makeDate, "Makes a date of year, month and day.")
	t.scalar("make_timestamp", takes(tInt4, tInt4, tInt4, tInt4, tInt4, tFloat8), tTimestamp, makeTimestamp,
		"Makes a timestamp of year, month, day, hour, minute and seconds.")
	fields := takes(tInt4, tInt4, tInt4, tInt4, tInt4, tInt4, tFloat8)
	for given := range len(fields) + 1 {
		t.scalar("make_interval", fields[:given], tInterval, makeInterval,
			"Makes an interval of years, months, weeks, days, hours, minutes and seconds.")
	}
}

func intervalAt(v *column.Vector, row int) datetime.Interval {
	return datetime.DecodeInterval(v.Bytes(row))
}

func buildIntervals(out *column.Vector, compute func(row int) (datetime.Interval, error)) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		v, err := compute(i)
		return v.Encode(dst), err
	})
}

func dateToTimestamp(args []*column.Vector, out *column.Vector) (err error) {
	for i, date := range args[0].Words {
		if out.Words[i], err = datetime.DateToTimestamp(date); err != nil {
			return err
		}
	}
	return nil
}

func timestampToDate(args []*column.Vector, out *column.Vector) error {
	for i, t := range args[0].Words {
		out.Words[i] = datetime.TimestampToDate(t)
	}
	return nil
}

func roundTimestamps(args []*column.Vector, out *column.Vector) error {
	for i, t := range args[0].Words {
		out.Words[i] = datetime.RoundTimestamp(t, int(out.Type.Length)-1)
	}
	return nil
}

func fitIntervals(args []*column.Vector, out *column.Vector) error {
	return buildIntervals(out, func(i int) (datetime.Interval, error) {
		return column.FitInterval(intervalAt(args[0], i), out.Type)
	})
}

func shiftDates(sign int64) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		days := args[1].Words
		for i, date := range args[0].Words {
			if !datetime.DateIsInfinite(date) {
				date += sign * days[i]
				if !datetime.DateInRange(date) {
					return datetime.ErrDateRange
				}
			}
			out.Words[i] = date
		}
		return nil
	}
}

func daysBetween(args []*column.Vector, out *column.Vector) error {
	earlier := args[1].Words
	for i, date := range args[0].Words {
		if datetime.DateIsInfinite(date) || datetime.DateIsInfinite(earlier[i]) {
			return sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
		}
		out.Words[i] = date - earlier[i]
	}
	return nil
}

// shiftMoments adds intervals to, or subtracts them from, dates or timestamps.
func shiftMoments(subtract bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) (err error) {
		moments, intervals := args[0].Words, args[1]
		if args[0].Type.Kind == column.Date {
			if err = dateToTimestamp(args, out); err != nil {
				return err
			}
			moments = out.Words
		}
		return shiftBy(moments, intervals, subtract, datetime.AddInterval, out)
	}
}

func shiftBy(
	moments []int64, intervals *column.Vector, subtract bool, add func(int64, datetime.Interval) (int64, error),
	out *column.Vector,
) (err error) {
	var step datetime.Interval
	for i, t := range moments {
		if i == 0 || !intervals.Const {
			step = intervalAt(intervals, i)
			if subtract {
				step, err = step.Negate()
			}
		}
		if err == nil {
			out.Words[i], err = add(t, step)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func subtractTimestamps(args []*column.Vector, out *column.Vector) error {
	if !areOrdinary(args[0].Words) || !areOrdinary(args[1].Words) {
		return intervalBetween(datetime.Difference)(args, out)
	}
	data, from, to := out.Data, args[1].Words, args[0].Words
	for i := range out.Words {
		start, micros := len(data), to[i]-from[i]
		data = datetime.Interval{
			Micros: micros % datetime.MicrosPerDay, Days: int32(micros / datetime.MicrosPerDay),
		}.Encode(data)
		out.Words[i] = column.Span(start, len(data)-start)
	}
	out.Data = data
	return nil
}

func intervalBetween(between func(a, b int64) (datetime.Interval, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return buildIntervals(out, func(i int) (datetime.Interval, error) {
			return between(args[0].Words[i], args[1].Words[i])
		})
	}
}

func changeIntervals(change func(datetime.Interval) (datetime.Interval, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return buildIntervals(out, func(i int) (datetime.Interval, error) { return change(intervalAt(args[0], i)) })
	}
}

func combineIntervals(combine func(a, b datetime.Interval) (datetime.Interval, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return buildIntervals(out, func(i int) (datetime.Interval, error) {
			return combine(intervalAt(args[0], i), intervalAt(args[1], i))
		})
	}
}

// multiplyIntervals works in integers on whole multiples of a constant, while floats would be exact.
func multiplyIntervals(args []*column.Vector, out *column.Vector) error {
	general, unit := scaleIntervals(datetime.Interval.Multiply), intervalAt(args[0], 0)
	if !args[0].Const || unit.Infinity() != 0 {
		return general(args, out)
	}
	size := func(n int64) float64 { return max(math.Abs(float64(n)), 1) }
	limit := min(0x1p52/size(unit.Micros), 0x1p30/size(int64(unit.Days)), 0x1p30/size(int64(unit.Months)))
	data := out.Data
	for i, factor := range args[1].Floats()[:out.Len()] {
		n, start := int64(factor), len(data)
		if float64(n) != factor || math.Abs(factor) > limit {
			return general(args, out)
		}
		data = datetime.Interval{
			Micros: unit.Micros * n, Days: unit.Days * int32(n), Months: unit.Months * int32(n),
		}.Encode(data)
		out.Words[i] = column.Span(start, len(data)-start)
	}
	out.Data = data
	return nil
}

func scaleIntervals(scale func(datetime.Interval, float64) (datetime.Interval, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return buildIntervals(out, func(i int) (datetime.Interval, error) {
			return scale(intervalAt(args[0], i), args[1].Floats()[i])
		})
	}
}

// infinityAt returns the sign of an infinite date, timestamp or interval, and 0 for a finite one.
func infinityAt(v *column.Vector, row int) int {
	switch word := v.Words[row]; {
	case v.Type.Kind == column.Interval:
		return intervalAt(v, row).Infinity()
	case v.Type.Kind == column.Date && datetime.DateIsInfinite(word), datetime.TimestampIsInfinite(word):
		return int(word>>63 | 1)
	}
	return 0
}

func timeIsFinite(args []*column.Vector, out *column.Vector) error {
	for i := range out.Words {
		out.Words[i] = simd.Bit(infinityAt(args[0], i) == 0)
	}
	return nil
}

// dateOfFields reads the first three arguments, in which year -1 is 1 BC.
func dateOfFields(args []*column.Vector, row int) (int64, error) {
	year, month, day := args[0].Words[row], args[1].Words[row], args[2].Words[row]
	valid := year != 0
	if year < 0 {
		year++
	}
	if !valid || !datetime.IsDay(year, month, day) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d",
			year, month, day)
	}
	if date := datetime.Date(year, month, day); datetime.DateInRange(date) {
		return date, nil
	}
	return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range: %d-%02d-%02d", year, month, day)
}

func makeDate(args []*column.Vector, out *column.Vector) error {
	return buildWords(out, func(i int) (int64, error) { return dateOfFields(args, i) })
}

func makeTimestamp(args []*column.Vector, out *column.Vector) error {
	return buildWords(out, func(i int) (int64, error) {
		date, err := dateOfFields(args, i)
		if err != nil {
			return 0, err
		}
		micros, err := timeOfFields(args[3:], i)
		if err != nil {
			return 0, err
		}
		if t, ok := datetime.Timestamp(date, micros); ok {
			return t, nil
		}
		return 0, datetime.ErrTimestampRange
	})
}

func makeInterval(args []*column.Vector, out *column.Vector) error {
	return buildIntervals(out, func(i int) (datetime.Interval, error) {
		field := func(position int) int64 { return wordOr(args, position, i, 0) }
		return datetime.MakeInterval(field(0), field(1), field(2), field(3), field(4), field(5),
			math.Float64frombits(uint64(field(6))))
	})
}
