package datetime

import (
	"cmp"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// parts is a set of the things that a date or timestamp can state, each only once.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	timePart
	zonePart
	eraPart
	meridiemPart
	weekdayPart
	summerPart
	specialPart

	dateParts = yearPart | monthPart | dayPart
)

// moment gathers a date and time from tokens in any of the orders that PostgreSQL takes.
type moment struct {
	reader
	style *Style
	// timeOnly says that a time is wanted, so that the date may be missing.
	timeOnly bool

	seen parts
	// expected is the part that the last token announced: timePart after T, dateParts after J.
	expected parts

	year, month, day, dayOfYear int64
	hour, micros                int64
	infinity                    int64 // an infinite timestamp, or 0

	// The zone is given in one of these three ways.
	zone         *Zone
	abbreviation string
	offset       int64

	namedMonth, shortYear, julian, bc, pm bool
}

func (m *moment) parse(typeName, s string) error {
	const maxBytes = 153
	var room [maxTokens + 1]token
	tokens := m.tokenize(room[:0], s, maxBytes)
	for i, t := range tokens {
		if m.problem != noProblem {
			break
		}
		if m.timeOnly && m.expected == 0 && ascii.IsDigit(t.text[0]) && t.shape != clockShape &&
			(i > 0 || !startsWithDate(tokens)) {
			m.expected = timePart
		}
		m.read(t)
		if m.problem == unknownZone {
			return sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, strings.ToLower(t.text))
		}
	}
	m.finish()
	if m.problem != noProblem {
		return m.problem.error(typeName, s)
	}
	return nil
}

// startsWithDate reports whether the first token of a time of day is a date.
func startsWithDate(tokens []token) bool {
	return len(tokens) > 1 &&
		(tokens[1].shape == clockShape || tokens[len(tokens)-1].shape == dateShape && tokens[0].shape == dateShape)
}

func (m *moment) mark(p parts) {
	m.require(m.seen&p == 0, badSyntax)
	m.seen |= p
}

func (m *moment) has(p parts) bool { return m.seen&p == p }

func (m *moment) read(t token) {
	expected := m.expected
	m.expected = 0
	switch {
	case expected != 0 && (t.shape == numberShape || t.shape == dateShape):
		m.announced(t.text, expected)
	case t.shape == clockShape:
		m.require(expected != dateParts, badSyntax)
		m.hour, m.micros = m.clock(t.text, false)
		m.require(m.hour <= 24 && m.clockMicros() <= MicrosPerDay, fieldOverflow)
		m.mark(timePart)
	case expected != 0:
		m.fail(badSyntax)
	case t.shape == signedShape:
		m.zoneOffset(t.text)
	case t.shape == wordShape:
		m.word(t.text)
	case t.shape == numberShape:
		m.loneNumber(t.text)
	case !m.has(monthPart|dayPart) && (!m.timeOnly || m.seen == 0):
		m.joinedDate(t.text)
	case ascii.IsDigit(t.text[0]):
		m.require(strings.Contains(t.text, "-"), badSyntax)
		m.announced(t.text, timePart)
	default:
		m.namedZone(t.text, unknownZone)
	}
}

func (m *moment) namedZone(name string, otherwise problem) {
	var found bool
	m.zone, found = LoadZone(name)
	m.require(found, otherwise)
	m.mark(zonePart)
}

// announced reads a Julian day or a time without colons, and any zone after it.
func (m *moment) announced(s string, part parts) {
	if zone := strings.IndexByte(s, '-'); zone >= 0 {
		m.zoneOffset(s[zone:])
		s = s[:zone]
	}
	if part == timePart {
		m.runTogether(s, m.seen|dateParts)
		return
	}
	day, rest := m.integer(s, 32)
	m.setDate(day + JulianEpoch)
	if rest != "" {
		m.setTime(int64(m.fraction(rest) * MicrosPerDay))
	}
}

func (m *moment) setDate(date int64) {
	m.year, m.month, m.day = Civil(date)
	m.julian = true
	m.mark(dateParts)
}

func (m *moment) setTime(micros int64) {
	m.hour, m.micros = micros/MicrosPerHour, micros%MicrosPerHour
	m.mark(timePart)
}

func (m *moment) zoneOffset(s string) {
	hours, rest := m.integer(s[1:], 64)
	var minutes, seconds int64
	if at(rest, 0) == ':' {
		if minutes, rest = m.integer(rest[1:], 64); at(rest, 0) == ':' {
			seconds, rest = m.integer(rest[1:], 64)
		}
	} else if rest == "" && len(s) > 3 {
		hours, minutes = hours/100, hours%100
	}
	m.require(uint64(hours) <= 15 && uint64(minutes) < 60 && uint64(seconds) < 60, zoneOverflow)
	m.require(rest == "", badSyntax)
	m.offset = hours*MicrosPerHour + minutes*MicrosPerMinute + seconds*MicrosPerSecond
	if s[0] == '-' {
		m.offset = -m.offset
	}
	m.mark(zonePart)
}

func (m *moment) word(text string) {
	switch word := strings.ToLower(text); word {
	case "at", "on":
	case "ad", "bc":
		m.bc = word == "bc"
		m.mark(eraPart)
	case "am", "pm":
		m.pm = word == "pm"
		m.mark(meridiemPart)
	case "t":
		m.require(m.has(dateParts) || m.timeOnly, badSyntax)
		m.expected = timePart
	case "j", "jd", "julian":
		m.expected = dateParts
	case "dst":
		m.mark(summerPart)
	case "allballs":
		m.mark(timePart | zonePart)
	case "epoch", "infinity", "+infinity", "-infinity":
		m.special(word)
	case "now", "today", "tomorrow", "yesterday":
		m.relative(word)
	default:
		m.name(word, text)
	}
}

func (m *moment) special(word string) {
	switch word {
	case "epoch":
	case "-infinity":
		m.infinity = TimestampNegativeInfinity
	default:
		m.infinity = TimestampInfinity
	}
	m.mark(specialPart | dateParts | timePart | zonePart)
}

func (m *moment) relative(word string) {
	now := m.style.Instant()
	offset := m.style.TimeZone().Offset(now)
	date, micros := Split(now + offset)
	switch word {
	case "now":
		m.setTime(micros)
		m.offset = offset
		m.mark(zonePart)
	case "tomorrow":
		date++
	case "yesterday":
		date--
	}
	m.setDate(date)
}

func (m *moment) name(word, text string) {
	switch month := monthNames[word]; {
	case month != 0:
		if m.seen&(monthPart|dayPart) == monthPart && !m.namedMonth && m.month >= 1 && m.month <= 31 {
			m.day, m.seen = m.month, m.seen^(monthPart|dayPart) // the number before was the day
		}
		m.month, m.namedMonth = month, true
		m.mark(monthPart)
	case weekdayNames[word]:
		m.mark(weekdayPart)
	default:
		if _, _, ok := m.style.abbreviated(word); !ok {
			m.namedZone(text, badSyntax)
			return
		}
		m.abbreviation = word
		m.mark(zonePart)
	}
}

func (m *moment) loneNumber(s string) {
	switch point, noDate := strings.IndexByte(s, '.'), m.seen&dateParts == 0; {
	case point >= 0 && noDate:
		m.joinedDate(s)
	case point > 2, len(s) >= 6 && (noDate || !m.has(timePart)):
		m.runTogether(s, m.seen)
	default:
		m.number(s, m.namedMonth)
	}
}

// joinedDate reads a whole date whose fields are joined by punctuation.
func (m *moment) joinedDate(s string) {
	var room [4]string
	numbers, namedMonth := room[:0], false
	for s != "" {
		start := strings.IndexAny(s, digits+letters)
		if start < 0 {
			m.fail(badSyntax)
			return
		}
		end := skip(s, start, digits)
		if end > start {
			numbers = append(numbers, s[start:end])
		} else {
			end = skip(s, start, letters)
			m.month, namedMonth = monthNames[strings.ToLower(s[start:end])], true
			m.require(m.month != 0, badSyntax)
			m.mark(monthPart)
		}
		s = s[min(end+1, len(s)):]
	}
	for _, number := range numbers {
		m.number(number, namedMonth)
	}
	m.require(m.seen&^zonePart == dateParts, badSyntax)
}

// number reads one field of a date, and tells which from those that came before.
func (m *moment) number(s string, namedMonth bool) {
	n, rest := m.integer(s, 32)
	m.require(len(rest) < len(s), badSyntax)
	if rest != "" {
		m.micros += m.fractionMicros(rest) - m.micros%MicrosPerSecond
	}
	seen, long := m.seen&dateParts, len(s) >= 3
	switch {
	case seen == dateParts:
		m.runTogether(s, m.seen)
	case seen == yearPart && len(s) == 3 && n >= 1 && n <= 366:
		m.dayOfYear, m.month, m.day = n, 1, 1
		m.mark(monthPart | dayPart)
	case seen == yearPart|monthPart && namedMonth && long && m.shortYear: // what seemed a year was the day
		m.day, m.year, m.shortYear = m.year, n, false
		m.mark(dayPart)
	case seen == monthPart|dayPart, (long || m.style.order() == YMD) && (seen == 0 || seen == monthPart && namedMonth):
		m.year, m.shortYear = n, !long
		m.mark(yearPart)
	case seen == 0 && m.style.order() == DMY:
		m.day = n
		m.mark(dayPart)
	case seen&monthPart == 0:
		m.month = n
		m.mark(monthPart)
	default:
		m.day = n
		m.mark(dayPart)
	}
}

// runTogether reads YYYYMMDD or YYMMDD if the date is not yet known, and else HHMMSS or HHMM.
func (m *moment) runTogether(s string, known parts) {
	whole := s[:skip(s, 0, digits)]
	fraction := m.fractionMicros(s[len(whole):])
	n, _ := m.integer(whole, 64)
	switch {
	case whole == s && len(s) >= 6 && known&dateParts != dateParts:
		m.year, m.month, m.day, m.shortYear = n/10000, n/100%100, n%100, len(s) == 6
		m.require(m.year == int64(int32(m.year)), fieldOverflow)
		m.mark(dateParts)
		return
	case len(whole) == 4:
		n *= 100
	case len(whole) != 6:
		m.fail(badSyntax)
	}
	m.require(!m.timeOnly || n/100%100 < 60 && n%100 <= 60, fieldOverflow)
	m.hour, m.micros = n/10000, n/100%100*MicrosPerMinute+n%100*MicrosPerSecond+cmp.Or(fraction, m.micros)
	m.mark(timePart)
}

func (m *moment) finish() {
	m.require(m.expected == 0, badSyntax)
	if m.has(specialPart) {
		m.require(!m.timeOnly, badSyntax)
		m.year, m.month, m.day = Civil(UnixEpoch)
		return
	}
	if m.has(yearPart) && !m.julian {
		m.settleYear()
	}
	if m.dayOfYear != 0 {
		m.year, m.month, m.day = Civil(Date(m.year, 1, m.dayOfYear))
	}
	m.require(!m.has(monthPart) || m.month >= 1 && m.month <= 12, monthOrDayOverflow)
	m.require(!m.has(dayPart) || m.day >= 1 && m.day <= 31, monthOrDayOverflow)
	m.require(!m.has(dateParts) || IsDay(m.year, m.month, m.day), fieldOverflow)
	if m.has(meridiemPart) {
		m.require(m.hour <= 12, fieldOverflow)
		m.hour %= 12
		if m.pm {
			m.hour += 12
		}
	}
	m.require(!m.has(summerPart) || m.has(zonePart) && m.zone == nil, badSyntax)
	if !m.timeOnly {
		m.require(m.has(dateParts), badSyntax)
		return
	}
	m.require(m.clockMicros() <= MicrosPerDay, fieldOverflow)
	// Without a date, only a zone that never changed has an offset.
	m.require(m.has(timePart) && (m.has(dateParts) || m.zone == nil || m.zone.index == nil), badSyntax)
}

func (m *moment) settleYear() {
	if m.shortYear && !m.bc {
		m.year = 1970 + (m.year+30)%100
	}
	m.require(m.year > 0, fieldOverflow)
	if m.bc {
		m.year = 1 - m.year
	}
}
