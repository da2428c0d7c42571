package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/accumulate"
)

func declareJSONBuilders(t *table) {
	for _, typ := range jsonTypes {
		prefix := typ.String()
		build := func(name string, args []column.Type, row jsonBuilder, doc string) *Scalar {
			return t.scalar(name, args, typ, nil, doc).styled(row.new)
		}
		build("to_"+prefix, takes(Any), buildValue, "Converts a value.")
		for _, args := range [][]column.Type{nil, takes(Any)} {
			build(prefix+"_build_array", args, buildArray,
				"Makes an array of the arguments.").seesNulls().Variadic = args != nil
			build(prefix+"_build_object", args, buildObject,
				"Makes an object of keys and values.").seesNulls().Variadic = args != nil
		}
		build(prefix+"_object", takes(arrayOf(tText)), buildFromTexts, "Makes an object from keys and values in turn.")
		build(prefix+"_object", takes(arrayOf(tText), arrayOf(tText)), buildFromTexts,
			"Makes an object from keys and from values.")
		build(prefix+"_strip_nulls", takes(typ), buildWithoutNulls, "Drops the fields that are null, at all depths.")
		build(prefix+"_strip_nulls", takes(typ, tBool), buildWithoutNulls,
			"Drops the fields, and perhaps the elements, that are null.")
		collect := func(name string, args []column.Type, doc string) {
			t.aggregate(name, args, typ, jsonAggregateIn(nil), doc).newStyled = jsonAggregateIn
		}
		collect(prefix+"_agg", takes(Any), "Collects the values in an array.")
		collect(prefix+"_object_agg", takes(Any, Any), "Collects keys and values in an object.")
	}
	t.scalar("row_to_json", takes(tRecord), tJSON, nil,
		"Converts a row to an object.").styled(jsonBuilder(buildValue).new)
	for _, element := range everyType() {
		t.scalar("array_to_json", takes(arrayOf(element)), tJSON, nil,
			"Converts an array.").styled(jsonBuilder(buildValue).new)
	}
	t.scalar("jsonb_pretty", takes(tJSONB), tText, prettyJSON, "Indents a value.")
}

// jsonWriter has what building JSON from one call's arguments needs.
type jsonWriter struct {
	result    column.Type
	style     *datetime.Style
	appenders []format.Appender
	parser    document.Parser
	loose     []byte
	lists     [2]column.ArrayReader
}

func (w *jsonWriter) prepare(args []*column.Vector) {
	for _, arg := range args[len(w.appenders):] {
		w.appenders = append(w.appenders, arg.Type.JSONAppender(w.style))
	}
}

// finish appends the loose text as a value of type t. Functions can nest values in
// others, so one that is long enough to be too deep is checked.
func (w *jsonWriter) finish(dst []byte, t column.Type) ([]byte, error) {
	text := document.View(w.loose)
	if t == tJSONB {
		return w.parser.AppendCanonical(dst, text)
	}
	if len(text) > 2*document.MaxDepth {
		return append(dst, text...), w.parser.Check(text)
	}
	return append(dst, text...), nil
}

// appendMember appends the key at a position of args, and the value after it.
func (w *jsonWriter) appendMember(dst []byte, args []*column.Vector, at, row int) ([]byte, error) {
	switch t := args[at].Type; {
	case args[at].IsNull(row) && w.result == tJSONB:
		return dst, invalidJSONUse("argument %d: key must not be null", at+1)
	case args[at].IsNull(row):
		return dst, nullNotAllowed("null value not allowed for object key")
	case t.IsArray(), t.Kind == column.Record, slices.Contains(jsonTypes, t):
		return dst, invalidJSONUse("key value must be scalar, not array, composite, or json")
	}
	start := len(dst)
	if dst = w.appenders[at](dst, args[at], row); dst[start] != '"' {
		dst = append(slices.Insert(dst, start, '"'), '"')
	}
	return w.appenders[at+1](append(dst, " : "...), args[at+1], row), nil
}

// jsonBuilder appends one row's result as json has it.
type jsonBuilder func(w *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error)

func (build jsonBuilder) new(style *datetime.Style) Kernel {
	w := jsonWriter{style: style}
	return func(args []*column.Vector, out *column.Vector) error {
		w.result = out.Type
		w.prepare(args)
		return buildSpans(out, func(dst []byte, i int) (_ []byte, err error) {
			if w.loose, err = build(&w, w.loose[:0], args, i); err != nil {
				return nil, err
			}
			return w.finish(dst, out.Type)
		})
	}
}

func buildValue(w *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error) {
	return w.appenders[0](dst, args[0], row), nil
}

func buildArray(w *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error) {
	dst = append(dst, '[')
	for k, arg := range args {
		if dst = w.appenders[k](separate(dst, ", "), arg, row); len(dst) > column.MaxValueBytes {
			return nil, column.ErrTooLarge
		}
	}
	return append(dst, ']'), nil
}

func buildObject(w *jsonWriter, dst []byte, args []*column.Vector, row int) (_ []byte, err error) {
	if len(args)%2 != 0 {
		return nil, invalidJSONUse("argument list must have even number of elements")
	}
	dst = append(dst, '{')
	for k := 0; k < len(args) && err == nil; k += 2 {
		dst, err = w.appendMember(separate(dst, ", "), args, k, row)
		if len(dst) > column.MaxValueBytes {
			return nil, column.ErrTooLarge
		}
	}
	return append(dst, '}'), err
}

func buildFromTexts(w *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error) {
	w.lists[0].Read(args[0], row)
	w.lists[1].Read(args[len(args)-1], row)
	keys, values, stride := &w.lists[0].Elements, &w.lists[1].Elements, 3-len(args)
	switch shape := w.lists[0].Shape; {
	case len(shape) > stride, len(shape) != len(w.lists[1].Shape):
		return nil, wrongSubscripts()
	case len(shape) == 2 && shape[1].Length != 2:
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "array must have two columns")
	}
	if keys.Len()%stride != 0 {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "array must have even number of elements")
	}
	if keys.Len() != values.Len() {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "mismatched array dimensions")
	}
	dst = append(dst, '{')
	for k := 0; k < keys.Len(); k += stride {
		if keys.IsNull(k) {
			return nil, nullNotAllowed("null value not allowed for object key")
		}
		dst = append(document.AppendString(separate(dst, ", "), keys.Text(k)), " : "...)
		if at := k + stride - 1; values.IsNull(at) {
			dst = append(dst, "null"...)
		} else {
			dst = document.AppendString(dst, values.Text(at))
		}
	}
	return append(dst, '}'), nil
}

func buildWithoutNulls(_ *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error) {
	return appendWithoutNulls(dst, document.Trim(args[0].Text(row)), wordOr(args, 1, row, 0) != 0), nil
}

func appendWithoutNulls(dst []byte, value string, inArrays bool) []byte {
	if document.KindOf(value).IsScalar() {
		return append(dst, document.Respell(value)...)
	}
	dst = append(dst, value[0])
	for key, item := range document.Items(value) {
		if item != "null" || key == "" && !inArrays {
			dst = appendWithoutNulls(startItem(dst, document.Respell(key)), item, inArrays)
		}
	}
	return append(dst, value[len(value)-1])
}

// startItem appends what comes before a value in an array, or in an object if there is a key.
func startItem(dst []byte, key string) []byte {
	dst = separate(dst, ",")
	if key != "" {
		dst = append(append(dst, key...), ':')
	}
	return dst
}

func jsonAggregateIn(style *datetime.Style) newAccumulator {
	return func(args []column.Type, result column.Type) Accumulator { return newJSONAggregate(style, args, result) }
}

// newJSONAggregate collects an array from one argument, or an object from two.
func newJSONAggregate(style *datetime.Style, types []column.Type, result column.Type) Accumulator {
	w := jsonWriter{result: result}
	for _, t := range types {
		w.appenders = append(w.appenders, t.JSONAppender(style))
	}
	open, end, structured := "[", "]", types[0].IsArray() || types[0].Kind == column.Record
	if len(types) == 2 {
		open, end, structured = "{ ", " }", false
	}
	add := func(dst []byte, args []*column.Vector, row int) ([]byte, error) {
		switch {
		case len(dst) == 0:
			dst = append(dst, open...)
		case structured && !args[0].IsNull(row):
			dst = append(dst, ", \n "...)
		default:
			dst = append(dst, ", "...)
		}
		if len(args) == 2 {
			return w.appendMember(dst, args, 0, row)
		}
		return buildValue(&w, dst, args, row)
	}
	return accumulate.NewCollection(result, add, func(dst, collected []byte) ([]byte, error) {
		w.loose = append(append(w.loose[:0], collected...), end...)
		return w.finish(dst, result)
	})
}

func prettyJSON(args []*column.Vector, out *column.Vector) error {
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		return appendPretty(dst, args[0].Text(i), 0, len(dst)+column.MaxValueBytes), nil
	})
}

// appendPretty stops early once dst is longer than limit.
func appendPretty(dst []byte, value string, depth, limit int) []byte {
	newLine := func(dst []byte, depth int) []byte {
		dst = append(dst, '\n')
		for range depth {
			dst = append(dst, "    "...)
		}
		return dst
	}
	if document.KindOf(value).IsScalar() {
		return append(dst, value...)
	}
	dst = append(dst, value[0])
	for key, item := range document.Items(value) {
		dst = newLine(separate(dst, ","), depth+1)
		if key != "" {
			dst = append(append(dst, key...), ": "...)
		}
		if dst = appendPretty(dst, item, depth+1, limit); len(dst) > limit {
			return dst
		}
	}
	return append(newLine(dst, depth), value[len(value)-1])
}
