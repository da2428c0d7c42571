package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function/arith"
)

func declareJSONCasts(t *table) {
	t.cast(tJSON, tJSONB, Assignment, withStyle(parseTextForm)(nil))
	t.cast(tJSONB, tJSON, Assignment, arith.Identity).neverFails()
	for _, to := range takes(tBool, tInt2, tInt4, tInt8, tFloat4, tFloat8, tNumeric) {
		t.cast(tJSONB, to, Explicit, nil).stateful(func() Kernel { return newJSONScalarCast(to) }).givesNulls()
	}
}

func newJSONScalarCast(to column.Type) Kernel {
	wanted := document.Number
	if to == tBool {
		wanted = document.Boolean
	}
	var text column.Vector
	numbers := []*column.Vector{{}}
	return func(args []*column.Vector, out *column.Vector) error {
		text.Reset(tText, out.Len())
		text.ShareData(args[0].Data)
		copy(text.Words, args[0].Words)
		for i := range text.Words {
			switch kind := document.KindOf(text.Text(i)); kind {
			case wanted:
			case document.Null:
				text.SetNull(i)
			case document.Number:
				return invalidJSONUse("cannot cast jsonb numeric to type %s", to)
			default:
				return invalidJSONUse("cannot cast jsonb %s to type %s", kind, to)
			}
		}
		_, err := format.ParseText(out.Type, nil, &text, out)
		if err == nil || !to.Kind.IsInteger() {
			return err
		}
		// A fraction is rounded, as it is from numeric.
		if _, err := format.ParseText(tNumeric, nil, &text, numbers[0]); err != nil {
			return err
		}
		round, _ := FindCast(tNumeric, to, Explicit)
		return round.kernel()(numbers, out)
	}
}

// JSONField reads an object's field as the call's type, as json_to_record does.
var JSONField = (&Scalar{Name: "json_field", Args: takes(Any, tText), Result: Any}).styled(newJSONField)

func newJSONField(style *datetime.Style) Kernel {
	var text column.Vector
	return func(args []*column.Vector, out *column.Vector) (err error) {
		text.Reset(tText, out.Len())
		for i := 0; i < text.Len() && err == nil; i++ {
			if kind := document.KindOf(args[0].Text(i)); kind != document.Object {
				return invalidJSONUse("cannot take the fields of a record from a JSON %s", kind)
			}
			value, start := findField(args, i, nil), len(text.Data)
			if value == "" || value[0] == 'n' {
				text.SetNull(i)
				continue
			}
			text.Data, err = appendJSONInput(text.Data, value, out.Type, firstDepth(value))
			text.SetTail(i, start)
		}
		if err == nil {
			_, err = format.ParseText(out.Type, style, &text, out)
		}
		return err
	}
}

// IsJSON is IS JSON. It takes text, a shape (any, object, array or scalar), and whether keys must be unique.
var IsJSON = &Scalar{
	Name: "is_json", Args: takes(tText, tText, tBool), Result: tBool, NeverFails: true, NewKernel: newIsJSON,
}

func newIsJSON() Kernel {
	var p document.Parser
	return func(args []*column.Vector, out *column.Vector) error {
		for i := range out.Words {
			text, shape := args[0].Text(i), args[1].Text(i)
			ok := p.Check(text) == nil
			if ok && shape != "any" {
				kind := document.KindOf(text)
				ok = shape == kind.String() || shape == "scalar" && kind.IsScalar()
			}
			out.Words[i] = simd.Bit(ok && (args[2].Words[i] == 0 || hasUniqueKeys(text)))
		}
		return nil
	}
}

func hasUniqueKeys(value string) bool {
	if document.KindOf(value).IsScalar() {
		return true
	}
	seen := map[string]bool{}
	for key, item := range document.Items(value) {
		if key != "" {
			if key = document.Unquote(key); seen[key] {
				return false
			}
			seen[key] = true
		}
		if !hasUniqueKeys(item) {
			return false
		}
	}
	return true
}
