package template

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// timeReader gathers the fields of one text. A field that is 0 was not given.
type timeReader struct {
	text, rest string
	values     [zoneOffset + 1]int64
	style      *datetime.Style
	// spare counts the blanks and separators that were skipped beyond those of the pattern.
	spare int

	yearDigits, precision int
	twelveHours           bool
	// gregorian and iso say which ways of counting days have been used.
	gregorian, iso bool
	zoneSign       int64
	zone           *datetime.Zone
	err            error
}

func (r *timeReader) fail(code sqlerr.Code, format string, args ...any) {
	if r.err == nil {
		r.err = sqlerr.New(code, format, args...)
	}
}

func isSeparator(c byte) bool { return c > ' ' && c < 0x7f && !ascii.IsDigit(c) && c|0x20-'a' >= 26 }

func (r *timeReader) skipSpaces() {
	for ; ascii.IsSpace(first(r.rest)); r.rest = r.rest[1:] {
		r.spare++
	}
}

func (r *timeReader) readAll(t *Time) {
	for i := 0; i < len(t.items) && r.rest != "" && r.err == nil; i++ {
		item, exact := &t.items[i], i >= t.exactFrom
		if !exact && (i == 0 || item.field != literalField) {
			r.skipSpaces()
		}
		if item.field == literalField {
			r.skipLiteral(item, exact)
			continue
		}
		r.read(item, i+1 < len(t.items) && t.items[i+1].startsWithDigit())
		if !exact {
			r.spare = 0
			r.skipSpaces()
		}
	}
}

func (item *timeItem) startsWithDigit() bool {
	if item.field == literalField {
		return ascii.IsDigit(first(item.text))
	}
	return item.words == nil && item.field != romanMonth && (item.field < zoneName || item.field == zoneMinutes)
}

func (r *timeReader) skipLiteral(item *timeItem, exact bool) {
	if c := first(item.text); !exact && !item.quoted && (ascii.IsSpace(c) || isSeparator(c)) {
		r.spare--
		if ascii.IsSpace(first(r.rest)) || isSeparator(first(r.rest)) {
			r.rest, r.spare = r.rest[1:], r.spare+1
		}
		return
	}
	n := utf8.RuneCountInString(item.text)
	if !exact && r.spare > 0 {
		n, r.spare = max(n-r.spare, 0), max(r.spare-n, 0)
	}
	r.rest = skipCharacters(r.rest, n)
}

func (r *timeReader) set(item *timeItem, f field, n int64) {
	if r.values[f] != 0 && r.values[f] != n {
		r.fail(sqlerr.InvalidDatetimeFormat, `conflicting values for "%s" field in formatting string`, item.text)
	}
	r.values[f] = n
}

// read reads one field. Packed says that digits follow it, so that it has just its width.
func (r *timeReader) read(item *timeItem, packed bool) {
	switch item.field {
	case isoYear, isoDayOfYear, isoWeek, isoWeekday:
		r.iso = true
	case year, yearWithComma, month, monthName, romanMonth, dayOfYear, day, weekOfMonth, week, weekday:
		r.gregorian = true
	}
	if r.iso && r.gregorian {
		r.fail(sqlerr.InvalidDatetimeFormat, "invalid combination of date conventions")
	}
	packed = packed && !item.unpadded && item.ordinal == ""
	switch item.field {
	case era, meridiem:
		r.twelveHours = r.twelveHours || item.field == meridiem
		r.set(item, item.field, r.word(item))
	case monthName:
		r.set(item, month, r.word(item)+1)
	case weekdayName:
		r.set(item, isoWeekday, (r.word(item)+6)%7+1)
	case romanMonth:
		n, rest := cutRoman(r.rest)
		if n < 1 || n > 12 {
			r.invalidWord(item)
		}
		r.rest = rest
		r.set(item, month, n)
	case zoneName, zoneOffset, zoneHours:
		r.readZone(item, packed)
	default:
		r.readNumber(item, packed)
	}
}

func (r *timeReader) readNumber(item *timeItem, packed bool) {
	width, f := item.width, item.field
	if f == secondOfDay || f == julianDay {
		width = len(item.name)
	}
	n, used := r.integer(item, width, packed && f != yearWithComma)
	switch f {
	case hour12:
		f, r.twelveHours = hour24, true
	case fraction:
		n *= powersOfTen[6-min(used, width)]
		if item.name[0] == 'F' {
			n, r.precision = n/powersOfTen[max(width, min(used, 6))-width], width
		}
		n, r.values[f] = n+r.values[f], 0 // MS and US add up
	case yearWithComma:
		r.rest = strings.TrimPrefix(r.rest, ",")
		low, _ := r.integer(item, 3, true)
		f, n, r.yearDigits = year, 1000*n+low, 4
	case year, isoYear:
		f, r.yearDigits = year, width
		if width < 4 && used < 4 {
			n = nearestYear(n)
		}
	case isoDayOfYear:
		f = dayOfYear
	case isoWeek:
		f = week
	}
	r.set(item, f, n)
	if item.ordinal != "" {
		r.rest = skipCharacters(r.rest, 2)
	}
}

// nearestYear completes a short year to the one nearest 2020.
func nearestYear(n int64) int64 {
	switch {
	case n < 70, n >= 100 && n < 520:
		return n + 2000
	case n < 100:
		return n + 1900
	case n < 1000:
		return n + 1000
	}
	return n
}

// integer reads a number with any sign, and says how many bytes that took.
func (r *timeReader) integer(item *timeItem, width int, packed bool) (n int64, used int) {
	before := len(r.rest)
	r.skipSpaces()
	s := r.rest
	if packed && len(s) < width {
		r.fail(sqlerr.InvalidDatetimeFormat, `source string too short for "%s" formatting field`, item.text)
	} else if packed {
		s = s[:width]
	}
	start := int(simd.Bit(first(s) == '-' || first(s) == '+'))
	end := start
	for ; end < len(s) && ascii.IsDigit(s[end]); end++ {
		n = min(10*n+int64(s[end]-'0'), math.MaxInt32+1)
	}
	switch {
	case end == start, packed && end < width:
		r.fail(sqlerr.InvalidDatetimeFormat, `invalid value "%s" for "%s"`,
			strings.ToValidUTF8(s[:min(width, len(s))], ""), item.text)
	case n > math.MaxInt32:
		r.fail(sqlerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, item.text)
	case s[0] == '-':
		n = -n
	}
	r.rest = r.rest[end:]
	return n, before - len(r.rest)
}

// word reads one of an item's words and returns its position.
func (r *timeReader) word(item *timeItem) int64 {
	for i, word := range item.words {
		word = word[:min(len(word), item.width)]
		if hasPrefixFold(r.rest, word) {
			r.rest = r.rest[len(word):]
			return int64(i)
		}
	}
	r.invalidWord(item)
	return 0
}

func (r *timeReader) invalidWord(item *timeItem) {
	word, _, _ := strings.Cut(r.rest, " ")
	r.fail(sqlerr.InvalidDatetimeFormat, `invalid value "%s" for "%s"`, word, item.text)
}

func (r *timeReader) readZone(item *timeItem, packed bool) {
	if name := r.rest[:len(r.rest)-len(strings.TrimLeftFunc(r.rest, isLetter))]; item.field == zoneName && name != "" {
		var err error
		if r.zone, err = r.style.NamedZone(name); err != nil {
			r.fail(sqlerr.InvalidDatetimeFormat, `invalid value "%s" for "%s"`, r.rest, item.text)
		}
		r.rest = r.rest[len(name):]
		return
	}
	r.zoneSign = 1
	if c := first(r.rest); c == '+' || c == '-' || c == ' ' {
		r.rest, r.zoneSign = r.rest[1:], 1-2*simd.Bit(c == '-')
	} else if r.spare > 0 && r.before() == '-' { // the sign was taken for a separator
		r.zoneSign = -1
	}
	r.values[zoneHours], _ = r.integer(item, 2, packed)
	if item.field != zoneHours && first(r.rest) == ':' {
		r.rest = r.rest[1:]
		r.values[zoneMinutes], _ = r.integer(item, 2, packed)
	}
}

func isLetter(c rune) bool { return c < utf8.RuneSelf && byte(c)|0x20-'a' < 26 }

func (r *timeReader) before() byte { return r.text[len(r.text)-len(r.rest)-1] }
