package column

import (
	"bytes"
	"encoding/binary"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ErrDimensions refuses an array of arrays.
var ErrDimensions = sqlerr.Unsupported("an array of more than one dimension")

var errLowerBound = sqlerr.Unsupported("an array whose lower bound is not 1")

// arrays converts arrays of one type, by way of its elements' codec.
type arrays struct {
	element          Type
	codec            Codec
	fields, elements Vector
	scratch          []byte
}

func arrayCodec(t Type, style *datetime.Style) Codec {
	a := &arrays{element: t.Element(), codec: t.Element().Codec(style)}
	return Codec{EachSpan(a.parseText), EachSpan(a.parseBinary), a.appendText, a.appendBinary}
}

func (a *arrays) appendText(dst []byte, v *Vector, row int) []byte {
	readArray(a.element.Bare(), v.Bytes(row), &a.elements)
	dst = append(dst, '{')
	for i := range a.elements.Words {
		if i > 0 {
			dst = append(dst, ',')
		}
		if a.elements.IsNull(i) {
			dst = append(dst, "NULL"...)
			continue
		}
		a.scratch = a.codec.Text(a.scratch[:0], &a.elements, i)
		dst = AppendArrayElement(dst, a.scratch)
	}
	return append(dst, '}')
}

// AppendArrayElement appends the text form of an element, in quotes if an array's text form needs them.
func AppendArrayElement(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, `{},"\`+whitespace) && !bytes.EqualFold(text, []byte("null")) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func (a *arrays) appendBinary(dst []byte, v *Vector, row int) []byte {
	be := binary.BigEndian
	readArray(a.element.Bare(), v.Bytes(row), &a.elements)
	count, hasNulls := uint32(a.elements.Len()), uint32(min(len(a.elements.Nulls), 1))
	dst = be.AppendUint32(be.AppendUint32(be.AppendUint32(dst, min(count, 1)), hasNulls), a.element.OID())
	if count > 0 {
		dst = be.AppendUint32(be.AppendUint32(dst, count), 1)
	}
	for i := range a.elements.Words {
		dst = be.AppendUint32(dst, ^uint32(0))
		if start := len(dst); !a.elements.IsNull(i) {
			dst = a.codec.Binary(dst, &a.elements, i)
			be.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}

// addField ends a field whose bytes lie in fields.Data from start on.
func (a *arrays) addField(start int, null bool) {
	f := &a.fields
	f.Nulls = append(f.EnsureNulls(), null)
	f.Words = append(f.Words, Span(start, len(f.Data)-start))
}

// finish parses the fields and appends the array of them.
func (a *arrays) finish(dst []byte, parse Parser) ([]byte, error) {
	if _, err := parse.Into(a.element, &a.fields, &a.elements); err != nil {
		return nil, err
	}
	return AppendArray(dst, &a.elements, 0, a.elements.Len()), nil
}

func (a *arrays) parseBinary(dst []byte, _ Type, s string) ([]byte, error) {
	count, s, err := a.binaryHeader(s)
	if err != nil {
		return nil, err
	}
	a.fields.Reset(Text.Type(), 0)
	for range count {
		if len(s) < 4 {
			return nil, errShortBinary
		}
		length, start := int(bigEndian(s[:4])), len(a.fields.Data)
		if s = s[4:]; length < -1 || length > len(s) {
			return nil, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "insufficient data left in message")
		}
		if length > 0 {
			a.fields.Data, s = append(a.fields.Data, s[:length]...), s[length:]
		}
		a.addField(start, length < 0)
	}
	if s != "" {
		return nil, errLongBinary
	}
	return a.finish(dst, a.codec.ParseBinary)
}

func (a *arrays) binaryHeader(s string) (count int64, rest string, err error) {
	if len(s) < 12 {
		return 0, "", errShortBinary
	}
	switch dimensions, oid := bigEndian(s[:4]), uint32(bigEndian(s[8:12])); {
	case dimensions < 0:
		return 0, "", sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid number of dimensions: %d", dimensions)
	case oid != a.element.OID():
		return 0, "", sqlerr.New(sqlerr.DatatypeMismatch,
			"binary data has array element type %d instead of expected %d (%s)", oid, a.element.OID(), a.element.Bare())
	case dimensions == 0:
		return 0, s[12:], nil
	case dimensions > 1:
		return 0, "", ErrDimensions
	case len(s) < 20:
		return 0, "", errShortBinary
	}
	switch count = bigEndian(s[12:16]); {
	case count < 0:
		return 0, "", errLongBinary
	case count > 0 && bigEndian(s[16:20]) != 1:
		return 0, "", errLowerBound
	}
	return count, s[20:], nil
}
