package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

// JSONAppender returns the appender of what to_json makes of a type's values, nulls included.
func JSONAppender(t column.Type) format.Appender { return jsonAppender(t) }

// AppendJSONInput appends the text that a JSON value other than null stands for in type t.
func AppendJSONInput(dst []byte, value string, t column.Type) ([]byte, error) {
	return appendInputForm(dst, value, t)
}
