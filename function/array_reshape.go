package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareArrayReshaping(t *table) {
	bounds := arrayOf(tInt4)
	for _, element := range everyType() {
		array := arrayOf(element)
		reshape := func(name string, args []column.Type, pick itemPicker, doc string) *Scalar {
			return t.scalar(name, args, array, nil, doc).stateful(pick.new)
		}
		t.scalar("array_slice", takes(array, tInt4, tInt4), array, nil,
			"array[first:last], with a pair for each dimension.").
			stateful(newArraySlice).variadic().neverFails()
		reshape("trim_array", takes(array, tInt4), pickTrimmed, "Drops some last elements.")
		reshape("array_reverse", takes(array), pickReversed, "Reverses the elements.").neverFails()
		for options := range 3 {
			reshape("array_sort", takes(array, tBool, tBool)[:1+options], pickSorted,
				"Sorts the elements, perhaps descending or with nulls first.")
		}
		for _, args := range [][]column.Type{takes(element, bounds), takes(element, bounds, bounds)} {
			t.scalar("array_fill", args, array, nil,
				"Repeats a value, given the lengths and perhaps the lower bounds.").
				stateful(newArrayFill).seesNulls()
		}
	}
}

// itemPicker chooses among, or reorders, the positions along the first dimension of a row's
// array. It may change the array's lower bounds.
type itemPicker func(positions []int, a *keyedArray, args []*column.Vector, row int) ([]int, error)

func (pick itemPicker) new() Kernel {
	var a keyedArray
	var positions []int
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			a.Read(args[0], i)
			positions = positions[:0]
			size := itemSize(a.Shape)
			for k := range a.Elements.Len() / size {
				positions = append(positions, k)
			}
			picked, err := pick(positions, &a, args, i)
			if len(picked) == 0 {
				return dst, err
			}
			a.Shape[0].Length = int32(len(picked))
			dst = a.Shape.AppendHeader(dst)
			for _, k := range picked {
				dst = column.AppendArray(dst, &a.Elements, k*size, (k+1)*size)
			}
			return dst, nil
		})
	}
}

// itemSize returns how many elements each item of the first dimension has.
func itemSize(shape column.Shape) int {
	if len(shape) < 2 {
		return 1
	}
	return shape[1:].Count()
}

func pickTrimmed(positions []int, a *keyedArray, args []*column.Vector, row int) ([]int, error) {
	n := int(args[1].Words[row])
	if n < 0 || n > len(positions) {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d",
			len(positions))
	}
	for d := range a.Shape {
		a.Shape[d].Lower = 1
	}
	return positions[:len(positions)-n], nil
}

func pickReversed(positions []int, _ *keyedArray, _ []*column.Vector, _ int) ([]int, error) {
	slices.Reverse(positions)
	return positions, nil
}

func pickSorted(positions []int, a *keyedArray, args []*column.Vector, row int) ([]int, error) {
	descending := wordOr(args, 1, row, 0)
	sign, nullSign := int(1-2*descending), int(1-2*wordOr(args, 2, row, descending))
	if len(a.Shape) > 1 { // the items are arrays, within which nulls are greatest
		nullSign = sign
	}
	keys, size := column.Key(&a.Elements, &a.scratch), itemSize(a.Shape)
	slices.SortStableFunc(positions, func(x, y int) (order int) {
		for k := 0; k < size && order == 0; k++ {
			if i, j := x*size+k, y*size+k; keys.IsNull(i) || keys.IsNull(j) {
				order = nullSign * int(simd.Bit(keys.IsNull(i))-simd.Bit(keys.IsNull(j)))
			} else {
				order = sign * column.CompareKeys(keys, i, keys, j)
			}
		}
		return order
	})
	return positions, nil
}

// arraySlicer cuts a box out of an array.
type arraySlicer struct {
	column.ArrayReader
	// box has the result's lengths, and skipped how many items come before it in each dimension.
	box     column.Shape
	skipped []int
}

func newArraySlice() Kernel {
	var s arraySlicer
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			s.Read(args[0], i)
			if !s.clip(args[1:], i) {
				return dst, nil
			}
			return s.appendItems(s.box.AppendHeader(dst), 0, 0), nil
		})
	}
}

// clip finds the part of the array that lies within pairs of bounds, and reports whether there is one.
func (s *arraySlicer) clip(bounds []*column.Vector, row int) bool {
	s.box, s.skipped = s.box[:0], s.skipped[:0]
	for d, dimension := range s.Shape {
		lower, upper := int64(dimension.Lower), dimension.Upper()
		first, last := max(wordOr(bounds, 2*d, row, lower), lower), min(wordOr(bounds, 2*d+1, row, upper), upper)
		if first > last {
			return false
		}
		s.box = append(s.box, column.Dimension{Length: int32(last - first + 1), Lower: 1})
		s.skipped = append(s.skipped, int(first-lower))
	}
	return len(bounds) <= 2*len(s.Shape)
}

// appendItems appends the part of the box within one subarray, given its number among those of its depth.
func (s *arraySlicer) appendItems(dst []byte, depth, subarray int) []byte {
	from := subarray*int(s.Shape[depth].Length) + s.skipped[depth]
	to := from + int(s.box[depth].Length)
	if depth == len(s.Shape)-1 {
		return column.AppendArray(dst, &s.Elements, from, to)
	}
	for item := from; item < to; item++ {
		dst = s.appendItems(dst, depth+1, item)
	}
	return dst
}

func newArrayFill() Kernel {
	var lists [2]column.ArrayReader
	var shape column.Shape
	var element []byte
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) (_ []byte, err error) {
			if anyNull(args[1:], i) {
				return nil, nullNotAllowed("dimension array or low bound array cannot be null")
			}
			for k, arg := range args[1:] {
				lists[k].Read(arg, i)
			}
			if shape, err = shapeToFill(shape[:0], lists[:len(args)-1]); err != nil {
				return nil, err
			}
			element = column.AppendElement(element[:0], args[0], i)
			count := shape.Count()
			if column.CheckSize(count*len(element), len(dst)) != nil {
				return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)",
					column.MaxValueBytes)
			}
			dst = slices.Grow(shape.AppendHeader(dst), count*len(element))
			for range count {
				dst = append(dst, element...)
			}
			return dst, nil
		})
	}
}

// shapeToFill reads a list of lengths, and perhaps one of lower bounds.
func shapeToFill(shape column.Shape, lists []column.ArrayReader) (column.Shape, error) {
	lengths := lists[0].Elements.Words
	for k := range lists {
		switch list := &lists[k]; {
		case len(list.Shape) > 1:
			return nil, wrongSubscripts().WithDetail("Dimension array must be one dimensional.")
		case slices.Contains(list.Elements.Nulls, true):
			return nil, nullNotAllowed("dimension values cannot be null")
		case list.Elements.Len() != len(lengths):
			return nil, wrongSubscripts().WithDetail("Low bound array has different size than dimensions array.")
		}
	}
	for d, length := range lengths {
		shape = append(shape, column.Dimension{Length: int32(length), Lower: 1})
		if len(lists) > 1 {
			shape[d].Lower = int32(lists[1].Elements.Words[d])
		}
	}
	return shape, shape.Check()
}

func wrongSubscripts() *sqlerr.Error {
	return sqlerr.New(sqlerr.ArraySubscriptError, "wrong number of array subscripts")
}

// readList is Elements for an argument that may have only one dimension.
func readList(v *column.Vector, row int, list *column.ArrayReader) error {
	list.Read(v, row)
	if len(list.Shape) > 1 {
		return wrongSubscripts()
	}
	return nil
}
