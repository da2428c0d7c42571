package function

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// AppendJSONInput appends the text that a JSON value other than null stands for in type t. Arrays
// within an array are its dimensions, unless its elements are themselves JSON.
func AppendJSONInput(dst []byte, value string, t column.Type) ([]byte, error) {
	levels := column.MaxDimensions
	if slices.Contains(jsonTypes, t.Element()) {
		levels = 0
	}
	return appendJSONInput(dst, value, t, levels)
}

// firstDepth counts the arrays within which the first item of a JSON array lies, less the outermost.
func firstDepth(value string) int {
	opening := value[:len(value)-len(strings.TrimLeft(value, "[ \t\r\n"))]
	return min(strings.Count(opening, "["), column.MaxDimensions+1) - 1
}

// appendJSONInput takes so many levels of arrays within the value as dimensions.
func appendJSONInput(dst []byte, value string, t column.Type, levels int) (_ []byte, err error) {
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
		dst = separate(dst, ",")
		if element[0] == 'n' {
			dst = append(dst, "NULL"...)
			continue
		}
		if element[0] == '[' && levels > 0 {
			if dst, err = appendJSONInput(dst, element, t, levels-1); err != nil {
				return dst, err
			}
			continue
		}
		if form, err = appendJSONInput(form[:0], element, t.Element(), 0); err != nil {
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
