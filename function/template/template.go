// Package template implements the patterns of the to_char family of functions, in the C locale.
package template

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// cutLiteral takes from a pattern a quoted text, or else one character.
func cutLiteral(pattern string) (literal, rest string, quoted bool) {
	if pattern[0] != '"' {
		if strings.HasPrefix(pattern, `\"`) {
			pattern = pattern[1:]
		}
		_, size := utf8.DecodeRuneInString(pattern)
		return pattern[:size], pattern[size:], false
	}
	var text []byte
	for rest = pattern[1:]; rest != "" && rest[0] != '"'; rest = rest[1:] {
		if rest[0] == '\\' && len(rest) > 1 {
			rest = rest[1:]
		}
		text = append(text, rest[0])
	}
	return string(text), strings.TrimPrefix(rest, `"`), true
}

// cutWord takes a word in upper or lower case from the start of a pattern.
func cutWord(pattern, upper string) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(pattern, upper); ok {
		return rest, true
	}
	return strings.CutPrefix(pattern, strings.ToLower(upper))
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// skipCharacters drops up to n characters.
func skipCharacters(s string, n int) string {
	for range n {
		_, size := utf8.DecodeRuneInString(s)
		s = s[size:]
	}
	return s
}

// first returns the first byte of s, or 0.
func first(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}

// appendOrdinal appends the ending, such as nd, that goes with the digits.
func appendOrdinal(dst, digits []byte, upper bool) []byte {
	last := int(digits[len(digits)-1] - '0')
	if last > 3 || len(digits) > 1 && digits[len(digits)-2] == '1' {
		last = 0
	}
	endings := "thstndrd"
	if upper {
		endings = "THSTNDRD"
	}
	return append(dst, endings[2*last:][:2]...)
}

// pad puts a byte before position start until what follows it is width bytes long.
func pad(dst []byte, start, width int, fill byte) []byte {
	missing := max(start+width-len(dst), 0)
	dst = slices.Grow(dst, missing)[:len(dst)+missing]
	copy(dst[start+missing:], dst[start:])
	for i := range missing {
		dst[start+i] = fill
	}
	return dst
}

func lowerASCII(b []byte) {
	for i, c := range b {
		if c-'A' < 26 {
			b[i] = c | 0x20
		}
	}
}

var romanDigits = [...]struct {
	value  int64
	symbol string
}{
	{1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"}, {40, "XL"},
	{10, "X"}, {9, "IX"}, {5, "V"}, {4, "IV"}, {1, "I"},
}

func appendRoman(dst []byte, n int64) []byte {
	for _, digit := range romanDigits {
		for ; n >= digit.value; n -= digit.value {
			dst = append(dst, digit.symbol...)
		}
	}
	return dst
}

// cutRoman reads a numeral in its usual spelling, in any case, and gives 0 if there is none.
func cutRoman(s string) (n int64, rest string) {
	rest = s
	for _, digit := range romanDigits {
		for ; hasPrefixFold(rest, digit.symbol); rest = rest[len(digit.symbol):] {
			n += digit.value
		}
	}
	var room [len("MMMDCCCLXXXVIII")]byte
	if n > maxRoman || !strings.EqualFold(string(appendRoman(room[:0], n)), s[:len(s)-len(rest)]) {
		return 0, s
	}
	return n, rest
}

const maxRoman = 3999
