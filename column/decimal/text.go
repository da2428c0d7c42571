package decimal

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// smallDigits is room for the digits of any 128-bit magnitude.
const smallDigits = 40

// ParseScaled is the fast path of Parse. It returns the text's value times 10^scale,
// if the text is a plain number that needs no rounding and the result has at most
// 18 digits.
func ParseScaled(text string, scale int16) (coefficient int64, ok bool) {
	coefficient, own, ok := ParsePlain(text)
	pad := int(scale) - int(own)
	if !ok || pad < 0 || pad >= wordPowers || magnitudeOf(coefficient) >= pow10[wordPowers-1-pad] {
		return 0, false
	}
	return coefficient * int64(pow10[pad]), true
}

// ParsePlain parses an optional minus and up to 18 digits with an optional point.
func ParsePlain(text string) (coefficient int64, scale int16, ok bool) {
	n := readPlain(text)
	coefficient = int64(n.magnitude)
	if n.negative {
		coefficient = -coefficient
	}
	return coefficient, int16(n.scale), n.digits > 0 && n.digits < wordPowers
}

// plain is a number that is written as an optional minus and digits with an optional point.
type plain struct {
	// magnitude is right if there are at most 19 digits. There are none if the text is anything else.
	magnitude     uint64
	digits, scale int
	negative      bool
}

func readPlain(text string) (n plain) {
	n.negative = text != "" && text[0] == '-'
	if n.negative {
		text = text[1:]
	}
	i := 0
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		n.magnitude = n.magnitude*10 + uint64(text[i]-'0')
	}
	n.digits = i
	if i == len(text) {
		return n
	}
	if text[i] != '.' {
		return plain{}
	}
	fraction := text[i+1:]
	n.digits, n.scale = i+len(fraction), len(fraction)
	for ; len(fraction) >= runDigits; fraction = fraction[runDigits:] {
		value, ok := readRun(fraction)
		if !ok {
			return plain{}
		}
		n.magnitude = n.magnitude*1e8 + value
	}
	for i := range len(fraction) {
		if fraction[i]-'0' > 9 {
			return plain{}
		}
		n.magnitude = n.magnitude*10 + uint64(fraction[i]-'0')
	}
	return n
}

// readRun reads the first eight bytes of s at once, if they are digits.
func readRun(s string) (value uint64, ok bool) {
	const each = 0x0101010101010101
	digits := binary.LittleEndian.Uint64([]byte(s[:runDigits])) ^ '0'*each
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	quads := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return quads * (10000<<32 + 1) >> 32, (digits+(0x7f-9)*each|digits)&(0x80*each) == 0
}

// Parse is PostgreSQL's input function for numeric.
func Parse(text string) (Decimal, error) {
	if n := readPlain(text); n.digits > 0 && n.digits <= wordPowers {
		return fromSmall(uint128{lo: n.magnitude}, n.scale, n.negative), nil
	}
	s := strings.ToLower(strings.Trim(text, " \t\n\r\v\f"))
	if s == "nan" {
		return nan, nil
	}
	s, negative := CutSign(s)
	d, ok, err := parseUnsigned(s)
	if !ok {
		return d, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type numeric: \"%s\"", text)
	}
	if negative {
		d = d.Neg()
	}
	return d, err
}

// CutSign takes a plus or a minus from the start of s.
func CutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

// parseUnsigned parses lower-case text. ok is false for bad syntax.
func parseUnsigned(s string) (d Decimal, ok bool, err error) {
	if s == "inf" || s == "infinity" {
		return Infinity(false), true, nil
	}
	if len(s) > 2 && s[0] == '0' && strings.IndexByte("xob", s[1]) >= 0 {
		return parsePrefixed(s)
	}
	mantissa, exponentText, hasExponent := strings.Cut(s, "e")
	exponentText, negativeExponent := CutSign(exponentText)
	whole, fraction, _ := strings.Cut(mantissa, ".")
	whole, wholeOK := plainDigits(whole)
	fraction, fractionOK := plainDigits(fraction)
	exponentText, exponentOK := plainDigits(exponentText)
	if !wholeOK || !fractionOK || !exponentOK || len(whole)+len(fraction) == 0 || hasExponent && exponentText == "" {
		return d, false, nil
	}
	exponent, err := strconv.Atoi("0" + exponentText)
	if err != nil || exponent > math.MaxInt32/2 {
		return d, true, ErrOverflow
	}
	if negativeExponent {
		exponent = -exponent
	}
	d, err = fromDigits(whole+fraction, len(fraction)-exponent)
	return d, true, err
}

// parsePrefixed parses an integer in base 16, 8 or 2.
func parsePrefixed(s string) (d Decimal, ok bool, err error) {
	if len(s) > 8*MaxIntegerDigits {
		return d, true, ErrOverflow
	}
	n, ok := new(big.Int).SetString(s, 0)
	if !ok {
		return d, false, nil
	}
	d = fromBig(n, 0)
	return d, true, d.Check()
}

// plainDigits checks a run of digits, and drops the underscores that may part them.
func plainDigits(s string) (string, bool) {
	for i := range len(s) {
		if s[i]-'0' > 9 && (s[i] != '_' || i == 0 || i == len(s)-1 || s[i-1] == '_') {
			return s, false
		}
	}
	return strings.ReplaceAll(s, "_", ""), true
}

// fromDigits returns digits / 10^scale, for a scale of either sign.
func fromDigits(digits string, scale int) (Decimal, error) {
	digits = strings.TrimLeft(digits, "0")
	switch {
	case scale > MaxScale, digits != "" && len(digits)-scale > MaxIntegerDigits:
		return nan, ErrOverflow
	case digits == "":
		return Decimal{form: form{scale: int32(max(scale, 0))}}, nil
	case len(digits) > 2*wordPowers:
		n, _ := new(big.Int).SetString(digits, 10)
		return fromBig(n, 0).shift(-scale), nil
	}
	cut := max(len(digits)-wordPowers, 0)
	m, _ := uint128{lo: parseWord(digits[:cut])}.mulPow10(wordPowers)
	m, _ = m.add(uint128{lo: parseWord(digits[cut:])})
	return Decimal{small: m}.shift(-scale), nil
}

func parseWord[T string | []byte](digits T) (n uint64) {
	for i := range len(digits) {
		n = n*10 + uint64(digits[i]-'0')
	}
	return n
}

// AppendScaledText appends the text form of coefficient / 10^scale.
func AppendScaledText(dst []byte, coefficient int64, scale int16) []byte {
	if coefficient < 0 {
		dst = append(dst, '-')
	}
	if n := magnitudeOf(coefficient); scale > 0 && scale <= runDigits {
		unit := pow10[scale]
		return appendRun(append(appendUnsigned(dst, n/unit), '.'), spread(n%unit), int(scale))
	}
	var buffer [wordPowers + 1]byte
	return appendWithPoint(dst, strconv.AppendUint(buffer[:0], magnitudeOf(coefficient), 10), int(scale))
}

// AppendText appends PostgreSQL's text form of d.
func (d Decimal) AppendText(dst []byte) []byte {
	if d.negative {
		dst = append(dst, '-')
	}
	switch d.class {
	case notANumber:
		return append(dst, "NaN"...)
	case infinite:
		return append(dst, "Infinity"...)
	}
	var buffer [smallDigits]byte
	return appendWithPoint(dst, d.appendDigits(buffer[:0]), d.Scale())
}

func (d Decimal) String() string { return string(d.AppendText(nil)) }

func appendWithPoint(dst, digits []byte, scale int) []byte {
	whole := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		dst = append(append(dst, digits[:whole]...), '.')
		return append(dst, digits[whole:]...)
	}
	dst = append(dst, '0', '.')
	for range -whole {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// appendDigits appends the magnitude.
func (d Decimal) appendDigits(dst []byte) []byte {
	if d.large != nil {
		return d.large.Append(dst, 10)
	}
	var words [2]uint64
	m, n := d.small, 0
	for ; m.hi != 0; n++ {
		m, words[n] = m.divWord(pow10[wordPowers])
	}
	dst = strconv.AppendUint(dst, m.lo, 10)
	for n--; n >= 0; n-- {
		for range wordPowers - max(wordDigits(words[n]), 1) {
			dst = append(dst, '0')
		}
		dst = strconv.AppendUint(dst, words[n], 10)
	}
	return dst
}

// trimZeros drops the zeros that end the digits of a magnitude other than 0.
func trimZeros(digits []byte) []byte {
	for digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	return digits
}
