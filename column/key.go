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
func Key(v, scratch *Vector) *Vector { return v.Type.Family().Keys.of(v, scratch) }

func (k *Keys) of(v, scratch *Vector) *Vector {
	if k.IsValue(v.Type) {
		return v.Flat(scratch)
	}
	from, n := v.valueVector(), v.Len()
	keyType := Text.Type()
	if v.Type.InWords() {
		keyType = Int8.Type()
	}
	switch {
	case v.Dict != nil && from.Len() < n:
		scratch.Reset(keyType, n+from.Len())
		entries := scratch.Words[n:]
		scratch.Words = scratch.Words[:n]
		k.Write(scratch, entries, from.Words, v.Type, from)
		gather(scratch.Words, entries, v.Words)
	case v.Dict != nil:
		scratch.Reset(keyType, n)
		gather(scratch.Words, from.Words, v.Words)
		k.Write(scratch, scratch.Words, scratch.Words, v.Type, from)
	case v.Const && v.Nulls == nil && n > 0:
		scratch.Reset(keyType, n)
		k.Write(scratch, scratch.Words[:1], v.Words[:1], v.Type, from)
		for i := range scratch.Words {
			scratch.Words[i] = scratch.Words[0]
		}
	default:
		scratch.Reset(keyType, n)
		k.Write(scratch, scratch.Words, v.Words, v.Type, from)
	}
	scratch.Const = v.Const
	if v.Nulls != nil {
		copy(scratch.EnsureNulls(), v.Nulls)
	}
	return scratch
}

// EqualityKey is Key for callers that only hash rows or test them for equality. It is
// often cheaper, and unlike Key it is the same for all versions of an enum.
func EqualityKey(v, scratch *Vector) *Vector {
	return v.Type.Family().Keys.forEquality().of(v, scratch)
}

// IsOwnKey reports whether values of t are their keys, word for word or byte for byte.
func IsOwnKey(t Type) bool { return t.Family().Keys.IsValue(t) }

// IsOwnEqualityKey reports whether values of t are equal only if their words or bytes are.
func IsOwnEqualityKey(t Type) bool { return t.Family().Keys.forEquality().IsValue(t) }

// Keys says how the values of a family compare.
type Keys struct {
	// IsValue reports whether the values of a type are their own keys.
	IsValue func(Type) bool
	// Write makes the keys of the other types. It sets keys to those of words, which mean what the words
	// of from do. Keys and words may be one slice. Any bytes go to dst.
	Write func(dst *Vector, keys, words []int64, t Type, from *Vector)
	// Equality, if set, makes cheaper keys that need not keep the order.
	Equality *Keys
}

func (k *Keys) forEquality() *Keys { return cmp.Or(k.Equality, k) }

// ValueKeys is for a family whose words compare as integers do, or whose spans compare as bytes do.
var ValueKeys = Keys{IsValue: func(Type) bool { return true }}

// SpanKeys is for a family of spans whose keys are computed one at a time.
func SpanKeys(appendKey func(dst, value []byte) []byte) Keys {
	return computedKeys(func(dst *Vector, keys, spans []int64, _ Type, from *Vector) {
		dst.spanKeys(keys, spans, from.Data, appendKey)
	})
}

func never(Type) bool { return false }

func computedKeys(write func(dst *Vector, keys, words []int64, t Type, from *Vector)) Keys {
	return Keys{IsValue: never, Write: write}
}

func floatKeys(_ *Vector, keys, words []int64, _ Type, _ *Vector) {
	keys = keys[:len(words)]
	for i, w := range words {
		keys[i] = FloatKey(w)
	}
}

func paddedKeys(dst *Vector, keys, spans []int64, _ Type, from *Vector) {
	dst.ShareData(from.Data)
	keys = keys[:len(spans)]
	for i, span := range spans {
		keys[i] = trimSpan(span, from.Data)
	}
}

func numericKeys(dst *Vector, keys, words []int64, _ Type, from *Vector) {
	if from.Spans {
		dst.spanKeys(keys, words, from.Data, func(key, span []byte) []byte {
			return decimal.Decode(span).AppendKey(key)
		})
		return
	}
	data := dst.Data
	for i, w := range words {
		start := len(data)
		data = decimal.AppendScaledKey(data, w, from.Scale)
		keys[i] = Span(start, len(data)-start)
	}
	dst.Data = data
}

func appendJSONBKey(dst, span []byte) []byte { return document.AppendKey(dst, document.View(span)) }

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

// SameKeys reports whether keys of the two types may be compared with each other.
func SameKeys(a, b Type) bool { return keyClass(a) == keyClass(b) }

// keyClass returns one type for all that have the same keys.
func keyClass(t Type) Type {
	switch {
	case t.IsArray():
		return ArrayOf(keyClass(t.Element().Bare()))
	case t.Kind == Numeric && t.InWords():
		return Type{Kind: Int8, Scale: t.Scale}
	case t.Family().KeysOf != Unknown:
		return t.Family().KeysOf.Type()
	}
	return t.Base().Bare()
}

// KeyIsValue reports whether two values of t that have equal keys cannot be told
// apart. The key may still be spelled differently: see IsOwnKey.
func KeyIsValue(t Type) bool {
	kind := t.Element().Kind
	return IsOwnEqualityKey(t) || (kind == Char || kind == Numeric) && t.Length > 0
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
	case t.Kind == Numeric:
		return a.Numeric().Cmp(b.Numeric())
	case IsOwnKey(t):
		return cmp.Or(cmp.Compare(a.Word, b.Word), cmp.Compare(a.Bytes, b.Bytes))
	case t.Kind == Enum:
		return cmp.Compare(labelsOf(t).position(a.Word), labelsOf(t).position(b.Word))
	}
	keys := Key(VectorOf(t, a, b), new(Vector))
	return CompareKeys(keys, 0, keys, 1)
}
