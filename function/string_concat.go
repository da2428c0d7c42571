package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
)

func declareConcatenation(t *table) {
	const doc = "Joins two strings, or a string and another value as text."
	t.scalar("||", takes(tText, tText), tText, concatenate, doc)
	for _, other := range everyType() {
		if !other.Kind.IsString() {
			t.scalar("||", takes(tText, other), tText, nil, doc).styled(castingToText(1, concatenate))
			t.scalar("||", takes(other, tText), tText, nil, doc).styled(castingToText(0, concatenate))
		}
	}
	t.scalar("concat", takes(Any), tText, nil, "Joins the text forms of the arguments that are not null.").
		styled(withStyle(concatForms)).variadic().seesNulls()
	t.scalar("concat_ws", takes(tText, Any), tText, nil, "Does as concat, with a separator.").
		styled(withStyle(concatSeparated)).variadic().seesNulls()
}

// castingToText gives a kernel its argument at a position as text.
func castingToText(position int, kernel Kernel) styledKernel {
	return func(style *datetime.Style) Kernel {
		var scratch column.Vector
		var cast []*column.Vector
		return func(args []*column.Vector, out *column.Vector) (err error) {
			cast = append(cast[:0], args...)
			if cast[position], err = castToText(style, args[position], &scratch); err != nil {
				return err
			}
			return kernel(cast, out)
		}
	}
}

// concatenate joins the bytes of its arguments, which are strings or arrays.
func concatenate(args []*column.Vector, out *column.Vector) error {
	return buildSized(out, func(i int) (size int) {
		for _, arg := range args {
			size += column.SpanLength(arg.Words[i])
		}
		return size
	}, func(dst []byte, i int) []byte {
		for _, arg := range args {
			dst = append(dst, arg.Bytes(i)...)
		}
		return dst
	})
}

func textAppenders(style *datetime.Style, args []*column.Vector) []format.Appender {
	appenders := make([]format.Appender, len(args))
	for i, arg := range args {
		appenders[i] = format.Text(arg.Type, style)
	}
	return appenders
}

func concatForms(style *datetime.Style, args []*column.Vector, out *column.Vector) error {
	return joinForms(style, nil, args, out)
}

func concatSeparated(style *datetime.Style, args []*column.Vector, out *column.Vector) error {
	if args[0].Nulls != nil {
		copy(out.EnsureNulls(), args[0].Nulls)
	}
	return joinForms(style, args[:1], args[1:], out)
}

// joinForms takes no separator or one.
func joinForms(style *datetime.Style, separator, args []*column.Vector, out *column.Vector) error {
	appenders := textAppenders(style, args)
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		start, between := len(dst), ""
		for k, arg := range args {
			if arg.IsNull(i) || out.IsNull(i) {
				continue
			}
			dst, between = appenders[k](append(dst, between...), arg, i), textOr(separator, 0, i, "")
			if err := checkTail(dst, start); err != nil {
				return nil, err
			}
		}
		return dst, nil
	})
}
