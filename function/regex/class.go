package regex

import (
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
)

const (
	alphabetic = `\pL\p{Nl}`
	space      = `\t-\r\x{85}\pZ`
)

// classes holds what goes between Go's brackets for each named class.
var classes = map[string]string{
	"alpha": alphabetic, "alnum": alphabetic + "0-9", "word": alphabetic + "0-9_",
	"upper": `\p{Lu}`, "lower": `\p{Ll}`, "digit": "0-9", "xdigit": "0-9a-fA-F",
	"space": space, "blank": ` \t`, "cntrl": `\p{Cc}`, "ascii": `\x00-\x7f`, "punct": `\pP\pS`,
	"graph": `\pL\pM\pN\pP\pS\p{Cf}\p{Co}`, "print": `\pL\pM\pN\pP\pS\p{Cf}\p{Co}\p{Zs}`,
}

var (
	classEscapes     = map[rune]string{'d': "digit", 's': "space", 'w': "word"}
	characterEscapes = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
)

// escape reads what follows a backslash, and returns it as it would stand in brackets.
func (t *translator) escape() string {
	atEnd := t.rest == ""
	switch r := t.next(); {
	case atEnd:
	case classEscapes[r] != "":
		return classes[classEscapes[r]]
	case r == 'D', r == 'S', r == 'W':
		return t.complement(classes[classEscapes[unicode.ToLower(r)]])
	case characterEscapes[r] != 0:
		return quote(characterEscapes[r])
	case r == 'c' && t.rest != "":
		return quote(t.next() & 0x1f)
	case r == 'u':
		return t.codePoint(16, 4, 4)
	case r == 'U':
		return t.codePoint(16, 8, 8)
	case r == 'x':
		return t.codePoint(16, 1, maxBound)
	case r == '0':
		return t.codePoint(8, 0, 2)
	case r >= '1' && r <= '9':
		t.refuse("a back reference")
	case r > unicode.MaxASCII || !unicode.IsLetter(r):
		return quote(r)
	}
	t.fail(invalid(`invalid escape \ sequence`))
	return ""
}

func (t *translator) codePoint(base, fewestDigits, mostDigits int) string {
	digits := "0123456789abcdefABCDEF"
	if base == 8 {
		digits = digits[:8]
	}
	count := min(len(t.rest)-len(strings.TrimLeft(t.rest, digits)), mostDigits)
	code, err := strconv.ParseInt("0"+t.rest[:count], base, 32)
	if t.rest = t.rest[count:]; err != nil || count < fewestDigits || code > unicode.MaxRune {
		t.fail(invalid(`invalid escape \ sequence`))
	}
	return quote(rune(code))
}

// complement lists the ranges outside a class, since Go cannot negate one inside brackets.
func (t *translator) complement(class string) string {
	flags := syntax.Perl
	if t.ignoreCase {
		flags |= syntax.FoldCase
	}
	parsed, err := syntax.Parse("[^"+class+"]", flags)
	if err != nil {
		t.fail(err)
		return ""
	}
	var ranges strings.Builder
	for i := 0; i < len(parsed.Rune); i += 2 {
		ranges.WriteString(quote(parsed.Rune[i]) + "-" + quote(parsed.Rune[i+1]))
	}
	return ranges.String()
}

// brackets translates a bracket expression whose [ has been read.
func (t *translator) brackets() {
	t.out.WriteByte('[')
	negated := t.accept("^")
	if negated {
		t.out.WriteByte('^')
	}
	for first := true; t.err == nil && (first || !t.accept("]")); first = false {
		item := t.bracketItem()
		if !strings.HasPrefix(t.rest, "-]") && t.accept("-") {
			last := t.bracketItem()
			if !isOneCharacter(item) || !isOneCharacter(last) {
				t.fail(invalid("invalid character range"))
			}
			item += "-" + last
		}
		t.out.WriteString(item)
	}
	if negated && t.stopAtNewline {
		t.out.WriteString(`\n`)
	}
	t.emit("]", true)
}

func isOneCharacter(item string) bool {
	return strings.HasPrefix(item, `\x{`) && strings.IndexByte(item, '}') == len(item)-1
}

func (t *translator) bracketItem() string {
	switch {
	case t.rest == "":
		t.fail(invalid("brackets [] not balanced"))
	case t.accept(`\`):
		return t.escape()
	case t.accept("[."), t.accept("[="):
		t.refuse("a collating element")
	case t.accept("[:"):
		name, rest, closed := strings.Cut(t.rest, ":]")
		switch t.rest = rest; {
		case !closed:
			t.fail(invalid("brackets [] not balanced"))
		case name == "<" || name == ">":
			t.refuse("[[:<:]] or [[:>:]]")
		case classes[name] == "":
			t.fail(invalid("invalid character class"))
		case t.ignoreCase && (name == "upper" || name == "lower"):
			name = "alpha" // even letters that have no case
		}
		return classes[name]
	}
	return quote(t.next())
}
