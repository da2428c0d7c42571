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
	"github.com/tutti-sql/tutti/connector/delimited"
)

const (
	sampleRecords = 200
	maxFields     = 1600
	// delimiters are tried in this order. Of two that fit equally the first wins,
	// because the later ones are more usual inside values.
	delimiters = "\t;|,"
	// blanks are all that an empty row has.
	blanks = delimiters + " \r\n\x1a"
)

// sniffer finds a file's layout in its first bytes.
type sniffer struct {
	*survey
	head []byte
	// partial says that the file goes on after head.
	partial bool
	// start is where the part of head begins that is still in question.
	start int
}

// sampled is a record at the top of a file.
type sampled struct {
	fields     []string
	start, end int
}

// filled counts the fields that are not blank.
func (r sampled) filled() (n int) {
	for _, f := range r.fields {
		if trim(f) != "" {
			n++
		}
	}
	return n
}

var separatorLine = regexp.MustCompile(`^"?sep=([ -~\t])"?\r?[\r\n]`)

// sniff fills in the survey's layout and names, and leaves start at the first record.
func (s *sniffer) sniff() error {
	if err := s.refuseForeign(); err != nil {
		return err
	}
	s.start = len(s.head) - len(bytes.TrimPrefix(s.head, []byte("\ufeff")))
	s.Break = lineBreakOf(s.head)
	r := s.request
	for i := 0; r.Skip != nil && i < *r.Skip && s.start < len(s.head); i++ {
		line, _, _ := bytes.Cut(s.head[s.start:], []byte{s.Break})
		s.start = min(s.start+len(line)+1, len(s.head))
	}
	if s.partial && s.start == len(s.head) {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "skip passes over more than %d bytes", len(s.head))
	}
	switch r.Format {
	case connector.JSON:
		return nil
	case connector.Fixed:
		s.Width = len(r.Widths)
		return s.findHeader(s.sampleFixed(), false)
	}
	records := s.findDialect()
	var title *sampled
	for r.Skip == nil && len(records) > 1 && s.isTitle(records[0]) {
		title, records = &records[0], records[1:]
	}
	if title != nil && !s.endsTitle(*title, records) {
		line := s.lineAt(records[0].start)
		return badFormat("the line before this one is ambiguous: it may be a title or the header").
			WithHint("Say where the header is, with skip => %d or skip => %d.", line-1, line-2).Within(`file "%s", line %d`, s.Path, line)
	}
	s.Spaced = len(records) > 0 && isSpaced(records[0], s.head[records[0].start:records[0].end], s.Delimiter)
	return s.findHeader(records, title != nil)
}

// isSpaced reports whether a space follows each delimiter of a record.
func isSpaced(r sampled, written []byte, delimiter byte) bool {
	return len(r.fields) > 1 && bytes.Count(written, []byte{delimiter, ' '}) == bytes.Count(written, []byte{delimiter})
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
		return nil, badFormat("the last line is ambiguous: it may be a record or a row of totals").
			WithHint("Leave it out with footer => true, or keep it with footer => false.").Within(`file "%s", line %d`, s.Path, b.lineAt(start, s.Break))
	}
	return b.data, nil
}

func (s *sniffer) refuseForeign() error {
	switch start := string(s.head[:min(len(s.head), 512)]); {
	case strings.HasPrefix(start, "PAR1\x15"):
		return badFormat("the file is in Parquet format").WithHint("Use read_parquet.")
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "\xd0\xcf\x11\xe0"):
		return badFormat("the file is a zip archive or a workbook, not text").WithHint("Unpack it, or save the sheet as CSV.")
	case strings.Count(start, "\x00") > len(start)/4:
		return badFormat("the file is full of zero bytes, as UTF-16 is").WithHint("Name its encoding, as in encoding => 'utf-16le'.")
	}
	return nil
}

// lineBreakOf returns CR if that alone ends the first line and most others, and else LF.
func lineBreakOf(head []byte) byte {
	returns, pairs := bytes.Count(head, []byte("\r")), bytes.Count(head, []byte("\r\n"))
	if first := bytes.IndexAny(head, "\r\n"); pairs == 0 && returns > 0 && head[first] == '\r' &&
		(head[len(head)-1] == '\r' || returns > bytes.Count(head, []byte("\n"))) {
		return '\r'
	}
	return '\n'
}

func byteOr(option *string, otherwise byte) byte {
	if option == nil {
		return otherwise
	}
	return (*option + "\x00")[0]
}

// findDialect picks the delimiter that gives most records one number of fields, and returns those that it gives.
func (s *sniffer) findDialect() (best []sampled) {
	r, candidates := s.request, delimiters
	if line := separatorLine.FindSubmatch(s.head[s.start:]); line != nil {
		candidates, s.start = string(line[1]), s.start+len(line[0])
	}
	if r.Delimiter != nil {
		candidates = *r.Delimiter
	}
	s.Quote = byteOr(r.Quote, '"')
	s.Escape = byteOr(r.Escape, s.Quote)
	bestShare := -1.0
	for _, delimiter := range []byte(candidates) {
		records := s.sample(delimiter)
		width, share := usualWidth(records)
		if width == 1 || share <= 0.5 && len(records[0].fields) != width {
			width, share = 1, 0
		}
		if share > bestShare || bestShare == 0 && share == 0 {
			best, bestShare, s.Delimiter, s.Width = records, share, delimiter, width
		}
	}
	if bestShare == 0 && len(best) > 0 {
		s.Width = max(len(best[0].fields), 1)
	}
	return best
}

func (s *sniffer) sample(delimiter byte) (records []sampled) {
	split := delimited.NewLoose(&connector.File{Delimiter: delimiter, Quote: s.Quote, Escape: s.Escape, Break: s.Break, Width: maxFields + 1}, false)
	split.Reset(s.head[s.start:])
	for len(records) < sampleRecords {
		fields, ok := split.Next()
		if !ok {
			break
		}
		start, end := split.Record(0)
		if s.partial && s.start+end == len(s.head) && len(records) > 0 {
			break
		}
		records = append(records, sampled{fields, s.start + start, s.start + end})
	}
	return records
}

func (s *sniffer) sampleFixed() (records []sampled) {
	split := newSplitter(s.request, &s.File)
	split.Reset(s.head[s.start:])
	for row := range split.Split(sampleRecords, func(int, *sqlerr.Error) {}) {
		start, end := split.Record(row)
		record := sampled{start: s.start + start, end: s.start + end}
		for c := range s.Width {
			record.fields = append(record.fields, string(split.Text(c).Bytes(row)))
		}
		records = append(records, record)
	}
	return records
}

// usualWidth returns the commonest number of fields above one, and the share of records
// that have it. Lines of one field at the top do not count against it.
func usualWidth(records []sampled) (width int, share float64) {
	const titleWeight = 0.1
	counts, total := map[int]int{}, 0.0
	width = 1
	for _, r := range records {
		if n := len(r.fields); n > 1 {
			counts[n]++
		}
		if total += titleWeight; len(counts) > 0 || len(r.fields) == 0 {
			total += 1 - titleWeight
		}
	}
	for _, r := range records {
		if n := len(r.fields); counts[n] > counts[width] {
			width = n
		}
	}
	if counts[width] == 1 && len(records[0].fields) == 1 { // one odd line in a list
		return 1, 0
	}
	return width, float64(counts[width]) / max(total, titleWeight)
}

// isTitle reports whether a record at the top is too empty to be the header or a row.
func (s *sniffer) isTitle(r sampled) bool {
	if s.Width == 1 || len(r.fields) == 0 || s.request.Header != nil && !*s.request.Header {
		return false
	}
	if len(r.fields) != s.Width {
		return r.filled() <= max(1, s.Width/2) || strings.HasPrefix(r.fields[0], "#")
	}
	return r.filled() <= max(1, min(2, s.Width/3)) && classOf(r.fields[0], s.layout) == isText
}

// endsTitle reports whether something sets a title off from the records after it: an
// empty line, or numbers or dates, which tell a header from a row.
func (s *sniffer) endsTitle(title sampled, records []sampled) bool {
	return s.lineAt(records[0].start) > s.lineAt(title.end)+1 || slices.ContainsFunc(records, func(r sampled) bool {
		return slices.ContainsFunc(r.fields, func(field string) bool { return trim(field) != "" && s.isValue(field) })
	})
}

// findHeader takes the names from the first record, if that is what it holds.
func (s *sniffer) findHeader(records []sampled, titled bool) error {
	if len(records) == 0 {
		s.Width = max(s.Width, len(s.request.Columns))
		s.names, s.empty = make([]string, s.Width), true
		return nil
	}
	first := records[0]
	header, err := s.isHeader(first, records[1:])
	if titled && err == nil && !header {
		err = badFormat("the lines before this one have fewer fields, and no header follows them").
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
	s.trailing = s.Width == len(names)+1 && !slices.ContainsFunc(records[1:], func(r sampled) bool {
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
func (s *sniffer) isHeader(first sampled, body []sampled) (bool, *sqlerr.Error) {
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
		return false, badFormat(`the first line is ambiguous: "%s" may be a value or the name of a column`, trim(values[0])).
			WithHint("Say which, with header => true or header => false.")
	}
	return len(values) == 0, nil
}

// isValue reports whether a field looks like no column's name.
func (s *sniffer) isValue(field string) bool {
	return classOf(field, s.layout) != isText && len(field) > 1 || leadingDigits(field) == len(field)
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

func (s *sniffer) lineAt(position int) int64 {
	return 1 + int64(bytes.Count(s.head[:position], []byte{s.Break}))
}

func withEncodingHint(err *sqlerr.Error) *sqlerr.Error {
	if err.Code != sqlerr.CharacterNotInRepertoire || strings.HasSuffix(err.Message, ": 0x00") {
		return err
	}
	return err.WithHint("The file is not UTF-8. Name its encoding, as in encoding => 'windows-1252'.")
}
