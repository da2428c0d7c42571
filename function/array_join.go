package function

import (
	"cmp"
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/accumulate"
	"github.com/tutti-sql/tutti/function/arith"
)

func declareArrayJoins(t *table) {
	const appendDoc, prependDoc, catDoc = "Adds an element at the end.", "Adds an element at the start.",
		"Joins two arrays."
	for _, element := range everyType() {
		array := arrayOf(element)
		join := func(name string, args []column.Type, doc string) *Scalar {
			return t.scalar(name, args, array, nil, doc).stateful(newArrayJoin).seesNulls()
		}
		join("array", takes(element), "ARRAY[...].").variadic()
		t.scalar("array", takes(array), array, nil, "ARRAY[...] of arrays, which has one more dimension.").
			stateful(newArrayStack).variadic().seesNulls()
		join("array_append", takes(array, element), appendDoc)
		join("array_prepend", takes(element, array), prependDoc)
		join("array_cat", takes(array, array), catDoc)
		join("||", takes(array, array), catDoc)
		// With varchar or char as an exact match, these would win over joining two strings.
		if !element.Kind.IsString() || element == tText {
			join("||", takes(array, element), appendDoc)
			join("||", takes(element, array), prependDoc)
		}
		t.aggregate("array_agg", takes(element), array, stateOf(accumulate.NewElements),
			"Collects the values, nulls too, in an array.")
		t.aggregate("array_agg", takes(array), array, stateOf(accumulate.NewSubarrays),
			"Collects arrays in one that has one more dimension.")
	}
}

// newArrayJoin strings arrays and elements together. The result is null if all are null arrays.
func newArrayJoin() Kernel {
	var arrays [2]column.ArrayReader
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			start, null := len(dst), true
			for _, arg := range args {
				switch {
				case !arg.Type.IsArray():
					dst, null = column.AppendElement(dst, arg, i), false
				case arg.IsNull(i):
				case column.IsPlainArray(arg.Bytes(i)):
					dst, null = append(dst, arg.Bytes(i)...), false
				default:
					return joinShaped(dst[:start], &arrays, args, i)
				}
				if err := checkTail(dst, start); err != nil {
					return nil, err
				}
			}
			if null {
				out.SetNull(i)
			}
			return dst, nil
		})
	}
}

// joinShaped joins two arguments, of which one or both are arrays that have a header.
func joinShaped(dst []byte, arrays *[2]column.ArrayReader, args []*column.Vector, row int) ([]byte, error) {
	var shapes []column.Shape
	for k, arg := range args {
		if arg.Type.IsArray() && !arg.IsNull(row) {
			arrays[k].Read(arg, row)
			shapes = append(shapes, arrays[k].Shape)
		}
	}
	shape, err := shapes[0], error(nil)
	switch {
	case len(shapes) == 2:
		shape, err = joinedShape(shapes[0], shapes[1])
	case args[0].Type.IsArray() && args[1].Type.IsArray(): // the other is null
	case len(shape) > 1:
		err = sqlerr.New(sqlerr.DataException, "argument must be empty or one-dimensional array")
	case !args[0].Type.IsArray() && shape[0].Lower == math.MinInt32:
		err = arith.OutOfRange(column.Int4)
	default:
		shape[0].Length++
	}
	if err == nil {
		err = shape.Check()
	}
	if err != nil {
		return nil, err
	}
	dst = shape.AppendHeader(dst)
	for k, arg := range args {
		if !arg.Type.IsArray() {
			dst = column.AppendElement(dst, arg, row)
		} else if !arg.IsNull(row) {
			dst = append(dst, arrays[k].Body()...)
		}
	}
	return dst, nil
}

// joinedShape lengthens the first dimension. An array with one dimension less than the other is one item of it.
func joinedShape(a, b column.Shape) (column.Shape, error) {
	incompatible := func(format string, args ...any) (column.Shape, error) {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "cannot concatenate incompatible arrays").
			WithDetail(format, args...)
	}
	whole, part := a, b
	if len(a) < len(b) {
		whole, part = b, a
	}
	switch {
	case len(part) == 0:
	case len(whole) > len(part)+1:
		return incompatible("Arrays of %d and %d dimensions are not compatible for concatenation.", len(a), len(b))
	case len(whole) > len(part) && !slices.Equal(whole[1:], part):
		return incompatible("Arrays with differing dimensions are not compatible for concatenation.")
	case len(whole) > len(part):
		whole[0].Length++
	case !slices.Equal(whole[1:], part[1:]):
		return incompatible("Arrays with differing element dimensions are not compatible for concatenation.")
	default:
		whole[0].Length += part[0].Length
	}
	return whole, nil
}

// newArrayStack makes an array whose items are its arguments. If all are null or empty, it is empty.
func newArrayStack() Kernel {
	var item column.ArrayReader
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			start, matching, empties := len(dst), true, false
			for _, arg := range args {
				if arg.IsNull(i) || len(arg.Bytes(i)) == 0 {
					empties = true
					continue
				}
				item.Read(arg, i)
				if err := cmp.Or(column.CheckDimensions(len(item.Shape)+1), checkTail(dst, start)); err != nil {
					return nil, err
				}
				if dst, matching = item.Stack(dst, start); !matching {
					break
				}
			}
			if !matching || empties && len(dst) > start {
				return nil, sqlerr.New(sqlerr.ArraySubscriptError,
					"multidimensional arrays must have array expressions with matching dimensions")
			}
			return dst, nil
		})
	}
}
