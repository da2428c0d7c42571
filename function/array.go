package function

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
)

func declareArrays(t *table) {
	for _, element := range everyType() {
		array := arrayOf(element)
		declare := func(name string, args []column.Type, result column.Type, kernel arrayKernel, doc string) *Scalar {
			return t.scalar(name, args, result, nil, doc).stateful(kernel.new)
		}
		dimension := takes(array, tInt4)
		declare("cardinality", takes(array), tInt4, countElements, "Counts the elements.").neverFails()
		declare("array_length", dimension, tInt4, dimensionLength,
			"Counts the elements along a dimension.").neverFails()
		declare("array_upper", dimension, tInt4, upperBound, "Returns a dimension's last subscript.").neverFails()
		declare("array_lower", dimension, tInt4, lowerBound, "Returns a dimension's first subscript.").neverFails()
		declare("array_element", dimension, element, elementAt,
			"array[subscript], with one for each dimension.").variadic().neverFails()
		for _, args := range [][]column.Type{takes(array, tText), takes(array, tText, tText)} {
			t.scalar("array_to_string", args, tText, nil,
				"Joins the elements' text forms.").styled(newArrayToString).seesNulls()
		}
		declare("array_ndims", takes(array), tInt4, dimensionCount, "Counts the dimensions.").neverFails()
		declare("array_dims", takes(array), tText, dimensionText, "Spells the bounds.").neverFails()
	}
	for _, args := range [][]column.Type{takes(tText, tText), takes(tText, tText, tText)} {
		t.scalar("string_to_array", args, arrayOf(tText), stringToArray, "Cuts a string at a delimiter.").seesNulls()
	}
}

// declareArrayCasts extends each cast that has been declared to arrays.
func declareArrayCasts(t *table) {
	for _, cast := range slices.Clone(t.scalars.all) {
		if !cast.IsCast() || cast.Args[0].IsArray() || cast.Result.IsArray() || isUnknown(cast.Args[0]) {
			continue
		}
		context := slices.Index(t.casts[castPair{cast.Args[0], cast.Result}][:], cast)
		onArrays := t.cast(arrayOf(cast.Args[0]), arrayOf(cast.Result), CastContext(context), nil)
		newKernel := newArrayCast(cast.kernelIn)
		if cast.NewStyledKernel != nil {
			onArrays.styled(newKernel)
		} else {
			onArrays.stateful(func() Kernel { return newKernel(nil) })
		}
	}
}

func newArrayCast(newElementCast styledKernel) styledKernel {
	return func(style *datetime.Style) Kernel {
		kernel := newElementCast(style)
		var elements, converted, placed column.Vector
		var rows, places []int32
		present := []*column.Vector{{}}
		return func(args []*column.Vector, out *column.Vector) error {
			return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
				args[0].Elements(i, &elements)
				rows, places = rows[:0], places[:0]
				for k := range elements.Words {
					places = append(places, -1)
					if !elements.IsNull(k) {
						places[k], rows = int32(len(rows)), append(rows, int32(k))
					}
				}
				present[0].Gather(&elements, rows)
				converted.Reset(out.Type.Element(), len(rows))
				if len(rows) > 0 {
					if err := kernel(present, &converted); err != nil {
						return nil, err
					}
				}
				placed.GatherOrNull(&converted, places)
				header, _ := column.SplitArray(args[0].Bytes(i))
				return column.AppendArray(append(dst, header...), &placed, 0, placed.Len()), nil
			})
		}
	}
}

// arrayKernel sets one row of out from an array and the other arguments.
type arrayKernel func(array *column.ArrayReader, args []*column.Vector, out *column.Vector, row int)

func (k arrayKernel) new() Kernel {
	var array column.ArrayReader
	return func(args []*column.Vector, out *column.Vector) error {
		arrays, others := args[0], args[1:]
		for i := range out.Words {
			if i == 0 || arrays.Words[i] != arrays.Words[i-1] {
				array.Read(arrays, i)
			}
			k(&array, others, out, i)
		}
		return nil
	}
}

func countElements(array *column.ArrayReader, _ []*column.Vector, out *column.Vector, row int) {
	out.Words[row] = int64(array.Elements.Len())
}

// dimensionAt returns the dimension that has a number, counted from 1.
func dimensionAt(shape column.Shape, number int64) (_ column.Dimension, exists bool) {
	if number < 1 || number > int64(len(shape)) {
		return column.Dimension{}, false
	}
	return shape[number-1], true
}

func measureDimension(measure func(column.Dimension) int64) arrayKernel {
	return func(array *column.ArrayReader, args []*column.Vector, out *column.Vector, row int) {
		if d, exists := dimensionAt(array.Shape, args[0].Words[row]); exists {
			out.Words[row] = measure(d)
		} else {
			out.SetNull(row)
		}
	}
}

var (
	dimensionLength = measureDimension(func(d column.Dimension) int64 { return int64(d.Length) })
	lowerBound      = measureDimension(func(d column.Dimension) int64 { return int64(d.Lower) })
	upperBound      = measureDimension(column.Dimension.Upper)
)

func dimensionCount(array *column.ArrayReader, _ []*column.Vector, out *column.Vector, row int) {
	out.Words[row] = int64(len(array.Shape))
	if len(array.Shape) == 0 {
		out.SetNull(row)
	}
}

func dimensionText(array *column.ArrayReader, _ []*column.Vector, out *column.Vector, row int) {
	start := len(out.Data)
	out.Data = array.Shape.AppendBounds(out.Data)
	out.SetTail(row, start)
	if len(array.Shape) == 0 {
		out.SetNull(row)
	}
}

// elementPosition returns which element a row of subscripts names, or -1.
func elementPosition(shape column.Shape, subscripts []*column.Vector, row int) (at int) {
	if len(subscripts) != len(shape) {
		return -1
	}
	for d, dimension := range shape {
		offset := subscripts[d].Words[row] - int64(dimension.Lower)
		if offset < 0 || offset >= int64(dimension.Length) {
			return -1
		}
		at = at*int(dimension.Length) + int(offset)
	}
	return at
}

func elementAt(array *column.ArrayReader, subscripts []*column.Vector, out *column.Vector, row int) {
	switch elements, at := &array.Elements, elementPosition(array.Shape, subscripts, row); {
	case at < 0 || elements.IsNull(at):
		out.SetNull(row)
	case out.Type.Kind == column.Numeric:
		out.SetNumeric(row, elements.Numeric(at))
	case elements.Spans:
		out.SetBytes(row, elements.Bytes(at))
	default:
		out.Words[row] = elements.Words[at]
	}
}

func newArrayToString(style *datetime.Style) Kernel {
	var elements column.Vector
	return func(args []*column.Vector, out *column.Vector) error {
		appendText := format.Text(args[0].Type.Element(), style)
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			if args[0].IsNull(i) || args[1].IsNull(i) {
				out.SetNull(i)
				return dst, nil
			}
			args[0].Elements(i, &elements)
			start, between := len(dst), ""
			for k := range elements.Words {
				switch {
				case !elements.IsNull(k):
					dst = appendText(append(dst, between...), &elements, k)
				case len(args) > 2 && !args[2].IsNull(i):
					dst = append(append(dst, between...), args[2].Bytes(i)...)
				default:
					continue
				}
				between = args[1].Text(i)
				if err := checkTail(dst, start); err != nil {
					return nil, err
				}
			}
			return dst, nil
		})
	}
}

func stringToArray(args []*column.Vector, out *column.Vector) error {
	var null column.Vector
	null.Fill(tText, column.Null, 1)
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		if args[0].IsNull(i) {
			out.SetNull(i)
			return dst, nil
		}
		s, delimiter := args[0].Text(i), args[1].Text(i)
		switch {
		case s == "":
			return dst, nil
		case args[1].IsNull(i):
			delimiter = "" // which cuts after each character
		case delimiter == "":
			delimiter = "\x00" // which never occurs
		}
		for from := 0; len(delimiter) == 1 && len(args) == 2; from++ {
			to := from
			for to < len(s) && s[to] != delimiter[0] {
				to++
			}
			dst, from = column.AppendTextElement(dst, s[from:to]), to
			if to == len(s) {
				return dst, nil
			}
		}
		for text := range strings.SplitSeq(s, delimiter) {
			if len(args) > 2 && !args[2].IsNull(i) && text == args[2].Text(i) {
				dst = column.AppendElement(dst, &null, 0)
			} else {
				dst = column.AppendTextElement(dst, text)
			}
		}
		return dst, nil
	})
}
