package datetime

import (
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ParseDate reads a date under DateStyle ISO, MDY. A time and a zone are checked and dropped.
func ParseDate(s string) (int64, error) {
	if date, ok := plainDate(s); ok {
		return date, nil
	}
	m, err := parseMoment("date", s)
	switch {
	case err != nil:
		return 0, err
	case m.infinity != 0:
		return TimestampToDate(m.infinity), nil
	}
	if date := Date(m.year, m.month, m.day); DateInRange(date) {
		return date, nil
	}
	return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `date out of range: "%s"`, s)
}

// ParseTimestamp reads a timestamp under DateStyle ISO, MDY. A zone is checked and dropped.
func ParseTimestamp(s string) (int64, error) {
	if t, ok := plainTimestamp(s); ok {
		return t, nil
	}
	m, err := parseMoment("timestamp", s)
	if err != nil || m.infinity != 0 {
		return m.infinity, err
	}
	if t, ok := Timestamp(Date(m.year, m.month, m.day), m.hour*MicrosPerHour+m.micros); ok {
		return t, nil
	}
	return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, s)
}

// FromTime returns the timestamp that a clock in UTC shows at t.
func FromTime(t time.Time) int64 { return t.UnixMicro() + UnixEpoch*MicrosPerDay }

// threePairs reads eight bytes of the form 12-34-56, with the given separator.
func threePairs(s string, separator uint64) (a, b, c int64, ok bool) {
	_ = s[7]
	x := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
	x ^= 0x3030003030003030 | separator<<40 | separator<<16
	// The sum sets the high bit of a digit over 9, and of a separator that differs.
	ok = (x+0x76767f76767f7676|x)&0x8080808080808080 == 0
	x = x*10 + x>>8
	return int64(byte(x)), int64(byte(x >> 24)), int64(byte(x >> 48)), ok
}

// plainDate reads YYYY-MM-DD.
func plainDate(s string) (int64, bool) {
	if len(s) != 10 || !isDigit(s[0]) || !isDigit(s[1]) {
		return 0, false
	}
	year, month, day, ok := threePairs(s[2:], '-')
	year += int64(s[0]-'0')*1000 + int64(s[1]-'0')*100
	// One lookup settles every day but a leap day, without a branch that data could mislead.
	ok = ok && year != 0 && month < 16 && (uint64(day-1) < uint64(commonMonthDays[month&15]) || IsDay(year, month, day))
	return Date(year, month, day), ok
}

var commonMonthDays = [16]uint8{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// plainTimestamp reads YYYY-MM-DD, or that and HH:MM:SS with up to six more digits.
func plainTimestamp(s string) (int64, bool) {
	date, ok := plainDate(s[:min(len(s), 10)])
	if !ok || len(s) == 10 {
		return date * MicrosPerDay, ok
	}
	if len(s) < 19 || len(s) > 26 || s[10] != ' ' && s[10] != 'T' || len(s) > 19 && s[19] != '.' {
		return 0, false
	}
	hour, minute, second, ok := threePairs(s[11:], ':')
	t := date*MicrosPerDay + hour*MicrosPerHour + minute*MicrosPerMinute + second*MicrosPerSecond
	for i, place := 20, int64(1e5); i < len(s); i, place = i+1, place/10 {
		t, ok = t+int64(s[i]-'0')*place, ok && isDigit(s[i])
	}
	return t, ok && hour < 24 && minute < 60 && second < 60
}
