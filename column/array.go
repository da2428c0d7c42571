package column

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/tutti-sql/tutti/column/decimal"
)

// An array's span is its elements one after another, so the empty span is the
// empty array. Each element starts with a tag. After tagValue comes
//
//	a word     as 8 big-endian bytes with the sign bit flipped,
//	a string   as its bytes and a zero, or
//	any other  span, and every numeric, as a uvarint length and its bytes.
//
// The layout ignores modifiers. Arrays of ordinal kinds, text and varchar compare
// as bytes exactly as they do in SQL.
const (
	tagValue = 1
	tagNull  = 2
)

// Element returns the type of an array type's elements.
func (t Type) Element() Type {
	t.Array = false
	return t
}

// ArrayOf returns the type of arrays of t.
func ArrayOf(t Type) Type {
	t.Array = true
	return t
}

// AppendArray appends the array that holds rows from to to of elements.
func AppendArray(dst []byte, elements *Vector, from, to int) []byte {
	for i := from; i < to; i++ {
		dst = AppendElement(dst, elements, i)
	}
	return dst
}

// AppendElement adds row i of v, which may be of any form, to the array that dst ends in.
func AppendElement(dst []byte, v *Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, tagNull)
	}
	if v.Dict != nil {
		v, i = v.Dict, int(v.Words[i])
	}
	dst = append(dst, tagValue)
	var value []byte
	switch {
	case v.Type.Kind.IsString():
		return append(append(dst, v.Bytes(i)...), 0)
	case v.Spans:
		value = v.Bytes(i)
	case v.Type.Kind == Numeric:
		var room [32]byte
		value = decimal.AppendScaled(room[:0], v.Words[i], v.Scale)
	default:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Words[i]^math.MinInt64))
	}
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

// ReadArray resets out to the elements of an array of the kind, as a flat vector
// of the type without modifiers. It shares the array's bytes.
func ReadArray(kind Kind, array []byte, out *Vector) {
	out.Reset(kind.Type(), 0)
	if out.Spans {
		out.ShareData(array)
	}
	for at := 0; at < len(array); {
		null := array[at] == tagNull
		at++
		var word int64
		switch {
		case null:
			out.EnsureNulls()
		case !out.Spans:
			word = int64(binary.BigEndian.Uint64(array[at:])) ^ math.MinInt64
			at += 8
		case kind.IsString():
			length := bytes.IndexByte(array[at:], 0)
			word = Span(at, length)
			at += length + 1
		default:
			length, header := binary.Uvarint(array[at:])
			word = Span(at+header, int(length))
			at += header + int(length)
		}
		out.Words = append(out.Words, word)
		if out.Nulls != nil {
			out.Nulls = append(out.Nulls, null)
		}
	}
}

// ArrayValue returns the array that holds all rows of elements.
func ArrayValue(elements *Vector) Value {
	return TextValue(string(AppendArray(nil, elements, 0, elements.Len())))
}
