package flat

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
)

// numeral is one reading of a number.
type numeral struct {
	whole, scale          int
	grouped, exponent, ok bool
}

// readNumeral reads s with the given decimal mark, and the other of point and comma
// between groups of three digits.
func readNumeral(s string, comma bool) (n numeral) {
	mark, group := marksOf(comma)
	if s[0] == '-' || s[0] == '+' {
		s = s[1:]
	}
	n.whole = leadingDigits(s)
	rest := s[n.whole:]
	if n.whole > 0 && n.whole <= 3 && s[0] != '0' {
		for len(rest) > 3 && rest[0] == group && leadingDigits(rest[1:]) == 3 {
			n.whole, n.grouped, rest = n.whole+3, true, rest[4:]
		}
	}
	if rest != "" && rest[0] == mark {
		if n.scale = leadingDigits(rest[1:]); n.scale == 0 {
			return numeral{}
		}
		rest = rest[1+n.scale:]
	}
	if len(rest) > 1 && rest[0]|0x20 == 'e' && !n.grouped {
		const maxExponent = 400
		// Without a mark or a sign, 1E5 is as likely to be a code.
		power, err := strconv.Atoi(rest[1:])
		n.exponent = err == nil && max(power, -power) <= maxExponent && (n.scale > 0 || rest[1] < '0')
		if n.exponent {
			rest = ""
		}
	}
	n.ok = rest == "" && n.whole+n.scale > 0
	return n
}

func marksOf(comma bool) (mark, group byte) {
	if comma {
		return ',', '.'
	}
	return '.', ','
}

func leadingDigits(s string) (n int) {
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}

// spacedGroups are thousands parted by a no-break space or an apostrophe. A plain space is
// as likely to part a telephone number.
var (
	spacedGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([\x{a0}\x{202f}\x{2009}'’]\d{3})+([.,]\d+)?$`)
	groupSpaces  = strings.NewReplacer("\u00a0", "", "\u202f", "", "\u2009", "", "'", "", "’", "")
)

// respell rewrites the signs and groups of typeset and accountants' numbers. It returns anything else as it is.
func respell(s string) (_ string, how traits) {
	switch last := len(s) - 1; {
	case strings.HasPrefix(s, "−"):
		s, how = "-"+s[len("−"):], isGrouped
	case last > 1 && s[0] == '(' && s[last] == ')':
		s, how = "-"+s[1:last], isGrouped|isOdd
	case last > 0 && s[last] == '-':
		s, how = "-"+s[:last], isGrouped|isOdd
	}
	if hasGroupSpace(s) && spacedGroups.MatchString(s) {
		return groupSpaces.Replace(s), how | isGrouped
	}
	return s, how
}

// hasGroupSpace reports whether what follows a number's first digits may part its groups.
func hasGroupSpace(s string) bool {
	s = strings.TrimLeft(s, "+-")
	s = s[leadingDigits(s):]
	return s != "" && (s[0] == '\'' || s[0] >= utf8.RuneSelf)
}

// anyNumber is number for one that may need respelling.
func (p *profile) anyNumber(s string) traits {
	switch found := p.number(s); {
	case found&(needsComma|provesComma) == needsComma && len(s) >= len("1.100.100.100") && isAddress(s):
		return found | isOdd
	case found != 0:
		return found | isOrdinary
	}
	if respelled, how := respell(s); how != 0 {
		if found := p.number(respelled); found != 0 {
			return found | how
		}
	}
	return 0
}

// number returns the traits of a number, and takes note of its digits. It returns 0 for anything else.
func (p *profile) number(s string) traits {
	const maxDigits, phoneDigits = 1000, 7
	if s[0] > '9' {
		return 0
	}
	readings := [2]numeral{readNumeral(s, false), readNumeral(s, true)}
	point, comma := readings[0], readings[1]
	if !point.ok && !comma.ok {
		return 0
	}
	unsigned := strings.TrimLeft(s, "+-")
	digits := leadingDigits(unsigned)
	if digits > 1 && unsigned[0] == '0' || s[0] == '+' && digits >= phoneDigits && digits == len(unsigned) ||
		len(s) > maxDigits {
		return isText
	}
	found := isNumber
	switch {
	case !comma.ok:
		found |= needsPoint
	case !point.ok && mayBeListOrCode(s, comma):
		found |= needsComma
	case !point.ok:
		found |= needsComma | provesComma
	case comma.grouped:
		found |= eitherPoint
	case point.grouped:
		found |= eitherComma
	}
	for i, n := range readings {
		if !n.ok {
			continue
		}
		p.whole[i], p.scale[i] = max(p.whole[i], n.whole), max(p.scale[i], n.scale)
		if n.grouped && i == 0 {
			found |= isGrouped
		}
		if n.exponent || n.whole > column.MaxWordDigits && !isBigint(s) {
			found |= isWide
		}
	}
	return found
}

func isAddress(s string) bool {
	_, err := netip.ParseAddr(s)
	return err == nil
}

// mayBeListOrCode reports whether a number that needs a decimal comma could as well be a list
// such as 1,3 or a code such as 555.123.456.
func mayBeListOrCode(s string, n numeral) bool {
	switch {
	case s[0] < '1' || n.exponent:
		return false
	case n.grouped:
		return n.scale == 0
	}
	return n.whole <= n.scale && s[n.whole+1] != '0'
}

func isBigint(s string) bool {
	_, err := strconv.ParseInt(s, 10, 64)
	return err == nil
}

// numberType returns the narrowest usual type that holds all the numbers exactly.
func (p *profile) numberType(comma bool) column.Type {
	whole, scale := p.whole[0], p.scale[0]
	if comma {
		whole, scale = p.whole[1], p.scale[1]
	}
	switch {
	case p.traits&isWide == 0 && scale == 0:
		return column.Int8.Type()
	case p.traits&isWide == 0 && whole+scale <= column.MaxWordDigits:
		return column.Type{Kind: column.Numeric, Length: column.MaxWordDigits, Scale: int16(scale)}
	}
	return column.Numeric.Type()
}

// appendNumber appends s as SQL writes numbers. It fails if s has marks that do not fit the style.
func appendNumber(dst []byte, s string, comma bool) (_ []byte, ok bool) {
	if !readNumeral(s, comma).ok {
		respelled, _ := respell(s)
		if !readNumeral(respelled, comma).ok {
			return append(dst, s...), !comma || !strings.Contains(s, ".")
		}
		s = respelled
	}
	mark, group := marksOf(comma)
	for i := range len(s) {
		if c := s[i]; c == mark {
			dst = append(dst, '.')
		} else if c != group {
			dst = append(dst, c)
		}
	}
	return dst, true
}
