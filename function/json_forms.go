package function

import (
	"bytes"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// JSONAppender returns the appender of what to_json makes of a type's values, nulls included.
func JSONAppender(t column.Type) format.Appender {
	value := jsonValueAppender(t)
	return func(dst []byte, v *column.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return value(dst, v, row)
	}
}

func jsonValueAppender(t column.Type) format.Appender {
	switch k := t.Kind; {
	case t.Array:
		return jsonArrayAppender(t)
	case k == column.Record:
		return jsonRecordAppender(t)
	case k == column.Bool:
		return castAppender(t)
	case k == column.JSON, k == column.JSONB, k.IsInteger():
		return format.Text(t)
	case k.IsString():
		return func(dst []byte, v *column.Vector, row int) []byte { return document.AppendString(dst, v.Text(row)) }
	}
	text, number := format.Text(t), t.Kind.IsFloat() || t.Kind == column.Numeric
	var form []byte
	return func(dst []byte, v *column.Vector, row int) []byte {
		form = text(form[:0], v, row)
		switch {
		case number && form[len(form)-1] <= '9': // not NaN or Infinity
			return append(dst, form...)
		case t.Kind == column.Timestamp, t.Kind == column.TimestampTZ:
			form = isoTimestamp(form, t.Kind == column.TimestampTZ)
		}
		return document.AppendString(dst, document.View(form))
	}
}

// isoTimestamp puts a T in a timestamp's text form, and minutes in its offset.
func isoTimestamp(form []byte, zoned bool) []byte {
	space := bytes.IndexByte(form, ' ')
	if space < 0 {
		return form
	}
	form[space] = 'T'
	if end := len(bytes.TrimSuffix(form, []byte(" BC"))); zoned && form[end-3] != ':' {
		return slices.Insert(form, end, ':', '0', '0')
	}
	return form
}

func jsonArrayAppender(t column.Type) format.Appender {
	var elements column.Vector
	element := JSONAppender(t.Element())
	return func(dst []byte, v *column.Vector, row int) []byte {
		v.Elements(row, &elements)
		dst = append(dst, '[')
		for k := range elements.Words {
			dst = element(separate(dst, ","), &elements, k)
		}
		return append(dst, ']')
	}
}

func jsonRecordAppender(t column.Type) format.Appender {
	records := column.NewRecordReader(t)
	var keys [][]byte
	var values []format.Appender
	for _, f := range records.Fields {
		keys, values = append(keys, append(document.AppendString(nil, f.Name), ':')), append(values, JSONAppender(f.Type))
	}
	return func(dst []byte, v *column.Vector, row int) []byte {
		records.Read(v.Words[row:row+1], v.Data)
		dst = append(dst, '{')
		for f, value := range values {
			dst = value(append(separate(dst, ","), keys[f]...), &records.Values[f], 0)
		}
		return append(dst, '}')
	}
}

// AppendJSONInput appends the text that a JSON value other than null stands for in type t.
func AppendJSONInput(dst []byte, value string, t column.Type) (_ []byte, err error) {
	switch {
	case value[0] == '"' && !slices.Contains(jsonTypes, t):
		return document.AppendUnquoted(dst, value)
	case !t.Array:
		return append(dst, value...), nil
	case value[0] != '[':
		return dst, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected JSON array")
	}
	var form []byte
	dst = append(dst, '{')
	for _, element := range document.Items(value) {
		if dst = separate(dst, ","); element[0] == 'n' {
			dst = append(dst, "NULL"...)
			continue
		}
		if element[0] == '[' && !slices.Contains(jsonTypes, t.Element()) {
			return dst, format.ErrDimensions
		}
		if form, err = AppendJSONInput(form[:0], element, t.Element()); err != nil {
			return dst, err
		}
		dst = format.AppendArrayElement(dst, form)
	}
	return append(dst, '}'), nil
}

// separate appends a separator, unless dst ends in the start of an array or object.
func separate(dst []byte, separator string) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, separator...)
}
