package flat

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/delimited"
)

const (
	sampleRecords = 200
	maxFields     = 1600
	// delimiters are tried in this order. Of two that fit equally the first wins,
	// because the later ones are more usual inside values.
	delimiters = "\x01\x1f\t;|,"
	// blanks are all that an empty row has.
	blanks = delimiters + " \r\n\x1a"
)

// sniffer finds a file's layout in its first bytes.
type sniffer struct {
	*inference
	head []byte
	// partial says that the file goes on after head.
	partial bool
	// start is where the part of head begins that is still in question.
	start int
}

// topRecord is a record at the top of a file.
type topRecord struct {
	fields     []string
	start, end int
}

// filled counts the fields that are not blank.
func (r topRecord) filled() (n int) {
	for _, f := range r.fields {
		if trim(f) != "" {
			n++
		}
	}
	return n
}

var separatorLine = regexp.MustCompile(`^"?sep=([ -~\t])"?\r?[\r\n]`)

// sniff fills in the inference's layout and names, and leaves start at the first record.
func (s *sniffer) sniff() error {
	if err := s.refuseOtherFormats(); err != nil {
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
	all, share := s.findDialect()
	if err := s.refuseUnusualDelimiter(all, share == 1); err != nil {
		return err
	}
	records, err := s.skipTitle(all)
	if err != nil {
		return err
	}
	s.Spaced = len(records) > 0 && s.isSpaced(records[0])
	return s.findHeader(records, len(records) < len(all))
}

// isSpaced reports whether a space follows each delimiter of a record.
func (s *sniffer) isSpaced(r topRecord) bool {
	written := s.head[r.start:r.end]
	return len(r.fields) > 1 && s.LongDelimiter == "" &&
		bytes.Count(written, []byte{s.Delimiter, ' '}) == bytes.Count(written, []byte{s.Delimiter})
}

func (s *sniffer) refuseOtherFormats() error {
	switch start := string(s.head[:min(len(s.head), 512)]); {
	case strings.HasPrefix(start, "PAR1\x15"):
		return connector.BadFormat("the file is in Parquet format").WithHint("Use read_parquet.")
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "\xd0\xcf\x11\xe0"):
		return connector.BadFormat("the file is a zip archive or a workbook, not text").
			WithHint("Unpack it, or save the sheet as CSV.")
	case strings.Count(start, "\x00") > len(start)/4:
		return connector.BadFormat("the file is full of zero bytes, as UTF-16 is").
			WithHint("Name its encoding, as in encoding => 'utf-16le'.")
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

// findDialect picks the delimiter that gives most records one number of fields. It returns the records that
// it gives, and the share of them that have that number.
func (s *sniffer) findDialect() (best []topRecord, bestShare float64) {
	r, candidates := s.request, delimiters
	if line := separatorLine.FindSubmatch(s.head[s.start:]); line != nil {
		candidates, s.start = string(line[1]), s.start+len(line[0])
	}
	if r.Delimiter != nil {
		candidates = *r.Delimiter
	}
	s.Quote = byteOr(r.Quote, '"')
	s.Escape = byteOr(r.Escape, s.Quote)
	if r.Delimiter != nil && len(candidates) > 1 {
		s.LongDelimiter = candidates
		best = s.sampleSeparated()
		s.Width, bestShare = usualWidth(best)
		return best, bestShare
	}
	bestShare = -1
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
	return best, bestShare
}

func (s *sniffer) sample(delimiter byte) (records []topRecord) {
	split := delimited.NewLenient(&connector.File{
		Delimiter: delimiter, Quote: s.Quote, Escape: s.Escape, Break: s.Break, Width: maxFields + 1,
	}, false)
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
		records = append(records, topRecord{fields, s.start + start, s.start + end})
	}
	return records
}

func (s *sniffer) sampleFixed() (records []topRecord) {
	split := newSplitter(s.request, &s.File)
	split.Reset(s.head[s.start:])
	for row := range split.Split(sampleRecords, func(int, *sqlerr.Error) {}) {
		start, end := split.Record(row)
		record := topRecord{start: s.start + start, end: s.start + end}
		for c := range s.Width {
			record.fields = append(record.fields, string(split.Text(c).Bytes(row)))
		}
		records = append(records, record)
	}
	return records
}

// usualWidth returns the commonest number of fields above one, and the share of records
// that have it. Lines of one field at the top do not count against it.
func usualWidth(records []topRecord) (width int, share float64) {
	const titleWeight = 0.1
	counts, total := map[int]int{}, 0.0
	width = 1
	for _, r := range records {
		if n := len(r.fields); n > 1 {
			counts[n]++
		}
		total += titleWeight
		if len(counts) > 0 || len(r.fields) == 0 {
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

func (s *sniffer) lineAt(position int) int64 {
	return 1 + int64(bytes.Count(s.head[:position], []byte{s.Break}))
}

func withEncodingHint(err *sqlerr.Error) *sqlerr.Error {
	if err.Code != sqlerr.CharacterNotInRepertoire || strings.HasSuffix(err.Message, ": 0x00") {
		return err
	}
	return err.WithHint("The file is not UTF-8. Name its encoding, as in encoding => 'windows-1252'.")
}
