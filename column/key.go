package column

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/document"
)

// Key returns a flat vector whose rows are equal, and ordered, exactly as v's are
// in SQL: words compared as int64 if v's type is InWords, and else spans compared
// as bytes. Its nulls are v's. It is v itself when nothing changes, and else scratch.
func Key(v, scratch *Vector) *Vector {
	if IsOwnKey(v.Type) {
		return v.Flat(scratch)
	}
	from, n := v.values(), v.Len()
	keyType := Text.Type()
	if v.Type.InWords() {
		keyType = Int8.Type()
	}
	switch {
	case v.Dict != nil && from.Len() < n:
		scratch.Reset(keyType, n+from.Len())
		entries := scratch.Words[n:]
		scratch.Words = scratch.Words[:n]
		scratch.writeKeys(entries, from.Words, v.Type, from)
		gather(scratch.Words, entries, v.Words)
	case v.Dict != nil:
		scratch.Reset(keyType, n)
		gather(scratch.Words, from.Words, v.Words)
		scratch.writeKeys(scratch.Words, scratch.Words, v.Type, from)
	case v.Const && v.Nulls == nil && n > 0:
		scratch.Reset(keyType, n)
		scratch.writeKeys(scratch.Words[:1], v.Words[:1], v.Type, from)
		for i := range scratch.Words {
			scratch.Words[i] = scratch.Words[0]
		}
	default:
		scratch.Reset(keyType, n)
		scratch.writeKeys(scratch.Words, v.Words, v.Type, from)
	}
	scratch.Const = v.Const
	if v.Nulls != nil {
		copy(scratch.EnsureNulls(), v.Nulls)
	}
	return scratch
}

// IsOwnKey reports whether values of t are their keys, word for word or byte for byte.
func IsOwnKey(t Type) bool {
	if t.Array {
		// Other elements in spans start with their lengths.
		if t = t.Kind.Type(); !t.InWords() && !t.isTerminated() {
			return false
		}
	}
	if t.Kind == JSONB || t.Kind == Record {
		return false
	}
	return !t.Kind.IsFloat() && t.Kind != Char && t.Kind != Interval && (t.Kind != Numeric || t.InWords())
}

// writeKeys sets keys, which may be words, to the keys of words that mean what
// those of from do. Any bytes go to v.
func (v *Vector) writeKeys(keys, words []int64, t Type, from *Vector) {
	keys = keys[:len(words)]
	switch {
	case t.Array:
		v.spanKeys(keys, words, from.Data, (&arrayKeyer{element: t.Element().Bare()}).append)
	case t.Kind == JSONB:
		v.spanKeys(keys, words, from.Data, func(dst, span []byte) []byte { return document.AppendKey(dst, document.View(span)) })
	case t.Kind == Record:
		v.recordKeys(keys, words, t, from.Data)
	case t.Kind.IsFloat():
		for i, w := range words {
			keys[i] = FloatKey(w)
		}
	case t.Kind == Char:
		v.ShareData(from.Data)
		for i, w := range words {
			keys[i] = trimSpan(w, from.Data)
		}
	case t.Kind == Interval:
		v.spanKeys(keys, words, from.Data, appendIntervalKey)
	case from.Spans:
		v.spanKeys(keys, words, from.Data, func(dst, span []byte) []byte { return decimal.Decode(span).AppendKey(dst) })
	default:
		data := v.Data
		for i, w := range words {
			start := len(data)
			data = decimal.AppendScaledKey(data, w, from.Scale)
			keys[i] = Span(start, len(data)-start)
		}
		v.Data = data
	}
}

func (v *Vector) spanKeys(keys, spans []int64, data []byte, appendKey func(dst, value []byte) []byte) {
	for i, span := range spans {
		start := len(v.Data)
		v.Data = appendKey(v.Data, SpanBytes(data, span))
		keys[i] = Span(start, len(v.Data)-start)
	}
}

// FloatKey returns the key of a float's word: the zeros are equal, and so are the
// NaNs, which are greatest.
func FloatKey(word int64) int64 {
	const infinity = 0x7ff << 52
	magnitude, sign := word&math.MaxInt64, word>>63
	if magnitude > infinity {
		return math.MaxInt64
	}
	return magnitude ^ sign - sign
}

// trimSpan drops the spaces at the end of a span.
func trimSpan(span int64, data []byte) int64 {
	const spaces = 0x2020202020202020
	value := SpanBytes(data, span)
	for len(value) >= 8 {
		if last := binary.LittleEndian.Uint64(value[len(value)-8:]) ^ spaces; last != 0 {
			return Span(SpanOffset(span), len(value)-bits.LeadingZeros64(last)/8)
		}
		value = value[:len(value)-8]
	}
	for len(value) > 0 && value[len(value)-1] == ' ' {
		value = value[:len(value)-1]
	}
	return Span(SpanOffset(span), len(value))
}

func appendIntervalKey(dst, span []byte) []byte {
	days, micros := datetime.DecodeInterval(span).Length()
	return appendWordKey(appendWordKey(dst, days), micros)
}

func appendWordKey(dst []byte, word int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(word^math.MinInt64))
}

// arrayKeyer makes the keys of arrays whose elements are not their own keys.
type arrayKeyer struct {
	element           Type
	elements, scratch Vector
}

func (a *arrayKeyer) append(dst, array []byte) []byte {
	readArray(a.element, array, &a.elements)
	keys := Key(&a.elements, &a.scratch)
	for i := range keys.Words {
		dst = appendPartKey(dst, keys, i)
	}
	return dst
}

// appendPartKey appends a row of keys as an element or a field of a longer key.
func appendPartKey(dst []byte, keys *Vector, i int) []byte {
	switch {
	case keys.IsNull(i):
		return append(dst, tagNull)
	case keys.Spans:
		return document.AppendTerminated(append(dst, tagValue), keys.Bytes(i))
	}
	return AppendWordElement(dst, keys.Words[i])
}

func (v *Vector) recordKeys(keys, spans []int64, t Type, data []byte) {
	records := NewRecordReader(t)
	records.Read(spans, data)
	fields := make([]*Vector, len(records.Values))
	for f := range fields {
		fields[f] = Key(&records.Values[f], new(Vector))
	}
	for i := range keys {
		start := len(v.Data)
		for _, field := range fields {
			v.Data = appendPartKey(v.Data, field, i)
		}
		keys[i] = Span(start, len(v.Data)-start)
	}
}

// SameKeys reports whether keys of the two types may be compared with each other.
func SameKeys(a, b Type) bool { return keyClass(a) == keyClass(b) }

// keyClass returns one type for all that have the same keys.
func keyClass(t Type) Type {
	class := t.Bare()
	switch {
	case t.Kind.IsInteger():
		class.Kind = Int8
	case t.Kind.IsFloat():
		class.Kind = Float8
	case t.Kind == Varchar, t.Kind == Unknown:
		class.Kind = Text
	case t.Kind == Numeric && t.InWords():
		class.Kind, class.Scale = Int8, t.Scale
	}
	return class
}

// KeyIsValue reports whether two values of t that have equal keys cannot be told
// apart. The key may still be spelled differently: see IsOwnKey.
func KeyIsValue(t Type) bool {
	return IsOwnKey(t) || (t.Kind == Char || t.Kind == Numeric) && t.Length > 0
}

// CompareKeys compares two rows, which are not null, of vectors that Key returned.
func CompareKeys(a *Vector, i int, b *Vector, j int) int {
	if a.Spans {
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	}
	return cmp.Compare(a.Words[i], b.Words[j])
}

// CompareValues compares two values of a type. Null is greatest.
func CompareValues(t Type, a, b Value) int {
	switch {
	case a.Null || b.Null:
		return cmp.Compare(BoolValue(a.Null).Word, BoolValue(b.Null).Word)
	case t.Kind == Numeric && !t.Array:
		return a.Numeric().Cmp(b.Numeric())
	case IsOwnKey(t):
		return cmp.Or(cmp.Compare(a.Word, b.Word), cmp.Compare(a.Bytes, b.Bytes))
	}
	keys := Key(VectorOf(t, a, b), new(Vector))
	return CompareKeys(keys, 0, keys, 1)
}
