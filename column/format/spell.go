package format

import (
	"strings"
	"unicode/utf8"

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

// Literal spells a string, whatever standard_conforming_strings says.
func Literal(text string) string { return string(AppendLiteral(nil, text)) }

// Quoted puts text between two of a quotation mark, and doubles those in it.
func Quoted(text string, mark byte) string { return string(appendDoubling(nil, text, mark, mark)) }

// Clip cuts text between characters, to at most so many bytes.
func Clip(text string, bytes int) string {
	for len(text) > bytes && bytes > 0 && !utf8.RuneStart(text[bytes]) {
		bytes--
	}
	return text[:min(bytes, len(text))]
}

// Excerpt is Clip, but adds three dots if it has cut anything off.
func Excerpt(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return Clip(text, bytes) + "..."
}
