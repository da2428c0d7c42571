package document

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// MaxDepth bounds the nesting of arrays and objects.
const MaxDepth = 2000

// maxBytes bounds one value's canonical text, which exponents can make far longer than its input.
const maxBytes = 1<<28 - 1

var (
	errSyntax = sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json")
	errEnded  = errSyntax.WithDetail("The input string ended unexpectedly.")
	errDepth  = sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded").
			WithDetail("JSON may be nested %d levels deep.", MaxDepth)
	errSize = sqlerr.New(sqlerr.ProgramLimitExceeded, "total size of jsonb exceeds the maximum of %d bytes", maxBytes)
)

// Parser checks JSON text, which must be UTF-8. The zero value is ready, for one goroutine.
type Parser struct {
	text string
	at   int
	// canonical says that out receives the value, from start on.
	canonical bool
	out       []byte
	start     int
	members   []member // of the objects that are open
	scratch   []byte
}

// member is where a key and its value lie in the output.
type member struct{ start, keyEnd, end int }

// Check reports the first fault in text.
func (p *Parser) Check(text string) error {
	p.canonical = false
	return p.parse(text)
}

// AppendCanonical appends text as jsonb prints it: with single spaces, plain numbers,
// the fewest escapes, and keys that are distinct and in order of length and then bytes.
func (p *Parser) AppendCanonical(dst []byte, text string) ([]byte, error) {
	p.canonical, p.out, p.start, p.members = true, dst, len(dst), p.members[:0]
	err := p.parse(text)
	return p.out, err
}

func (p *Parser) parse(text string) error {
	p.text, p.at = text, 0
	if err := p.value(0); err != nil {
		return err
	}
	p.peek()
	if p.at < len(text) {
		return p.unexpected("end of input")
	}
	return nil
}

// peek moves to the next token and returns its first byte, or 0 at the end.
func (p *Parser) peek() byte {
	if p.at = skipSpace(p.text, p.at); p.at == len(p.text) {
		return 0
	}
	return p.text[p.at]
}

func (p *Parser) emit(s string) {
	if p.canonical {
		p.out = append(p.out, s...)
	}
}

// accept passes the next token if it is the punctuation that spelled starts with.
func (p *Parser) accept(spelled string) bool {
	if p.peek() != spelled[0] {
		return false
	}
	p.at++
	p.emit(spelled)
	return true
}

func (p *Parser) value(depth int) error {
	switch c := p.peek(); {
	case c == '"':
		return p.string()
	case c == '-' || ascii.IsDigit(c):
		return p.number()
	case (c == '{' || c == '[') && depth == MaxDepth:
		return errDepth
	case p.accept("{"):
		return p.object(depth + 1)
	case p.accept("["):
		return p.array(depth + 1)
	}
	word := p.text[p.at:wordEnd(p.text, p.at)]
	if !isKeyword(word) {
		return p.unexpected("JSON value")
	}
	p.at += len(word)
	p.emit(word)
	return nil
}

func (p *Parser) array(depth int) error {
	for more := p.peek() != ']'; more; more = p.accept(", ") {
		if err := p.value(depth); err != nil {
			return err
		}
	}
	if !p.accept("]") {
		return p.unexpected(`"," or "]"`)
	}
	return nil
}

func (p *Parser) object(depth int) error {
	first, expected := len(p.members), `string or "}"`
	for more := p.peek() != '}'; more; more, expected = p.accept(", "), "string" {
		if p.peek() != '"' {
			return p.unexpected(expected)
		}
		start := len(p.out)
		if err := p.string(); err != nil {
			return err
		}
		keyEnd := len(p.out)
		if !p.accept(": ") {
			return p.unexpected(`":"`)
		}
		if err := p.value(depth); err != nil {
			return err
		}
		if p.canonical {
			p.members = append(p.members, member{start, keyEnd, len(p.out)})
		}
	}
	p.order(p.members[first:])
	p.members = p.members[:first]
	if !p.accept("}") {
		return p.unexpected(`"," or "}"`)
	}
	return nil
}

func (p *Parser) compareKeys(a, b member) int {
	x, y := Unquote(View(p.out[a.start:a.keyEnd])), Unquote(View(p.out[b.start:b.keyEnd]))
	if len(x) != len(y) {
		return cmp.Compare(len(x), len(y))
	}
	return strings.Compare(x, y)
}

// order sorts the members at the end of the output, and keeps the last for each key.
func (p *Parser) order(members []member) {
	ordered := true
	for i := 1; ordered && i < len(members); i++ {
		ordered = p.compareKeys(members[i-1], members[i]) < 0
	}
	if ordered {
		return
	}
	start := members[0].start
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(p.compareKeys(a, b), a.start-b.start) })
	p.scratch = p.scratch[:0]
	for i, m := range members {
		if i+1 == len(members) || View(p.out[m.start:m.keyEnd]) != View(p.out[members[i+1].start:members[i+1].keyEnd]) {
			p.scratch = append(append(p.scratch, ", "...), p.out[m.start:m.end]...)
		}
	}
	p.out = append(p.out[:start], p.scratch[len(", "):]...)
}

func (p *Parser) string() (err error) {
	s, at, plain := p.text, p.at+1, true
	for ; at < len(s) && s[at] != '"'; at++ {
		if s[at] < ' ' {
			return errSyntax.WithDetail("Character with value 0x%02x must be escaped.", s[at])
		}
		if s[at] == '\\' {
			at, plain = at+1, false
			if at < len(s) {
				if err := checkEscape(s[at:]); err != nil {
					return err
				}
			}
		}
	}
	if at >= len(s) {
		return invalidToken(s[p.at:])
	}
	quoted := s[p.at : at+1]
	p.at = at + 1
	if plain || !p.canonical {
		p.emit(quoted)
		return nil
	}
	p.scratch, err = AppendUnquoted(p.scratch[:0], quoted)
	p.out = AppendString(p.out, View(p.scratch))
	return err
}

// checkEscape checks what follows a backslash.
func checkEscape(s string) error {
	switch {
	case s[0] == 'u' && (len(s) < 5 || hexRune(s[1:5]) < 0):
		return errSyntax.WithDetail(`"\u" must be followed by four hexadecimal digits.`)
	case s[0] != 'u' && strings.IndexByte(escapeLetters, s[0]) < 0:
		r, _ := utf8.DecodeRuneInString(s)
		return errSyntax.WithDetail(`Escape sequence "\%c" is invalid.`, r)
	}
	return nil
}

func (p *Parser) number() error {
	end, exponent, ok := scanNumber(p.text, p.at)
	if last := wordEnd(p.text, end); !ok || last > end {
		return invalidToken(p.text[p.at:last])
	}
	text := p.text[p.at:end]
	p.at = end
	if !p.canonical || !exponent && len(text) <= decimal.MaxScale && !strings.HasPrefix(text, "-0") {
		p.emit(text)
		return nil
	}
	d, err := decimal.Parse(text)
	if p.out = d.AppendText(p.out); len(p.out)-p.start > maxBytes {
		return errSize
	}
	return err
}

// scanNumber returns the end of what should be a number.
func scanNumber(s string, at int) (end int, exponent, ok bool) {
	digits := func() bool {
		start := at
		for at < len(s) && ascii.IsDigit(s[at]) {
			at++
		}
		return at > start
	}
	accept := func(a, b byte) bool {
		found := at < len(s) && (s[at] == a || s[at] == b)
		if found {
			at++
		}
		return found
	}
	accept('-', '-')
	ok = accept('0', '0') || digits()
	if accept('.', '.') {
		ok = digits() && ok
	}
	if exponent = accept('e', 'E'); exponent {
		accept('+', '-')
		ok = digits() && ok
	}
	return at, exponent, ok
}

func isKeyword(word string) bool { return word == "true" || word == "false" || word == "null" }

func wordEnd(s string, at int) int {
	for at < len(s) && (s[at]|0x20-'a' < 26 || ascii.IsDigit(s[at]) || s[at] == '_' || s[at] >= utf8.RuneSelf) {
		at++
	}
	return at
}

func invalidToken(token string) error { return errSyntax.WithDetail(`Token "%s" is invalid.`, token) }

// unexpected reports the next token, or the fault in it.
func (p *Parser) unexpected(expected string) error {
	start := p.at
	var err error
	switch c := p.peek(); {
	case p.at == len(p.text):
		return errEnded
	case c == '"':
		err = p.string()
	case c == '-' || ascii.IsDigit(c):
		err = p.number()
	case strings.IndexByte("{}[],:", c) >= 0:
		p.at++
	default:
		if p.at = max(wordEnd(p.text, start), start+1); !isKeyword(p.text[start:p.at]) {
			err = invalidToken(p.text[start:p.at])
		}
	}
	if err != nil {
		return err
	}
	return errSyntax.WithDetail(`Expected %s, but found "%s".`, expected, p.text[start:p.at])
}
