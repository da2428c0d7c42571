package column

import (
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// arrayLiteral is an array's text form, while it is being read.
type arrayLiteral struct{ whole, rest string }

const endOfInput = "Unexpected end of input."

func (l *arrayLiteral) malformed(detail string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, l.whole).WithDetail("%s", detail)
}

// accept skips white space, and then c if that is next.
func (l *arrayLiteral) accept(c byte) bool {
	l.rest = strings.TrimLeft(l.rest, whitespace)
	if l.rest == "" || l.rest[0] != c {
		return false
	}
	l.rest = l.rest[1:]
	return true
}

func (a *arrays) parseText(dst []byte, _ Type, s string) ([]byte, error) {
	if err := CheckUTF8(s); err != nil {
		return nil, err
	}
	l := arrayLiteral{s, s}
	declared, err := l.bounds()
	if err != nil {
		return nil, err
	}
	if !l.accept('{') {
		return nil, l.malformed(`Array value must start with "{" or dimension information.`)
	}
	if l.accept('{') {
		return nil, ErrDimensions
	}
	a.fields.Reset(Text.Type(), 0)
	for done := l.accept('}'); !done; {
		start, null := len(a.fields.Data), false
		if l.accept('"') {
			a.fields.Data, err = l.quoted(a.fields.Data)
		} else {
			a.fields.Data, null, err = l.unquoted(a.fields.Data)
		}
		if err != nil {
			return nil, err
		}
		a.addField(start, null)
		if done = l.accept('}'); !done && !l.accept(',') {
			return nil, l.malformed("Incorrectly quoted array element.")
		}
	}
	switch {
	case trimSpace(l.rest) != "":
		return nil, l.malformed("Junk after closing right brace.")
	case declared != 0 && declared != a.fields.Len():
		return nil, l.malformed("Specified array dimensions do not match array contents.")
	}
	return a.finish(dst, a.codec.ParseText)
}

// bounds reads an optional "[1:n]=" and returns n, or 0.
func (l *arrayLiteral) bounds() (int, error) {
	if !l.accept('[') {
		return 0, nil
	}
	bounds, rest, _ := strings.Cut(l.rest, "]")
	l.rest = rest
	if lower, upper, ok := strings.Cut(bounds, ":"); ok {
		if lower != "1" {
			return 0, errLowerBound
		}
		bounds = upper
	}
	n, err := strconv.Atoi(bounds)
	switch {
	case err != nil || n < 1:
		return 0, l.malformed(`"[" must introduce explicitly-specified array dimensions.`)
	case l.accept('['):
		return 0, ErrDimensions
	case !l.accept('='):
		return 0, l.malformed(`Missing "=" after array dimensions.`)
	}
	return n, nil
}

// quoted appends an element whose opening quote has been read.
func (l *arrayLiteral) quoted(dst []byte) ([]byte, error) {
	for i := 0; i < len(l.rest); i++ {
		if l.rest[i] == '"' {
			l.rest = l.rest[i+1:]
			return dst, nil
		}
		if l.rest[i] == '\\' && i+1 < len(l.rest) {
			i++
		}
		dst = append(dst, l.rest[i])
	}
	return dst, l.malformed(endOfInput)
}

// unquoted appends an element, without the white space after it.
func (l *arrayLiteral) unquoted(dst []byte) (_ []byte, null bool, _ error) {
	end := len(dst)
	for i := 0; i < len(l.rest); i++ {
		c := l.rest[i]
		switch {
		case c == '"':
			return dst, false, l.malformed("Incorrectly quoted array element.")
		case c == '{', i == 0 && (c == ',' || c == '}'):
			return dst, false, l.malformed(`Unexpected "` + string(c) + `" character.`)
		case c == ',' || c == '}':
			null = strings.EqualFold(trimSpace(l.rest[:i]), "null")
			l.rest = l.rest[i:]
			return dst[:end], null, nil
		case c == '\\' && i+1 < len(l.rest):
			i++
		}
		if dst = append(dst, l.rest[i]); !ascii.IsSpace(c) {
			end = len(dst)
		}
	}
	return dst, false, l.malformed(endOfInput)
}
