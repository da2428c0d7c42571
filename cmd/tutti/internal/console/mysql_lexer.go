package console

import (
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/sql/mysql"
)

// mysqlLexer finds the end of a statement as the mysql client does.
type mysqlLexer struct {
	// delimiter ends a statement. It belongs to the script, and DELIMITER changes it.
	delimiter *string
	// quote ends the open string or name.
	quote     byte
	inComment bool
	// begun says that the statement has content.
	begun bool
}

func (l *mysqlLexer) insideComment() bool { return l.inComment }

func (l *mysqlLexer) scan(line string) (string, tokenKind) {
	token, kind := l.token(line)
	l.begun = l.begun || kind == content || kind == variable
	return token, kind
}

func (l *mysqlLexer) token(line string) (string, tokenKind) {
	switch {
	case l.quote != 0:
		return l.quoted(line), content
	case l.inComment:
		before, _, closed := strings.Cut(line, "*/")
		l.inComment = !closed
		if closed {
			return line[:len(before)+2], blank
		}
		return line, blank
	case strings.HasPrefix(line, *l.delimiter):
		return *l.delimiter, terminator
	case mysql.IsLineComment(line):
		return line, blank
	case strings.HasPrefix(line, "/*") && mysql.ConditionalOpening(line) == 0:
		l.inComment = true
		return line[:2], blank
	case ascii.IsSpace(line[0]):
		return line[:1], blank
	}
	switch line[0] {
	case '\'', '"', '`':
		l.quote = line[0]
	case '\\':
		return line, backslash
	case ':':
		return colon(line)
	default:
		// A delimiter such as $$ may follow a word at once.
		word, _, _ := strings.Cut(line[:max(wordLength(line), 1)], *l.delimiter)
		if !l.begun && strings.EqualFold(word, "delimiter") && len(strings.Fields(line)) > 1 {
			*l.delimiter = strings.Fields(line)[1]
			return line, blank
		}
		return word, content
	}
	return line[:1], content
}

func (l *mysqlLexer) quoted(line string) string {
	for i := 0; i < len(line); i++ {
		if line[i] == l.quote {
			l.quote = 0
			return line[:i+1]
		} else if line[i] == '\\' && l.quote != '`' {
			i++
		}
	}
	return line
}
