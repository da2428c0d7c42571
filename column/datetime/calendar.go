// Package datetime is PostgreSQL's calendar. It has dates, timestamps and intervals, with their
// arithmetic and their spellings.
//
// A date counts days, and a timestamp microseconds, since 2000-01-01. The calendar
// is the proleptic Gregorian one. Years are astronomical, so year 0 is 1 BC.
package datetime

import (
	"math"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Lengths of time in microseconds.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
)

// The infinities.
const (
	DateInfinity              = math.MaxInt32
	DateNegativeInfinity      = math.MinInt32
	TimestampInfinity         = math.MaxInt64
	TimestampNegativeInfinity = math.MinInt64
)

// Dates that other counts of days start from.
const (
	UnixEpoch   = -10957
	JulianEpoch = -2451545 // 4714-11-24 BC, which is also the first date
)

const (
	endDate          = 2145031949 // 5874898-01-01
	endTimestampDate = 106751983  // 294277-01-01
	daysPerMonth     = 30         // where an interval needs one
)

// The errors for results that do not fit.
var (
	ErrDateRange      = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
	ErrTimestampRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	ErrIntervalRange  = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")

	errDateForTimestamp = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range for timestamp")
)

// DateInRange reports whether date is a finite date.
func DateInRange(date int64) bool { return date >= JulianEpoch && date < endDate }

// TimestampInRange reports whether t is a finite timestamp.
func TimestampInRange(t int64) bool {
	return t >= JulianEpoch*MicrosPerDay && t < endTimestampDate*MicrosPerDay
}

// DateIsInfinite reports whether date is one of the infinities.
func DateIsInfinite(date int64) bool { return date == DateInfinity || date == DateNegativeInfinity }

// TimestampIsInfinite reports whether t is one of the infinities.
func TimestampIsInfinite(t int64) bool {
	return t == TimestampInfinity || t == TimestampNegativeInfinity
}

// Civil and Date count from a March so long ago that all numbers are positive and
// leap days end their years. See Neri and Schneider, "Euclidean affine functions and
// their application to calendar algorithms".
const (
	daysPerEra = 146097 // 400 years
	shiftYears = 400 << 23
	shiftDays  = daysPerEra<<23 + daysFromYearZero

	daysFromYearZero = 730425 // 0000-03-01 to 2000-01-01
)

// Civil returns a date's year, month and day.
func Civil(date int64) (year, month, day int64) {
	quarterDays := 4*uint64(date+shiftDays) + 3
	inCentury := (quarterDays%daysPerEra | 3) * 2939745
	monthDay := uint64(uint32(inCentury)/(4*2939745))*2141 + 197913
	wraps := (monthDay>>16 + 3) >> 4 // 1 for January and February, which are months 13 and 14
	return int64(quarterDays/daysPerEra*100+inCentury>>32+wraps) - shiftYears,
		int64(monthDay>>16 - 12*wraps), int64(monthDay&0xffff/2141 + 1)
}

// Date is the inverse of Civil. The month is from 1 to 12.
func Date(year, month, day int64) int64 {
	wraps := uint64(month-3) >> 63
	y, m := uint64(year+shiftYears)-wraps, uint64(month)+12*wraps
	return int64(1461*y/4-y/100+y/400+(979*m-2919)/32) + day - 1 - shiftDays
}

// daysInMonth returns the length of a month from 1 to 12.
func daysInMonth(year, month int64) int64 {
	if month != 2 {
		return 30 + (month+month>>3)&1
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

// IsDay reports whether the year has such a month and day.
func IsDay(year, month, day int64) bool {
	return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= daysInMonth(year, month))
}

// Weekday counts from 0 for Monday.
func Weekday(date int64) int64 { return date + 5 - 7*floorDiv(date+5, 7) }

// ISOWeek returns a date's week and the year that the week belongs to.
func ISOWeek(date int64) (year, week int64) {
	thursday := date - Weekday(date) + 3
	year, _, _ = Civil(thursday)
	return year, (thursday-Date(year, 1, 1))/7 + 1
}

// Split returns a finite timestamp's date and time of day.
func Split(t int64) (date, micros int64) {
	date = floorDiv(t, MicrosPerDay)
	return date, t - date*MicrosPerDay
}

// Timestamp is the inverse of Split. The time may run into a neighbouring day.
func Timestamp(date, micros int64) (t int64, ok bool) {
	t = date*MicrosPerDay + micros
	return t, date >= JulianEpoch-1 && date <= endTimestampDate && TimestampInRange(t)
}

// DateToTimestamp returns the midnight that starts a date.
func DateToTimestamp(date int64) (int64, error) {
	switch {
	case date >= JulianEpoch && date < endTimestampDate:
		return date * MicrosPerDay, nil
	case date == DateInfinity:
		return TimestampInfinity, nil
	case date == DateNegativeInfinity:
		return TimestampNegativeInfinity, nil
	}
	return 0, errDateForTimestamp
}

// TimestampToDate drops the time of day.
func TimestampToDate(t int64) int64 {
	if TimestampIsInfinite(t) {
		return t >> 32
	}
	return floorDiv(t, MicrosPerDay)
}

// RoundTimestamp rounds to a precision in digits after the second. A negative
// precision changes nothing.
func RoundTimestamp(t int64, precision int) int64 {
	if !TimestampIsInfinite(t) {
		t, _ = roundMicros(t, precision) // finite timestamps are far from the ends of int64
	}
	return t
}

func roundMicros(micros int64, precision int) (int64, bool) {
	if precision < 0 || precision >= 6 {
		return micros, true
	}
	step := [...]int64{1e6, 1e5, 1e4, 1e3, 100, 10}[precision]
	var c checked
	return c.add(micros, step/2*(micros>>63|1)) / step * step, !c.overflow
}

// floorDiv divides by a positive number and rounds down.
func floorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }
