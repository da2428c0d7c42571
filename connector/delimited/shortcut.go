package delimited

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// shortcut is a way to write the values of one column of a batch without looking at each of their bytes.
type shortcut uint8

const (
	noShortcut shortcut = iota
	// asDigits is for integers and scaled numerics, of which none needs protecting.
	asDigits
	// asBytes is for strings, whose special bytes are found for the whole batch at once.
	asBytes
	// asBefore is for a type with few values, whose last forms are remembered.
	asBefore
	// asIs is for a type whose forms need no protecting.
	asIs
)

const rememberedWords = 4096

// remembered is the written form of a word. It has no length until it is set.
type remembered struct {
	word   int64
	text   [15]byte
	length uint8
}

// shortcutFor picks the shortcut for the loaded values of a column.
func (e *Encoder) shortcutFor(i int) shortcut {
	const numberBytes = "-.0123456789"
	f, v := &e.format, e.columns[i].values
	switch kind := v.Type.Kind; {
	case v.Type.IsArray() || flagged(f.ForceQuote, i):
	case kind == column.Date:
		return asBefore
	case kind.IsInteger() && v.Scale == 0 || kind == column.Numeric && !v.Spans && uint(v.Scale) < 8:
		if (f.Null == "" || strings.Trim(f.Null, numberBytes) != "") &&
			!slices.ContainsFunc([]byte(numberBytes), func(c byte) bool { return e.special[c] }) {
			return asDigits
		}
	case kind.IsFloat(), kind == column.Numeric, kind == column.Bool, kind == column.Timestamp, kind == column.UUID:
		// No such form is empty, or has one of these.
		const usual = ",;|\t\""
		if (f.Null == "" || f.Null == `\N`) && strings.IndexByte(usual, f.Delimiter) >= 0 &&
			(!f.CSV || f.Quote == '"') {
			return asIs
		}
	case kind.IsString() && f.CSV && f.Null == "" && len(e.columns) > 1 && isDense(v):
		return asBytes
	}
	return noShortcut
}

// isDense reports whether looking at all of a vector's data is faster than at each of its values.
func isDense(v *column.Vector) bool {
	const speedUp = 16
	total := 0
	for _, span := range v.Words {
		total += column.SpanLength(span) + 1
	}
	return len(v.Data) <= speedUp*total
}

// markSpecial sets a bit for each byte of a CSV column's data that needs quotes.
func (e *Encoder) markSpecial(c *encodedColumn) {
	words := simd.MaskWords(len(c.values.Data))
	c.special = slices.Grow(c.special[:0], words+1)[:words+1]
	simd.ByteMask(c.special, c.values.Data, '\n', '\r', e.format.Quote, e.format.Delimiter)
}

// isPlain reports whether a span is sure to be neither empty nor special.
func (c *encodedColumn) isPlain(span int64) bool {
	at, length := uint(column.SpanOffset(span)), uint(column.SpanLength(span))
	return length-1 < 64 && (c.special[at/64]>>(at%64)|c.special[at/64+1]<<(64-at%64))<<(64-length) == 0
}

// appendMarked appends a string in quotes if it needs them.
func (e *Encoder) appendMarked(dst []byte, c *encodedColumn, span int64) []byte {
	at, end := column.SpanOffset(span), column.SpanOffset(span)+column.SpanLength(span)
	value, quote := c.values.Data[at:end], e.format.Quote
	switch {
	case at < end && !c.hasSpecial(at, end):
		return append(dst, value...)
	case e.format.Escape != quote:
		return e.appendQuoted(dst, value)
	}
	for dst = append(dst, quote); ; {
		next := bytes.IndexByte(value, quote)
		if next < 0 {
			return append(append(dst, value...), quote)
		}
		dst, value = append(append(dst, value[:next+1]...), quote), value[next+1:]
	}
}

// hasSpecial reports whether any byte of the data from one position up to another is special.
func (c *encodedColumn) hasSpecial(at, end int) bool {
	for ; at < end; at = at | 63 + 1 {
		if found := c.special[at/64] >> (at % 64); found != 0 {
			return at+bits.TrailingZeros64(found) < end
		}
	}
	return false
}

func (e *Encoder) appendAsBefore(dst []byte, c *encodedColumn, row int) []byte {
	word, start := c.values.Words[row], len(dst)
	known := &c.before[uint64(word)%rememberedWords]
	if known.word == word && known.length > 0 {
		dst = slices.Grow(dst, len(known.text))
		*(*[15]byte)(dst[start : start+15]) = known.text
		return dst[:start+int(known.length)]
	}
	if dst = e.protect(c.text(dst, c.values, row), start, false); len(dst)-start <= len(known.text) {
		known.word, known.length = word, uint8(copy(known.text[:], dst[start:]))
	}
	return dst
}

// digitsBelow bounds the numbers that appendDigits takes.
const digitsBelow = 1e8

// appendDigits appends n with a point before its last scale digits, of which there are fewer than eight.
func appendDigits(dst []byte, n uint64, scale uint) []byte {
	// Each step halves the digits that a lane of the word holds.
	fours := n/10000 | n%10000<<32
	high := fours * 10486 >> 20 & 0x7f0000007f
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0xf000f000f000f
	digits := high | (twos-10*high)<<8

	zeros := min(uint(bits.TrailingZeros64(digits))/8, 7-scale)
	digits |= 0x3030303030303030
	at := uint(len(dst))
	dst = binary.LittleEndian.AppendUint64(dst, digits>>(8*zeros))[:at+8-zeros-scale]
	if scale == 0 {
		return dst
	}
	return binary.LittleEndian.AppendUint64(append(dst, '.'), digits>>(64-8*scale))[:at+9-zeros]
}
