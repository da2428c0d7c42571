package function

import (
	"strconv"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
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
			if other.Kind.IsString() {
				continue
			}
			t.cast(column.Unknown.Type(), other, Implicit, nil).styled(withStyle(parseTextForm))
			if element.Kind.IsString() {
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
	strict := t.cast(from, to, context, nil).styled(newTextCast(false))
	if !from.IsArray() {
		strict.failsOnlyByModifiers()
	}
	if to != tText {
		t.cast(from, to, Explicit, nil).styled(newTextCast(true))
	}
}

// declareExplicitParse declares a cast that reads a text form, and cuts the
// elements of an array of strings if they are too long.
func declareExplicitParse(t *table, from, to column.Type) {
	if !to.Element().Kind.IsString() {
		t.cast(from, to, Explicit, nil).styled(withStyle(parseTextForm))
		return
	}
	t.cast(from, to, Explicit, nil).stateful(func() Kernel {
		cut, parsed := newArrayCast(newTextCast(true))(nil), []*column.Vector{{}}
		return func(args []*column.Vector, out *column.Vector) error {
			if _, err := format.ParseText(to, nil, args[0], parsed[0]); err != nil {
				return err
			}
			return cut(parsed, out)
		}
	})
}

func parseTextForm(style *datetime.Style, args []*column.Vector, out *column.Vector) error {
	if out.Type.Units == 0 {
		_, err := format.ParseText(out.Type, style, args[0], out)
		return err
	}
	// An interval's fields say what a bare number counts only in a literal. Here it counts seconds.
	whole := []*column.Vector{{}}
	if _, err := format.ParseText(out.Type.Bare(), style, args[0], whole[0]); err != nil {
		return err
	}
	fit, _ := FindCast(whole[0].Type, out.Type, Explicit)
	return fit.kernel()(whole, out)
}

func newTextCast(truncate bool) styledKernel {
	return func(style *datetime.Style) Kernel {
		var scratch column.Vector
		return func(args []*column.Vector, out *column.Vector) error {
			text := args[0]
			if text.Type.Bare() != out.Type.Bare() {
				var err error
				if text, err = castToText(style, text, &scratch); err != nil {
					return err
				}
			}
			return column.Fit(text, out, truncate)
		}
	}
}

// castToText returns in as text: in itself, or else scratch, filled in.
func castToText(style *datetime.Style, in, scratch *column.Vector) (*column.Vector, error) {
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
	appendText := castAppender(in.Type, style)
	return scratch, buildSpans(scratch, func(dst []byte, i int) ([]byte, error) { return appendText(dst, in, i), nil })
}

// castAppender differs from a type's text form in that it spells booleans out.
func castAppender(t column.Type, style *datetime.Style) format.Appender {
	if t != tBool {
		return format.Text(t, style)
	}
	return func(dst []byte, v *column.Vector, row int) []byte { return strconv.AppendBool(dst, v.Words[row] != 0) }
}
