package column

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tutti-sql/tutti/column/decimal"
)

// An array's span is a header and then its elements, with the last subscript varying fastest.
//
// The header is tagHeader, the number of dimensions, and each one's length and lower bound as 4
// big-endian bytes. A plain array, which has one dimension that starts at 1, never has a header,
// and the empty array is the empty span. So each array has one spelling.
//
// Each element starts with a tag. After tagValue comes
//
//	a word     as 8 big-endian bytes with the sign bit flipped,
//	a string   as its bytes and a zero, or
//	any other  span, and every numeric, as a uvarint length and its bytes.
//
// The layout ignores modifiers.
const (
	tagValue  = 1
	tagNull   = 2
	tagHeader = 3
)

// IsArray reports whether t is an array type.
func (t Type) IsArray() bool { return t.Kind == Array }

// Element returns the type of an array type's elements, which have its modifiers. For any other type it returns t.
func (t Type) Element() Type {
	if t.Kind == Array {
		element := t.Descriptor.definition.Element
		t.Kind, t.Descriptor = element.Kind, element.Descriptor
	}
	return t
}

// ArrayOf returns the type of arrays of t. An array of arrays has the type of its parts, with one more dimension.
func ArrayOf(t Type) Type {
	if t.Descriptor == nil {
		t.Descriptor = plainArrays[t.Kind]
	} else {
		t.Descriptor = t.Descriptor.array
	}
	t.Kind = Array
	return t
}

// AppendArray appends rows from to to of elements, as a plain array or as more of the array that dst ends in.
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
	case v.Type.isTerminated():
		return append(append(dst, v.Bytes(i)...), 0)
	case v.Spans:
		value = v.Bytes(i)
	case v.Type.Kind == Numeric:
		var room [32]byte
		value = decimal.AppendScaled(room[:0], v.Words[i], v.Scale)
	default:
		return appendWordKey(dst, v.Words[i])
	}
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

// AppendWordElement is AppendElement for a kind, other than numeric, that is held in words.
func AppendWordElement(dst []byte, word int64) []byte {
	return appendWordKey(append(dst, tagValue), word)
}

// WordElement returns an element of an array of words that has no nulls.
func WordElement(array []byte, i int) int64 {
	return int64(binary.BigEndian.Uint64(array[9*i+1:])) ^ math.MinInt64
}

// AppendTextElement appends an element of a string type.
func AppendTextElement(dst []byte, text string) []byte {
	return append(append(append(dst, tagValue), text...), 0)
}

// isTerminated reports whether an element of type t ends in a zero.
func (t Type) isTerminated() bool { return t.Kind.IsString() }

// ReadArray resets out to the elements of an array of the kind, as a flat vector
// of the type without modifiers. It shares the array's bytes.
func ReadArray(kind Kind, array []byte, out *Vector) { readArray(kind.Type(), array, out) }

// Elements is ReadArray for row i of a flat vector of arrays. Both drop the shape, which ArrayReader keeps.
func (v *Vector) Elements(i int, out *Vector) { readArray(v.Type.Element().Bare(), v.Bytes(i), out) }

func readArray(element Type, array []byte, out *Vector) {
	out.Reset(element, 0)
	if out.Spans {
		out.ShareData(array)
	}
	out.pushElements(array, 0)
}

// ResetElements makes v an empty vector for PushElements, which shares the bytes of arrays.
func (v *Vector) ResetElements(arrays *Vector) {
	v.Reset(arrays.Type.Element().Bare(), 0)
	if v.Spans {
		v.ShareData(arrays.Data)
	}
}

// PushElements adds the elements of row i of the flat vector that ResetElements was given.
func (v *Vector) PushElements(arrays *Vector, i int) {
	at := SpanOffset(arrays.Words[i])
	v.pushElements(arrays.Data[:at+SpanLength(arrays.Words[i])], at)
}

func (v *Vector) pushElements(data []byte, at int) {
	at += headerSize(data[at:])
	if !v.Spans && v.Nulls == nil {
		words := v.Words
		for ; at < len(data) && data[at] == tagValue; at += 9 {
			words = append(words, int64(binary.BigEndian.Uint64(data[at+1:]))^math.MinInt64)
		}
		v.Words = words
	}
	if v.Type.isTerminated() && v.Nulls == nil {
		at = v.pushStrings(data, at)
	}
	for at < len(data) {
		at = v.pushElement(data, at)
	}
}

// pushStrings adds strings up to the first null, and returns where it stopped.
// It looks for their ends a word at a time, since most are too short to be worth a call.
func (v *Vector) pushStrings(data []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	words := v.Words
	for at < len(data) && data[at] == tagValue {
		at++
		end := at
		for ; end+8 <= len(data); end += 8 {
			w := binary.LittleEndian.Uint64(data[end:])
			if zeros := (w - ones) &^ w & highs; zeros != 0 {
				end += bits.TrailingZeros64(zeros) / 8
				break
			}
		}
		for data[end] != 0 {
			end++
		}
		words, at = append(words, Span(at, end-at)), end+1
	}
	v.Words = words
	return at
}

// pushElement adds the element at a position of data, and returns where it ends.
func (v *Vector) pushElement(data []byte, at int) int {
	at++
	switch {
	case data[at-1] == tagNull:
		v.PushNull()
		return at
	case !v.Spans:
		v.Push(int64(binary.BigEndian.Uint64(data[at:])) ^ math.MinInt64)
		return at + 8
	case v.Type.isTerminated():
		length := bytes.IndexByte(data[at:], 0)
		v.Push(Span(at, length))
		return at + length + 1
	}
	length, header := binary.Uvarint(data[at:])
	v.Push(Span(at+header, int(length)))
	return at + header + int(length)
}

// Push adds a row to a flat vector.
func (v *Vector) Push(word int64) {
	v.Words = append(v.Words, word)
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, false)
	}
}

// PushNull adds a null row to a flat vector.
func (v *Vector) PushNull() {
	v.Nulls = append(v.EnsureNulls(), true)
	v.Words = append(v.Words, 0)
}

// ArrayValue returns the array that holds all rows of elements.
func ArrayValue(elements *Vector) Value {
	return TextValue(string(AppendArray(nil, elements, 0, elements.Len())))
}
