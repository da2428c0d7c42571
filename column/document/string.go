package document

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The characters that have a short escape, and the letters that stand for them.
const escaped, escapeLetters = "\"\\\b\f\n\r\t/", `"\bfnrt/`

// View returns b as a string that shares its memory.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	copied := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, copied = append(dst, text[copied:i]...), i+1
		if k := strings.IndexByte(escaped, c); k >= 0 {
			dst = append(dst, '\\', escapeLetters[k])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(dst, text[copied:]...), '"')
}

var errZeroEscape = sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
	WithDetail(`\u0000 cannot be converted to text.`)

// AppendUnquoted appends the text of a JSON string. A string of jsonb never fails.
func AppendUnquoted(dst []byte, quoted string) ([]byte, error) {
	for s := quoted[1 : len(quoted)-1]; ; {
		plain, rest, found := strings.Cut(s, `\`)
		dst = append(dst, plain...)
		if !found {
			return dst, nil
		}
		if rest[0] != 'u' {
			dst, s = append(dst, escaped[strings.IndexByte(escapeLetters, rest[0])]), rest[1:]
			continue
		}
		r := hexRune(rest[1:5])
		s = rest[5:]
		if r == 0 {
			return dst, errZeroEscape
		}
		if utf16.IsSurrogate(r) {
			if !strings.HasPrefix(s, `\u`) || utf16.DecodeRune(r, hexRune(s[2:6])) == utf8.RuneError {
				return dst, errSyntax.WithDetail("Unicode low surrogate must follow a high surrogate.")
			}
			r, s = utf16.DecodeRune(r, hexRune(s[2:6])), s[6:]
		}
		dst = utf8.AppendRune(dst, r)
	}
}

// hexRune returns -1 unless all of digits are hexadecimal.
func hexRune(digits string) rune {
	n, err := strconv.ParseUint(digits, 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}

// StringIs reports whether a JSON string spells text.
func StringIs(quoted, text string) bool {
	inner := quoted[1 : len(quoted)-1]
	// An escape is longer than what it stands for.
	if len(inner) <= len(text) {
		return inner == text && strings.IndexByte(inner, '\\') < 0
	}
	if first := inner[0]; first != '\\' && (text == "" || first != text[0]) || strings.IndexByte(inner, '\\') < 0 {
		return false
	}
	var room [64]byte
	unquoted, err := AppendUnquoted(room[:0], quoted)
	return err == nil && string(unquoted) == text
}

// Unquote returns the text of a string of jsonb. It allocates only if there are escapes.
func Unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := AppendUnquoted(nil, quoted)
	return View(text)
}

// Respell returns a scalar with the fewest escapes, if it is a string that text can hold.
func Respell(value string) string {
	if strings.IndexByte(value, '\\') < 0 {
		return value
	}
	text, err := AppendUnquoted(nil, value)
	if err != nil {
		return value
	}
	return View(AppendString(nil, View(text)))
}
