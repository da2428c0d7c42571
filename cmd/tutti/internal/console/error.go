package console

import (
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// excerptRunes is how much of a long line is shown on each side of an error.
const excerptRunes = 60

// Error is a failed statement and its place in a script.
type Error struct {
	script    string
	statement statement
	cause     *sqlerr.Error
}

func (e *Error) Unwrap() error { return e.cause }

// Error names the line of the fault if that is known, and else the statement's first.
func (e *Error) Error() string {
	line, excerpt := e.statement.line, ""
	if text := []rune(e.statement.text); e.cause.Position > 0 {
		at := min(e.cause.Position-1, len(text))
		before := string(text[:at])
		line += strings.Count(before, "\n")
		after, _, _ := strings.Cut(string(text[at:]), "\n")
		if parse.WithoutPasswords(e.statement.text) == e.statement.text { // errors go to schedulers' logs
			excerpt = pointBetween(line, []rune(before[strings.LastIndexByte(before, '\n')+1:]), []rune(after))
		}
	}
	place := e.script
	if line > 0 {
		place = fmt.Sprintf("%s:%d", e.script, line)
	}
	return fmt.Sprintf("%s: ERROR:  %s: %s%s%s", place, e.cause.Code, e.cause.Message, excerpt, details(e.cause))
}

// pointBetween shows a line with a caret under the start of its second part.
func pointBetween(line int, before, after []rune) string {
	left, right := string(before), string(after)
	if len(before) > excerptRunes {
		left = "..." + string(before[len(before)-excerptRunes:])
	}
	if len(after) > excerptRunes {
		right = string(after[:excerptRunes]) + "..."
	}
	blanks := strings.NewReplacer("\t", " ", "\r", "")
	left = fmt.Sprintf("LINE %d: %s", line, blanks.Replace(left))
	return "\n" + left + blanks.Replace(right) + "\n" + strings.Repeat(" ", displayWidth(left)) + "^"
}

func details(e *sqlerr.Error) string {
	var text string
	for _, field := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Where}} {
		if field[1] != "" {
			text += "\n" + field[0] + ":  " + field[1]
		}
	}
	return text
}
