package flat

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// unusualDelimiter matches signs that may part fields, but are too common within values to be taken unasked.
var unusualDelimiter = regexp.MustCompile(`[:~^!*#¦§þ]+(?:[|;,][:~^!*#]+)?`)

// refuseUnusualDelimiter fails if all lines seem to be parted by something that the search does not try.
func (s *sniffer) refuseUnusualDelimiter(records []topRecord, fitsAll bool) error {
	if len(records) < 2 || s.request.Delimiter != nil {
		return nil
	}
	lines := make([]string, len(records))
	for i, r := range records {
		lines[i] = trim(string(s.head[r.start:r.end]))
	}
	if strings.Contains(lines[0], `"`) && len(records[0].fields) == 1 && records[0].fields[0] != lines[0] ||
		strings.Contains(lines[0], "://") || s.kindOf(lines[0]) != isText && s.kindOf(lines[0]) != isCode {
		return nil // one value
	}
	found := unusualDelimiter.FindString(lines[0])
	uneven := func(line string) bool { return strings.Count(line, found) != strings.Count(lines[0], found) }
	switch {
	case found != "" && !slices.ContainsFunc(lines, uneven) &&
		(s.Width == 1 || !fitsAll && len(found) > 1 || strings.IndexByte(found, s.Delimiter) >= 0):
		return connector.BadFormat(`the delimiter is ambiguous: every line has "%s" as often as the first`, found).
			WithHint("Say which it is, with delimiter => '%s' or delimiter => '%c'.", found, s.Delimiter)
	case s.Width == 1 && s.areSpacedNumbers(lines):
		return connector.BadFormat("the delimiter is ambiguous: spaces seem to part the fields").
			WithHint(
				"Say which it is, with delimiter => ' ' or delimiter => ','. " +
					"Use read_fixed if the columns are aligned.")
	}
	return nil
}

// areSpacedNumbers reports whether the lines have as many words each, and those after the first several numbers.
func (s *sniffer) areSpacedNumbers(lines []string) bool {
	width := len(strings.Fields(lines[0]))
	return !slices.ContainsFunc(lines[1:], func(line string) bool {
		words := strings.Fields(line)
		return len(words) != width ||
			len(slices.DeleteFunc(words, func(w string) bool { return s.kindOf(w) != isNumber })) < 2
	})
}

// separated splits lines at a delimiter of several bytes. It knows no quoting.
type separated struct {
	lines
	delimiter []byte
	quote     byte
	texts     []column.Vector
}

var errQuoted = connector.BadFormat("a field starts with a quote, and a delimiter of several bytes allows no quoting").
	WithHint("Set quote => '' if quotes are plain text.")

func (s *separated) Split(limit int, bad func(int, *sqlerr.Error)) int {
	rows, batch := s.cutInto(s.texts, limit)
	for row := range rows {
		var fault *sqlerr.Error
		at, count := s.starts[row]-s.starts[0], 0
		for field := range bytes.SplitSeq(batch[at:s.ends[row]-s.starts[0]], s.delimiter) {
			if len(field) > 0 && field[0] == s.quote {
				fault = errQuoted
			}
			if count < len(s.texts) {
				s.texts[count].Words[row] = column.Span(at, len(field))
				if len(field) == 0 {
					s.texts[count].SetNull(row)
				}
			}
			at, count = at+len(field)+len(s.delimiter), count+1
		}
		for c := count; c < len(s.texts); c++ {
			s.texts[c].SetNull(row)
		}
		if fault == nil && count != len(s.texts) {
			fault = connector.WrongWidth(count, len(s.texts))
		}
		if fault != nil {
			bad(row, fault)
		}
	}
	return rows
}

func (s *separated) Text(field int) *column.Vector { return &s.texts[field] }

// sampleSeparated returns the first records of a file whose delimiter has several bytes.
func (s *sniffer) sampleSeparated() []topRecord {
	top := lines{lineBreak: s.Break, data: s.head, position: s.start}
	records := make([]topRecord, top.cut(sampleRecords))
	for row := range records {
		start, end := top.Record(row)
		records[row] = topRecord{strings.SplitN(string(s.head[start:end]), s.LongDelimiter, maxFields+1), start, end}
	}
	return records
}
