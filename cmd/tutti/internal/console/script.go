package console

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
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
	lexer, client := scanner(&lexer{}), "psql"
	if inMySQL {
		lexer, client = &mysqlLexer{delimiter: &s.delimiter}, "mysql"
	}
	var first int
	for text.Len() <= parse.MaxBytes { // past that, the parser refuses it
		if s.rest == "" {
			if err := s.readLine(); errors.Is(err, io.EOF) && text.Len() > 0 {
				break
			} else if errors.Is(err, io.EOF) && lexer.insideComment() {
				return statement{line: s.lines}, sqlerr.New(sqlerr.SyntaxError, "unterminated /* comment")
			} else if err != nil {
				return statement{line: s.lines}, err
			}
		}
		token, kind := lexer.scan(s.rest)
		if kind == backslash {
			return statement{line: s.restLine}, sqlerr.Unsupported("the %s command %s", client, strings.Fields(s.rest)[0])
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
	if s.rest, err = s.in.ReadString('\n'); s.rest == "" {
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

type tokenKind uint8

const (
	content tokenKind = iota
	blank             // white space or a comment
	terminator
	backslash
	variable
)

// scanner is the lexer of one dialect, for one statement.
type scanner interface {
	// scan returns the start of a line that is not empty.
	scan(line string) (string, tokenKind)
	insideComment() bool
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// lexer knows as much of SQL as it takes to find the semicolon that ends a statement.
type lexer struct {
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

var dollarQuote = regexp.MustCompile(`^\$([A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)

func (l *lexer) insideComment() bool { return l.comments > 0 }

func (l *lexer) scan(line string) (string, tokenKind) {
	switch {
	case l.closer != "":
		return l.quoted(line), content
	case strings.HasPrefix(line, "/*"):
		l.comments++
		return line[:2], blank
	case l.comments > 0 && strings.HasPrefix(line, "*/"):
		l.comments--
		return line[:2], blank
	case l.comments > 0, isSpace(line[0]):
		return line[:1], blank
	case strings.HasPrefix(line, "--"):
		return line, blank
	case strings.HasPrefix(line, "e'"), strings.HasPrefix(line, "E'"):
		l.closer, l.escapes = "'", true
		return line[:2], content
	}
	token := line[:max(wordLength(line), 1)]
	if isDigit(line[0]) && strings.HasPrefix(line[len(token):], ".") {
		token = line[:len(token)+1] // no name follows this point
	}
	l.countBlocks(token)
	switch line[0] {
	case '\'', '"':
		l.closer, l.escapes = line[:1], false
	case '$':
		if l.closer, l.escapes = dollarQuote.FindString(line), false; l.closer != "" {
			return l.closer, content
		}
	case '(':
		l.brackets++
	case ')':
		l.brackets = max(l.brackets-1, 0)
	case '\\':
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

func (l *lexer) countBlocks(token string) {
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

func (l *lexer) quoted(line string) string {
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
		if !letter && !isDigit(c) && c != '_' && c != '$' && c < 0x80 {
			return i
		}
	}
	return len(line)
}

// inlineData reads a script's next lines, up to one that holds only \.
type inlineData struct {
	script *script
	// unread is the rest of the last line or part of a line, and midLine says that it is a part.
	unread  []byte
	midLine bool
	err     error
}

func (d *inlineData) Read(p []byte) (int, error) {
	n := 0
	for n < len(p) && (len(d.unread) > 0 || d.err == nil) {
		if len(d.unread) == 0 {
			d.fill()
		}
		copied := copy(p[n:], d.unread)
		n, d.unread = n+copied, d.unread[copied:]
	}
	if n > 0 {
		return n, nil
	}
	return 0, d.err
}

func (d *inlineData) fill() {
	d.unread, d.err = d.script.in.ReadSlice('\n')
	if !d.midLine && len(d.unread) > 0 {
		d.script.lines++
		if string(bytes.TrimRight(d.unread, "\r\n")) == `\.` {
			d.unread, d.err = nil, io.EOF
		}
	}
	if d.midLine = errors.Is(d.err, bufio.ErrBufferFull); d.midLine {
		d.err = nil
	}
}
