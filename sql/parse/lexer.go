package parse

import (
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
)

const (
	spaces        = " \t\n\r\f\v"
	operatorChars = "+-*/<>=~!@#%^&|`?:"
)

// lexer cuts text into tokens without allocating. It agrees with PostgreSQL's
// scanner on where quotes and comments end in any text that the scanner accepts,
// but takes a run of operator characters as one token.
type lexer struct {
	text string
	at   int
}

// next returns the next token, or "" at the end.
func (l *lexer) next() string {
	l.skipBlanks()
	start := l.at
	if start == len(l.text) {
		return ""
	}
	switch c := l.text[start]; {
	case c == '\'' || c == '"':
		l.skipQuoted(false)
	case (c == 'e' || c == 'E') && l.peek(1) == '\'':
		l.at++
		l.skipEscapeString()
	case c == '$':
		l.skipDollarQuoted()
	case isLetter(c):
		l.skipWhile(func(c byte) bool { return isLetter(c) || ascii.IsDigit(c) || c == '$' })
	case ascii.IsDigit(c):
		l.skipWhile(func(c byte) bool { return isLetter(c) || ascii.IsDigit(c) || c == '.' })
	case isOperator(c):
		l.skipWhile(func(c byte) bool { return isOperator(c) && !l.sees("--") && !l.sees("/*") })
	default:
		l.at++
	}
	return l.text[start:l.at]
}

func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isOperator(c byte) bool { return strings.IndexByte(operatorChars, c) >= 0 }

func (l *lexer) sees(prefix string) bool { return strings.HasPrefix(l.text[l.at:], prefix) }

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.text) {
		return l.text[l.at+ahead]
	}
	return 0
}

func (l *lexer) skipWhile(test func(byte) bool) {
	for l.at < len(l.text) && test(l.text[l.at]) {
		l.at++
	}
}

func (l *lexer) skipBlanks() {
	for l.skipSpaces(); l.sees("/*"); l.skipSpaces() {
		l.skipBlockComment()
	}
}

// skipSpaces skips white space and line comments.
func (l *lexer) skipSpaces() {
	for l.skipWhile(ascii.IsSpace); l.sees("--"); l.skipWhile(ascii.IsSpace) {
		l.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
	}
}

func (l *lexer) skipBlockComment() {
	l.at += 2
	for open := 1; open > 0 && l.at < len(l.text); l.at++ {
		if l.sees("/*") {
			open++
			l.at++
		} else if l.sees("*/") {
			open--
			l.at++
		}
	}
}

func (l *lexer) skipQuoted(backslashes bool) {
	quote := l.text[l.at]
	for l.at++; l.at < len(l.text); l.at++ {
		switch c := l.text[l.at]; {
		case c == '\\' && backslashes, c == quote && l.peek(1) == quote:
			l.at++
		case c == quote:
			l.at++
			return
		}
	}
	l.at = len(l.text)
}

// skipEscapeString skips E'...' and the quoted parts on later lines that continue it.
func (l *lexer) skipEscapeString() {
	for {
		l.skipQuoted(true)
		end := l.at
		l.skipSpaces()
		if l.peek(0) != '\'' || !strings.ContainsAny(l.text[end:l.at], "\r\n") {
			l.at = end
			return
		}
	}
}

// skipDollarQuoted skips $tag$...$tag$, or a parameter.
func (l *lexer) skipDollarQuoted() {
	start := l.at
	l.at++
	if ascii.IsDigit(l.peek(0)) {
		l.skipWhile(ascii.IsDigit)
		return
	}
	l.skipWhile(func(c byte) bool { return isLetter(c) || ascii.IsDigit(c) })
	if l.peek(0) != '$' {
		return
	}
	l.at++
	_, rest, _ := strings.Cut(l.text[l.at:], l.text[start:l.at])
	l.at = len(l.text) - len(rest)
}
