package regex

import (
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// separators stand for the escaped double quotes that mark the part of a match to return.
var separators = [...]string{"){1,1}?(", "){1,1}(?:"}

// AppendSimilar appends the regular expression for a SIMILAR TO pattern. The escape
// is one character or none.
func AppendSimilar(dst []byte, pattern, escape string) ([]byte, error) {
	dst = append(dst, "^(?:"...)
	var class bracketState
	escaped, quotes := false, 0
	for _, r := range pattern {
		switch {
		case escaped && r == '"' && class.depth == 0:
			if quotes == len(separators) {
				return nil, sqlerr.New(sqlerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			dst, quotes, escaped = append(dst, separators[quotes]...), quotes+1, false
		case escaped:
			dst, escaped, class.hasMember = utf8.AppendRune(append(dst, '\\'), r), false, true
		case string(r) == escape:
			escaped = true
		case class.depth > 0 || r == '[':
			class.read(r)
			if r == '\\' {
				dst = append(dst, '\\')
			}
			dst = utf8.AppendRune(dst, r)
		case r == '%':
			dst = append(dst, ".*"...)
		case r == '_':
			dst = append(dst, '.')
		case r == '(':
			dst = append(dst, "(?:"...)
		case r == '\\', r == '.', r == '^', r == '$':
			dst = append(dst, '\\', byte(r))
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, ")$"...), nil
}

// bracketState follows a bracket expression, in which a ] that comes first is a member.
type bracketState struct {
	depth              int
	negated, hasMember bool
}

func (b *bracketState) read(r rune) {
	switch {
	case b.depth == 0:
		*b = bracketState{depth: 1}
	case r == ']' && b.hasMember:
		b.depth--
	case r == '[':
		b.depth, b.hasMember = b.depth+1, true
	case r == '^' && !b.negated:
		b.negated = true
	default:
		b.hasMember = true
	}
}

// CheckEscape refuses the escape of a LIKE or SIMILAR TO pattern unless it is one character or none.
func CheckEscape(escape string) error {
	if utf8.RuneCountInString(escape) > 1 {
		return sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").
			WithHint("Escape string must be empty or one character.")
	}
	return nil
}
