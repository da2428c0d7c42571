package column

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// PostgreSQL's limits on arrays.
const (
	MaxDimensions = 6
	maxElements   = 1<<27 - 1
)

// Dimension is the extent of an array along one axis.
type Dimension struct{ Length, Lower int32 }

// Upper returns the last subscript.
func (d Dimension) Upper() int64 { return int64(d.Lower) + int64(d.Length) - 1 }

// Shape lists an array's dimensions, outermost first. The empty array has none.
type Shape []Dimension

// dimensionBytes is the size of a dimension in a header.
const dimensionBytes = 8

// Count returns the number of elements, or more than any array can have.
func (s Shape) Count() int {
	count := min(len(s), 1)
	for _, d := range s {
		count = min(count*int(d.Length), maxElements+1)
	}
	return count
}

// CheckDimensions refuses a number of dimensions that no array can have.
func CheckDimensions(n int) error {
	if n > MaxDimensions {
		return sqlerr.New(sqlerr.ProgramLimitExceeded,
			"number of array dimensions (%d) exceeds the maximum allowed (%d)", n, MaxDimensions)
	}
	return nil
}

// ErrArraySize refuses an array that has too many elements.
var ErrArraySize = sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxElements)

// Check refuses a shape that no array can have.
func (s Shape) Check() error {
	if err := CheckDimensions(len(s)); err != nil {
		return err
	}
	if slices.ContainsFunc(s, func(d Dimension) bool { return d.Length < 0 }) || s.Count() > maxElements {
		return ErrArraySize
	}
	for _, d := range s {
		if d.Upper() >= math.MaxInt32 {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return nil
}

// AppendHeader starts an array of the shape. Its elements are to follow.
func (s Shape) AppendHeader(dst []byte) []byte {
	if len(s) == 1 && s[0].Lower == 1 || s.Count() == 0 {
		return dst
	}
	dst = append(dst, tagHeader, byte(len(s)))
	for _, d := range s {
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Length))
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Lower))
	}
	return dst
}

// AppendBounds spells the shape as array_dims does.
func (s Shape) AppendBounds(dst []byte) []byte {
	for _, d := range s {
		dst = strconv.AppendInt(append(dst, '['), int64(d.Lower), 10)
		dst = strconv.AppendInt(append(dst, ':'), d.Upper(), 10)
		dst = append(dst, ']')
	}
	return dst
}

// appendNested writes the items of an array of the shape between brackets, with commas.
func (s Shape) appendNested(dst []byte, opening, closing byte, item func(dst []byte, i int) []byte) []byte {
	dst = append(dst, opening)
	if len(s) > 0 {
		dst, _ = s.appendLevel(dst, 0, opening, closing, item)
	}
	return append(dst, closing)
}

func (s Shape) appendLevel(dst []byte, next int, opening, closing byte, item func([]byte, int) []byte) ([]byte, int) {
	for i := range s[0].Length {
		if i > 0 {
			dst = append(dst, ',')
		}
		if len(s) == 1 {
			dst = item(dst, next)
			next++
			continue
		}
		dst, next = s[1:].appendLevel(append(dst, opening), next, opening, closing, item)
		dst = append(dst, closing)
	}
	return dst, next
}

// SplitArray returns an array's header, which is empty for a plain array, and its elements.
func SplitArray(array []byte) (header, elements []byte) {
	size := headerSize(array)
	return array[:size], array[size:]
}

func headerSize(array []byte) int {
	if len(array) == 0 || array[0] != tagHeader {
		return 0
	}
	return 2 + dimensionBytes*int(array[1])
}

// IsPlainArray reports whether an array is empty, or has one dimension that starts at 1.
func IsPlainArray(array []byte) bool { return headerSize(array) == 0 }

// readShape returns, in dst's memory, the shape of an array that has count elements.
func readShape(dst Shape, header []byte, count int) Shape {
	dst = dst[:0]
	if len(header) == 0 && count > 0 {
		return append(dst, Dimension{int32(count), 1})
	}
	for at := 2; at < len(header); at += dimensionBytes {
		dst = append(dst, Dimension{
			int32(binary.BigEndian.Uint32(header[at:])), int32(binary.BigEndian.Uint32(header[at+4:])),
		})
	}
	return dst
}

// ArrayReader takes one array apart at a time. It shares the array's bytes.
type ArrayReader struct {
	// Elements is flat, with the last subscript varying fastest.
	Elements Vector
	Shape    Shape
	array    []byte
}

// Read takes apart row i of a flat vector of arrays.
func (r *ArrayReader) Read(v *Vector, i int) {
	r.read(v.Type.Descriptor.definition.Element, v.Bytes(i))
}

func (r *ArrayReader) read(element Type, array []byte) {
	readArray(element, array, &r.Elements)
	r.array = array
	header, _ := SplitArray(array)
	r.Shape = readShape(r.Shape, header, r.Elements.Len())
}

// Header returns the first part of the array's span.
func (r *ArrayReader) Header() []byte { return r.array[:headerSize(r.array)] }

// Body returns the rest, which is the elements.
func (r *ArrayReader) Body() []byte { return r.array[headerSize(r.array):] }

// Stack adds the array that r holds as one more item along the first dimension of the array that
// dst holds from start on. That is empty, or Stack has made it. The array in r is not empty, and
// has fewer than MaxDimensions. Stack reports false if r's shape is not that of the other items.
func (r *ArrayReader) Stack(dst []byte, start int) (_ []byte, ok bool) {
	var room [MaxDimensions]Dimension
	if len(dst) == start {
		dst = append(append(Shape(room[:0]), Dimension{1, 1}), r.Shape...).AppendHeader(dst)
		return append(dst, r.Body()...), true
	}
	header, _ := SplitArray(dst[start:])
	shape := readShape(room[:0], header, 0)
	if !slices.Equal(shape[1:], r.Shape) {
		return dst, false
	}
	shape[0].Length++
	shape.AppendHeader(header[:0]) // in place, since its size is the same
	return append(dst, r.Body()...), true
}
