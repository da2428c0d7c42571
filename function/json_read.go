package function

import (
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareJSONReading(t *table) {
	for _, typ := range jsonTypes {
		prefix := typ.String()
		for _, form := range []struct {
			result                column.Type
			arrow, path, function string
			doc                   string
		}{{typ, "->", "#>", "", "."}, {tText, "->>", "#>>", "_text", ", as text."}} {
			extract := func(name string, step column.Type, find jsonFinder, doc string) *Scalar {
				s := t.scalar(name, takes(typ, step), form.result, nil, doc+form.doc).stateful(find.new)
				s.NeverFails = typ == tJSONB || form.result == typ
				return s
			}
			extract(form.arrow, tText, findField, "Takes an object's field")
			extract(form.arrow, tInt4, findElement, "Takes an array's element")
			extract(form.path, arrayOf(tText), findPath, "Takes the value at a path")
			extract(prefix+"_extract_path"+form.function, tText, findSteps, "Takes the value at a path").variadic()

			value := column.Field{Name: "value", Type: form.result}
			items := func(name string, kind document.Kind, doc string, columns ...column.Field) {
				name = prefix + name + form.function
				t.setReturning(name, takes(typ), form.result, jsonItems(name, kind, columns),
					doc+form.doc).giving(columns...)
			}
			items("_array_elements", document.Array, "Returns an array's elements", value)
			items("_each", document.Object, "Returns an object's keys and values",
				column.Field{Name: "key", Type: tText}, value)
		}
		keys := prefix + "_object_keys"
		t.setReturning(keys, takes(typ), tText, jsonItems(keys, document.Object, []column.Field{{Type: tText}}),
			"Returns an object's keys.")
		t.scalar(prefix+"_typeof", takes(typ), tText, rewriteText(func(dst []byte, s string) []byte {
			return append(dst, document.KindOf(s).String()...)
		}), "Names the kind of the outermost value.").neverFails()
		t.scalar(prefix+"_array_length", takes(typ), tInt4, jsonArrayLength, "Counts an array's elements.")
	}
	pair, keys := takes(tJSONB, tJSONB), takes(tJSONB, arrayOf(tText))
	t.scalar("@>", pair, tBool, testTexts(document.Contains), "Contains.").neverFails()
	t.scalar("<@", pair, tBool, testTexts(func(a, b string) bool { return document.Contains(b, a) }),
		"Is contained in.").neverFails()
	for _, names := range [][3]string{{"?", "?|", "?&"}, {"jsonb_exists", "jsonb_exists_any", "jsonb_exists_all"}} {
		t.scalar(names[0], takes(tJSONB, tText), tBool, testTexts(document.Has),
			"Has a key, or a string element.").neverFails()
		t.scalar(names[1], keys, tBool, nil, "Has any of the keys.").stateful(newHasKeys(false)).neverFails()
		t.scalar(names[2], keys, tBool, nil, "Has all of the keys.").stateful(newHasKeys(true)).neverFails()
	}
}

func invalidJSONUse(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

// jsonFinder returns a part of a row's first argument, or "". Steps is its own scratch.
type jsonFinder func(args []*column.Vector, row int, steps *column.Vector) string

func (find jsonFinder) new() Kernel {
	var steps column.Vector
	return func(args []*column.Vector, out *column.Vector) (err error) {
		for i := 0; i < len(out.Words) && err == nil; i++ {
			err = setJSON(out, i, find(args, i, &steps))
		}
		return err
	}
}

// setJSON sets a row of json, jsonb or text to a value, or to null if that is "".
func setJSON(out *column.Vector, row int, value string) (err error) {
	switch asText := out.Type.Kind == column.Text; {
	case value == "", asText && value[0] == 'n':
		out.SetNull(row)
	case asText && value[0] == '"':
		start := len(out.Data)
		out.Data, err = document.AppendUnquoted(out.Data, value)
		out.SetTail(row, start)
	default:
		out.SetText(row, value)
	}
	return err
}

func findField(args []*column.Vector, row int, _ *column.Vector) string {
	return document.Field(args[0].Text(row), args[1].Text(row), args[0].Type.Kind == column.JSON)
}

func findElement(args []*column.Vector, row int, _ *column.Vector) string {
	value, index := args[0].Text(row), args[1].Words[row]
	// PostgreSQL holds a scalar of jsonb as an array of one element, and lets that show.
	if args[0].Type.Kind == column.JSONB && (index == 0 || index == -1) && document.KindOf(value).IsScalar() {
		return value
	}
	return document.Element(value, int(index))
}

func findPath(args []*column.Vector, row int, steps *column.Vector) string {
	if row == 0 || !args[1].Const {
		args[1].Elements(row, steps)
	}
	if steps.Nulls != nil {
		return ""
	}
	value := document.Trim(args[0].Text(row))
	for k := 0; k < steps.Len() && value != ""; k++ {
		value = followStep(value, steps.Text(k), args[0].Type)
	}
	return value
}

func findSteps(args []*column.Vector, row int, _ *column.Vector) string {
	value := args[0].Text(row)
	for k := 1; k < len(args) && value != ""; k++ {
		value = followStep(value, args[k].Text(row), args[0].Type)
	}
	return value
}

func followStep(value, step string, t column.Type) string {
	if document.KindOf(value) != document.Array {
		return document.Field(value, step, t.Kind == column.JSON)
	}
	if index, ok := stepIndex(step); ok {
		return document.Element(value, index)
	}
	return ""
}

func stepIndex(step string) (int, bool) {
	index, err := strconv.ParseInt(strings.TrimLeft(step, " \t\n\r"), 10, 32)
	return int(index), err == nil
}

func jsonArrayLength(args []*column.Vector, out *column.Vector) error {
	for i := range out.Words {
		switch value := args[0].Text(i); document.KindOf(value) {
		case document.Array:
			out.Words[i] = int64(document.Length(value))
		case document.Object:
			return invalidJSONUse("cannot get array length of a non-array")
		default:
			return invalidJSONUse("cannot get array length of a scalar")
		}
	}
	return nil
}

func newHasKeys(all bool) func() Kernel {
	return func() Kernel {
		var keys column.Vector
		return func(args []*column.Vector, out *column.Vector) error {
			for i := range out.Words {
				args[1].Elements(i, &keys)
				k := 0
				for k < keys.Len() && (keys.IsNull(k) || document.Has(args[0].Text(i), keys.Text(k)) == all) {
					k++
				}
				out.Words[i] = simd.Bit(k == keys.Len() == all)
			}
			return nil
		}
	}
}

// jsonItems lists an array's elements, or an object's keys and then perhaps its values.
func jsonItems(name string, kind document.Kind, columns []column.Field) func() Expander {
	list := func(args, lists []*column.Vector, end func(int)) error {
		for c, list := range lists {
			list.Reset(columns[c].Type, 0)
		}
		for row := range args[0].Words {
			if !args[0].IsNull(row) {
				value := args[0].Text(row)
				if found := document.KindOf(value); found != kind {
					return wrongContainer(name, kind, found)
				}
				if err := pushItems(lists, value); err != nil {
					return err
				}
			}
			end(row)
		}
		return nil
	}
	return func() Expander { return newLister(len(columns), list) }
}

func pushItems(lists []*column.Vector, container string) error {
	for key, value := range document.Items(container) {
		for c, list := range lists {
			part := value
			if c == 0 && key != "" {
				part = key
			}
			list.Push(0)
			if err := setJSON(list, list.Len()-1, part); err != nil {
				return err
			}
		}
	}
	return nil
}

func wrongContainer(name string, wanted, found document.Kind) error {
	what := "a scalar"
	if !found.IsScalar() {
		what = "an " + found.String()
	}
	switch binary, each := strings.HasPrefix(name, "jsonb"), strings.Contains(name, "each"); {
	case binary && wanted == document.Array:
		return invalidJSONUse("cannot extract elements from %s", what)
	case binary && each:
		what = "a non-object"
	case each && found.IsScalar():
		return invalidJSONUse("cannot deconstruct a scalar")
	case each:
		return invalidJSONUse("cannot deconstruct an array as an object")
	case found == document.Object:
		what = "a non-array"
	}
	return invalidJSONUse("cannot call %s on %s", name, what)
}
