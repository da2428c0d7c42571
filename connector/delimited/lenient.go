package delimited

import (
	"bytes"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// Lenient splits CSV as spreadsheets write it, which is not quite as COPY does: a quote
// counts only at the start of a field, and lines may end in LF and CRLF alike.
type Lenient struct {
	parser
	dialect           Format
	lineBreak         byte
	spaced, keepEmpty bool
	// ends has where each record of the batch ends, before its line break.
	ends []int
	// count is how many fields the last record has.
	count int
	open  bool
}

var errAfterQuote = connector.BadFormat("text after the closing quote of a field").
	WithHint(
		`A quote inside a quoted field must be doubled. Set escape => '\' if a backslash marks it, ` +
			`or quote => '' if quotes are plain text.`)

// NewLenient returns a splitter for a file's records. A quote of 0 means none.
// Records with nothing in any field are passed over, unless keepEmpty is set.
func NewLenient(f *connector.File, keepEmpty bool) *Lenient {
	l := &Lenient{
		dialect: Format{CSV: true, Delimiter: f.Delimiter, Quote: f.Quote, Escape: f.Escape}, lineBreak: f.Break,
		spaced: f.Spaced, keepEmpty: keepEmpty,
	}
	l.format, l.width, l.texts = &l.dialect, f.Width, make([]column.Vector, f.Width)
	return l
}

// Whole returns how much of data, which starts with a record, is records with their line breaks.
func (l *Lenient) Whole(data []byte) int {
	whole := 0
	for outside, from := 0, 0; ; {
		open := len(data)
		if i := bytes.IndexByte(data[from:], l.dialect.Quote); i >= 0 && l.dialect.Quote != 0 {
			open = from + i
		}
		from = open + 1
		if open < len(data) && !l.opens(data, open) {
			continue
		}
		if i := bytes.LastIndexByte(data[outside:open], l.lineBreak); i >= 0 {
			whole = outside + i + 1
		}
		if open == len(data) {
			return whole
		}
		outside = l.closing(data, open) + 1
		if outside >= len(data) {
			return whole
		}
		from = outside
	}
}

// GuessWhole is Whole by the count of quotes, which is faster. It may be wrong if there are stray
// ones, and then splitting what it has cut off ends in quotes.
func (l *Lenient) GuessWhole(data []byte) int {
	if l.dialect.Quote != 0 && l.dialect.fitsGrid() {
		if whole := l.dialect.wholeRecords(data, lineEnding(l.lineBreak)); whole > len(data)/2 {
			return whole
		}
	}
	return l.Whole(data)
}

// EndedInQuotes reports whether a quote has been left open since Reset.
func (l *Lenient) EndedInQuotes() bool { return l.open }

// opens reports whether a quote outside quotes has only spaces before it in its field.
func (l *Lenient) opens(data []byte, at int) bool {
	for at--; at >= 0 && data[at] == ' ' && l.dialect.Delimiter != ' '; {
		at--
	}
	return at < 0 || data[at] == l.dialect.Delimiter || data[at] == l.lineBreak
}

// closing returns where the quoted field that starts at open is closed, or len(data).
func (l *Lenient) closing(data []byte, open int) int {
	for {
		at := l.dialect.closingQuote(data, open)
		if at+1 >= len(data) || data[at+1] != l.dialect.Quote {
			return at
		}
		open = at + 1
	}
}

// Reset starts on whole records.
func (l *Lenient) Reset(data []byte) {
	l.reset(block{data: data})
	l.open = false
}

// Split splits up to limit records and returns how many, which is 0 at the end. It
// reports each malformed one to bad, and gives it null fields.
func (l *Lenient) Split(limit int, bad func(row int, err *sqlerr.Error)) (rows int) {
	l.begin(limit)
	l.starts, l.ends = l.starts[:0], l.ends[:0]
	if l.lineBreak == '\n' && !l.spaced && l.splitGrid(limit, "") {
		if rows = l.takeGrid(); rows > 0 {
			return rows
		}
		l.gridded = false
		l.marks.seek(l.position)
	}
	for rows < limit && l.position < len(l.data) {
		start := l.position
		count, end, err := l.splitLoosely(rows)
		l.count = count
		if l.isEmpty(l.data[start:end], count) {
			continue
		}
		l.starts, l.ends = append(l.starts, start), append(l.ends, end)
		if err == nil && count != l.width {
			err = connector.WrongWidth(count, l.width)
		}
		for c := count; c < l.width; c++ {
			l.fields[c*l.stride+rows] = column.Span(start, 0)
		}
		if err != nil {
			bad(rows, err)
		}
		rows++
	}
	return rows
}

// takeGrid moves past the grid's records, up to the first that is to be passed over, and counts them.
func (l *Lenient) takeGrid() int {
	data, origin, start := l.data, l.position, l.position
	for row := range l.grid.rows {
		next := origin + l.grid.next(row)
		end := next - 1
		if l.grid.returns && end > start && data[end-1] == '\r' {
			end--
		}
		c := data[start]
		if (c <= ' ' || c == l.dialect.Delimiter || c == l.dialect.Quote) && l.isEmpty(data[start:end], l.width) {
			break
		}
		l.starts, l.ends, start = append(l.starts, start), append(l.ends, end), next
	}
	l.position, l.count = start, l.width
	return len(l.starts)
}

func (l *Lenient) isEmpty(record []byte, fields int) bool {
	// With one column, an empty line is how a null is written.
	if fields == l.width && (l.keepEmpty || fields == 1) {
		return false
	}
	for len(record) > 0 {
		switch c := record[0]; {
		case c == l.dialect.Delimiter || c == ' ' || c == '\t' || c == '\r' || c == endOfFile:
			record = record[1:]
		case c == l.dialect.Quote && len(record) > 1 && record[1] == c && (len(record) == 2 || record[2] != c):
			record = record[2:]
		default:
			return false
		}
	}
	return true
}

// endOfFile is the byte with which some DOS programs end a file.
const endOfFile = 0x1a

// splitLoosely stores the next record's fields, counts them, and says where the record ends.
func (l *Lenient) splitLoosely(row int) (count, end int, err *sqlerr.Error) {
	data, start, delimiter := l.data, l.position, l.dialect.Delimiter
	for {
		start, count = l.splitPlainFields(row, start, count)
		end = l.marks.next()
		var field int64
		if end < len(data) && data[end] == l.dialect.Quote && data[end] != 0 && l.opens(data, end) {
			var fault *sqlerr.Error
			if field, end, fault = l.quotedField(end); fault != nil {
				err = fault
			}
		}
		for end < len(data) && data[end] != delimiter && data[end] != l.lineBreak {
			end = l.marks.next()
		}
		last := end == len(data) || data[end] != delimiter
		l.position = min(end+1, len(data))
		if last {
			for end > start && data[end-1] == '\r' {
				end--
			}
		}
		if field == 0 {
			field = column.Span(start, end-start)
		}
		if count < l.width {
			l.fields[count*l.stride+row] = field
			l.flags[count] |= field &^ spanBits
		}
		count++
		if last {
			return count, end, err
		}
		start = end + 1
	}
}

// quotedField returns the field whose quote opens at a position, and the mark after it.
func (l *Lenient) quotedField(open int) (field int64, next int, err *sqlerr.Error) {
	data, f := l.data, &l.dialect
	closing, doubled := l.closeQuote(open), false
	for next = l.marks.next(); next == closing+1 && next < len(data) && data[next] == f.Quote; next = l.marks.next() {
		closing, doubled = l.closeQuote(next), true
	}
	switch {
	case closing == len(data):
		l.open = true
		return 0, closing, ErrUnterminated
	case next < len(data) && data[next] == f.Quote, next > closing+1 && len(bytes.Trim(data[closing+1:next], " ")) > 0,
		next+1 < len(data) && data[next] == '\r' && l.lineBreak == '\n' && data[next+1] != '\n' && data[next+1] != '\r':
		return 0, next, errAfterQuote
	case doubled || f.Escape != f.Quote && bytes.IndexByte(data[open:closing], f.Escape) >= 0:
		return column.Span(open, closing+1-open) | encoded, next, nil
	}
	return column.Span(open+1, closing-open-1) | quoted, next, nil
}

// Text returns the batch's values of one field. An empty one without quotes is null.
func (l *Lenient) Text(field int) *column.Vector {
	if spans := l.column(field, len(l.ends)); l.spaced {
		for i, span := range spans {
			if at, length := column.SpanOffset(span&spanBits), column.SpanLength(span); span <= spanBits {
				rest := len(bytes.TrimLeft(l.data[at:at+length], " "))
				spans[i] = column.Span(at+length-rest, rest)
			}
		}
	}
	return l.text(field, len(l.ends), false, false)
}

// Record returns where a record of the batch starts and ends.
func (l *Lenient) Record(row int) (start, end int) { return l.starts[row], l.ends[row] }

// Next splits one record and returns as many of its fields as there is room for.
// A malformed record has none.
func (l *Lenient) Next() (fields []string, ok bool) {
	malformed := false
	if l.Split(1, func(_ int, err *sqlerr.Error) { malformed = err == errAfterQuote || err == ErrUnterminated }) == 0 {
		return nil, false
	}
	for c := 0; c < min(l.count, l.width) && !malformed; c++ {
		fields = append(fields, string(l.Text(c).Bytes(0)))
	}
	return slices.Clip(fields), true
}
