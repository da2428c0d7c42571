// Package parcel is the form in which a batch is put aside for the length of a job.
// It is built for speed, never stored for longer, and trusts its carrier to
// detect damage.
package parcel

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

const (
	hasSpans = 1 << iota
	hasNulls
)

// Encoder writes parcels. Its zero value is ready for one goroutine.
type Encoder struct {
	flat    column.Vector
	lengths []int64
}

// Append appends the parcel of a batch that has rows.
func (e *Encoder) Append(dst []byte, b *column.Batch) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(b.Rows))
	for _, v := range b.Columns {
		v = v.Flat(&e.flat)
		flags := byte(0)
		if v.Spans {
			flags |= hasSpans
		}
		if v.Nulls != nil {
			flags |= hasNulls
		}
		dst = binary.LittleEndian.AppendUint16(append(dst, flags), uint16(v.Scale))
		dst = append(dst, as[byte](v.Nulls)...)
		if v.Spans {
			dst = e.appendSpans(dst, v)
		} else {
			dst = appendWords(dst, v.Words)
		}
	}
	return dst
}

func (e *Encoder) appendSpans(dst []byte, v *column.Vector) []byte {
	e.lengths = e.lengths[:0]
	for _, span := range v.Words {
		e.lengths = append(e.lengths, int64(column.SpanLength(span)))
	}
	dst = appendWords(dst, e.lengths)
	from, to := 0, 0 // adjacent spans are copied together
	for _, span := range v.Words {
		if at := column.SpanOffset(span); at != to {
			dst, from, to = append(dst, v.Data[from:to]...), at, at
		}
		to += column.SpanLength(span)
	}
	return append(dst, v.Data[from:to]...)
}

// appendWords writes a frame of reference: the least word, and each one's offset from it in as few bytes as suit all.
func appendWords(dst []byte, words []int64) []byte {
	low, high := simd.MinMax(words)
	width := 1 << bits.Len(uint(max(bits.Len64(uint64(high-low))-1, 0)/8))
	dst = append(binary.LittleEndian.AppendUint64(dst, uint64(low)), byte(width))
	at := len(dst)
	dst = slices.Grow(dst, width*len(words))[:at+width*len(words)]
	switch width {
	case 1:
		narrow(dst[at:], words, low)
	case 2:
		narrow(as[uint16](dst[at:]), words, low)
	case 4:
		narrow(as[uint32](dst[at:]), words, low)
	default:
		narrow(as[uint64](dst[at:]), words, low)
	}
	return dst
}

func narrow[T simd.Packed](dst []T, words []int64, low int64) {
	dst = dst[:len(words)]
	for i, w := range words {
		dst[i] = T(w - low)
	}
}

// as views a slice's memory as elements of another type. Both architectures that
// Tutti runs on allow unaligned access.
func as[To, From simd.Packed | bool](s []From) []To {
	var (
		from From
		to   To
	)
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))),
		uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// Rows returns the number of a parcel's rows.
func Rows(data []byte) int { return int(binary.LittleEndian.Uint32(data)) }

// Decode makes a batch, which has the parcel's types, a copy of its rows.
func Decode(data []byte, into *column.Batch) {
	into.Rows, data = Rows(data), data[4:]
	for _, v := range into.Columns {
		v.Reset(v.Type, into.Rows)
		flags := data[0]
		v.Spans, v.Scale, data = flags&hasSpans != 0, int16(binary.LittleEndian.Uint16(data[1:])), data[3:]
		if flags&hasNulls != 0 {
			data = data[copy(as[byte](v.EnsureNulls()), data):]
		}
		data = readWords(data, v.Words)
		if v.Spans {
			size := 0
			for i, length := range v.Words {
				v.Words[i] = column.Span(size, int(length))
				size += int(length)
			}
			v.Data, data = append(v.Data, data[:size]...), data[size:]
		}
	}
}

func readWords(data []byte, words []int64) (rest []byte) {
	low, width := int64(binary.LittleEndian.Uint64(data)), int(data[8])
	packed, rest := data[9:9+width*len(words)], data[9+width*len(words):]
	switch width {
	case 1:
		simd.Widen(words, packed, low)
	case 2:
		simd.Widen(words, as[uint16](packed), low)
	case 4:
		simd.Widen(words, as[uint32](packed), low)
	default:
		simd.Widen(words, as[uint64](packed), low)
	}
	return rest
}
