// Package format spells values, names or clauses as PostgreSQL does.
package format

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// Appender appends one row of a flat vector to dst. The row is not null.
type Appender = column.Appender

// Text returns the appender of t's text form, for one goroutine. A nil style stands for the defaults.
func Text(t column.Type, style *datetime.Style) Appender { return t.Codec(style).Text }

// Binary returns the appender of t's binary form, for one goroutine.
func Binary(t column.Type) Appender { return t.Codec(nil).Binary }

// ParseText resets out to type t and parses the spans of the flat vector text into
// it, as an assignment would. Nulls stay null. Out may share text's Data. On
// failure, row is the first bad one.
func ParseText(t column.Type, style *datetime.Style, text, out *column.Vector) (row int, err error) {
	if row, err = t.Codec(style).ParseText.Into(t, text, out); err != nil {
		// Only strings check their encoding up front, but no message may quote bad bytes.
		if invalid := column.CheckUTF8(text.Text(row)); invalid != nil {
			err = invalid
		}
	}
	return row, err
}

// ParseBinary is ParseText for the binary form.
func ParseBinary(t column.Type, data, out *column.Vector) (row int, err error) {
	return t.Codec(nil).ParseBinary.Into(t, data, out)
}

// ParseValue parses the text form of one value, in the default style.
func ParseValue(t column.Type, text string) (column.Value, error) { return ParseValueIn(t, nil, text) }

// ParseValueIn is ParseValue in a session's style.
func ParseValueIn(t column.Type, style *datetime.Style, text string) (column.Value, error) {
	if len(text) > column.MaxValueBytes {
		return column.Null, column.ErrTooLarge
	}
	var in, out column.Vector
	in.Fill(column.Text.Type(), column.TextValue(text), 1)
	if _, err := ParseText(t, style, &in, &out); err != nil {
		return column.Null, err
	}
	return out.Value(0), nil
}

// ValueText returns the text form of one value in the default style, and NULL for a null.
func ValueText(t column.Type, v column.Value) string { return ValueTextIn(t, nil, v) }

// ValueTextIn is ValueText in a session's style.
func ValueTextIn(t column.Type, style *datetime.Style, v column.Value) string {
	if v.Null {
		return "NULL"
	}
	var one column.Vector
	one.Fill(t, v, 1)
	return string(Text(t, style)(nil, &one, 0))
}

// DetailText is ValueText as the detail of a constraint's error writes it.
func DetailText(t column.Type, v column.Value) string {
	if v.Null {
		return "null"
	}
	return ValueText(t, v)
}
