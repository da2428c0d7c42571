package flat

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// isTitle reports whether a record at the top is too empty to be the header or a row.
func (s *sniffer) isTitle(r topRecord) bool {
	if s.Width == 1 || len(r.fields) == 0 || s.request.Header != nil && !*s.request.Header {
		return false
	}
	if len(r.fields) != s.Width {
		return r.filled() <= max(1, s.Width/2) || strings.HasPrefix(r.fields[0], "#")
	}
	return r.filled() <= max(1, min(2, s.Width/3)) && classOf(r.fields[0], s.dateLayout) == isText
}

// endsTitle reports whether something sets a title off from the records after it: an
// empty line, or numbers or dates, which tell a header from a row.
func (s *sniffer) endsTitle(title topRecord, records []topRecord) bool {
	return s.lineAt(records[0].start) > s.lineAt(title.end)+1 || slices.ContainsFunc(records, func(r topRecord) bool {
		return slices.ContainsFunc(r.fields, func(field string) bool { return trim(field) != "" && s.isValue(field) })
	})
}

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
	if invalid := format.CheckUTF8(string(s.head[first.start:first.end])); header && invalid != nil {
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

// isHeader compares the first record with the columns below it that are not text.
func (s *sniffer) isHeader(first topRecord, body []topRecord) (bool, *sqlerr.Error) {
	if s.request.Header != nil || first.fields == nil {
		return first.fields != nil && *s.request.Header, nil
	}
	var words, values []string
	for c, top := range first.fields {
		typed, filled := 0, 0
		for _, r := range body {
			if c < len(r.fields) && trim(r.fields[c]) != "" && r.fields[c] != s.request.Null {
				if filled++; s.isValue(r.fields[c]) {
					typed++
				}
			}
		}
		switch {
		case trim(top) == "" || top == s.request.Null:
		case s.isValue(top) && 2*typed >= filled:
			values = append(values, top)
		case 2*typed > filled:
			words = append(words, top)
		}
	}
	if len(values) > 0 && (len(words) > 0 || areYears(values)) {
		return false, connector.BadFormat(`the first line is ambiguous: "%s" may be a value or the name of a column`, trim(values[0])).
			WithHint("Say which, with header => true or header => false.")
	}
	return len(values) == 0, nil
}

// isValue reports whether a field looks like no column's name.
func (s *sniffer) isValue(field string) bool {
	return classOf(field, s.dateLayout) != isText && len(field) > 1 || leadingDigits(field) == len(field)
}

// areYears reports whether the values are years that follow each other.
func areYears(values []string) bool {
	first, _ := strconv.Atoi(values[0]) // anything else is out of range
	for i, value := range values {
		if value != strconv.Itoa(first+i) {
			return false
		}
	}
	return len(values) > 1 && first >= 1900 && first < 2100
}

var totalLine = regexp.MustCompile(`(?i)^[ "]*((grand )?totals?|sum|summe|gesamt):?[ "]*([,;|\t] *){2}`)

// cutFooter returns the last records of a file without its footer, if it is said to have one.
// It refuses to guess about a line that looks like one, which would count every sum twice.
func (s *survey) cutFooter(b *block) ([]byte, error) {
	start := bytes.LastIndexByte(bytes.TrimRight(b.data, blanks), s.Break) + 1
	switch footer := s.request.Footer; {
	case footer != nil && *footer:
		return b.data[:start], nil
	case footer == nil && s.request.Format == connector.CSV && totalLine.Match(b.data[start:]):
		return nil, connector.BadFormat("the last line is ambiguous: it may be a record or a row of totals").
			WithHint("Leave it out with footer => true, or keep it with footer => false.").Within(`file "%s", line %d`, s.Path, b.lineAt(start, s.Break))
	}
	return b.data, nil
}
