package column

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// arrays converts arrays of one type, by way of its elements' codec.
type arrays struct {
	ArrayReader
	element Type
	codec   Codec
	// fields has the elements of the array that is being parsed.
	fields  Vector
	scratch []byte
}

func arrayCodec(t Type, style *datetime.Style) Codec {
	a := &arrays{element: t.Element(), codec: t.Element().Codec(style)}
	return Codec{EachSpan(a.parseText), EachSpan(a.parseBinary), a.appendText, a.appendBinary}
}

func (a *arrays) appendText(dst []byte, v *Vector, row int) []byte {
	a.read(a.element.Bare(), v.Bytes(row))
	if slices.ContainsFunc(a.Shape, func(d Dimension) bool { return d.Lower != 1 }) {
		dst = append(a.Shape.AppendBounds(dst), '=')
	}
	return a.Shape.appendNested(dst, '{', '}', func(dst []byte, i int) []byte {
		if a.Elements.IsNull(i) {
			return append(dst, "NULL"...)
		}
		a.scratch = a.codec.Text(a.scratch[:0], &a.Elements, i)
		return AppendArrayElement(dst, a.scratch)
	})
}

// AppendArrayElement appends the text form of an element, in quotes if an array's text form needs them.
func AppendArrayElement(dst, text []byte) []byte {
	if len(text) > 0 && !hasArraySyntax(text) && !bytes.EqualFold(text, []byte("null")) {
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

// arraySyntax marks the bytes that mean something in an array's text form.
var arraySyntax = func() (marked [256]bool) {
	for _, c := range []byte(`{},"\` + whitespace) {
		marked[c] = true
	}
	return marked
}()

func hasArraySyntax(text []byte) bool {
	return slices.ContainsFunc(text, func(c byte) bool { return arraySyntax[c] })
}

func (a *arrays) appendBinary(dst []byte, v *Vector, row int) []byte {
	a.read(a.element.Bare(), v.Bytes(row))
	return a.send(dst)
}

// send appends the binary form of the array that was read last.
func (a *arrays) send(dst []byte) []byte {
	be := binary.BigEndian
	dst = be.AppendUint32(dst, uint32(len(a.Shape)))
	dst = be.AppendUint32(dst, uint32(min(len(a.Elements.Nulls), 1)))
	dst = be.AppendUint32(dst, a.element.OID())
	for _, d := range a.Shape {
		dst = be.AppendUint32(be.AppendUint32(dst, uint32(d.Length)), uint32(d.Lower))
	}
	for i := range a.Elements.Words {
		dst = be.AppendUint32(dst, ^uint32(0))
		if start := len(dst); !a.Elements.IsNull(i) {
			dst = a.codec.Binary(dst, &a.Elements, i)
			be.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}

// pushField adds a row whose bytes lie in Data from start on.
func (v *Vector) pushField(start int, null bool) {
	v.Nulls = append(v.EnsureNulls(), null)
	v.Words = append(v.Words, Span(start, len(v.Data)-start))
}

// finish parses the fields and appends the array of them, in the Shape.
func (a *arrays) finish(dst []byte, parse Parser) ([]byte, error) {
	if _, err := parse.Into(a.element, &a.fields, &a.Elements); err != nil {
		return nil, err
	}
	return AppendArray(a.Shape.AppendHeader(dst), &a.Elements, 0, a.Elements.Len()), nil
}

func (a *arrays) parseBinary(dst []byte, _ Type, s string) ([]byte, error) {
	if err := a.receive(s); err != nil {
		return nil, err
	}
	return a.finish(dst, a.codec.ParseBinary)
}

// receive sets the Shape and the fields from a binary form.
func (a *arrays) receive(s string) error {
	s, err := a.receiveShape(s)
	if err != nil {
		return err
	}
	a.fields.Reset(Text.Type(), 0)
	for range a.Shape.Count() {
		if len(s) < 4 {
			return errShortBinary
		}
		length, start := int(bigEndian(s[:4])), len(a.fields.Data)
		s = s[4:]
		if length < -1 || length > len(s) {
			return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "insufficient data left in message")
		}
		if length > 0 {
			a.fields.Data, s = append(a.fields.Data, s[:length]...), s[length:]
		}
		a.fields.pushField(start, length < 0)
	}
	if s != "" {
		return errLongBinary
	}
	return nil
}

func (a *arrays) receiveShape(s string) (rest string, err error) {
	const fixedBytes = 12
	if len(s) < fixedBytes {
		return "", errShortBinary
	}
	dimensions, flags, oid := int(bigEndian(s[:4])), bigEndian(s[4:8]), uint32(bigEndian(s[8:fixedBytes]))
	switch {
	case dimensions < 0:
		return "", sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid number of dimensions: %d", dimensions)
	case dimensions > MaxDimensions:
		return "", CheckDimensions(dimensions)
	case flags != 0 && flags != 1:
		return "", sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid array flags")
	case oid != a.element.OID():
		return "", sqlerr.New(sqlerr.DatatypeMismatch,
			"binary data has array element type %d instead of expected %d (%s)", oid, a.element.OID(), a.element.Bare())
	case len(s) < fixedBytes+dimensionBytes*dimensions:
		return "", errShortBinary
	}
	a.Shape, s = a.Shape[:0], s[fixedBytes:]
	for range dimensions {
		a.Shape = append(a.Shape, Dimension{int32(bigEndian(s[:4])), int32(bigEndian(s[4:dimensionBytes]))})
		s = s[dimensionBytes:]
	}
	return s, a.Shape.Check()
}
