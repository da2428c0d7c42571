package function

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareQuoting(t *table) {
	const literalDoc, formatDoc = "Writes a value as a string literal.", "Fills in the %s, %I and %L of a template."
	quoteLiteral := rewriteText(func(dst []byte, s string) []byte { return format.AppendLiteral(dst, s) })
	t.scalar("quote_ident", takes(tText), tText, rewriteText(format.AppendIdentifier),
		"Quotes a name if SQL needs it quoted.")
	t.scalar("quote_literal", takes(tText), tText, quoteLiteral, literalDoc)
	t.scalar("quote_literal", takes(Any), tText, nil, literalDoc).styled(castingToText(0, quoteLiteral))
	const nullableDoc = "Does as quote_literal, but writes NULL for a null."
	t.scalar("quote_nullable", takes(Any), tText, nil, nullableDoc).styled(newQuoteNullable).seesNulls()
	t.scalar("format", takes(tText), tText, nil, formatDoc).styled(withStyle(formatText)).seesNulls()
	t.scalar("format", takes(tText, Any), tText, nil, formatDoc).styled(withStyle(formatText)).variadic().seesNulls()
}

func newQuoteNullable(style *datetime.Style) Kernel {
	var row, scratch column.Vector
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
			if args[0].IsNull(i) {
				return append(dst, "NULL"...), nil
			}
			row.View(args[0], i, i+1)
			text, err := castToText(style, &row, &scratch)
			if err != nil {
				return nil, err
			}
			return format.AppendLiteral(dst, text.Text(0)), nil
		})
	}
}

func formatText(style *datetime.Style, args []*column.Vector, out *column.Vector) error {
	f := templateFiller{args: args, appenders: textAppenders(style, args)}
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		if args[0].IsNull(i) {
			out.SetNull(i)
			return dst, nil
		}
		f.row, f.rest, f.next = i, args[0].Text(i), 1
		return f.fill(dst)
	})
}

// templateFiller reads one row's template, whose specifiers are %[n$][-][width]type.
type templateFiller struct {
	args          []*column.Vector
	appenders     []format.Appender
	row, next     int // next is the argument that follows the last one used
	rest          string
	value, quoted []byte
	err           error // the first one
}

const percentHint = `For a single "%%" use "%%%%".`

var errFormatNumber = sqlerr.New(sqlerr.NumericValueOutOfRange, "number is out of range")

func (f *templateFiller) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *templateFiller) accept(prefix string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, prefix)
	return found
}

func (f *templateFiller) fill(dst []byte) ([]byte, error) {
	for start := len(dst); f.err == nil; {
		text, rest, found := strings.Cut(f.rest, "%")
		dst, f.rest = append(dst, text...), rest
		if !found {
			break
		}
		if f.accept("%") {
			dst = append(dst, '%')
			continue
		}
		value, width := f.specifier()
		spaces := max(max(width, -width)-utf8.RuneCount(value), 0)
		f.fail(column.CheckSize(len(dst)-start+len(value)+spaces, start))
		switch {
		case f.err != nil:
		case width < 0:
			dst = appendCycle(append(dst, value...), " ", spaces)
		default:
			dst = append(appendCycle(dst, " ", spaces), value...)
		}
	}
	return dst, f.err
}

// specifier returns a value and its width, which is negative to align it left.
func (f *templateFiller) specifier() (value []byte, width int) {
	position := f.position()
	left := false
	for f.accept("-") {
		left = true
	}
	widthPosition, indirect := 0, f.accept("*")
	if indirect {
		widthPosition = f.position()
		if f.number() != 0 {
			f.fail(sqlerr.New(sqlerr.InvalidParameterValue, `width argument position must be ended by "$"`))
		}
	} else {
		width = f.number()
	}
	kind := f.rest[:column.CharOffset(f.rest, 1)]
	f.rest = f.rest[len(kind):]
	if kind == "" {
		f.fail(sqlerr.New(sqlerr.InvalidParameterValue, "unterminated format() type specifier").WithHint(percentHint))
	} else if !strings.Contains("sIL", kind) {
		f.fail(sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized format() type specifier "%s"`, kind).
			WithHint(percentHint))
	}
	if indirect && f.load(widthPosition) {
		parsed, err := format.ParseValue(tInt4, string(f.value))
		f.fail(err)
		if parsed.Word == math.MinInt32 {
			f.fail(errFormatNumber)
		}
		width = int(parsed.Word)
	}
	if left {
		width = min(width, -width)
	}
	return f.convert(kind, f.load(position)), width
}

func (f *templateFiller) convert(kind string, present bool) []byte {
	switch {
	case kind == "s":
		return f.value
	case kind == "L" && present:
		f.quoted = format.AppendLiteral(f.quoted[:0], f.value)
	case kind == "L":
		f.quoted = append(f.quoted[:0], "NULL"...)
	case present:
		f.quoted = format.AppendIdentifier(f.quoted[:0], string(f.value))
	default:
		f.fail(sqlerr.New(sqlerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier"))
	}
	return f.quoted
}

// number reads any digits.
func (f *templateFiller) number() int {
	rest := strings.TrimLeft(f.rest, "0123456789")
	digits := f.rest[:len(f.rest)-len(rest)]
	f.rest = rest
	if digits == "" {
		return 0
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		f.fail(errFormatNumber)
	}
	return int(n)
}

// position reads n$ if that is next, and else returns 0.
func (f *templateFiller) position() int {
	before := f.rest
	n := f.number()
	if len(f.rest) == len(before) || !f.accept("$") {
		f.rest = before
		return 0
	}
	if n == 0 {
		f.fail(sqlerr.New(sqlerr.InvalidParameterValue,
			"format specifies argument 0, but arguments are numbered from 1"))
	}
	return n
}

// load sets value to the text form of an argument, or of the next if position is 0.
// It reports false for a null.
func (f *templateFiller) load(position int) bool {
	if position == 0 {
		position = f.next
	}
	f.next, f.value = position+1, f.value[:0]
	if position >= len(f.args) {
		f.fail(sqlerr.New(sqlerr.InvalidParameterValue, "too few arguments for format()"))
		return false
	}
	if f.args[position].IsNull(f.row) {
		return false
	}
	f.value = f.appenders[position](f.value, f.args[position], f.row)
	return true
}
