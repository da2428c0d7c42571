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
		t.scalar("array", takes(element), array, joinArrays, "ARRAY[...].").variadic().seesNulls()
		t.scalar("array_append", takes(array, element), array, joinArrays, "Adds an element at the end.").seesNulls()
		t.scalar("array_prepend", takes(element, array), array, joinArrays, "Adds an element at the start.").seesNulls()
		t.scalar("array_cat", takes(array, array), array, joinArrays, "Joins two arrays.").seesNulls()
		t.scalar("||", takes(array, array), array, joinArrays, "Joins two arrays.").seesNulls()
		// With varchar or char as an exact match, these would win over joining two strings.
		if !element.Kind.IsString() || element == tText {
			t.scalar("||", takes(array, element), array, joinArrays, "Adds an element at the end.").seesNulls()
			t.scalar("||", takes(element, array), array, joinArrays, "Adds an element at the start.").seesNulls()
		}
		dimension := takes(array, tInt4)
		declare("cardinality", takes(array), tInt4, countElements, "Counts the elements.").neverFails()
		declare("array_length", dimension, tInt4, upperBound, "Counts the elements along a dimension.").neverFails()
		declare("array_upper", dimension, tInt4, upperBound, "Returns a dimension's last subscript.").neverFails()
		declare("array_lower", dimension, tInt4, lowerBound, "Returns a dimension's first subscript.").neverFails()
		declare("array_element", dimension, element, elementAt, "array[subscript].").neverFails()
		for _, args := range [][]column.Type{takes(array, tText), takes(array, tText, tText)} {
			t.scalar("array_to_string", args, tText, nil, "Joins the elements' text forms.").styled(newArrayToString).seesNulls()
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
					if places = append(places, -1); !elements.IsNull(k) {
						places[k], rows = int32(len(rows)), append(rows, int32(k))
					}
				}
				present[0].Gather(&elements, rows)
				if converted.Reset(out.Type.Element(), len(rows)); len(rows) > 0 {
					if err := kernel(present, &converted); err != nil {
						return nil, err
					}
				}
				placed.GatherOrNull(&converted, places)
				return column.AppendArray(dst, &placed, 0, placed.Len()), nil
			})
		}
	}
}

// joinArrays strings arrays and elements together. It is null if all are null arrays.
func joinArrays(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		start, null := len(dst), true
		for _, arg := range args {
			switch {
			case !arg.Type.IsArray():
				dst, null = column.AppendElement(dst, arg, i), false
			case !arg.IsNull(i):
				dst, null = append(dst, arg.Bytes(i)...), false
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

// arrayKernel sets one row of out from an array's elements and an optional integer.
type arrayKernel func(elements *column.Vector, n int64, out *column.Vector, row int)

func (k arrayKernel) new() Kernel {
	var elements column.Vector
	return func(args []*column.Vector, out *column.Vector) error {
		for i := range out.Words {
			if i == 0 || args[0].Words[i] != args[0].Words[i-1] {
				args[0].Elements(i, &elements)
			}
			k(&elements, wordOr(args, 1, i, 0), out, i)
		}
		return nil
	}
}

func countElements(elements *column.Vector, _ int64, out *column.Vector, row int) {
	out.Words[row] = int64(elements.Len())
}

func upperBound(elements *column.Vector, dimension int64, out *column.Vector, row int) {
	if out.Words[row] = int64(elements.Len()); dimension != 1 || elements.Len() == 0 {
		out.SetNull(row)
	}
}

func lowerBound(elements *column.Vector, dimension int64, out *column.Vector, row int) {
	upperBound(elements, dimension, out, row)
	out.Words[row] = 1
}

func elementAt(elements *column.Vector, subscript int64, out *column.Vector, row int) {
	switch at := int(subscript - 1); {
	case at < 0 || at >= elements.Len() || elements.IsNull(at):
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
			if dst, from = column.AppendTextElement(dst, s[from:to]), to; to == len(s) {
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
