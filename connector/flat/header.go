package flat

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// findHeader takes the names from the first record, if that is what it holds.
func (s *sniffer) findHeader(records []topRecord, titled bool) error {
	if len(records) == 0 {
		s.Width = max(s.Width, len(s.request.Columns))
		s.names, s.empty = make([]string, s.Width), true
		return nil
	}
	first := records[0]
	header, err := s.isHeader(first, records[1:])
	if titled && err == nil && !header {
		err = connector.BadFormat("the lines before this one have fewer fields, and no header follows them").
			WithHint("Say how many lines to pass over with skip => %d, or name the delimiter.", s.lineAt(first.start)-1)
	}
	if invalid := column.CheckUTF8(string(s.head[first.start:first.end])); header && invalid != nil {
		err = withEncodingHint(sqlerr.From(invalid))
	}
	if err != nil {
		return err.Within(`file "%s", line %d`, s.Path, s.lineAt(first.start))
	}
	if !header {
		s.Width = cmp.Or(len(s.request.Widths), len(s.request.Columns), s.Width)
		s.names = make([]string, s.Width)
		return nil
	}
	names := first.fields
	for len(names) > s.Width && trim(names[len(names)-1]) == "" {
		names = names[:len(names)-1]
	}
	// A row may have one more field than the header only if a delimiter ends it.
	s.trailing = s.Width == len(names)+1 && !slices.ContainsFunc(records[1:], func(r topRecord) bool {
		return len(r.fields) == s.Width && trim(r.fields[len(names)]) != ""
	})
	if !s.trailing {
		s.Width = max(len(names), 1)
	}
	s.names, s.headed = make([]string, s.Width), true
	for i, name := range names {
		s.names[i] = trim(name)
	}
	rest := s.head[first.end:]
	s.start = first.end + len(rest) - len(bytes.TrimLeft(rest, "\r"))
	if s.Break == '\n' && s.start < len(s.head) {
		s.start++
	}
	return nil
}

// isHeader reports whether the first record is unlike the rows below it. If all is text, it is a header.
func (s *sniffer) isHeader(first topRecord, body []topRecord) (bool, *sqlerr.Error) {
	if s.request.Header != nil || first.fields == nil {
		return first.fields != nil && *s.request.Header, nil
	}
	switch signs := s.compare(first, body); {
	case signs.values != nil && signs.names > 0:
		return false, ambiguousHeader(signs.values[0])
	case signs.values == nil && signs.names == 0 && signs.doubts != nil:
		return false, ambiguousHeader(signs.doubts[0])
	default:
		return signs.values == nil, nil
	}
}

func ambiguousHeader(value string) *sqlerr.Error {
	return connector.BadFormat(`the first line is ambiguous: "%s" may be a value or the name of a column`, value).
		WithHint("Say which, with header => true or header => false.")
}

// headerSigns is how the fields of a record compare with the columns below it that are not text.
type headerSigns struct {
	// names counts the fields that are of another kind than their column.
	names int
	// sureNames counts those above several values that are all of one kind.
	sureNames int
	// values are like their column. doubts are of its kind, but more like names, as years above amounts are.
	values, doubts []string
}

func (s *sniffer) compare(top topRecord, body []topRecord) (signs headerSigns) {
	var places []int
	for c, field := range top.fields {
		field = trim(field)
		own := s.kindOf(field)
		below, usual := s.columnBelow(body, c, own)
		switch {
		case own == 0 || usual == isText || usual == isCode && own != isCode:
		case below == nil && (own == isText || own == isCode):
		case below != nil && own != usual:
			if own != isCode { // which may be an amount with its unit
				signs.names++
			}
			if own == isText && len(below) == len(body) && len(below) > 1 {
				signs.sureNames++
			}
		case own == isNumber && isLabelAbove(field, below):
			signs.doubts, places = append(signs.doubts, field), append(places, c)
		case own != isCode || sharesSigns(field, below):
			signs.values, places = append(signs.values, field), append(places, c)
		}
	}
	if countsColumns(top, body, places) {
		signs.values, signs.doubts = nil, append(signs.doubts, signs.values...)
	}
	return signs
}

// countsColumns reports whether the numbers at the places in a record seem to number its columns.
func countsColumns(top topRecord, body []topRecord, places []int) bool {
	if len(places) < 2 || !isProgression(top, places) {
		return false
	}
	// A first row of 1,2 is too usual to be doubted.
	return isPeriod(trim(top.fields[places[0]])) ||
		(len(places) > 2 || places[0] > 0) && len(body) > 0 && !isProgression(body[0], places)
}

// columnBelow returns the kind that most of a column's values have, and those values. A tie goes to the
// kind of the field above them. A column without values has no kind.
func (s *sniffer) columnBelow(body []topRecord, c int, own traits) (values []string, usual traits) {
	byKind, filled := map[traits][]string{}, 0
	for _, r := range body {
		if c >= len(r.fields) {
			continue
		}
		if kind := s.kindOf(r.fields[c]); kind != 0 {
			byKind[kind], filled = append(byKind[kind], trim(r.fields[c])), filled+1
		}
	}
	if filled == 0 {
		return nil, 0
	}
	for _, kind := range []traits{isNumber, isDate, isTime, isBool, isCode} {
		if n := len(byKind[kind]); 2*n > filled || 2*n == filled && kind == own {
			return byKind[kind], kind
		}
	}
	return nil, isText
}

var (
	letters = regexp.MustCompile(`\pL`)
	// wordyCode matches an e-mail address, a URL or a UUID.
	wordyCode = regexp.MustCompile(`^\S+@\S+\.\S+$|^\w+://|^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){4}`)
)

// kindOf is classOf as the search for a header needs it. It is 0 for a null.
func (s *sniffer) kindOf(field string) traits {
	field = trim(field)
	switch class := classOf(field, s.dateLayout); {
	case class == 0 || class == isMissing || field == s.request.Null:
		return 0
	case leadingDigits(field) == len(field):
		return isNumber
	case class == isBool && len(field) == 1:
		return isText
	case class != isText:
		return class
	case strings.ContainsAny(field, "0123456789") && !letters.MatchString(field),
		strings.ContainsAny(field, "@:-") && wordyCode.MatchString(field):
		return isCode
	}
	return isText
}

// hasValue reports whether a record has a field that looks like no column's name.
func (s *sniffer) hasValue(r topRecord) bool {
	return slices.ContainsFunc(r.fields, func(field string) bool { return s.kindOf(field)&^(isText|isCode) != 0 })
}

// sharesSigns reports whether a code has the same punctuation as one of those below it.
func sharesSigns(code string, below []string) bool {
	signsOf := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return -1
			}
			return r
		}, s)
	}
	return slices.ContainsFunc(below, func(value string) bool { return signsOf(value) == signsOf(code) })
}

var period = regexp.MustCompile(`^(19|20)\d\d((0[1-9]|1[0-2])([0-3]\d)?)?$`)

// isPeriod reports whether a number may be a year, a month or a day.
func isPeriod(number string) bool { return period.MatchString(number) }

// isLabelAbove reports whether a number is a period above other numbers, or whole above fractions.
func isLabelAbove(number string, below []string) bool {
	periods, fractions := 0, 0
	for _, value := range below {
		if isPeriod(value) {
			periods++
		} else if strings.ContainsAny(value, ".,") {
			fractions++
		}
	}
	return isPeriod(number) && 2*periods < len(below) ||
		leadingDigits(number) == len(number) && 2*fractions > len(below)
}

// isProgression reports whether a record's fields at the places are integers that count up by one,
// or if there are more than two, by any one step.
func isProgression(r topRecord, places []int) bool {
	last, step := 0, 1
	for i, c := range places {
		if c >= len(r.fields) {
			return false
		}
		n, err := strconv.Atoi(trim(r.fields[c]))
		if i == 1 && len(places) > 2 {
			step = n - last
		}
		if err != nil || step == 0 || i > 0 && n != last+step {
			return false
		}
		last = n
	}
	return true
}

var totalLine = regexp.MustCompile(`(?i)^[ "]*((grand )?totals?|sum|summe|gesamt):?[ "]*[,;|\t]`)

// cutFooter returns the last records of a file without its footer, if it is said to have one.
// It refuses to guess about a line that looks like one, which would count every sum twice.
func (s *inference) cutFooter(b *block) ([]byte, error) {
	start := bytes.LastIndexByte(bytes.TrimRight(b.data, blanks), s.Break) + 1
	switch footer := s.request.Footer; {
	case footer != nil && *footer:
		return b.data[:start], nil
	case footer == nil && s.request.Format == connector.CSV && totalLine.Match(b.data[start:]):
		return nil, connector.BadFormat("the last line is ambiguous: it may be a record or a row of totals").
			WithHint("Leave it out with footer => true, or keep it with footer => false.").
			Within(`file "%s", line %d`, s.Path, b.lineAt(start, s.Break))
	}
	return b.data, nil
}
