package delimited

import (
	"bytes"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// grid splits regular records without visiting their fields: records whose quotes enclose whole
// fields, and which all have the right number of those. It finds the separators of 64 bytes at a
// time, and a column's spans are made only if they are asked for.
type grid struct {
	// data starts with the batch. ends has where each field of it ends, row after row.
	data        []byte
	ends        []int32
	width, rows int
	// quotes and returns say that the batch may have quoted fields, and lines that end in CRLF.
	quotes, returns bool
	quote           byte
	mask            []uint64
}

// gridWindow is how much is searched at a time.
const gridWindow = 2 << 10

// split makes the batch up to limit regular records from the start of data, which may be none.
// It returns how far it has searched.
func (g *grid) split(s simd.Records, data []byte, width, limit int) (searched int) {
	g.data, g.width, g.rows, g.mask = data, width, 0, g.mask[:0]
	for regular := true; regular && searched < len(data) && s.Breaks < limit; searched += gridWindow {
		g.mask, regular = s.AppendEnds(g.mask, data[searched:min(searched+gridWindow, len(data))])
	}
	g.ends = simd.MaskToRows(g.ends, g.mask)
	g.quotes, g.returns = s.Seen()
	if s.Breaks*width > len(g.ends) {
		return searched
	}
	// If every record's last field ends at a line break, there is none left for another field.
	for last := width - 1; last < s.Breaks*width; last += width {
		if data[g.ends[last]] != '\n' {
			return searched
		}
	}
	g.rows = min(s.Breaks, limit)
	return searched
}

// next returns where the record after a row starts.
func (g *grid) next(row int) int { return int(g.ends[(row+1)*g.width-1]) + 1 }

// written fills spans with the first rows of a column as they are written, counting from the start of the batch.
// It returns the length of the shortest, and whether any is in quotes.
func (g *grid) written(spans []int64, c int) (shortest int, isQuoted bool) {
	if len(spans) == 0 {
		return 0, false
	}
	data, width, start := g.data, g.width, 0
	if c > 0 {
		start = int(g.ends[c-1]) + 1
	}
	spans[0] = column.Span(start, int(g.ends[c])-start)
	shortest, isQuoted = spansBetween(spans[1:], g.ends[min(c+width-1, len(g.ends)):], width, data, g.quote)
	shortest, isQuoted = min(shortest, column.SpanLength(spans[0])), isQuoted || data[start] == g.quote
	if c == width-1 && g.returns {
		for row, span := range spans {
			if length := column.SpanLength(span); length > 0 && data[column.SpanOffset(span)+length-1] == '\r' {
				spans[row], shortest = span-1, min(shortest, length-1)
			}
		}
	}
	return shortest, g.quotes && isQuoted
}

// spansBetween sets each span to what lies between two ends, of which the next pair is stride further on.
// It is kept apart so that its loop has all the registers.
//
//go:noinline
func spansBetween(spans []int64, ends []int32, stride int, data []byte, quote byte) (shortest int, isQuoted bool) {
	shortest, at := len(data), 0
	for row := range spans {
		after := ends[at+1]
		start := int(ends[at]) + 1
		length := int(after) - start
		if data[start] == quote {
			isQuoted = true
		}
		spans[row], shortest, at = column.Span(start, length), min(shortest, length), at+stride
	}
	return shortest, isQuoted
}

// toFields turns written spans into the fields of a block in which the batch starts at
// origin, and returns the union of their flags.
func (g *grid) toFields(fields, spans []int64, origin int) (flags int64) {
	for row, span := range spans {
		if at, length := column.SpanOffset(span), column.SpanLength(span); g.quotes && g.data[at] == g.quote {
			if bytes.IndexByte(g.data[at+1:at+length-1], g.quote) < 0 {
				span = column.Span(at+1, length-2) | quoted
			} else {
				span |= encoded
			}
		}
		fields[row], flags = span+column.Span(origin, 0), flags|span
	}
	return flags &^ spanBits
}
