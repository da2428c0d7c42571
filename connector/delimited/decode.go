package delimited

import (
	"bytes"
	"strings"
)

// decode appends the value of a field that has quotes or backslashes.
func (f *Format) decode(dst, field []byte) []byte {
	if f.CSV {
		return f.unquote(dst, field)
	}
	return unescape(dst, field)
}

func (f *Format) unquote(dst, field []byte) []byte {
	if f.Escape == f.Quote {
		return undouble(dst, field, f.Quote)
	}
	inside := false
	for i := 0; i < len(field); i++ {
		switch c := field[i]; {
		case inside && c == f.Escape && i+1 < len(field) && (field[i+1] == f.Quote || field[i+1] == f.Escape):
			i++
			dst = append(dst, field[i])
		case c == f.Quote:
			inside = !inside
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// undouble is unquote for a quote that escapes itself. It copies what lies between quotes at once.
func undouble(dst, field []byte, quote byte) []byte {
	for inside := false; ; {
		at := bytes.IndexByte(field, quote)
		switch {
		case at < 0:
			return append(dst, field...)
		case inside && at+1 < len(field) && field[at+1] == quote:
			dst, field = append(dst, field[:at+1]...), field[at+2:]
		default:
			dst, field, inside = append(dst, field[:at]...), field[at+1:], !inside
		}
	}
}

func unescape(dst, field []byte) []byte {
	for len(field) > 0 {
		c, size := field[0], 1
		if c == '\\' {
			if len(field) == 1 { // only the last byte of the input can be this, and it is dropped
				break
			}
			c, size = escapeSequence(field[1:])
			size++
		}
		dst, field = append(dst, c), field[size:]
	}
	return dst
}

// escapeSequence reads what follows a backslash, and says how long that is.
func escapeSequence(s []byte) (c byte, size int) {
	if c, size = number(s, 8, 3); size > 0 {
		return c, size
	}
	if s[0] == 'x' {
		if c, size = number(s[1:], 16, 2); size > 0 {
			return c, size + 1
		}
	}
	return translate(s[0], controlLetters, controls), 1
}

// number reads up to most digits, and keeps the low byte of their value.
func number(s []byte, base byte, most int) (value byte, size int) {
	for ; size < min(most, len(s)); size++ {
		digit := s[size] - '0'
		if digit > 9 {
			digit = 10 + min((s[size]|0x20)-'a', 6)
		}
		if digit >= base {
			break
		}
		value = value*base + digit
	}
	return value, size
}

// translate returns the byte of to that stands where c does in from, or else c.
func translate(c byte, from, to string) byte {
	if i := strings.IndexByte(from, c); i >= 0 {
		return to[i]
	}
	return c
}
