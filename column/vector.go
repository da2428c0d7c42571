package column

import (
	"slices"
	"unsafe"
)

const spanLengthBits = 28

// MaxValueBytes is the size of the largest value.
const MaxValueBytes = 1<<spanLengthBits - 1

// Span returns the word for length bytes at offset in a vector's Data.
func Span(offset, length int) int64 { return int64(offset)<<spanLengthBits | int64(length) }

// SpanOffset returns where a span starts.
func SpanOffset(span int64) int { return int(uint64(span) >> spanLengthBits) }

// SpanLength returns how many bytes a span covers.
func SpanLength(span int64) int { return int(span & MaxValueBytes) }

// SpanBytes returns the bytes that a span covers in data.
func SpanBytes(data []byte, span int64) []byte { return data[SpanOffset(span):][:SpanLength(span)] }

// Vector is a run of values of one type. It is flat, constant or dictionary-coded.
//
// A vector is lent to whoever receives it, to read until the call returns or the
// lender is next called. A receiver that keeps values copies them with Append.
//
// The word of a null row means nothing but is safe to follow: it is a span inside
// Data, or a code inside Dict.
type Vector struct {
	Type Type
	// Words has one word for each row.
	Words []int64
	// Nulls is nil when no row is null, and else has a flag for each row.
	Nulls []bool
	// Data holds the bytes that spans point into.
	Data []byte
	// Dict, if set, holds the values, and Words are row numbers in it. It is flat,
	// is not empty, and never changes, so it may be kept and work done on it may be
	// remembered by its address. Only the outer vector's Nulls count.
	Dict *Vector
	// Spans says that Words are spans.
	Spans bool
	// Const says that all rows are the same. Words still has every row, so code
	// that gains nothing from constants treats the vector as flat.
	Const bool
	// Scale is the scale of every row of a numeric vector that is not in spans.
	// A numeric type that is InWords always has this form, at the type's scale.
	// Any other takes it batch by batch when the values allow, and else holds
	// spans, which have a scale each.
	Scale int16

	view       bool   // Words and Nulls are another vector's
	sharedData bool   // Data is another's
	spareData  []byte // the vector's own buffer while Data is shared
	spareNulls []bool
	copiedDict *Vector // the dictionary whose bytes Append last copied
	copiedAt   int     // and where in Data they lie
}

// NewVector returns an empty vector.
func NewVector(t Type) *Vector {
	v := new(Vector)
	v.Reset(t, 0)
	return v
}

// Reset makes v a flat vector of n rows without nulls, reusing its buffers.
// The caller must set every word.
func (v *Vector) Reset(t Type, n int) {
	if v.view {
		*v = Vector{}
	}
	if v.sharedData {
		v.Data, v.sharedData = v.spareData, false
	}
	if v.Nulls != nil {
		v.spareNulls, v.Nulls = v.Nulls, nil
	}
	if cap(v.Words) < n {
		v.Words = make([]int64, n, max(n, 2*cap(v.Words)))
	}
	v.Words, v.Data = v.Words[:n], v.Data[:0]
	v.Type, v.Spans, v.Scale = t, !t.InWords(), t.Scale
	v.Dict, v.Const, v.copiedDict = nil, false, nil
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Words) }

// Size returns about how many bytes the rows take.
func (v *Vector) Size() int { return 8*len(v.Words) + len(v.Nulls) + len(v.Data) }

// Floats returns the words of a flat float vector as floats.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

// Bytes returns row i of a flat vector of spans.
func (v *Vector) Bytes(i int) []byte {
	start := SpanOffset(v.Words[i])
	end := start + SpanLength(v.Words[i])
	return v.Data[start:end:end]
}

// Text is Bytes as a string that shares the vector's memory and must not outlive it.
func (v *Vector) Text(i int) string {
	b := v.Bytes(i)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// SetBytes makes row i a copy of b.
func (v *Vector) SetBytes(i int, b []byte) {
	v.Words[i] = Span(len(v.Data), len(b))
	v.Data = append(v.Data, b...)
}

// SetText makes row i a copy of s.
func (v *Vector) SetText(i int, s string) {
	v.Words[i] = Span(len(v.Data), len(s))
	v.Data = append(v.Data, s...)
}

// SetTail makes row i the bytes appended to Data since it was start bytes long.
func (v *Vector) SetTail(i, start int) { v.Words[i] = Span(start, len(v.Data)-start) }

// ShareData makes v's spans point into data, which v never writes to.
func (v *Vector) ShareData(data []byte) {
	if !v.sharedData {
		v.spareData, v.sharedData = v.Data, true
	}
	v.Data = slices.Clip(data)
}

// IsNull reports whether row i is null.
func (v *Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// SetNull makes row i null.
func (v *Vector) SetNull(i int) { v.EnsureNulls()[i], v.Words[i] = true, 0 }

// EnsureNulls returns Nulls, first giving v flags that are all false if it has none.
func (v *Vector) EnsureNulls() []bool {
	if v.Nulls == nil {
		v.Nulls = slices.Grow(v.spareNulls[:0], max(len(v.Words), 1))[:len(v.Words)]
		clear(v.Nulls)
	}
	return v.Nulls
}

// View makes v a window on rows from to to of src, without copying.
func (v *Vector) View(src *Vector, from, to int) {
	window := Vector{
		Type: src.Type, Words: src.Words[from:to:to], Data: slices.Clip(src.Data), Dict: src.Dict,
		Spans: src.Spans, Const: src.Const, Scale: src.Scale, view: true,
	}
	if src.Nulls != nil {
		window.Nulls = src.Nulls[from:to:to]
	}
	*v = window
}

// Flat returns v without dictionary coding: v itself, or else scratch, filled in.
func (v *Vector) Flat(scratch *Vector) *Vector {
	if v.Dict == nil {
		return v
	}
	scratch.resetLike(v.Dict, v.Len())
	scratch.Type, scratch.Const = v.Type, v.Const
	gather(scratch.Words, v.Dict.Words, v.Words)
	if v.Nulls != nil {
		copy(scratch.EnsureNulls(), v.Nulls)
	}
	return scratch
}

// resetLike resets v to n rows whose words mean what src's do.
func (v *Vector) resetLike(src *Vector, n int) {
	v.Reset(src.Type, n)
	v.Dict, v.Spans, v.Scale, v.Const = src.Dict, src.Spans, src.Scale, src.Const
	if src.Spans {
		v.ShareData(src.Data)
	}
}

// Reserve makes room for Append to add that many rows and bytes.
func (v *Vector) Reserve(rows, bytes int) {
	v.Words, v.Data = slices.Grow(v.Words, rows), slices.Grow(v.Data, bytes)
}
