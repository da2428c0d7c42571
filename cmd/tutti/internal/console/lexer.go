package console

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
)

type tokenKind uint8

const (
	content tokenKind = iota
	blank             // white space or a comment
	terminator
	backslash
	variable
)

// lexer cuts one statement of one dialect into tokens.
type lexer interface {
	// scan returns the start of a line that is not empty.
	scan(line string) (string, tokenKind)
	insideComment() bool
}

// postgresLexer knows as much of SQL as it takes to find the semicolon that ends a statement.
type postgresLexer struct {
	// closer ends the open string or quoted name, in which a backslash may escape.
	closer  string
	escapes bool
	// comments and brackets count those that are open.
	comments, brackets int
	// blocks counts the BEGIN ATOMIC of a function's body, and each CASE in it, that awaits its END.
	blocks int
	// first and last are tokens outside quotes and comments.
	first, last string
}

// restriction matches the lines with which pg_dump turns psql's commands off and on. They are always off here.
var restriction = regexp.MustCompile(`^\\(un)?restrict \w+\s*$`)

var dollarQuote = regexp.MustCompile(`^\$([A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)

func (l *postgresLexer) insideComment() bool { return l.comments > 0 }

func (l *postgresLexer) scan(line string) (string, tokenKind) {
	switch {
	case l.closer != "":
		return l.quoted(line), content
	case strings.HasPrefix(line, "/*"):
		l.comments++
		return line[:2], blank
	case l.comments > 0 && strings.HasPrefix(line, "*/"):
		l.comments--
		return line[:2], blank
	case l.comments > 0, ascii.IsSpace(line[0]):
		return line[:1], blank
	case strings.HasPrefix(line, "--"):
		return line, blank
	case strings.HasPrefix(line, "e'"), strings.HasPrefix(line, "E'"):
		l.closer, l.escapes = "'", true
		return line[:2], content
	}
	token := line[:max(wordLength(line), 1)]
	if ascii.IsDigit(line[0]) && strings.HasPrefix(line[len(token):], ".") {
		token = line[:len(token)+1] // no name follows this point
	}
	l.countBlocks(token)
	switch line[0] {
	case '\'', '"':
		l.closer, l.escapes = line[:1], false
	case '$':
		l.closer, l.escapes = dollarQuote.FindString(line), false
		if l.closer != "" {
			return l.closer, content
		}
	case '(':
		l.brackets++
	case ')':
		l.brackets = max(l.brackets-1, 0)
	case '\\':
		if restriction.MatchString(line) {
			return line, blank
		}
		return line, backslash
	case ':':
		return colon(line)
	case ';':
		if l.brackets == 0 && l.blocks == 0 {
			return token, terminator
		}
	}
	return token, content
}

func (l *postgresLexer) countBlocks(token string) {
	is := strings.EqualFold
	isName := l.last == "." || is(l.last, "as")
	switch {
	case l.brackets > 0, isName:
	case is(l.first, "create") && is(l.last, "begin") && is(token, "atomic"), l.blocks > 0 && is(token, "case"):
		l.blocks++
	case l.blocks > 0 && is(token, "end"):
		l.blocks--
	}
	l.first, l.last = cmp.Or(l.first, token), token
}

func (l *postgresLexer) quoted(line string) string {
	for i := 0; i < len(line); i++ {
		switch {
		case l.escapes && (line[i] == '\\' || strings.HasPrefix(line[i:], "''")):
			i++
		case strings.HasPrefix(line[i:], l.closer):
			end := i + len(l.closer)
			l.closer = ""
			return line[:end]
		}
	}
	return line
}

func wordLength(line string) int {
	for i, c := range []byte(line) {
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && !ascii.IsDigit(c) && c != '_' && c != '$' && c < 0x80 {
			return i
		}
	}
	return len(line)
}
