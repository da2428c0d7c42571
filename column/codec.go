package column

import (
	"strings"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Appender appends one row of a flat vector to dst. The row is not null.
type Appender func(dst []byte, v *Vector, row int) []byte

// Parser fills out from the spans of in, and applies the modifiers of out's type.
// Out has been reset and has in's nulls. A failure comes with the first bad row.
type Parser func(in, out *Vector) (row int, err error)

// Codec converts the values of one type to and from PostgreSQL's text and binary forms.
// It may keep buffers, so it is for one goroutine.
type Codec struct {
	ParseText, ParseBinary Parser
	Text, Binary           Appender
}

// FixedCodec returns a Family.Codec for conversions that keep no state and use no style.
func FixedCodec(parseText, parseBinary Parser, text, binary Appender) func(Type, *datetime.Style) Codec {
	return func(Type, *datetime.Style) Codec { return Codec{parseText, parseBinary, text, binary} }
}

// styledCodec is FixedCodec for conversions that use a style. It builds those of the default style once.
func styledCodec(build func(*datetime.Style) Codec) func(Type, *datetime.Style) Codec {
	usual := build(nil)
	return func(_ Type, style *datetime.Style) Codec {
		if style == nil {
			return usual
		}
		return build(style)
	}
}

// Codec returns t's conversions in a session's style, which may be nil.
func (t Type) Codec(style *datetime.Style) Codec { return t.Family().Codec(t, style) }

// Into resets out to type t and parses in into it. Nulls stay null.
func (parse Parser) Into(t Type, in, out *Vector) (row int, err error) {
	out.Reset(t, in.Len())
	if in.Nulls != nil {
		copy(out.EnsureNulls(), in.Nulls)
	}
	return parse(in, out)
}

// EachWord makes a parser for a kind that is held in words.
func EachWord(parse func(t Type, s string) (int64, error)) Parser {
	return func(in, out *Vector) (row int, err error) {
		for i := range out.Words {
			if in.IsNull(i) {
				out.Words[i] = 0
			} else if out.Words[i], err = parse(out.Type, in.Text(i)); err != nil {
				return i, err
			}
		}
		return 0, nil
	}
}

// EachSpan makes a parser for a kind that is held in spans.
func EachSpan(parse func(dst []byte, t Type, s string) ([]byte, error)) Parser {
	return func(in, out *Vector) (int, error) {
		for i := range out.Words {
			start := len(out.Data)
			if !in.IsNull(i) {
				data, err := parse(out.Data, out.Type, in.Text(i))
				if err == nil {
					err = CheckSize(len(data)-start, start)
				}
				if err != nil {
					return i, err
				}
				out.Data = data
			}
			out.SetTail(i, start)
		}
		return 0, nil
	}
}

const whitespace = " \t\n\r\v\f"

func trimSpace(s string) string { return strings.Trim(s, whitespace) }

// SyntaxError refuses text that spells no value of a kind.
func SyntaxError(kind Kind, s string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, kind, s)
}

var (
	errShortBinary = sqlerr.New(sqlerr.ProtocolViolation, "insufficient data left in message")
	errLongBinary  = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

// CheckBinarySize refuses a binary form that does not have the size.
func CheckBinarySize(s string, size int) error {
	switch {
	case len(s) < size:
		return errShortBinary
	case len(s) > size:
		return errLongBinary
	}
	return nil
}

// bigEndian reads all of s, which has 1 to 8 bytes, as a signed integer.
func bigEndian(s string) int64 {
	n := int64(int8(s[0]))
	for i := 1; i < len(s); i++ {
		n = n<<8 | int64(s[i])
	}
	return n
}
