package delimited

import (
	"bytes"
	"math/bits"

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

	separators []uint64
	masks      [gridWindow / 64][4]uint64
}

// gridWindow is how much is searched at a time.
const gridWindow = 4 << 10

// regularity is what a grid takes for regular, besides what it says of itself.
type regularity struct {
	delimiter, protector byte
	// quoting says that the protector is a quote that is escaped by doubling. Any other is irregular.
	quoting bool
	// ending is lf or crlf, or empty if lines may end in either.
	ending lineEnding
}

// scan is a search's state between two words. Each field but the last three is 1 or 0, for the byte before the next word.
type scan struct {
	inside, opener, closing, carriageReturn uint64
	quotes, returns                         uint64
	breaks                                  int
}

// startOfRecord is the state in which a search begins.
var startOfRecord = scan{opener: 1}

// window turns the masks of the delimiter, the line feed, the protector and the carriage return
// into that of the separators. It returns how many words it has done, of which the last is cut short if it is irregular.
// The second of each word's masks is left with the line feeds that end records.
func (s *scan) window(r *regularity, masks [][4]uint64, separators []uint64) (words int, regular bool) {
	var noQuotes, noReturns, needsReturns uint64
	if !r.quoting {
		noQuotes = ^uint64(0)
	}
	switch r.ending {
	case lf:
		noReturns = ^uint64(0)
	case crlf:
		needsReturns = ^uint64(0)
	}
	separators = separators[:len(masks)]
	for i := range masks {
		m := &masks[i]
		found, breaks, quotes, returns := m[0]|m[1], m[1], m[2], m[3]
		if quotes|returns|s.inside|s.closing|s.carriageReturn|needsReturns == 0 {
			separators[i], s.opener, s.breaks = found, found>>63, s.breaks+bits.OnesCount64(breaks)
			continue
		}
		inside := runningParity(quotes) ^ -s.inside // from each opening quote up to its closing one
		opening, closing := quotes&inside, quotes&^inside
		found, breaks, returns = found&^inside, breaks&^inside, returns&^inside
		afterReturn := returns<<1 | s.carriageReturn
		irregular := opening&^((found|closing)<<1|s.opener) | (closing<<1|s.closing)&^(found|returns|opening) |
			afterReturn&^breaks | breaks&^afterReturn&needsReturns | returns&noReturns | quotes&noQuotes
		before := irregular&-irregular - 1
		separators[i], m[1] = found&before, breaks&before
		s.inside, s.opener, s.closing, s.carriageReturn = inside>>63, (found|closing)>>63, closing>>63, returns>>63
		s.quotes, s.returns, s.breaks = s.quotes|quotes, s.returns|returns, s.breaks+bits.OnesCount64(m[1])
		if irregular != 0 {
			return i + 1, false
		}
	}
	return len(masks), true
}

// runningParity sets each bit to whether an odd number of those up to it are set.
func runningParity(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// search takes the next window of data, and adds its separators.
func (g *grid) search(s *scan, r *regularity, data []byte) (masks [][4]uint64, regular bool) {
	masks = g.masks[:simd.MaskWords(min(len(data), gridWindow))]
	simd.ByteMasks(masks, data[:min(len(data), gridWindow)], [4]byte{r.delimiter, '\n', r.protector, '\r'})
	at := len(g.separators)
	g.separators = append(g.separators, make([]uint64, len(masks))...)
	words, regular := s.window(r, masks, g.separators[at:])
	g.separators = g.separators[:at+words]
	return masks[:words], regular
}

// split makes the batch up to limit regular records from the start of data, which may be none.
// It returns how far it has searched.
func (g *grid) split(r *regularity, data []byte, width, limit int) (searched int) {
	s := startOfRecord
	g.separators = g.separators[:0]
	for regular := true; regular && searched < len(data) && s.breaks < limit; searched += gridWindow {
		_, regular = g.search(&s, r, data[searched:])
	}
	g.data, g.width, g.rows, g.quote = data, width, 0, r.protector
	g.ends, g.quotes, g.returns = simd.MaskToRows(g.ends, g.separators), s.quotes != 0, s.returns != 0
	if s.breaks*width > len(g.ends) {
		return searched
	}
	// If every record's last field ends at a line break, there is none left for another field.
	for last := width - 1; last < s.breaks*width; last += width {
		if data[g.ends[last]] != '\n' {
			return searched
		}
	}
	g.rows = min(s.breaks, limit)
	return searched
}

// whole returns how much of data is regular records with their line breaks, and whether the rest starts like one.
func (g *grid) whole(r *regularity, data []byte) (length int, regular bool) {
	s := startOfRecord
	for at := 0; at < len(data); at += gridWindow {
		g.separators = g.separators[:0]
		masks, regular := g.search(&s, r, data[at:])
		for i := len(masks) - 1; i >= 0; i-- {
			if masks[i][1] != 0 {
				length = at + 64*i + bits.Len64(masks[i][1])
				break
			}
		}
		if !regular {
			return length, false
		}
	}
	return length, true
}

// next returns where the record after a row starts.
func (g *grid) next(row int) int { return int(g.ends[(row+1)*g.width-1]) + 1 }

// written fills spans with the first rows of a column as they are written, counting from the start of the batch.
// It returns the length of the shortest.
func (g *grid) written(spans []int64, c int) (shortest int) {
	if len(spans) == 0 {
		return 0
	}
	ends, width, start := g.ends, g.width, 0
	if c > 0 {
		start = int(ends[c-1]) + 1
	}
	shortest = int(ends[c]) - start
	spans[0] = column.Span(start, shortest)
	for row, at := 1, c+width; row < len(spans); row, at = row+1, at+width {
		start := int(ends[at-1]) + 1
		length := int(ends[at]) - start
		spans[row], shortest = column.Span(start, length), min(shortest, length)
	}
	if c == width-1 && g.returns {
		for row, span := range spans {
			if length := column.SpanLength(span); length > 0 && g.data[column.SpanOffset(span)+length-1] == '\r' {
				spans[row], shortest = span-1, min(shortest, length-1)
			}
		}
	}
	return shortest
}

// isQuoted reports whether any of the written fields is in quotes.
func (g *grid) isQuoted(spans []int64) bool {
	if !g.quotes {
		return false
	}
	data, quote := g.data, g.quote
	for _, span := range spans {
		if data[column.SpanOffset(span)] == quote {
			return true
		}
	}
	return false
}

// toFields turns written spans into the fields of a block in which the batch starts at origin, and returns the union of their flags.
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
