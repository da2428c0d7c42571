package regex

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// charSet is the characters that one position of a match may have.
type charSet struct {
	ranges  []charRange
	classes []charClass
	negated bool
}

type charRange struct{ low, high rune }

func (c charRange) has(r rune) bool { return c.low <= r && r <= c.high }

// hasCase reports whether r is the lower or upper case of a character in the range.
func (c charRange) hasCase(r rune) bool {
	leadsHere := func(from rune) bool {
		return c.has(from) && (unicode.ToLower(from) == r || unicode.ToUpper(from) == r)
	}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if leadsHere(other) {
			return true
		}
	}
	return leadsHere('İ') || leadsHere('ı') // which fold to nothing
}

type charClass func(rune) bool

func (s *charSet) has(r rune) bool {
	return s.negated != (slices.ContainsFunc(s.ranges, func(c charRange) bool { return c.has(r) }) ||
		slices.ContainsFunc(s.classes, func(c charClass) bool { return c(r) }))
}

func (s *charSet) hasAll() bool { return s.negated && s.ranges == nil && s.classes == nil }

// The classes are those of PostgreSQL's built-in C.UTF-8 locale.
var classes = map[string]charClass{
	"alpha": isAlpha, "digit": isDigit, "word": isWord, "space": unicode.IsSpace, "cntrl": unicode.IsControl,
	"graph":  isGraph,
	"alnum":  func(r rune) bool { return isAlpha(r) || isDigit(r) },
	"upper":  func(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Other_Uppercase) },
	"lower":  func(r rune) bool { return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) },
	"xdigit": func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) },
	"blank":  func(r rune) bool { return r == ' ' || r == '\t' },
	"ascii":  func(r rune) bool { return r < utf8.RuneSelf },
	"punct":  func(r rune) bool { return unicode.In(r, unicode.P, unicode.S) && !isAlpha(r) },
	"print":  func(r rune) bool { return isGraph(r) || unicode.Is(unicode.Zs, r) },
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isWord(r rune) bool  { return isAlpha(r) || isDigit(r) || r == '_' }

func isAlpha(r rune) bool {
	return unicode.IsLetter(r) ||
		r >= utf8.RuneSelf && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Uppercase,
			unicode.Other_Lowercase)
}

func isGraph(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Cf, unicode.Co)
}

var (
	classEscapes     = map[rune]string{'d': "digit", 's': "space", 'w': "word"}
	characterEscapes = map[rune]rune{
		'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	}
)

// escape reads what follows a backslash, which stands for a character or a class.
func (p *parser) escape() (rune, charClass) {
	if p.seesDigit() {
		most := 3
		if p.rest[0] > '3' { // which would make more than a byte
			most = 2
		}
		return p.digits(8, 1, most), nil
	}
	atEnd := p.rest == ""
	switch r := p.next(); {
	case atEnd:
	case classEscapes[r] != "":
		return 0, classes[classEscapes[r]]
	case r == 'D', r == 'S', r == 'W':
		class := classes[classEscapes[unicode.ToLower(r)]]
		return 0, func(r rune) bool { return !class(r) }
	case characterEscapes[r] != 0:
		return characterEscapes[r], nil
	case r == 'c' && p.rest != "":
		return p.next() & 0x1f, nil
	case r == 'u':
		return p.digits(16, 4, 4), nil
	case r == 'U':
		return p.digits(16, 8, 8), nil
	case r == 'x':
		return p.digits(16, 1, maxBound), nil
	case r > unicode.MaxASCII || !unicode.IsLetter(r):
		return r, nil
	}
	p.invalid(reasonEscape)
	return 0, nil
}

// digits reads the number of an escape.
func (p *parser) digits(base, fewest, most int) rune {
	digits := "0123456789abcdefABCDEF"
	if base < 16 {
		digits = digits[:base]
	}
	count := min(len(p.rest)-len(strings.TrimLeft(p.rest, digits)), most)
	code, err := strconv.ParseInt(p.rest[:count], base, 32)
	p.rest = p.rest[count:]
	if count < fewest || base == 16 && (err != nil || code == math.MaxInt32) {
		p.invalid(reasonEscape)
	}
	return rune(code)
}

func (p *parser) addCharacter(set *charSet, r rune) {
	if p.ignoreCase {
		upper := unicode.ToUpper(r)
		set.ranges, r = append(set.ranges, charRange{upper, upper}), unicode.ToLower(r)
	}
	set.ranges = append(set.ranges, charRange{r, r})
}

func (p *parser) negate(set *charSet) *charSet {
	set.negated = true
	if p.stopAtNewline {
		set.ranges = append(set.ranges, charRange{'\n', '\n'})
	}
	return set
}

const (
	reasonBrackets = "brackets [] not balanced"
	reasonRange    = "invalid character range"
)

// brackets reads a bracket expression whose [ has been read.
func (p *parser) brackets() *charSet {
	set, negated := &charSet{}, p.accept("^")
	acceptDash := func() bool { return !strings.HasPrefix(p.rest, "-]") && p.accept("-") }
	for first := true; p.err == nil && (first || !p.accept("]")); first = false {
		if !first && acceptDash() {
			p.invalid(reasonRange)
		}
		switch low, class := p.bracketItem(); {
		case class != nil:
			set.classes = append(set.classes, class)
		case acceptDash():
			p.addRange(set, low)
		default:
			p.addCharacter(set, low)
		}
	}
	if negated {
		return p.negate(set)
	}
	return set
}

// addRange reads the end of a range.
func (p *parser) addRange(set *charSet, low rune) {
	high, class := p.bracketItem()
	if class != nil || low > high {
		p.invalid(reasonRange)
	}
	set.ranges = append(set.ranges, charRange{low, high})
	if p.ignoreCase {
		set.classes = append(set.classes, charRange{low, high}.hasCase)
	}
}

func (p *parser) bracketItem() (rune, charClass) {
	switch {
	case p.rest == "":
		p.invalid(reasonBrackets)
	case p.accept(`\`):
		if p.referenceNumber() > 0 {
			p.invalid(reasonEscape)
		}
		return p.escape()
	case p.accept("[."):
		return p.collatingElement(".]"), nil
	case p.accept("[="):
		var equivalent charSet
		p.addCharacter(&equivalent, p.collatingElement("=]"))
		return 0, equivalent.has
	case p.accept("[:"):
		name := p.nameBefore(":]")
		if p.ignoreCase && (name == "upper" || name == "lower") {
			name = "alpha" // even letters that have no case
		}
		if classes[name] == nil {
			p.invalid("invalid character class")
		}
		return 0, classes[name]
	}
	return p.next(), nil
}

func (p *parser) nameBefore(closing string) string {
	name, rest, closed := strings.Cut(p.rest, closing)
	p.rest = rest
	if !closed {
		p.invalid(reasonBrackets)
	}
	return name
}

func (p *parser) collatingElement(closing string) rune {
	name := p.nameBefore(closing)
	r, size := utf8.DecodeRuneInString(name)
	if name == "" {
		p.invalid("invalid collating element")
	} else if size < len(name) {
		p.refuse("a named collating element")
	}
	return r
}
