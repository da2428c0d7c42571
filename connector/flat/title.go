package flat

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// maxTitleRecords bounds a title whose lines have as many fields as the header.
const maxTitleRecords = 30

// skipTitle returns the records that follow any title or comments.
func (s *sniffer) skipTitle(records []topRecord) ([]topRecord, error) {
	if s.request.Skip != nil || s.Width == 1 || s.request.Header != nil && !*s.request.Header {
		return records, nil
	}
	sparse := 0
	for sparse+1 < len(records) && s.isSparse(records[sparse]) {
		sparse++
	}
	if sparse > 0 && !s.isSetOff(records, sparse) && !slices.ContainsFunc(records[sparse:], s.hasValue) {
		return nil, s.ambiguousTitle(records[sparse-1], records[sparse])
	}
	records = records[sparse:]
	for at := min(maxTitleRecords, len(records)-2); at > 0; at-- {
		switch isTitle, mayBeTitle := s.judgeTitle(records, at); {
		case isTitle:
			return records[at:], nil
		case mayBeTitle:
			return nil, s.ambiguousTitle(records[0], records[at])
		}
	}
	return records, nil
}

// isSparse reports whether a record at the top is too empty to be the header or a row.
func (s *sniffer) isSparse(r topRecord) bool {
	switch len(r.fields) {
	case 0:
		return false
	case s.Width:
		return r.filled() <= max(1, min(2, s.Width/3)) && classOf(r.fields[0], s.dateLayout) == isText
	}
	return r.filled() <= max(1, s.Width/2) || isComment(r)
}

func isComment(r topRecord) bool {
	return len(r.fields) > 0 && (strings.HasPrefix(r.fields[0], "#") || strings.HasPrefix(r.fields[0], "//"))
}

// isSetOff reports whether an empty line comes before a record.
func (s *sniffer) isSetOff(records []topRecord, at int) bool {
	return bytes.Count(s.head[records[at-1].end:records[at].start], []byte{s.Break}) > 1
}

// judgeTitle weighs whether all before a record is a title, although it has delimiters in it.
func (s *sniffer) judgeTitle(records []topRecord, at int) (surely, maybe bool) {
	title, header := records[:at], records[at]
	setOff := s.isSetOff(records, at) && !s.isSetOff(records, at+1)
	comments := !slices.ContainsFunc(title, func(r topRecord) bool { return !isComment(r) })
	// A sentence has a space after each comma.
	isTight := func(r topRecord) bool { return len(r.fields) > 1 && !s.isSpaced(r) }
	prose := !s.isSpaced(header) && !slices.ContainsFunc(title, isTight)
	if !setOff && !comments && !prose && at > 1 || len(header.fields) != s.Width || isComment(header) && !setOff {
		return false, false
	}
	switch signs := s.compare(header, records[at+1:]); {
	case signs.values != nil:
		return false, false
	case signs.names == 0:
		return prose && (setOff || comments) && signs.doubts == nil && !s.hasValue(records[at+1]), false
	case comments || prose || setOff && at == 1 && !s.hasValue(title[0]):
		return true, true
	default: // a second table, facts about the first, or a row of units
		return false, setOff || signs.sureNames > 1 || signs.sureNames > 0 && len(records) > 4
	}
}

func (s *sniffer) ambiguousTitle(title, header topRecord) *sqlerr.Error {
	line := s.lineAt(header.start)
	return connector.BadFormat("the header is ambiguous: it may be this line, below a title, or an earlier one").
		WithHint("Say where the header is, with skip => %d or skip => %d. "+
			"If this line holds units, pass over both with skip => %d and header => false.", line-1,
			s.lineAt(title.start)-1, line).
		Within(`file "%s", line %d`, s.Path, line)
}
