package datetime

import (
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ParseDate reads a date in the default style.
func ParseDate(s string) (int64, error) { return (*Style)(nil).ParseDate(s) }

// ParseDate reads a date. A time and a zone are checked and dropped.
func (s *Style) ParseDate(text string) (int64, error) {
	if len(text) == PlainDateBytes {
		if date, ok := PlainDate((*[PlainDateBytes]byte)([]byte(text))); ok {
			return date, nil
		}
	}
	m := moment{style: s}
	switch err := m.parse("date", text); {
	case err != nil:
		return 0, err
	case m.infinity != 0:
		return TimestampToDate(m.infinity), nil
	}
	if date := Date(m.year, m.month, m.day); DateInRange(date) {
		return date, nil
	}
	return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
}

// ParseTimestamp reads a timestamp. A zone is checked and dropped.
func (s *Style) ParseTimestamp(text string) (int64, error) {
	if t, ok := plainTimestamp(text); ok {
		return t, nil
	}
	m := moment{style: s}
	if err := m.parse("timestamp", text); err != nil || m.infinity != 0 {
		return m.infinity, err
	}
	return m.timestamp(0, text)
}

// ParseInstant reads a timestamp with a zone, which is the style's if none is given.
func (s *Style) ParseInstant(text string) (int64, error) {
	if t, ok := plainTimestamp(text); ok {
		return s.TimeZone().Instant(t)
	}
	if rest, offset, ok := cutPlainOffset(text); ok {
		if t, ok := plainTimestamp(rest); ok {
			return t - offset, nil
		}
	}
	m := moment{style: s}
	if err := m.parse("timestamp with time zone", text); err != nil || m.infinity != 0 {
		return m.infinity, err
	}
	return m.timestamp(m.zoneOffsetAt(Date(m.year, m.month, m.day)), text)
}

// cutPlainOffset takes Z, +HH or +HH:MM from the end of a plain timestamp.
func cutPlainOffset(s string) (rest string, offset int64, ok bool) {
	start := strings.LastIndexAny(s, "+-Z")
	if start < len("YYYY-MM-DD HH:MM:SS") {
		return "", 0, false
	}
	rest, s = s[:start], s[start:]
	pair := func(i int, limit byte) int64 {
		ok = ok && ascii.IsDigit(s[i]) && ascii.IsDigit(s[i+1]) && (s[i]-'0')*10+s[i+1]-'0' <= limit
		return int64((s[i]-'0')*10 + s[i+1] - '0')
	}
	ok = s[0] != 'Z' && (len(s) == 3 || len(s) == 6 && s[3] == ':')
	if !ok {
		return rest, 0, s == "Z"
	}
	offset = pair(1, 15) * MicrosPerHour
	if len(s) == 6 {
		offset += pair(4, 59) * MicrosPerMinute
	}
	if s[0] == '-' {
		offset = -offset
	}
	return rest, offset, ok
}

// ParseTime reads a time of day and its offset. The type's name is for messages.
func (s *Style) ParseTime(typeName, text string) (micros, offset int64, err error) {
	m := moment{style: s, timeOnly: true}
	if err := m.parse(typeName, text); err != nil {
		return 0, 0, err
	}
	date := Date(m.year, m.month, m.day)
	if !m.has(dateParts) {
		date = TimestampToDate(s.TimeZone().Local(s.Instant()))
	}
	return m.clockMicros(), m.zoneOffsetAt(date), nil
}

func (m *moment) clockMicros() int64 { return m.hour*MicrosPerHour + m.micros }

func (m *moment) timestamp(offset int64, text string) (int64, error) {
	if t, ok := Timestamp(Date(m.year, m.month, m.day), m.clockMicros()-offset); ok {
		return t, nil
	}
	return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, text)
}

// zoneOffsetAt returns the offset that was given or implied, for the moment's time on a date.
func (m *moment) zoneOffsetAt(date int64) int64 {
	local, offset := min(max(date, JulianEpoch), endTimestampDate)*MicrosPerDay+m.clockMicros(), m.offset
	switch {
	case !m.has(zonePart):
		return m.style.TimeZone().LocalOffset(local)
	case m.zone != nil:
		return m.zone.LocalOffset(local)
	case m.abbreviation != "":
		var place *Zone
		offset, place, _ = m.style.abbreviated(m.abbreviation)
		if place != nil {
			offset = place.called(m.abbreviation).LocalOffset(local)
		}
	}
	if m.has(summerPart) {
		offset += MicrosPerHour
	}
	return offset
}

// FromTime returns the timestamp that a clock in UTC shows at t.
func FromTime(t time.Time) int64 { return t.UnixMicro() + UnixEpoch*MicrosPerDay }
