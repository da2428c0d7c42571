package datetime

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Interval is a length of time, in three parts that do not convert into each other
// exactly. In an infinite interval, all are at the same end of their range.
type Interval struct {
	Micros       int64
	Days, Months int32
}

// IntervalBytes is the size of an encoded interval.
const IntervalBytes = 16

// DecodeInterval reads what Encode wrote. An empty span, which a null row may have, is zero.
func DecodeInterval(b []byte) Interval {
	if len(b) == 0 {
		return Interval{}
	}
	le := binary.LittleEndian
	return Interval{int64(le.Uint64(b)), int32(le.Uint32(b[8:])), int32(le.Uint32(b[12:]))}
}

// Encode appends v as a vector holds it.
func (v Interval) Encode(dst []byte) []byte {
	le := binary.LittleEndian
	return le.AppendUint32(le.AppendUint32(le.AppendUint64(dst, uint64(v.Micros)), uint32(v.Days)), uint32(v.Months))
}

// InfiniteInterval returns the infinity that has the sign.
func InfiniteInterval(sign int) Interval {
	if sign < 0 {
		return Interval{math.MinInt64, math.MinInt32, math.MinInt32}
	}
	return Interval{math.MaxInt64, math.MaxInt32, math.MaxInt32}
}

// Infinity returns the sign of an infinite interval, and 0 for a finite one.
func (v Interval) Infinity() int {
	switch v {
	case InfiniteInterval(1):
		return 1
	case InfiniteInterval(-1):
		return -1
	}
	return 0
}

// Length measures v in whole days, of which a month has 30, and a rest that is not negative.
func (v Interval) Length() (days, micros int64) {
	days, micros = Split(v.Micros)
	return days + int64(v.Days) + daysPerMonth*int64(v.Months), micros
}

// Sign compares v with an empty interval.
func (v Interval) Sign() int {
	days, micros := v.Length()
	return cmp.Or(cmp.Compare(days, 0), cmp.Compare(micros, 0))
}

// MakeInterval adds up fields that each fit an int32.
func MakeInterval(years, months, weeks, days, hours, minutes int64, seconds float64) (Interval, error) {
	var c checked
	micros := c.add(hours*MicrosPerHour+minutes*MicrosPerMinute, c.truncate(math.RoundToEven(seconds*MicrosPerSecond)))
	return c.interval(int64(c.narrow(12*years))+months, int64(c.narrow(7*weeks))+days, micros)
}

// sumOfInfinities adds two signs of which at least one stands for an infinity.
func sumOfInfinities(a, b int) (Interval, error) {
	if a+b == 0 {
		return Interval{}, ErrIntervalRange
	}
	return InfiniteInterval(a + b), nil
}

// Add returns v + w.
func (v Interval) Add(w Interval) (Interval, error) {
	if a, b := v.Infinity(), w.Infinity(); a|b != 0 {
		return sumOfInfinities(a, b)
	}
	var c checked
	return c.interval(int64(v.Months)+int64(w.Months), int64(v.Days)+int64(w.Days), c.add(v.Micros, w.Micros))
}

// Subtract returns v - w.
func (v Interval) Subtract(w Interval) (Interval, error) {
	if a, b := v.Infinity(), w.Infinity(); a|b != 0 {
		return sumOfInfinities(a, -b)
	}
	var c checked
	return c.interval(int64(v.Months)-int64(w.Months), int64(v.Days)-int64(w.Days), c.subtract(v.Micros, w.Micros))
}

// Negate returns -v.
func (v Interval) Negate() (Interval, error) { return Interval{}.Subtract(v) }

// Multiply returns v * factor.
func (v Interval) Multiply(factor float64) (Interval, error) {
	switch {
	case math.IsNaN(factor):
		return Interval{}, ErrIntervalRange
	case v.Infinity() != 0 || math.IsInf(factor, 0):
		return sumOfInfinities(v.Sign()*cmp.Compare(factor, 0), 0)
	}
	return cascade(float64(float64(v.Months)*factor), float64(float64(v.Days)*factor),
		float64(float64(v.Micros)*factor))
}

// Divide returns v / divisor.
func (v Interval) Divide(divisor float64) (Interval, error) {
	switch {
	case divisor == 0:
		return Interval{}, sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	case math.IsNaN(divisor), v.Infinity() != 0 && math.IsInf(divisor, 0):
		return Interval{}, ErrIntervalRange
	case v.Infinity() != 0:
		return InfiniteInterval(v.Infinity() * cmp.Compare(divisor, 0)), nil
	}
	return cascade(float64(v.Months)/divisor, float64(v.Days)/divisor, float64(v.Micros)/divisor)
}

// cascade moves fractions of months into days, and of days into microseconds. The
// conversions around products keep them from being fused with sums, which rounds differently.
func cascade(months, days, micros float64) (Interval, error) {
	const secondsPerDay = MicrosPerDay / MicrosPerSecond
	round := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	var c checked
	wholeMonths, wholeDays := c.truncate(months), int64(c.narrow(c.truncate(days)))
	if months == float64(wholeMonths) && days == float64(wholeDays) {
		return c.interval(wholeMonths, wholeDays, c.truncate(math.RoundToEven(micros)))
	}
	spareDays := round((months - float64(wholeMonths)) * daysPerMonth)
	seconds := round((days - float64(wholeDays) + spareDays - math.Trunc(spareDays)) * secondsPerDay)
	carry := math.Trunc(seconds / secondsPerDay)
	seconds -= carry * secondsPerDay
	micros = math.RoundToEven(micros + float64(seconds*MicrosPerSecond))
	return c.interval(wholeMonths, wholeDays+int64(carry)+int64(spareDays), c.truncate(micros))
}

// Round rounds to a precision in digits after the second. A negative precision
// changes nothing.
func (v Interval) Round(precision int) (Interval, error) {
	if v.Infinity() != 0 {
		return v, nil
	}
	var ok bool
	if v.Micros, ok = roundMicros(v.Micros, precision); !ok {
		return Interval{}, ErrIntervalRange
	}
	return v, nil
}

// carry moves whole multiples of size from small to large, and gives both one sign.
func carry(large, small, size int64) (int64, int64) {
	large, small = large+small/size, small%size
	switch {
	case large > 0 && small < 0:
		return large - 1, small + size
	case large < 0 && small > 0:
		return large + 1, small - size
	}
	return large, small
}

// JustifyHours turns each 24 hours into a day.
func (v Interval) JustifyHours() (Interval, error) {
	if v.Infinity() != 0 {
		return v, nil
	}
	days, micros := carry(int64(v.Days), v.Micros, MicrosPerDay)
	return new(checked).interval(int64(v.Months), days, micros)
}

// JustifyDays turns each 30 days into a month.
func (v Interval) JustifyDays() (Interval, error) {
	if v.Infinity() != 0 {
		return v, nil
	}
	months, days := carry(int64(v.Months), int64(v.Days), daysPerMonth)
	return new(checked).interval(months, days, v.Micros)
}

// Justify does both, and gives all parts one sign.
func (v Interval) Justify() (Interval, error) {
	if v.Infinity() != 0 {
		return v, nil
	}
	days, micros := v.Length()
	days, micros = carry(days, micros, MicrosPerDay)
	return new(checked).interval(days/daysPerMonth, days%daysPerMonth, micros)
}

// FixedLength returns v in microseconds, if it has no months and that fits.
func (v Interval) FixedLength() (micros int64, ok bool) {
	var c checked
	micros = c.add(c.scale(int64(v.Days), MicrosPerDay), v.Micros)
	return micros, v.Months == 0 && !c.overflow
}
