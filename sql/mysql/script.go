package mysql

import (
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// Statement is one statement of a script.
type Statement struct {
	// Text has spaces in place of comments, and of the marks around conditional ones.
	Text string

	script string
	offset int
}

// position turns an offset in s.Text into an error's position in the script.
func (s Statement) position(at int) int {
	return utf8.RuneCountInString(s.script[:s.offset+max(0, min(at, len(s.Text)))]) + 1
}

// Split cuts a script at its semicolons, and leaves out empty statements.
func Split(script string) ([]Statement, error) {
	if len(script) > parse.MaxBytes {
		return nil, errTooLong.WithDetail("It has %d bytes, and the limit is %d.", len(script), parse.MaxBytes)
	}
	var statements []Statement
	var blanks []token
	start, end, conditional := -1, 0, false
	for l := (lexer{text: script}); ; {
		switch t := l.next(); {
		case t.kind == unclosedToken:
			return nil, syntaxError(Statement{Text: script, script: script}, t.at, "unterminated quotation or comment")
		case t.kind == commentToken:
			blanks, conditional = append(blanks, t), conditional || ConditionalOpening(t.text) > 0
		case conditional && t.text == "*" && l.at < len(script) && script[l.at] == '/':
			l.at++
			blanks, conditional = append(blanks, token{text: "*/", at: t.at}), false
		case t.kind == endToken || t.text == ";":
			if start >= 0 {
				statements = append(statements, Statement{withBlanks(script, start, end, blanks), script, start})
			}
			start, blanks = -1, blanks[:0]
			if t.kind == endToken {
				return statements, nil
			}
		case start < 0:
			start, end, blanks = t.at, t.end(), blanks[:0]
		default:
			end = t.end()
		}
	}
}

func withBlanks(script string, start, end int, blanks []token) string {
	if len(blanks) == 0 {
		return script[start:end]
	}
	text := []byte(script[start:end])
	for _, blank := range blanks {
		for at := blank.at; at < min(blank.end(), end); at++ {
			text[at-start] = ' '
		}
	}
	return string(text)
}

var errTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "statement is too long")

func syntaxError(s Statement, at int, message string) error {
	return &sqlerr.Error{Code: sqlerr.SyntaxError, Message: message, Position: s.position(at)}
}
