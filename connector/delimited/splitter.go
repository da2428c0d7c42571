package delimited

import (
	"bytes"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// A field is a span of the block with these flags above it.
const (
	// quoted says that the span is what stood between two quotes.
	quoted int64 = 1 << (61 + iota)
	// encoded says that the span is the field as written, and has to be decoded.
	encoded

	spanBits = quoted - 1
)

// splitter cuts a block into records and fields.
type splitter struct {
	format *Format
	width  int
	block
	marks marks
	// position is where the next record starts.
	position int

	// fields holds a batch, column after column, stride apart.
	fields []int64
	stride int
	// flags has the union of each column's flags.
	flags []int64
	// starts has where each record of the batch starts, and then where the last ends.
	starts []int

	// grid has the batch in place of fields if gridded is set. It is not tried again before gridFrom.
	grid     grid
	gridded  bool
	gridFrom int
}

// malformed describes a record that could not be split into the right number of fields.
type malformed struct {
	fields int
	err    *sqlerr.Error // nil if the number is all that is wrong
}

func (s *splitter) reset(b block) {
	s.block, s.position, s.gridded, s.gridFrom = b, 0, false, 0
	s.marks.reset(b.data, s.format)
}

// regularity returns what the grid may split, where lines have the given ending, or either if that is empty.
func (s *splitter) regularity(ending lineEnding) simd.Records {
	f := s.format
	s.grid.quote = f.protector()
	return simd.NewRecords(f.Delimiter, s.grid.quote,
		simd.Strictness{NoQuotes: !f.CSV || f.Quote == 0, NoReturns: ending == lf, NeedsReturns: ending == crlf})
}

// fitsGrid reports whether the only way in which a quote is escaped is by another.
func (f *Format) fitsGrid() bool { return !f.CSV || f.Quote == 0 || f.Escape == f.Quote }

// splitGrid makes the batch up to limit regular records, and reports whether it has found any.
// The caller moves past them.
func (s *splitter) splitGrid(limit int, ending lineEnding) bool {
	wasGridded := s.gridded
	s.gridded = limit > 1 && s.width > 0 && s.position >= s.gridFrom && ending != cr && s.format.fitsGrid()
	if s.gridded {
		searched := s.grid.split(s.regularity(ending), s.data[s.position:], s.width, limit)
		s.gridded = s.grid.rows > 0
		if !s.gridded {
			s.gridFrom = s.position + searched
		}
	}
	if wasGridded && !s.gridded {
		s.marks.seek(s.position)
	}
	return s.gridded
}

func (s *splitter) column(c, rows int) []int64 { return s.fields[c*s.stride:][:rows] }

// split splits up to limit records, and returns how many were good. If it stops at
// a bad one, the fields that this has are in the batch's next row.
func (s *splitter) split(limit int) (rows int, bad *malformed) {
	s.begin(limit)
	s.starts = append(s.starts[:0], s.position)
	if s.splitGrid(limit, s.ending) {
		for row := range s.grid.rows {
			s.starts = append(s.starts, s.position+s.grid.next(row))
		}
		s.position = s.starts[s.grid.rows]
		return s.grid.rows, nil
	}
	for ; rows < limit && s.position < len(s.data); rows++ {
		fields, err := s.splitRecord(rows)
		s.starts = append(s.starts, s.position)
		if err != nil || fields != s.width && (s.width > 0 || len(s.record(rows)) > 0) {
			return rows, &malformed{fields, err}
		}
	}
	return rows, nil
}

// begin makes room for a batch of up to limit records.
func (s *splitter) begin(limit int) {
	const stagger = 8 // keeps the columns from competing for the same lines of the cache
	s.stride = min(limit, len(s.data)) + stagger
	s.fields = slices.Grow(s.fields[:0], s.width*s.stride)[:s.width*s.stride]
	s.flags = append(s.flags[:0], make([]int64, s.width)...)
}

// record returns a record of the batch as it was written, without its ending.
func (s *splitter) record(row int) []byte {
	return bytes.TrimSuffix(s.data[s.starts[row]:s.starts[row+1]], []byte(s.ending))
}

// splitRecord stores the next record's fields, as many as there is room for, and counts them.
func (s *splitter) splitRecord(row int) (count int, err *sqlerr.Error) {
	data, start, delimiter := s.data, s.position, s.format.Delimiter
	for {
		start, count = s.splitPlainFields(row, start, count)
		end := s.marks.next()
		field := column.Span(start, end-start)
		if end < len(data) && data[end] == s.marks.protector {
			if field, end, err = s.protectedField(start, end); err != nil {
				s.position = end
				return count, err
			}
		}
		if count < s.width {
			s.fields[count*s.stride+row] = field
			s.flags[count] |= field &^ spanBits
		}
		count++
		if end == len(data) || data[end] != delimiter {
			return count, s.endRecord(end)
		}
		start = end + 1
	}
}

// splitPlainFields is splitRecord's fast path. It takes the fields that are in the
// window, have no other mark than their delimiter, and have a column.
func (s *splitter) splitPlainFields(row, start, count int) (newStart, newCount int) {
	m := &s.marks
	data, base, delimiter := m.data, m.base, m.delimiter
	fields, stride := s.fields, s.stride
	slot, taken := count*stride+row, 0
	for _, offset := range m.found[m.used:] {
		end := base + int(offset)
		if uint(end) >= uint(len(data)) || data[end] != delimiter || uint(slot) >= uint(len(fields)) {
			break
		}
		fields[slot] = column.Span(start, end-start)
		start, slot, taken = end+1, slot+stride, taken+1
	}
	m.used += taken
	return start, count + taken
}

// protectedField finishes a field whose first quote or backslash is at first.
func (s *splitter) protectedField(start, first int) (field int64, end int, err *sqlerr.Error) {
	data, f := s.data, s.format
	sections, closing := 0, 0
	for end = first; end < len(data) && data[end] == s.marks.protector; end = s.marks.next() {
		sections++
		if f.CSV {
			if closing = s.closeQuote(end); closing == len(data) {
				return 0, closing, ErrUnterminated
			}
		} else if end+1 < len(data) {
			if data[end+1] == '.' {
				return 0, end + len(endMarker), s.strayMarker(end)
			}
			s.marks.skip(end + 1)
		}
	}
	if f.CSV && sections == 1 && first == start && closing == end-1 &&
		(f.Escape == f.Quote || bytes.IndexByte(data[start:end], f.Escape) < 0) {
		return column.Span(start+1, closing-start-1) | quoted, end, nil
	}
	return column.Span(start, end-start) | encoded, end, nil
}

// closeQuote is Format.closingQuote by way of the marks.
func (s *splitter) closeQuote(open int) int {
	for {
		at := s.marks.next()
		if at == len(s.data) || s.data[at] == s.format.Quote && s.format.closes(s.data, open, at) {
			return at
		}
	}
}

// endRecord moves past the line break at end, which must be of the input's kind.
func (s *splitter) endRecord(end int) *sqlerr.Error {
	s.position = end
	switch rest := s.data[end:]; {
	case len(rest) == 0:
		return nil
	case rest[0] != s.ending[0] || s.ending == crlf && (len(rest) == 1 || rest[1] != '\n'):
		return s.format.strayBreak(rest[0])
	case s.ending == crlf:
		s.marks.next()
	}
	s.position += len(s.ending)
	return nil
}

// strayMarker refuses an end marker that did not end the input.
func (s *splitter) strayMarker(at int) *sqlerr.Error {
	rest := s.data[at+len(endMarker):]
	if len(rest) > 0 && (rest[0] == '\n' || rest[0] == '\r') && !bytes.HasPrefix(rest, []byte(s.ending)) {
		return errMarkerEnding
	}
	return errMarkerNotAlone
}
