package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// AppendJSONInput appends the text that a JSON value other than null stands for in type t.
func AppendJSONInput(dst []byte, value string, t column.Type) (_ []byte, err error) {
	switch {
	case value[0] == '"' && !slices.Contains(jsonTypes, t):
		return document.AppendUnquoted(dst, value)
	case !t.IsArray():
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
			return dst, column.ErrDimensions
		}
		if form, err = AppendJSONInput(form[:0], element, t.Element()); err != nil {
			return dst, err
		}
		dst = column.AppendArrayElement(dst, form)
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
