package function

import (
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// likePattern is a pattern cut at its percent signs. The parts have fixed lengths, so
// taking the first occurrence of each never loses a match and nothing backtracks.
type likePattern struct {
	source     string
	head, tail likePart
	middle     []likePart
	exact      bool   // there is no percent sign, and head is the whole pattern
	needle     []byte // the longest stretch of plain text in middle
	// danglingEscape says that the pattern matches just the strings that reach the
	// lone escape at the end of source, which is an error.
	danglingEscape bool
}

// likePart is a stretch without percent signs.
type likePart struct {
	text string // with anyCharacter for each underscore
	wild bool   // it has one
}

const anyCharacter = "\x00" // text never holds it

func compileLike(source string) *likePattern {
	p := &likePattern{source: source}
	var parts []likePart
	var text []byte
	endPart := func() {
		parts = append(parts, likePart{string(text), strings.Contains(string(text), anyCharacter)})
		text = text[:0]
	}
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '%':
			endPart()
		case c == '_':
			text = append(text, anyCharacter...)
		case c != '\\':
			text = append(text, c)
		case i+1 < len(source):
			i++
			text = append(text, source[i])
		default:
			text, p.danglingEscape = append(text, anyCharacter...), true
			endPart()
		}
	}
	endPart()
	p.head, p.exact = parts[0], len(parts) == 1
	if !p.exact {
		p.middle, p.tail = parts[1:len(parts)-1], parts[len(parts)-1]
	}
	for _, part := range p.middle {
		for plain := range strings.SplitSeq(part.text, anyCharacter) {
			if len(plain) > len(p.needle) {
				p.needle = []byte(plain)
			}
		}
	}
	return p
}

// cutPrefix matches the part at the start of s, and returns what follows.
func (p likePart) cutPrefix(s string) (string, bool) {
	if !p.wild {
		return strings.CutPrefix(s, p.text)
	}
	for i := range len(p.text) {
		switch {
		case s == "":
			return "", false
		case p.text[i] == anyCharacter[0]:
			s = s[column.CharOffset(s, 1):]
		case p.text[i] == s[0]:
			s = s[1:]
		default:
			return "", false
		}
	}
	return s, true
}

// cutSuffix matches the part at the end of s, and returns what comes before.
func (p likePart) cutSuffix(s string) (string, bool) {
	if !p.wild {
		return strings.CutSuffix(s, p.text)
	}
	start := charOffsetFromEnd(s, utf8.RuneCountInString(p.text))
	_, ok := p.cutPrefix(s[start:])
	return s[:start], ok
}

// cutFirst finds the part in s, and returns what follows.
func (p likePart) cutFirst(s string) (string, bool) {
	if !p.wild {
		_, rest, ok := strings.Cut(s, p.text)
		return rest, ok
	}
	for start := range s {
		if rest, ok := p.cutPrefix(s[start:]); ok {
			return rest, true
		}
	}
	return "", false
}

func (p *likePattern) match(s string) bool {
	s, ok := p.head.cutPrefix(s)
	if !ok || p.exact {
		return ok && s == ""
	}
	s, ok = p.tail.cutSuffix(s)
	for i := 0; ok && i < len(p.middle); i++ {
		s, ok = p.middle[i].cutFirst(s)
	}
	return ok
}

func (p *likePattern) matchAll(subjects *column.Vector, out []int64) {
	plain := !p.exact && len(p.middle) == 0 && !p.head.wild && !p.tail.wild
	switch {
	case plain && p.tail.text == "":
		for i := range out {
			out[i] = simd.Bit(strings.HasPrefix(subjects.Text(i), p.head.text))
		}
	case plain && p.head.text == "":
		for i := range out {
			out[i] = simd.Bit(strings.HasSuffix(subjects.Text(i), p.tail.text))
		}
	case len(p.needle) > 0 && p.head.text == "" && spansAscendDensely(subjects.Words):
		p.searchBuffer(subjects, out)
	default:
		for i := range out {
			out[i] = simd.Bit(p.match(subjects.Text(i)))
		}
	}
}

func spanEnd(span int64) int { return column.SpanOffset(span) + column.SpanLength(span) }

// spansAscendDensely reports whether spans follow each other without overlap, and
// closely enough that searching the gaps too costs less than a search for each.
func spansAscendDensely(spans []int64) bool {
	const affordableGap = 128
	end, gaps, negative := column.SpanOffset(spans[0]), 0, 0
	for _, span := range spans {
		gap := column.SpanOffset(span) - end
		end, gaps, negative = spanEnd(span), gaps+gap, negative|gap
	}
	return negative >= 0 && gaps <= affordableGap*len(spans)
}

// searchBuffer looks for the needle across rows, and matches only those that hold it.
func (p *likePattern) searchBuffer(subjects *column.Vector, out []int64) {
	clear(out)
	spans := subjects.Words
	data := subjects.Data[:spanEnd(spans[len(spans)-1])]
	needleSuffices := len(p.middle) == 1 && !p.middle[0].wild && p.tail.text == ""
	for row := 0; row < len(spans); {
		from := column.SpanOffset(spans[row])
		found := simd.Index(data[from:], p.needle)
		if found < 0 {
			return
		}
		found += from
		for spanEnd(spans[row]) < found+len(p.needle) {
			row++
		}
		if column.SpanOffset(spans[row]) <= found {
			out[row] = simd.Bit(needleSuffices || p.match(subjects.Text(row)))
			row++
		}
	}
}
