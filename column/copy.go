package column

import (
	"slices"

	"github.com/tutti-sql/tutti/column/simd"
)

// smallDictBytes is the size up to which copying a whole dictionary once beats
// copying the bytes of each row.
const smallDictBytes = 32 << 10

func gather[T any, I int32 | int64](dst, src []T, rows []I) {
	dst = dst[:len(rows)]
	for i, r := range rows {
		dst[i] = src[r]
	}
}

func scatter[T any](dst, src []T, places []int32) {
	for i, value := range src[:len(places)] {
		dst[places[i]] = value
	}
}

// Gather makes v the given rows of src. It shares src's bytes and dictionary, so
// it is valid only as long as src is.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.resetLike(src, len(rows))
	gather(v.Words, src.Words, rows)
	if src.Nulls != nil {
		gather(v.EnsureNulls(), src.Nulls, rows)
	}
}

// GatherOrNull is Gather with a null for each negative row number.
func (v *Vector) GatherOrNull(src *Vector, rows []int32) {
	v.resetLike(src, len(rows))
	v.Const = false
	words, nulls, from := v.Words[:len(rows)], v.EnsureNulls()[:len(rows)], src.Words
	if len(from) == 0 {
		from = []int64{0}
	}
	// Without a branch, the cache misses overlap.
	for i, r := range rows {
		none := r >> 31
		words[i], nulls[i] = from[r&^none]&^int64(none), r < 0
	}
	if len(src.Nulls) > 0 {
		for i, r := range rows {
			nulls[i] = simd.Bit(r < 0)|simd.Bit(src.Nulls[r&^(r>>31)]) != 0
		}
	}
}

// Append copies all rows of src to the end of v, which is flat and stays so.
func (v *Vector) Append(src *Vector) {
	at := v.grow(src, src.Len())
	copy(v.Words[at:], src.Words)
	if src.Nulls != nil {
		copy(v.EnsureNulls()[at:], src.Nulls)
	}
	v.relocate(src, v.Words[at:])
}

// AppendRows is Append for the given rows of src.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	at := v.grow(src, len(rows))
	gather(v.Words[at:], src.Words, rows)
	if src.Nulls != nil {
		gather(v.EnsureNulls()[at:], src.Nulls, rows)
	}
	v.relocate(src, v.Words[at:])
}

// valueVector returns the vector that gives v's words their meaning.
func (v *Vector) valueVector() *Vector {
	if v.Dict != nil {
		return v.Dict
	}
	return v
}

// AppendPermuted is Append with row i of src in the given place among the new rows.
// When the places climb in a few streams, that beats reading src out of order.
func (v *Vector) AppendPermuted(src *Vector, places []int32) {
	at := v.grow(src, len(places))
	scatter(v.Words[at:], src.Words, places)
	if src.Nulls != nil {
		scatter(v.EnsureNulls()[at:], src.Nulls, places)
	}
	v.relocate(src, v.Words[at:])
}

func (v *Vector) allNull() bool { return len(v.Nulls) == v.Len() && !slices.Contains(v.Nulls, false) }

// grow adds n unset rows to v, in a form that can hold src's values, and
// returns the number of the first.
func (v *Vector) grow(src *Vector, n int) int {
	at, from := v.Len(), src.valueVector()
	if v.Type.Kind == Numeric && !v.Type.InWords() {
		// Nulls fit any form, so they never force one.
		switch {
		case v.Spans == from.Spans && v.Scale == from.Scale, src.allNull():
		case v.allNull():
			v.Spans, v.Scale = from.Spans, from.Scale
			clear(v.Words)
		default:
			v.SpanNumerics()
		}
	}
	if at+n > cap(v.Words) { // append grows large slices by a quarter, which copies too often
		v.Words = append(make([]int64, 0, max(at+n, 2*at)), v.Words...)
	}
	v.Words, v.Const = v.Words[:at+n], false
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, make([]bool, n)...)
	}
	return at
}

// relocate rewrites words that were copied from src so that they stand in v alone.
func (v *Vector) relocate(src *Vector, words []int64) {
	from := src.valueVector()
	if src.Dict != nil {
		gather(words, from.Words, words)
	}
	switch {
	case !v.Spans:
	case !from.Spans:
		v.spanScaled(words, from.Scale)
	case src.Dict != nil && (from == v.copiedDict || len(from.Data) <= min(smallDictBytes, 16*len(words))):
		if from != v.copiedDict {
			v.copiedDict, v.copiedAt = from, len(v.Data)
			v.Data = append(v.Data, from.Data...)
		}
		shift := Span(v.copiedAt, 0)
		for i := range words {
			words[i] += shift
		}
	default:
		v.copySpans(words, from.Data)
	}
}

// copySpans copies the bytes of spans in data to v, and points the spans there.
func (v *Vector) copySpans(spans []int64, data []byte) {
	const stride = 16 // short values move as one fixed block, which saves a call
	total, first, end, gaps := 0, len(data), 0, 0
	for _, s := range spans {
		offset := SpanOffset(s)
		gaps |= (offset - end) * min(total, 1)
		total, first, end = total+SpanLength(s), min(first, offset), max(end, offset+SpanLength(s))
	}
	// Spans that follow each other, or that mostly share their bytes, move in one piece.
	together := total > 0 && (gaps == 0 && end-first == total || 2*(end-first) <= total)
	if together {
		total = end - first
	}
	at := len(v.Data)
	if at+total+stride > cap(v.Data) {
		v.Data = slices.Grow(v.Data, max(total+stride, at))
	}
	if together {
		v.Data = append(v.Data, data[first:end]...)
		for i := range spans {
			spans[i] += int64(at-first) << spanLengthBits
		}
		return
	}
	dst := v.Data[:at+total+stride]
	for i, s := range spans {
		offset, length := SpanOffset(s), SpanLength(s)
		if length <= stride && offset+stride <= len(data) {
			*(*[stride]byte)(dst[at:]) = [stride]byte(data[offset:])
		} else {
			copy(dst[at:], data[offset:offset+length])
		}
		spans[i] = Span(at, length)
		at += length
	}
	v.Data = dst[:at]
}

// AppendOwned is Append for a vector that was itself filled by appending, whose
// bytes are all in use and so can be copied in one go.
func (v *Vector) AppendOwned(src *Vector) {
	if !src.Spans || !v.Spans || v.Type.Kind == Numeric {
		v.Append(src)
		return
	}
	at, shift := v.grow(src, src.Len()), Span(len(v.Data), 0)
	for i, span := range src.Words {
		v.Words[at+i] = span + shift
	}
	v.Data = append(v.Data, src.Data...)
	if src.Nulls != nil {
		copy(v.EnsureNulls()[at:], src.Nulls)
	}
}
