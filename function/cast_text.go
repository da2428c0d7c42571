package function

import (
	"strconv"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

func declareTextCasts(t *table) {
	characterTypes := takes(tText, tVarchar, tChar, tName)
	for _, to := range characterTypes {
		declareCastToText(t, column.Unknown.Type(), to, Implicit)
		for _, from := range characterTypes {
			declareCastToText(t, from, to, Implicit)
		}
	}
	for _, element := range everyType() {
		for _, other := range takes(element, arrayOf(element)) {
			if other.Kind.IsString() && !other.Array {
				continue
			}
			t.cast(column.Unknown.Type(), other, Implicit, parseTextForm)
			if other.Kind.IsString() {
				declareExplicitParse(t, column.Unknown.Type(), other)
			}
			for _, text := range characterTypes {
				declareExplicitParse(t, text, other)
				if text == tText && (other == tLetter || other == tNodeTree) {
					declareCastToText(t, other, text, Implicit)
				} else {
					declareCastToText(t, other, text, Assignment)
				}
			}
		}
	}
}

// declareCastToText declares a cast that refuses a value that is too long, and an
// explicit one that cuts it.
func declareCastToText(t *table, from, to column.Type, context CastContext) {
	strict := t.cast(from, to, context, nil).stateful(newTextCast(false))
	if !from.Array {
		strict.failsOnlyByModifiers()
	}
	if to != tText {
		t.cast(from, to, Explicit, nil).stateful(newTextCast(true))
	}
}

// declareExplicitParse declares a cast that reads a text form, and cuts the
// elements of an array of strings if they are too long.
func declareExplicitParse(t *table, from, to column.Type) {
	if !to.Kind.IsString() {
		t.cast(from, to, Explicit, parseTextForm)
		return
	}
	t.cast(from, to, Explicit, nil).stateful(func() Kernel {
		cut, parsed := newArrayCast(&Scalar{NewKernel: newTextCast(true)})(), []*column.Vector{{}}
		return func(args []*column.Vector, out *column.Vector) error {
			if _, err := format.ParseText(to, args[0], parsed[0]); err != nil {
				return err
			}
			return cut(parsed, out)
		}
	})
}

func parseTextForm(args []*column.Vector, out *column.Vector) error {
	_, err := format.ParseText(out.Type, args[0], out)
	return err
}

func newTextCast(truncate bool) func() Kernel {
	return func() Kernel {
		var scratch column.Vector
		return func(args []*column.Vector, out *column.Vector) error {
			text := args[0]
			if text.Type.Bare() != out.Type.Bare() {
				var err error
				if text, err = castToText(text, &scratch); err != nil {
					return err
				}
			}
			return format.Fit(text, out, truncate)
		}
	}
}

// castToText returns in as text: in itself, or else scratch, filled in.
func castToText(in, scratch *column.Vector) (*column.Vector, error) {
	scratch.Reset(tText, in.Len())
	switch in.Type.Bare() {
	case tText, tVarchar, tName, column.Unknown.Type():
		return in, nil
	case tChar:
		sliceRows(in, scratch, func(s string, _ int) (int, int) {
			end := len(s)
			for end > 0 && s[end-1] == ' ' {
				end--
			}
			return 0, end
		})
		return scratch, nil
	}
	appendText := castAppender(in.Type)
	return scratch, buildSpans(scratch, func(dst []byte, i int) ([]byte, error) { return appendText(dst, in, i), nil })
}

// castAppender differs from a type's text form in that it spells booleans out.
func castAppender(t column.Type) format.Appender {
	if t != tBool {
		return format.Text(t)
	}
	return func(dst []byte, v *column.Vector, row int) []byte { return strconv.AppendBool(dst, v.Words[row] != 0) }
}
