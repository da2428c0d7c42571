package template

import (
	"strconv"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var (
	errNotForInterval = sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
	powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}
)

// moment is a timestamp or an interval, taken apart.
type moment struct {
	year, month, day, date, micros int64
	offset                         int64
	abbreviation                   string
	interval                       bool
}

// AppendTimestamp prints a finite timestamp. With a zone, it is an instant.
func (t *Time) AppendTimestamp(dst []byte, micros int64, zone *datetime.Zone) ([]byte, error) {
	var m moment
	if zone != nil {
		m.offset, m.abbreviation = zone.Offset(micros), zone.Abbreviation(micros)
	}
	m.date, m.micros = datetime.Split(micros + m.offset)
	m.year, m.month, m.day = datetime.Civil(m.date)
	return t.print(dst, &m)
}

// AppendInterval prints a finite interval.
func (t *Time) AppendInterval(dst []byte, v datetime.Interval) ([]byte, error) {
	m := moment{
		year: int64(v.Months / 12), month: int64(v.Months % 12), day: int64(v.Days), micros: v.Micros, interval: true,
	}
	m.date = datetime.Date(m.year, 1, m.day)
	return t.print(dst, &m)
}

func (t *Time) print(dst []byte, m *moment) ([]byte, error) {
	for i := range t.items {
		switch item := &t.items[i]; {
		case item.field == literalField:
			dst = append(dst, item.text...)
		case m.interval && item.field >= era:
			return nil, errNotForInterval
		case item.words != nil, item.field == romanMonth, item.field == zoneName:
			dst = item.appendWord(dst, m)
		case item.field == zoneHours, item.field == zoneOffset:
			dst = item.appendOffset(dst, m.offset)
		case item.field != quarter || m.month != 0:
			dst = item.appendNumber(dst, m.number(item))
		}
	}
	return dst, nil
}

func (item *timeItem) appendWord(dst []byte, m *moment) []byte {
	start := len(dst)
	switch item.field {
	case zoneName:
		dst = append(dst, m.abbreviation...)
	case romanMonth:
		if m.month == 0 && m.year == 0 {
			return dst
		}
		n := (m.month + 13) % 13 // negative months count from December
		if m.month == 0 {
			n = 1 + 11*simd.Bit(m.year > 0)
		}
		dst = appendRoman(dst, n)
	default:
		word := item.words[m.number(item)]
		dst = append(dst, word[:min(len(word), item.width)]...)
	}
	lowerASCII(dst[min(start+item.capitals, len(dst)):])
	for !item.unpadded && !item.translated && len(dst)-start < item.width {
		dst = append(dst, ' ')
	}
	return dst
}

func (item *timeItem) appendOffset(dst []byte, offset int64) []byte {
	minutes, width := max(offset, -offset)/datetime.MicrosPerMinute, 2
	if item.unpadded && item.field == zoneOffset {
		width = 0
	}
	dst = appendPadded(append(dst, "+-"[simd.Bit(offset < 0)]), minutes/60, width)
	if item.field == zoneOffset && offset%datetime.MicrosPerHour != 0 {
		dst = appendPadded(append(dst, ':'), minutes%60, 2)
	}
	return dst
}

func (item *timeItem) appendNumber(dst []byte, n int64) []byte {
	start, width := len(dst), item.width
	switch {
	case item.field == yearWithComma:
		dst, n, width = append(strconv.AppendInt(dst, n/1000, 10), ','), n%1000, 3
	case item.unpadded && item.field != fraction && item.field != zoneMinutes:
		width = 0
	case n < 0 && (item.field == day || item.field == fraction || item.field == dayOfYear || item.field == week):
		width-- // the sign counts
	}
	dst = appendPadded(dst, n, width)
	if item.ordinal != "" {
		dst = appendOrdinal(dst, dst[start:], item.ordinal == "TH")
	}
	return dst
}

// appendPadded appends any sign and at least width digits.
func appendPadded(dst []byte, n int64, width int) []byte {
	switch {
	case width == 2 && uint64(n) < 100:
		return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
	case width == 4 && uint64(n) < 10000:
		high, low := byte(n/100), byte(n%100)
		return append(dst, '0'+high/10, '0'+high%10, '0'+low/10, '0'+low%10)
	case n < 0:
		dst, n = append(dst, '-'), -n
	}
	for ; width > 1 && n < powersOfTen[width-1]; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}

// number returns an item's value, or the position of its word.
func (m *moment) number(item *timeItem) int64 {
	switch item.field {
	case year, yearWithComma:
		return m.shownYear(m.year, item.width)
	case month:
		return m.month
	case day:
		return m.day
	case hour24:
		return m.micros / datetime.MicrosPerHour
	case hour12:
		hour := m.micros / datetime.MicrosPerHour % 12
		return hour + 12*simd.Bit(hour == 0)
	case meridiem:
		return simd.Bit(m.micros%datetime.MicrosPerDay >= datetime.MicrosPerDay/2)
	case minute:
		return datetime.ClockField(m.micros, datetime.Minute)
	case second:
		return m.micros % datetime.MicrosPerMinute / datetime.MicrosPerSecond
	case secondOfDay:
		return m.micros / datetime.MicrosPerSecond
	case fraction:
		return m.micros % datetime.MicrosPerSecond / powersOfTen[6-item.width]
	case zoneMinutes:
		return datetime.ClockField(max(m.offset, -m.offset), datetime.Minute)
	}
	return m.calendarNumber(item)
}

func (m *moment) calendarNumber(item *timeItem) int64 {
	switch item.field {
	case monthName:
		return m.month - 1
	case weekdayName:
		return datetime.Weekday(m.date + 1)
	case weekday:
		return datetime.Weekday(m.date+1) + 1
	case isoWeekday:
		return datetime.Weekday(m.date) + 1
	case era:
		return simd.Bit(m.year <= 0)
	case quarter:
		return (m.month-1)/3 + 1
	case dayOfYear:
		return m.dayOfYear()
	case week:
		return (m.dayOfYear()-1)/7 + 1
	case weekOfMonth:
		return (m.day-1)/7 + 1
	case julianDay:
		return m.date - datetime.JulianEpoch
	case century:
		if m.interval || m.year <= 0 {
			return m.year/100 - simd.Bit(!m.interval)
		}
		return (m.year-1)/100 + 1
	}
	yearOfWeek, weekNumber := datetime.ISOWeek(m.date)
	switch item.field {
	case isoYear:
		return m.shownYear(yearOfWeek, item.width)
	case isoWeek:
		return weekNumber
	}
	return 7*(weekNumber-1) + datetime.Weekday(m.date) + 1
}

// shownYear counts years before the common era upwards, and cuts to less than four digits.
func (m *moment) shownYear(n int64, width int) int64 {
	if n <= 0 && !m.interval {
		n = 1 - n
	}
	if width < 4 {
		return n % powersOfTen[width]
	}
	return n
}

func (m *moment) dayOfYear() int64 {
	if m.interval {
		return (m.year*12+m.month)*30 + m.day
	}
	return m.date - datetime.Date(m.year, 1, 0)
}
