package function

import (
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/accumulate"
)

func declareArrayReshaping(t *table) {
	for _, element := range everyType() {
		array := arrayOf(element)
		reshape := func(name string, args []column.Type, pick elementPicker, doc string) *Scalar {
			return t.scalar(name, args, array, nil, doc).stateful(pick.new)
		}
		reshape("array_slice", takes(array, tInt4, tInt4), pickSlice, "array[first:last].").neverFails()
		reshape("trim_array", takes(array, tInt4), pickTrimmed, "Drops some last elements.")
		reshape("array_reverse", takes(array), pickReversed, "Reverses the elements.").neverFails()
		for options := range 3 {
			reshape("array_sort", takes(array, tBool, tBool)[:1+options], pickSorted, "Sorts the elements, perhaps descending or with nulls first.")
		}
		t.scalar("array_fill", takes(element, arrayOf(tInt4)), array, nil, "Repeats a value.").stateful(newArrayFill).seesNulls()
		t.aggregate("array_agg", takes(element), array, stateOf(accumulate.NewElements), "Collects the values, nulls too, in an array.")
	}
}

// elementPicker chooses among, or reorders, the positions of all elements of a row's array.
type elementPicker func(positions []int, a *keyedArray, args []*column.Vector, row int) ([]int, error)

func (pick elementPicker) new() Kernel {
	var a keyedArray
	var positions []int
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			args[0].Elements(i, &a.elements)
			positions = positions[:0]
			for k := range a.elements.Words {
				positions = append(positions, k)
			}
			picked, err := pick(positions, &a, args, i)
			for _, k := range picked {
				dst = column.AppendElement(dst, &a.elements, k)
			}
			return dst, err
		})
	}
}

func pickSlice(positions []int, _ *keyedArray, args []*column.Vector, row int) ([]int, error) {
	first, last := max(args[1].Words[row], 1), min(args[2].Words[row], int64(len(positions)))
	if first > last {
		return nil, nil
	}
	return positions[first-1 : last], nil
}

func pickTrimmed(positions []int, _ *keyedArray, args []*column.Vector, row int) ([]int, error) {
	n := int(args[1].Words[row])
	if n < 0 || n > len(positions) {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", len(positions))
	}
	return positions[:len(positions)-n], nil
}

func pickReversed(positions []int, _ *keyedArray, _ []*column.Vector, _ int) ([]int, error) {
	slices.Reverse(positions)
	return positions, nil
}

func pickSorted(positions []int, a *keyedArray, args []*column.Vector, row int) ([]int, error) {
	descending := wordOr(args, 1, row, 0)
	sign, nullSign := int(1-2*descending), 1-2*wordOr(args, 2, row, descending)
	keys := column.Key(&a.elements, &a.scratch)
	slices.SortStableFunc(positions, func(i, j int) int {
		if keys.IsNull(i) || keys.IsNull(j) {
			return int(nullSign * (simd.Bit(keys.IsNull(i)) - simd.Bit(keys.IsNull(j))))
		}
		return sign * column.CompareKeys(keys, i, keys, j)
	})
	return positions, nil
}

func newArrayFill() Kernel {
	var sizes column.Vector
	var element []byte
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			switch args[1].Elements(i, &sizes); {
			case args[1].IsNull(i):
				return nil, nullNotAllowed("dimension array or low bound array cannot be null")
			case sizes.Len() == 0:
				return dst, nil
			case sizes.Len() > 1:
				return nil, column.ErrDimensions
			case sizes.IsNull(0):
				return nil, nullNotAllowed("dimension values cannot be null")
			}
			element = column.AppendElement(element[:0], args[0], i)
			count := int(sizes.Words[0])
			if count < 0 || column.CheckSize(count*len(element), len(dst)) != nil {
				return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", column.MaxValueBytes)
			}
			dst = slices.Grow(dst, count*len(element))
			for range count {
				dst = append(dst, element...)
			}
			return dst, nil
		})
	}
}

func dimensionCount(elements *column.Vector, _ int64, out *column.Vector, row int) {
	lowerBound(elements, 1, out, row)
}

func dimensionText(elements *column.Vector, _ int64, out *column.Vector, row int) {
	if elements.Len() == 0 {
		out.SetNull(row)
		return
	}
	start := len(out.Data)
	out.Data = append(strconv.AppendInt(append(out.Data, "[1:"...), int64(elements.Len()), 10), ']')
	out.SetTail(row, start)
}
