// Package document handles JSON text. That is the form of both json and jsonb values: json as it was
// written, and jsonb as PostgreSQL prints it.
//
// Only Parser takes text that may be invalid. All else walks valid text in place,
// without building a tree or allocating.
package document

import (
	"iter"
	"strings"
)

// Kind is the kind of a JSON value. Kinds are in the order in which jsonb sorts them.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	String
	Number
	Boolean
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// IsScalar reports whether k is neither Array nor Object.
func (k Kind) IsScalar() bool { return k < Array }

// KindOf returns the kind of a value.
func KindOf(value string) Kind {
	switch value[skipSpace(value, 0)] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

// Trim drops the space around a value.
func Trim(value string) string { return strings.Trim(value, " \t\r\n") }

func skipSpace(s string, at int) int {
	for at < len(s) && s[at] <= ' ' && (s[at] == ' ' || s[at] == '\n' || s[at] == '\t' || s[at] == '\r') {
		at++
	}
	return at
}

// skipString returns the end of the string that starts at a position.
func skipString(s string, at int) int {
	for at++; s[at] != '"'; at++ {
		if s[at] == '\\' {
			at++
		}
	}
	return at + 1
}

// skipValue returns the end of the value that starts at a position.
func skipValue(s string, at int) int {
	switch s[at] {
	case '"':
		return skipString(s, at)
	case '{', '[':
		return skipContainer(s, at)
	}
	for at < len(s) && s[at] > ' ' && s[at] != ',' && s[at]|0x20 != '}' {
		at++
	}
	return at
}

func skipContainer(s string, at int) int {
	for depth := 0; ; at++ {
		// The square brackets differ from the curly ones by one bit.
		switch c := s[at]; {
		case c == '"':
			at = skipString(s, at) - 1
		case c|0x20 == '{':
			depth++
		case c|0x20 == '}':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
}

// cursor walks the members of an object or the elements of an array.
type cursor struct {
	text   string
	at     int
	object bool
}

func enter(container string) cursor {
	at := skipSpace(container, 0)
	return cursor{container, at + 1, container[at] == '{'}
}

// next returns a value, which is empty at the end, and in an object its quoted key.
func (c *cursor) next() (key, value string) {
	s := c.text
	at := skipSpace(s, c.at)
	switch s[at] {
	case '}', ']':
		return "", ""
	case ',':
		at = skipSpace(s, at+1)
	}
	if c.object {
		end := skipString(s, at)
		key, at = s[at:end], skipSpace(s, skipSpace(s, end)+1)
	}
	c.at = skipValue(s, at)
	return key, s[at:c.at]
}

// Items yields the quoted keys and the values of an object, or the elements of an
// array with empty keys. All are parts of container.
func Items(container string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for c := enter(container); ; {
			if key, value := c.next(); value == "" || !yield(key, value) {
				return
			}
		}
	}
}

// Length counts the items of an array or object.
func Length(container string) (n int) {
	for range Items(container) {
		n++
	}
	return n
}

// Field returns the value of an object's key, or "". If keys may repeat, the last counts.
func Field(value, name string, keysRepeat bool) (found string) {
	if KindOf(value) != Object {
		return ""
	}
	for key, member := range Items(value) {
		if StringIs(key, name) {
			found = member
			if !keysRepeat {
				break
			}
		}
	}
	return found
}

// Element returns an array's element, or "". A negative index counts from the end.
func Element(value string, index int) string {
	if KindOf(value) != Array {
		return ""
	}
	if index < 0 {
		index += Length(value)
	}
	for _, element := range Items(value) {
		index--
		if index == -1 {
			return element
		}
	}
	return ""
}
