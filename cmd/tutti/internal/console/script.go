package console

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

const (
	scriptBufferBytes = 256 << 10
	byteOrderMark     = "\uFEFF"
)

// statement is a statement's text, from its first word, and the line where that is.
type statement struct {
	text string
	line int
}

// script cuts text into statements a line at a time. The parser cannot do it, because
// the lines after COPY FROM STDIN are not SQL, and they may be more than memory holds.
type script struct {
	in *bufio.Reader
	// lines counts those that have been read. rest is what remains of line number restLine.
	lines, restLine int
	rest            string
	variables       Variables
	// delimiter ends statements in the MySQL dialect.
	delimiter string
}

func newScript(text io.Reader, variables Variables) *script {
	return &script{in: bufio.NewReaderSize(text, scriptBufferBytes), variables: variables, delimiter: ";"}
}

// next returns the next statement, or io.EOF.
func (s *script) next(inMySQL bool) (statement, error) {
	var text strings.Builder
	tokens, client := lexer(&postgresLexer{}), "psql"
	if inMySQL {
		tokens, client = &mysqlLexer{delimiter: &s.delimiter}, "mysql"
	}
	var first int
	for text.Len() <= parse.MaxBytes { // past that, the parser refuses it
		if s.rest == "" {
			if err := s.readLine(); errors.Is(err, io.EOF) && text.Len() > 0 {
				break
			} else if errors.Is(err, io.EOF) && tokens.insideComment() {
				return statement{line: s.lines}, sqlerr.New(sqlerr.SyntaxError, "unterminated /* comment")
			} else if err != nil {
				return statement{line: s.lines}, err
			}
		}
		token, kind := tokens.scan(s.rest)
		if kind == backslash {
			return statement{line: s.restLine}, sqlerr.Unsupported("the %s command %s", client,
				strings.Fields(s.rest)[0])
		}
		s.rest = s.rest[len(token):]
		if text.Len() == 0 {
			if kind == blank || kind == terminator {
				continue
			}
			first = s.restLine
		}
		if kind == terminator {
			text.WriteByte(';')
			break
		}
		if kind == variable {
			var err error
			if token, err = s.variables.substitute(token, inMySQL); err != nil {
				return statement{line: s.restLine}, err
			}
		}
		text.WriteString(token)
	}
	return statement{text.String(), first}, nil
}

func (s *script) readLine() (err error) {
	s.rest, err = s.in.ReadString('\n')
	if s.rest == "" {
		return err
	}
	s.lines++
	s.restLine = s.lines
	if text, marked := strings.CutPrefix(s.rest, byteOrderMark); marked && s.lines == 1 {
		s.rest = " " + text
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
