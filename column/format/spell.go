package format

import (
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// Identifier spells a name, in double quotes if SQL needs them.
func Identifier(name string) string { return string(AppendIdentifier(nil, name)) }

// Direction spells what follows a key of ORDER BY, with a space in front. It leaves out the defaults.
func Direction(d column.Direction) string {
	switch {
	case d.Descending && d.NullsFirst:
		return " DESC"
	case d.Descending:
		return " DESC NULLS LAST"
	case d.NullsFirst:
		return " NULLS FIRST"
	}
	return ""
}

// Join spells each item, and puts a separator between them.
func Join[T any](items []T, separator string, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, separator)
}
