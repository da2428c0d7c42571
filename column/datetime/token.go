package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// problem is what is wrong with a text. It becomes an error once the type is known.
type problem uint8

const (
	noProblem problem = iota
	badSyntax
	fieldOverflow
	monthOrDayOverflow
	zoneOverflow
	unknownZone
)

func (p problem) error(typeName, s string) error {
	overflow := sqlerr.New(sqlerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, s)
	switch p {
	case fieldOverflow:
		return overflow
	case monthOrDayOverflow:
		return overflow.WithHint(`Perhaps you need a different "DateStyle" setting.`)
	case zoneOverflow:
		return sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, s)
	}
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, s)
}

// reader keeps the first problem that it meets, so that its methods need not return any.
type reader struct{ problem problem }

func (r *reader) require(ok bool, p problem) {
	if !ok && r.problem == noProblem {
		r.problem = p
	}
}

func (r *reader) fail(p problem) { r.require(false, p) }

// shape is what a token looks like.
type shape uint8

const (
	numberShape shape = iota // 12 or 1.5
	wordShape                // jan or -infinity
	dateShape                // 1999-01-08, 8-jan-1999 or Europe/Paris
	clockShape               // 04:05:06.7
	signedShape              // -8 or +05:30
)

type token struct {
	shape shape
	text  string
}

const (
	maxTokens = 25
	digits    = "0123456789"
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	spaces    = " \t\n\r\v\f"
)

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// at returns s[i], or 0 past the end.
func at(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// skip returns the first position from i on whose byte is not in the set.
func skip(s string, i int, set string) int {
	for i < len(s) && strings.IndexByte(set, s[i]) >= 0 {
		i++
	}
	return i
}

// tokenize cuts s into tokens, which may take up to limit bytes in all.
func (r *reader) tokenize(tokens []token, s string, limit int) []token {
	for s != "" && r.problem == noProblem {
		var t token
		var end int
		switch c := s[0]; {
		case ascii.IsDigit(c):
			t.shape, end = scanDigits(s)
		case c == '.':
			end = skip(s, 1, digits)
		case isLetter(c):
			t.shape, end = scanLetters(s)
		case c == '+' || c == '-':
			if start := skip(s, 1, spaces); start > 1 {
				s = s[:1] + s[start:]
			}
			t.shape, end = wordShape, skip(s, 1, letters)
			if ascii.IsDigit(at(s, 1)) {
				t.shape, end = signedShape, skip(s, 1, digits+":.-")
			}
			r.require(end > 1, badSyntax)
		default:
			r.require(c >= ' ' && c <= '~' || strings.IndexByte(spaces, c) >= 0, badSyntax)
			s = s[1:]
			continue
		}
		t.text, s, limit = s[:end], s[end:], limit-end-1
		r.require(len(tokens) < maxTokens && limit >= 0, badSyntax)
		tokens = append(tokens, t)
	}
	return tokens
}

func scanDigits(s string) (shape, int) {
	end := skip(s, 0, digits)
	var digitOrSeparator, anyOrSeparator string
	separator := at(s, end)
	switch separator {
	case ':':
		return clockShape, skip(s, end, digits+":.")
	case '-':
		digitOrSeparator, anyOrSeparator = digits+"-", digits+letters+"-"
	case '/':
		digitOrSeparator, anyOrSeparator = digits+"/", digits+letters+"/"
	case '.':
		digitOrSeparator, anyOrSeparator = digits+".", digits+letters+"."
	default:
		return numberShape, end
	}
	if !ascii.IsDigit(at(s, end+1)) {
		return dateShape, skip(s, end, anyOrSeparator)
	}
	end = skip(s, end+1, digits)
	switch {
	case at(s, end) == separator:
		return dateShape, skip(s, end, digitOrSeparator)
	case separator == '.':
		return numberShape, end
	}
	return dateShape, end
}

func scanLetters(s string) (shape, int) {
	end := skip(s, 0, letters)
	switch c := at(s, end); {
	case c == '-', c == '/', c == '.', (c == '+' || ascii.IsDigit(c)) && !isKeyword(strings.ToLower(s[:end])):
		return dateShape, skip(s, end, digits+letters+"+-/_.:")
	}
	return wordShape, end
}

// integer reads an optional sign and digits, which fit size bits. Without digits it reads nothing.
func (r *reader) integer(s string, size int) (n int64, rest string) {
	start := min(skip(s, 0, "+-"), 1)
	end := skip(s, start, digits)
	if end == start {
		return 0, s
	}
	n, err := strconv.ParseInt(s[:end], 10, size)
	r.require(!errors.Is(err, strconv.ErrRange), fieldOverflow)
	return n, s[end:]
}

// fraction reads all of s, which is empty or a point and any digits.
func (r *reader) fraction(s string) float64 {
	if s == "" || s == "." {
		return 0
	}
	f, err := strconv.ParseFloat(s, 64)
	r.require(err == nil && s[0] == '.' && skip(s, 1, digits) == len(s), badSyntax)
	return f
}

func (r *reader) fractionMicros(s string) int64 {
	return int64(math.RoundToEven(r.fraction(s) * MicrosPerSecond))
}

// clock reads h:m, h:m:s, h:m:s.f or m:s.f; with minutesFirst, m:s in place of h:m.
// It returns the hours and the rest.
func (r *reader) clock(s string, minutesFirst bool) (hours, micros int64) {
	hours, s = r.integer(s, 64)
	s, ok := strings.CutPrefix(s, ":")
	r.require(ok, badSyntax)
	minutes, s := r.integer(s, 32)
	var seconds int64
	if at(s, 0) == ':' {
		seconds, s = r.integer(s[1:], 32)
	} else if s != "" || minutesFirst {
		hours, minutes, seconds = 0, hours, minutes
	}
	micros = r.fractionMicros(s)
	r.require(hours >= 0 && minutes >= 0 && minutes < 60 && seconds >= 0 && seconds <= 60, fieldOverflow)
	return hours, minutes*MicrosPerMinute + seconds*MicrosPerSecond + micros
}
