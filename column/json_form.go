package column

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/document"
)

// JSONAppender returns the appender of what to_json makes of t's values. It takes null rows too.
func (t Type) JSONAppender(style *datetime.Style) Appender {
	value := t.Family().JSON(t, style)
	return func(dst []byte, v *Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return value(dst, v, row)
	}
}

// QuotedJSON is the Family.JSON of most types: the text form, as a string.
func QuotedJSON(t Type, style *datetime.Style) Appender {
	return jsonFromText(t, style, appendJSONString)
}

func appendJSONString(dst, text []byte) []byte {
	return document.AppendString(dst, document.View(text))
}

func jsonFromText(t Type, style *datetime.Style, write func(dst, text []byte) []byte) Appender {
	appendText := t.Codec(style).Text
	var text []byte
	return func(dst []byte, v *Vector, row int) []byte {
		text = appendText(text[:0], v, row)
		return write(dst, text)
	}
}

func verbatimJSON(t Type, style *datetime.Style) Appender { return t.Codec(style).Text }

func boolJSON(Type, *datetime.Style) Appender {
	return func(dst []byte, v *Vector, row int) []byte { return strconv.AppendBool(dst, v.Words[row] != 0) }
}

func stringJSON(Type, *datetime.Style) Appender {
	return func(dst []byte, v *Vector, row int) []byte { return document.AppendString(dst, v.Text(row)) }
}

func numberJSON(t Type, style *datetime.Style) Appender {
	return jsonFromText(t, style, func(dst, text []byte) []byte {
		if text[len(text)-1] > '9' { // NaN or Infinity
			return appendJSONString(dst, text)
		}
		return append(dst, text...)
	})
}

// timestampJSON puts a T in the text form, and minutes in its offset.
func timestampJSON(t Type, style *datetime.Style) Appender {
	return jsonFromText(t, style, func(dst, text []byte) []byte {
		if space := bytes.IndexByte(text, ' '); space >= 0 {
			text[space] = 'T'
			end := len(bytes.TrimSuffix(text, []byte(" BC")))
			if t.Kind == TimestampTZ && text[end-3] != ':' {
				text = slices.Insert(text, end, ':', '0', '0')
			}
		}
		return appendJSONString(dst, text)
	})
}

func arrayJSON(t Type, style *datetime.Style) Appender {
	var array ArrayReader
	element := t.AsArray().Element().Bare()
	appendElement := element.JSONAppender(style)
	item := func(dst []byte, i int) []byte { return appendElement(dst, &array.Elements, i) }
	return func(dst []byte, v *Vector, row int) []byte {
		array.read(element, v.Bytes(row))
		return array.Shape.appendNested(dst, '[', ']', item)
	}
}

func recordJSON(t Type, style *datetime.Style) Appender {
	records := NewRecordReader(t)
	keys, values := make([][]byte, len(records.Fields)), make([]Appender, len(records.Fields))
	for i, f := range records.Fields {
		if i > 0 {
			keys[i] = []byte{','}
		}
		keys[i] = append(document.AppendString(keys[i], f.Name), ':')
		values[i] = f.Type.JSONAppender(style)
	}
	return func(dst []byte, v *Vector, row int) []byte {
		records.Read(v.Words[row:row+1], v.Data)
		dst = append(dst, '{')
		for f, value := range values {
			dst = value(append(dst, keys[f]...), &records.Values[f], 0)
		}
		return append(dst, '}')
	}
}
