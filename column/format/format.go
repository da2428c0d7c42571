// Package format converts values to and from PostgreSQL's text and binary forms.
package format

import (
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Appender appends one row of a flat vector to dst. The row is not null.
type Appender func(dst []byte, v *column.Vector, row int) []byte

// parser fills out from the spans of in, and applies the modifiers of out's type.
// Out has been reset and has in's nulls. A failure comes with the first bad row.
type parser func(in, out *column.Vector) (row int, err error)

// codec is a kind's four conversions.
type codec struct {
	parseText, parseBinary parser
	text, binary           Appender
}

var codecs = [...]codec{
	column.Unknown:     stringCodec,
	column.Bool:        {eachWord(parseBool), eachWord(receiveBool), appendBool, sendByte},
	column.Int2:        {parseIntegers, eachWord(receiveInteger), appendInteger, sendInt16},
	column.Int4:        {parseIntegers, eachWord(receiveInteger), appendInteger, sendInt32},
	column.Int8:        {parseIntegers, eachWord(receiveInteger), appendInteger, sendInt64},
	column.Float4:      {eachWord(parseFloat), eachWord(receiveFloat4), appendFloat4, sendFloat4},
	column.Float8:      {eachWord(parseFloat), eachWord(receiveInteger), appendFloat8, sendInt64},
	column.Numeric:     {parseNumerics, receiveNumerics, appendNumeric, sendNumeric},
	column.Text:        stringCodec,
	column.Varchar:     stringCodec,
	column.Char:        stringCodec,
	column.Date:        {parseDates, eachWord(receiveDate), appendDate, sendInt32},
	column.Timestamp:   {eachWord(parseTimestamp), eachWord(receiveTimestamp), appendTimestamp, sendInt64},
	column.Interval:    {eachSpan(parseInterval), eachSpan(receiveInterval), appendInterval, sendInterval},
	column.TimestampTZ: {eachWord(parseInstant), eachWord(receiveTimestamp), appendInstantIn(datetime.UTC), sendInt64},
	column.Time:        {eachWord(parseTime), eachWord(receiveTime), appendTime, sendInt64},
	column.TimeTZ:      {eachWord(parseTimeTZ), eachWord(receiveTimeTZ), appendTimeTZ, sendTimeTZ},
	column.Bytea:       {eachSpan(parseBytea), eachSpan(receiveRaw), appendBytea, appendRaw},
	column.UUID:        {eachSpan(parseUUID), eachSpan(receiveUUID), appendUUID, appendRaw},
	column.JSON:        jsonCodec,
	column.JSONB:       jsonbCodec,
	column.OID:         oidCodec,
	column.XID:         oidCodec,
	column.Name:        stringCodec,
	column.Letter:      letterCodec,
	column.ACLItem:     aclItemCodec,
	column.NodeTree:    nodeTreeCodec,
	column.JSONPath:    jsonPathCodec,
}

func codecOf(t column.Type) codec {
	switch {
	case t.Array:
		return arrayCodec(t.Element())
	case t.Kind == column.Enum:
		return enumCodec(t)
	case t.Kind == column.Record:
		return recordCodec(t)
	case t.Kind.IsReference():
		return referenceCodec
	case t.AsArray().Array:
		return vectorCodec(t.AsArray().Element())
	}
	return codecs[t.Kind].inStyle(t)
}

// Text returns the appender of t's text form. It is for one goroutine.
func Text(t column.Type) Appender { return codecOf(t).text }

// Binary returns the appender of t's binary form. It is for one goroutine.
func Binary(t column.Type) Appender { return codecOf(t).binary }

// ParseText resets out to type t and parses the spans of the flat vector text into
// it, as an assignment would. Nulls stay null. Out may share text's Data. On
// failure, row is the first bad one.
func ParseText(t column.Type, text, out *column.Vector) (row int, err error) {
	resetFor(t, text, out)
	if row, err = codecOf(t).parseText(text, out); err != nil {
		// Only strings check their encoding up front, but no message may quote bad bytes.
		if invalid := CheckUTF8(text.Text(row)); invalid != nil {
			err = invalid
		}
	}
	out.Type.Style = nil
	return row, err
}

// ParseBinary is ParseText for the binary form.
func ParseBinary(t column.Type, data, out *column.Vector) (row int, err error) {
	resetFor(t, data, out)
	return codecOf(t).parseBinary(data, out)
}

// ParseValue parses the text form of one value.
func ParseValue(t column.Type, text string) (column.Value, error) {
	if len(text) > column.MaxValueBytes {
		return column.Null, ErrTooLarge
	}
	var in, out column.Vector
	in.Fill(column.Text.Type(), column.TextValue(text), 1)
	if _, err := ParseText(t, &in, &out); err != nil {
		return column.Null, err
	}
	return out.Value(0), nil
}

// ValueText returns the text form of one value, and NULL for a null.
func ValueText(t column.Type, v column.Value) string {
	if v.Null {
		return "NULL"
	}
	var one column.Vector
	one.Fill(t, v, 1)
	return string(Text(t)(nil, &one, 0))
}

// DetailText is ValueText as the detail of a constraint's error writes it.
func DetailText(t column.Type, v column.Value) string {
	if v.Null {
		return "null"
	}
	return ValueText(t, v)
}

func resetFor(t column.Type, in, out *column.Vector) {
	out.Reset(t, in.Len())
	if in.Nulls != nil {
		copy(out.EnsureNulls(), in.Nulls)
	}
}

// eachWord makes a parser for a kind that is held in words.
func eachWord(parse func(t column.Type, s string) (int64, error)) parser {
	return func(in, out *column.Vector) (row int, err error) {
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

// eachSpan makes a parser for a kind that is held in spans.
func eachSpan(parse func(dst []byte, t column.Type, s string) ([]byte, error)) parser {
	return func(in, out *column.Vector) (int, error) {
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

func syntaxError(kind column.Kind, s string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, kind, s)
}

var (
	errShortBinary = sqlerr.New(sqlerr.ProtocolViolation, "insufficient data left in message")
	errLongBinary  = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

func checkBinarySize(s string, size int) error {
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
