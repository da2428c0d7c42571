package kernel

import (
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// MicrosecondDigits is the most that a time has after its seconds.
const MicrosecondDigits = 6

// FullYear takes a year of two digits for one of 1970 to 2069.
func FullYear(short int64) int64 { return 1970 + (short+30)%100 }

// Moment is a date and time as it was written, which need not exist.
type Moment struct {
	year, month, day, hour, minute, second, micros int64
	// HasTime says that a time was written, with FractionDigits after its seconds.
	HasTime        bool
	FractionDigits int
	// Zero says that the year, month or day was written as 0.
	Zero bool
}

// Valid reports whether m exists.
func (m Moment) Valid() bool {
	return m.year > 0 && datetime.IsDay(m.year, m.month, m.day) && m.hour < 24 && m.minute < 60 && m.second < 60
}

// Timestamp returns a valid moment as a column.Timestamp.
func (m Moment) Timestamp() int64 {
	return datetime.Date(m.year, m.month,
		m.day)*datetime.MicrosPerDay + ((m.hour*60+m.minute)*60+m.second)*1e6 + m.micros
}

// ParseMoment reads a date, with or without a time. It refuses the rarer forms that MySQL
// reads, such as those with an offset or with more text after them.
func ParseMoment(text string) (m Moment, err error) {
	r := reader{rest: strings.TrimSpace(text)}
	digits := len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789"))
	if digits == 0 {
		return m, nil
	}
	yearDigits, compact := digits, digits == 6 || digits == 8 || digits == 12 || digits == 14
	if compact {
		yearDigits = 2 + digits%6
	}
	m.year = r.year(min(yearDigits, 4))
	for i, field := range []*int64{&m.month, &m.day, &m.hour, &m.minute, &m.second} {
		if r.rest == "" {
			break
		}
		if separators := [...]string{"-/.", "-/.", " T", ":", ":"}[i]; !compact {
			r.expect(strings.IndexByte(separators, r.rest[0]) >= 0, 1)
		}
		*field, m.HasTime = r.number(2), i >= 2
	}
	if m.HasTime && strings.HasPrefix(r.rest, ".") {
		r.expect(true, 1)
		m.micros, m.FractionDigits = r.fraction()
	}
	if r.failed || r.rest != "" {
		return m, sqlerr.Unsupported("reading %q as a date", text).
			WithHint("Write it as 2024-12-31 23:59:59, or use STR_TO_DATE.")
	}
	m.Zero = m.year == 0 || m.month == 0 || m.day == 0
	return m, nil
}

// scanMoment is STR_TO_DATE. Text that does not fit the format gives a moment that is not valid.
func scanMoment(text, format string) (Moment, error) {
	if strings.Contains(format, "%T") || strings.Contains(format, "%r") {
		format = strings.NewReplacer("%%", "%%", "%T", "%H:%i:%s", "%r", "%h:%i:%s %p").Replace(format)
	}
	s := scanner{reader: reader{rest: text}}
	for at := 0; at < len(format) && !s.failed; at++ {
		if s.rest = strings.TrimLeft(s.rest, " \t\r\n"); s.rest == "" {
			break
		}
		if c := format[at]; c == '%' && at+1 < len(format) {
			at++
			if !s.field(format[at]) {
				return Moment{}, sqlerr.Unsupported("STR_TO_DATE with %%%c", format[at])
			}
		} else if c > ' ' {
			s.expect(s.rest[0] == c, 1)
		}
	}
	if s.failed || s.twelveHours && (s.hour < 1 || s.hour > 12) {
		return Moment{}, nil
	}
	if s.twelveHours {
		s.hour = s.hour%12 + 12*s.half
	}
	return s.Moment, nil
}

type scanner struct {
	reader
	Moment
	twelveHours bool
	// half is 1 after noon.
	half int64
}

// field reads what a specifier stands for, and reports whether it is known.
func (s *scanner) field(specifier byte) bool {
	switch specifier {
	case 'Y':
		s.Moment.year = s.reader.year(4)
	case 'y':
		s.Moment.year = s.reader.year(2)
	case 'm', 'c':
		s.month = s.number(2)
	case 'M', 'b':
		s.month = 1 + s.name(12, specifier == 'b', func(i int) string { return time.Month(i + 1).String() })
	case 'W', 'a':
		s.name(7, specifier == 'a', func(i int) string { return time.Weekday(i).String() })
	case 'd', 'e':
		s.day = s.number(2)
	case 'D':
		s.day = s.number(2)
		s.expect(true, min(len("th"), len(s.rest)))
	case 'H', 'k', 'h', 'I', 'l':
		s.hour, s.twelveHours = s.number(2), specifier != 'H' && specifier != 'k'
	case 'i':
		s.minute = s.number(2)
	case 's', 'S':
		s.second = s.number(2)
	case 'f':
		s.micros, _ = s.fraction()
	case 'p':
		s.expect(s.twelveHours, 0)
		s.half = s.name(2, false, func(i int) string { return [...]string{"AM", "PM"}[i] })
	default:
		return false
	}
	return true
}

// reader takes the parts of a date from the front of some text.
type reader struct {
	rest   string
	failed bool
	// digits counts those of the last number.
	digits int
}

func (r *reader) expect(found bool, bytes int) {
	r.failed = r.failed || !found
	if found {
		r.rest = r.rest[bytes:]
	}
}

func (r *reader) number(maxDigits int) (n int64) {
	for r.digits = 0; r.digits < min(maxDigits, len(r.rest)) && '0' <= r.rest[r.digits] &&
		r.rest[r.digits] <= '9'; r.digits++ {
		n = n*10 + int64(r.rest[r.digits]-'0')
	}
	r.expect(r.digits > 0, r.digits)
	return n
}

func (r *reader) year(maxDigits int) int64 {
	year := r.number(maxDigits)
	if r.digits > 2 {
		return year
	}
	return FullYear(year)
}

func (r *reader) fraction() (micros int64, digits int) {
	micros = r.number(MicrosecondDigits)
	for range MicrosecondDigits - r.digits {
		micros *= 10
	}
	return micros, r.digits
}

// name returns which of count names the next word starts, if there is only one. If short, a
// name is its first three letters.
func (r *reader) name(count int, short bool, nameOf func(int) string) (position int64) {
	word := r.rest[:len(r.rest)-
		len(strings.TrimLeftFunc(r.rest, func(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }))]
	found := 0
	for i := range count {
		name := nameOf(i)
		if short {
			name = name[:3]
		}
		if len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			position, found = int64(i), found+1
		}
	}
	r.expect(found == 1, len(word))
	return position
}
