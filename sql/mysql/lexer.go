package mysql

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
)

type tokenKind uint8

const (
	endToken  tokenKind = iota
	wordToken           // a keyword, a name or a number
	stringToken
	nameToken // in backticks
	markToken // one byte of an operator, or punctuation
	commentToken
	unclosedToken
)

type token struct {
	kind tokenKind
	text string
	at   int
}

func (t token) end() int { return t.at + len(t.text) }

// is reports whether t is one of the keywords or marks.
func (t token) is(words ...string) bool {
	for _, word := range words {
		if len(word) == len(t.text) && strings.EqualFold(word, t.text) {
			return true
		}
	}
	return false
}

// lexer cuts text into tokens without allocating. It is for what comes before the parser:
// splitting, measuring and reading rows.
type lexer struct {
	text string
	at   int
}

func (l *lexer) next() token {
	for l.at < len(l.text) && ascii.IsSpace(l.text[l.at]) {
		l.at++
	}
	if l.at == len(l.text) {
		return token{at: l.at}
	}
	kind, length := measure(l.text[l.at:])
	l.at += length
	return token{kind, l.text[l.at-length : l.at], l.at - length}
}

func (l *lexer) peek() token {
	ahead := *l
	return ahead.next()
}

// skip reports whether the next tokens are the keywords and marks.
func (l *lexer) skip(words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !l.next().is(word) })
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || ascii.IsDigit(c) || c == '_' || c == '$' || c >= 0x80
}

// measure returns the kind and length of the token that text starts with. Of a
// conditional comment that is only the opening.
func measure(text string) (tokenKind, int) {
	switch c := text[0]; {
	case isWordByte(c):
		length := 1
		for length < len(text) && isWordByte(text[length]) {
			length++
		}
		return wordToken, length
	case c == '\'' || c == '"' || c == '`':
		return measureQuoted(text)
	case IsLineComment(text):
		line, _, _ := strings.Cut(text, "\n")
		return commentToken, len(line)
	case strings.HasPrefix(text, "/*"):
		if length := ConditionalOpening(text); length > 0 {
			return commentToken, length
		}
		if length := strings.Index(text[2:], "*/"); length >= 0 {
			return commentToken, length + len("/**/")
		}
		return unclosedToken, len(text)
	}
	return markToken, 1
}

// IsLineComment reports whether text starts with a comment that ends with its line.
func IsLineComment(text string) bool {
	return strings.HasPrefix(text, "#") || strings.HasPrefix(text, "--") && (len(text) == 2 || ascii.IsSpace(text[2]))
}

func measureQuoted(text string) (tokenKind, int) {
	quote, kind := text[0], stringToken
	if quote == '`' {
		kind = nameToken
	}
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && kind == stringToken, c == quote && i+1 < len(text) && text[i+1] == quote:
			i++
		case c == quote:
			return kind, i + 1
		}
	}
	return unclosedToken, len(text)
}

// version is that of the MySQL whose conditional comments are read as SQL, and whose answers are given.
const version = "80499"

// ConditionalOpening returns the length of /*! and its version if what follows is SQL, and else 0.
func ConditionalOpening(text string) int {
	rest, conditional := strings.CutPrefix(text, "/*!")
	digits := 0
	for digits < len(rest) && ascii.IsDigit(rest[digits]) {
		digits++
	}
	switch {
	case !conditional, digits > len(version), digits == len(version) && rest[:digits] > version:
		return 0
	case digits == len(version):
		return len("/*!") + digits
	}
	return len("/*!")
}

// unquote returns the value of a string token.
func unquote(text string) string {
	quote, body := text[0], text[1:len(text)-1]
	if strings.IndexByte(body, '\\') < 0 && strings.IndexByte(body, quote) < 0 {
		return body
	}
	const escapes, meanings = "0bnrtZ", "\x00\b\n\r\t\x1a"
	value := make([]byte, 0, len(body))
	for i := 0; i < len(body); i++ {
		c := body[i]
		switch c {
		case quote:
			i++
		case '\\':
			i++
			c = body[i]
			if c == '%' || c == '_' {
				value = append(value, '\\') // it is for LIKE
			} else if known := strings.IndexByte(escapes, c); known >= 0 {
				c = meanings[known]
			}
		}
		value = append(value, c)
	}
	return string(value)
}
