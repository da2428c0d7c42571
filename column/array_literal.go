package column

import (
	"math"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// arrayLiteral is an array's text form, while it is being read.
type arrayLiteral struct {
	whole, rest string
	// fields collects the elements' texts.
	fields *Vector
	// shape is what the bounds declare, or else what the braces have shown so far, with -1 for an unknown length.
	shape Shape
	// declared says that there were bounds, and deep that the depth of the elements is known.
	declared, deep bool
}

const endOfInput = "Unexpected end of input."

var errTooDeep = sqlerr.New(sqlerr.ProgramLimitExceeded, "number of array dimensions exceeds the maximum allowed (%d)",
	MaxDimensions)

func (l *arrayLiteral) malformed(detail string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, l.whole).
		WithDetail("%s", detail)
}

func (l *arrayLiteral) misshapen() error {
	if l.declared {
		return l.malformed("Specified array dimensions do not match array contents.")
	}
	return l.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
}

// accept skips white space, and then c if that is next.
func (l *arrayLiteral) accept(c byte) bool {
	for l.rest != "" && ascii.IsSpace(l.rest[0]) {
		l.rest = l.rest[1:]
	}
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
	a.fields.Reset(Text.Type(), 0)
	l := arrayLiteral{whole: s, rest: s, fields: &a.fields, shape: a.Shape[:0]}
	if err := l.read(); err != nil {
		return nil, err
	}
	a.Shape = l.shape
	return a.finish(dst, a.codec.ParseText)
}

func (l *arrayLiteral) read() error {
	for l.accept('[') {
		if err := l.bounds(); err != nil {
			return err
		}
	}
	switch {
	case l.declared && !l.accept('='):
		return l.malformed(`Missing "=" after array dimensions.`)
	case l.accept('{'):
	case l.declared:
		return l.malformed(`Array contents must start with "{".`)
	default:
		return l.malformed(`Array value must start with "{" or dimension information.`)
	}
	if err := l.braces(0); err != nil {
		return err
	}
	if trimSpace(l.rest) != "" {
		return l.malformed("Junk after closing right brace.")
	}
	return nil
}

// bounds reads "lower:upper]" or "upper]".
func (l *arrayLiteral) bounds() (err error) {
	if len(l.shape) == MaxDimensions {
		return errTooDeep
	}
	lower := int64(1)
	upper, err := l.bound(`"[" must introduce explicitly-specified array dimensions.`)
	if err == nil && strings.HasPrefix(l.rest, ":") {
		l.rest, lower = l.rest[1:], upper
		upper, err = l.bound("Missing array dimension value.")
	}
	switch {
	case err != nil:
		return err
	case !strings.HasPrefix(l.rest, "]"):
		return l.malformed(`Missing "]" after array dimensions.`)
	case upper < lower:
		return sqlerr.New(sqlerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
	case upper == math.MaxInt32:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "array upper bound is too large: %d", upper)
	case upper-lower >= math.MaxInt32:
		return ErrArraySize
	}
	l.rest, l.shape = l.rest[1:], append(l.shape, Dimension{int32(upper - lower + 1), int32(lower)})
	l.declared, l.deep = true, true
	return nil
}

func (l *arrayLiteral) bound(missing string) (int64, error) {
	digits := strings.TrimPrefix(l.rest, "-")
	if len(digits) == len(l.rest) {
		digits = strings.TrimPrefix(l.rest, "+")
	}
	after := strings.TrimLeft(digits, "0123456789")
	if len(after) == len(digits) {
		return 0, l.malformed(missing)
	}
	n, err := strconv.ParseInt(l.rest[:len(l.rest)-len(after)], 10, 32)
	if err != nil {
		return 0, sqlerr.New(sqlerr.ProgramLimitExceeded, "array bound is out of integer range")
	}
	l.rest = after
	return n, nil
}

// braces reads the items at a depth, whose opening brace has been read.
func (l *arrayLiteral) braces(depth int) (err error) {
	switch {
	case depth == MaxDimensions:
		return errTooDeep
	case depth < len(l.shape):
	case l.deep:
		return l.misshapen()
	default:
		l.shape = append(l.shape, Dimension{-1, 1})
	}
	var count int32
	for done := l.accept('}'); !done; count++ {
		nested := l.accept('{')
		if nested {
			err = l.braces(depth + 1)
		} else {
			err = l.element(depth)
		}
		if err != nil {
			return err
		}
		if done = l.accept('}'); !done && !l.accept(',') {
			return l.missingComma(nested)
		}
	}
	if known := l.shape[depth].Length; known >= 0 && known != count {
		return l.misshapen()
	}
	l.shape[depth].Length = count
	return nil
}

func (l *arrayLiteral) missingComma(afterBrace bool) error {
	switch {
	case l.rest == "":
		return l.malformed(endOfInput)
	case l.rest[0] == '{':
		return l.malformed(`Unexpected "{" character.`)
	case afterBrace:
		return l.malformed("Unexpected array element.")
	}
	return l.malformed("Incorrectly quoted array element.")
}

func (l *arrayLiteral) element(depth int) (err error) {
	start, null := len(l.fields.Data), false
	if l.accept('"') {
		l.fields.Data, err = l.quoted(l.fields.Data)
	} else {
		l.fields.Data, null, err = l.unquoted(l.fields.Data)
	}
	if err != nil {
		return err
	}
	if depth != len(l.shape)-1 {
		return l.misshapen()
	}
	l.deep = true
	l.fields.pushField(start, null)
	return nil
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
		dst = append(dst, l.rest[i])
		if !ascii.IsSpace(c) {
			end = len(dst)
		}
	}
	return dst, false, l.malformed(endOfInput)
}
