package datetime

import (
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ParseDate reads a date under DateStyle ISO, MDY. A time and a zone are checked and dropped.
func ParseDate(s string) (int64, error) {
	if len(s) == PlainDateBytes {
		if date, ok := PlainDate((*[PlainDateBytes]byte)([]byte(s))); ok {
			return date, nil
		}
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
