package template

import (
	"cmp"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ReadDate is to_date.
func (t *Time) ReadDate(text string, style *datetime.Style) (int64, error) {
	r := timeReader{text: text, rest: text, style: style}
	r.readAll(t)
	_, date := r.clock(), r.date()
	if !datetime.DateInRange(date) {
		r.fail(sqlerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return date, r.err
}

// ReadInstant is to_timestamp.
func (t *Time) ReadInstant(text string, style *datetime.Style) (int64, error) {
	r := timeReader{text: text, rest: text, style: style, zone: style.TimeZone(), precision: -1}
	r.readAll(t)
	micros := r.clock()
	local, ok := datetime.Timestamp(r.date(), micros)
	hours, minutes := r.values[zoneHours], r.values[zoneMinutes]
	if uint64(hours) > 15 || uint64(minutes) > 59 {
		r.fail(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, text)
	}
	if r.err != nil || !ok {
		return 0, cmp.Or[error](r.err, datetime.ErrTimestampRange)
	}
	local = datetime.RoundTimestamp(local, r.precision)
	if r.zoneSign == 0 && minutes == 0 {
		return r.zone.Instant(local)
	}
	return datetime.UTC.Instant(local - cmp.Or(r.zoneSign, 1)*(60*hours+minutes)*datetime.MicrosPerMinute)
}

func (r *timeReader) require(inRange bool) {
	if !inRange {
		r.fail(sqlerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, r.text)
	}
}

func (r *timeReader) clock() int64 {
	v := &r.values
	hours := cmp.Or(v[hour24], v[secondOfDay]/3600)
	minutes, seconds := cmp.Or(v[minute], v[secondOfDay]/60%60), cmp.Or(v[second], v[secondOfDay]%60)
	if r.twelveHours {
		if hours < 1 || hours > 12 {
			r.fail(sqlerr.InvalidDatetimeFormat, `hour "%d" is invalid for the 12-hour clock`, hours)
		}
		hours = hours%12 + 12*v[meridiem]
	}
	r.require(uint64(hours) < 24 && uint64(minutes) < 60 && uint64(seconds) < 60 &&
		uint64(v[fraction]) < datetime.MicrosPerSecond)
	return ((hours*60+minutes)*60+seconds)*datetime.MicrosPerSecond + v[fraction]
}

// year returns the astronomical year, which is 0 if none was given.
func (r *timeReader) year() int64 {
	sign := 1 - 2*r.values[era]
	n, hundreds := r.values[year], r.values[century]*sign
	switch {
	case hundreds == 0 || n != 0 && r.yearDigits > 2:
		return n*sign + simd.Bit(n*sign < 0)
	case n == 0:
		return (hundreds-simd.Bit(hundreds > 0))*100 + 1
	case n%100 == 0:
		return hundreds*100 + simd.Bit(hundreds < 0)
	case hundreds > 0:
		return (hundreds-1)*100 + n%100
	}
	return (hundreds+1)*100 - n%100 + 1
}

func (r *timeReader) date() int64 {
	v, y := &r.values, r.year()
	r.require(y == int64(int32(y)))
	if r.err != nil {
		return 0
	}
	fourth := datetime.Date(y, 1, 4)
	firstMonday := fourth - datetime.Weekday(fourth)
	ordinal, dayOfMonth := v[dayOfYear], v[day]
	if v[weekOfMonth] != 0 && dayOfMonth == 0 {
		dayOfMonth = 7*v[weekOfMonth] - 6
	}
	switch {
	case v[week] != 0 && r.iso:
		return firstMonday + 7*(v[week]-1) + max(v[isoWeekday], 1) - 1
	case v[julianDay] != 0:
		return v[julianDay] + datetime.JulianEpoch
	case v[week] != 0:
		ordinal = 7*v[week] - 6
	}
	if ordinal != 0 && (v[month] <= 1 || dayOfMonth <= 1) {
		if y == 0 && v[era] == 0 {
			r.fail(sqlerr.InvalidDatetimeFormat, "cannot calculate day of year without year information")
		}
		if r.iso {
			return firstMonday + ordinal - 1
		}
		r.require(ordinal > 0 && datetime.Date(y, 1, ordinal) < datetime.Date(y+1, 1, 1))
		return datetime.Date(y, 1, ordinal)
	}
	m, d := cmp.Or(v[month], 1), cmp.Or(dayOfMonth, 1)
	r.require(datetime.IsDay(y, m, d))
	return datetime.Date(y, m, d)
}
