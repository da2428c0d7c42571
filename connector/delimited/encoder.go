package delimited

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

// Encoder writes rows as COPY TO does. It is used by one goroutine.
type Encoder struct {
	format  Format
	names   []string
	columns []encodedColumn
	// special marks the bytes that need quotes in CSV, or a backslash in text.
	special [256]bool
	value   []byte
}

type encodedColumn struct {
	text    format.Appender
	values  *column.Vector
	scratch column.Vector

	shortcut shortcut
	special  []uint64
	before   []remembered
}

// controls are the bytes that the text format spells as a backslash and one of controlLetters.
const (
	controls       = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
)

// NewEncoder returns an encoder for columns of these names and types.
func NewEncoder(f Format, names []string, types []column.Type) *Encoder {
	e := &Encoder{format: f, names: names, columns: make([]encodedColumn, len(types))}
	for i, t := range types {
		e.columns[i].text = format.Text(t, f.Style)
	}
	special := append([]byte(controls), '\\', f.Delimiter)
	if f.CSV {
		special = []byte{'\n', '\r', f.Quote, f.Delimiter}
	}
	for _, c := range special {
		e.special[c] = true
	}
	return e
}

// Header appends the line of column names, if the format has one.
func (e *Encoder) Header(dst []byte) []byte {
	if e.format.Header == NoHeader {
		return dst
	}
	for i, name := range e.names {
		if i > 0 {
			dst = append(dst, e.format.Delimiter)
		}
		dst = e.protect(append(dst, name...), len(dst), false)
	}
	return append(dst, '\n')
}

// Load makes rows, whose vectors may be of any form, the batch that AppendRow reads.
func (e *Encoder) Load(rows *column.Batch) {
	for i := range e.columns {
		c := &e.columns[i]
		c.values = rows.Columns[i].Flat(&c.scratch)
		if c.shortcut = e.shortcutFor(i); c.shortcut == asBytes {
			e.markSpecial(c)
		} else if c.shortcut == asBefore && c.before == nil {
			c.before = make([]remembered, rememberedWords)
		}
	}
}

// AppendRow appends one record of the loaded batch, with its line feed.
func (e *Encoder) AppendRow(dst []byte, row int) []byte {
	for i := range e.columns {
		if i > 0 {
			dst = append(dst, e.format.Delimiter)
		}
		c := &e.columns[i]
		switch word := c.values.Words[row]; {
		case c.values.IsNull(row):
			dst = append(dst, e.format.Null...)
		case c.shortcut == asDigits && uint64(word) < digitsBelow:
			dst = appendDigits(dst, uint64(word), uint(c.values.Scale))
		case c.shortcut == asBytes && c.isPlain(word):
			dst = append(dst, c.values.Bytes(row)...)
		case c.shortcut == asBytes:
			dst = e.appendMarked(dst, c, word)
		case c.shortcut == asIs:
			dst = c.text(dst, c.values, row)
		case c.shortcut == asBefore:
			dst = e.appendAsBefore(dst, c, row)
		default:
			dst = e.protect(c.text(dst, c.values, row), len(dst), flagged(e.format.ForceQuote, i))
		}
	}
	return append(dst, '\n')
}

// Trailer appends nothing, as the rows just end.
func (*Encoder) Trailer(dst []byte) []byte { return dst }

// protect rewrites the value at dst[start:] if it would not be read back as it is.
func (e *Encoder) protect(dst []byte, start int, forceQuote bool) []byte {
	value := dst[start:]
	needed := e.format.CSV &&
		(forceQuote || string(value) == e.format.Null || len(e.columns) == 1 && string(value) == endMarker)
	for i := 0; i < len(value) && !needed; i++ {
		needed = e.special[value[i]]
	}
	if !needed {
		return dst
	}
	e.value = append(e.value[:0], value...)
	if e.format.CSV {
		return e.appendQuoted(dst[:start], e.value)
	}
	return e.appendEscaped(dst[:start], e.value)
}

func (e *Encoder) appendQuoted(dst, value []byte) []byte {
	dst = append(dst, e.format.Quote)
	for _, c := range value {
		if c == e.format.Quote || c == e.format.Escape {
			dst = append(dst, e.format.Escape)
		}
		dst = append(dst, c)
	}
	return append(dst, e.format.Quote)
}

func (e *Encoder) appendEscaped(dst, value []byte) []byte {
	for _, c := range value {
		if e.special[c] {
			dst, c = append(dst, '\\'), translate(c, controls, controlLetters)
		}
		dst = append(dst, c)
	}
	return dst
}
