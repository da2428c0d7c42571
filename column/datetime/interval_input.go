package datetime

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ParseInterval reads an interval in PostgreSQL's, SQL's or ISO 8601's style.
func ParseInterval(s string) (Interval, error) { return ParseIntervalFields(s, Year, Second) }

// ParseIntervalFields reads the literal INTERVAL 's' first TO last. With one field,
// as in INTERVAL '90' DAY, first and last are the same. A number without a unit counts
// the last field, and smaller fields are dropped.
func ParseIntervalFields(s string, first, last Unit) (Interval, error) {
	r := intervalReader{unit: last, minutesFirst: first == Minute && last == Second}
	r.readTokens(s)
	if r.problem == badSyntax {
		r = intervalReader{}
		r.readISO(s)
	}
	switch {
	case r.problem == badSyntax:
		return Interval{}, r.problem.error("interval", s)
	case r.problem != noProblem || r.overflow:
		return Interval{}, sqlerr.New(sqlerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, s)
	case r.infinity != 0:
		return InfiniteInterval(r.infinity), nil
	}
	v := Interval{Micros: r.micros, Days: int32(r.days), Months: r.narrow(12*r.years + r.months)}
	if r.overflow {
		return Interval{}, ErrIntervalRange
	}
	if last != Second {
		v = v.Truncate(last)
	}
	return v, nil
}

// intervalReader adds up the fields of an interval.
type intervalReader struct {
	reader
	checked
	years, months, days, micros int64
	infinity                    int

	minutesFirst bool
	unit         Unit   // of the next number, going from right to left
	unitPending  bool   // a unit still lacks its number
	seen         uint32 // a bit for each Unit
}

const (
	secondUnits = 1<<Microsecond | 1<<Millisecond | 1<<Second
	clockUnits  = secondUnits | 1<<Minute | 1<<Hour
)

func (r *intervalReader) expect(ok bool) { r.require(ok, badSyntax) }

func (r *intervalReader) mark(units uint32) {
	r.require(!r.overflow, fieldOverflow)
	r.expect(r.seen&units == 0)
	r.seen |= units
}

func (r *intervalReader) readTokens(s string) {
	const maxBytes = 256
	var room [maxTokens + 1]token
	tokens := r.tokenize(room[:0], s, maxBytes)
	ago := len(tokens) > 0 && strings.EqualFold(tokens[len(tokens)-1].text, "ago")
	if ago {
		tokens, r.unit = tokens[:len(tokens)-1], 0
	}
	for _, t := range slices.Backward(tokens) {
		switch {
		case t.shape == wordShape:
			r.word(strings.ToLower(t.text), len(tokens) == 1 && !ago)
		case t.shape == clockShape, t.shape == signedShape && strings.Contains(t.text, ":"):
			r.time(t.text)
		default:
			r.quantity(t.text)
		}
	}
	r.expect(r.infinity != 0 || r.seen != 0 && !r.unitPending)
	if ago {
		r.years, r.months, r.days = int64(r.narrow(-r.years)), int64(r.narrow(-r.months)), int64(r.narrow(-r.days))
		r.micros = r.subtract(0, r.micros)
	}
}

func (r *intervalReader) word(word string, alone bool) {
	switch unit := ParseUnit(word); {
	case alone && (word == "infinity" || word == "+infinity"):
		r.infinity = 1
	case alone && word == "-infinity":
		r.infinity = -1
	case r.unitPending || unit == 0 || unit == Quarter || unit > Millennium:
		r.fail(badSyntax)
	default:
		r.unit, r.unitPending = unit, true
	}
}

func (r *intervalReader) time(s string) {
	var clock reader
	hours, micros := clock.clock(strings.TrimLeft(s, "+-"), r.minutesFirst)
	r.expect(clock.problem == noProblem || ascii.IsDigit(s[0]))
	r.require(clock.problem == noProblem, clock.problem)
	r.micros = r.add(r.scale(hours, MicrosPerHour), micros)
	if s[0] == '-' {
		r.micros = -r.micros
	}
	r.mark(clockUnits)
	r.unit, r.unitPending = Day, false
}

// quantity reads a number of the current unit, or years-months.
func (r *intervalReader) quantity(s string) {
	n, rest := r.integer(s, 64)
	sign, fraction := int64(1), 0.0
	if s[0] == '-' {
		sign = -1
	}
	if at(rest, 0) == '-' {
		months, rest := r.integer(rest[1:], 32)
		r.require(months >= 0 && months < 12, fieldOverflow)
		r.expect(rest == "")
		n, r.unit = r.add(r.scale(n, 12), sign*months), Month
	} else {
		fraction = float64(sign) * r.fraction(rest)
	}
	if r.unit == 0 {
		r.fail(badSyntax)
		return
	}
	r.accumulate(n, fraction, r.unit)
	if r.unit == Second && fraction != 0 {
		r.mark(secondUnits)
	} else {
		r.mark(1 << r.unit)
	}
	r.unitPending = false
	if r.unit == Hour {
		r.unit = Day
	}
}

// accumulate adds n units and a fraction of one. Fractions of years round to
// months; other fractions spill into days and microseconds.
func (r *intervalReader) accumulate(n int64, fraction float64, unit Unit) {
	addTo := func(field *int64, n int64) { *field = int64(r.narrow(*field + int64(r.narrow(n)))) }
	switch {
	case unit >= Year:
		years := unitMonths[unit] / 12
		addTo(&r.years, r.scale(n, years))
		addTo(&r.months, int64(math.RoundToEven(fraction*float64(years)*12)))
		return
	case unit == Month:
		addTo(&r.months, n)
		fraction *= daysPerMonth
	case unit >= Day:
		addTo(&r.days, r.scale(n, unitDays[unit]))
		fraction *= float64(unitDays[unit])
	default:
		r.micros = r.add(r.micros, r.scale(n, unitMicros[unit]))
		r.addMicros(fraction * float64(unitMicros[unit]))
		return
	}
	days, rest := math.Modf(fraction)
	addTo(&r.days, int64(days))
	r.addMicros(rest * MicrosPerDay)
}

// addMicros rounds halves towards zero.
func (r *intervalReader) addMicros(micros float64) {
	whole, rest := math.Modf(micros)
	r.micros = r.add(r.micros, int64(whole+math.RoundToEven(rest)))
}

// isoHalf describes the date or the time half of an ISO 8601 duration.
type isoHalf struct {
	designators string
	units       []Unit // for each designator; the first three are those of the positional forms
	separator   byte
	basicDigits int
}

var (
	isoDate = isoHalf{"YMDW", []Unit{Year, Month, Day, Week}, '-', 8}
	isoTime = isoHalf{"HMS", []Unit{Hour, Minute, Second}, ':', 6}
)

// readISO reads P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506.
func (r *intervalReader) readISO(s string) {
	s, ok := strings.CutPrefix(s, "P")
	r.expect(ok && s != "")
	date, clock, _ := strings.Cut(s, "T")
	r.readISOHalf(date, isoDate)
	r.readISOHalf(clock, isoTime)
}

func (r *intervalReader) readISOHalf(s string, half isoHalf) {
	for first := true; s != "" && r.problem == noProblem && !r.overflow; first = false {
		n, fraction, rest := r.isoNumber(s)
		switch designator := strings.IndexByte(half.designators, at(rest, 0)); {
		case designator >= 0:
			r.accumulate(n, fraction, half.units[designator])
			rest = rest[1:]
		case !first:
			r.fail(badSyntax)
		case rest == "" && skip(strings.TrimPrefix(s, "-"), 0, digits) == half.basicDigits:
			r.accumulate(n/10000, 0, half.units[0])
			r.accumulate(n/100%100, 0, half.units[1])
			r.accumulate(n%100, fraction, half.units[2])
		default:
			r.accumulate(n, fraction, half.units[0])
			for i := 1; i < 3 && at(rest, 0) == half.separator; i++ {
				n, fraction, rest = r.isoNumber(rest[1:])
				r.accumulate(n, fraction, half.units[i])
			}
			r.expect(rest == "")
		}
		s = rest
	}
}

func (r *intervalReader) isoNumber(s string) (n int64, fraction float64, rest string) {
	end := skip(s, min(skip(s, 0, "-"), 1), digits+".")
	if at(s, end)|0x20 == 'e' {
		end = skip(s, skip(s, end+1, "+-"), digits)
	}
	f, err := strconv.ParseFloat(s[:end], 64)
	r.expect(err == nil)
	r.require(math.Abs(f) <= 1e15, fieldOverflow)
	whole, fraction := math.Modf(f)
	return int64(whole), fraction, s[end:]
}
