package mysql

import (
	"encoding/hex"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/mysql/kernel"
)

type literalKind uint8

const (
	nullLiteral   literalKind = iota
	numberLiteral             // digits, with a sign, point or exponent
	stringLiteral
	binaryLiteral // _binary'...'
	bitsLiteral   // 0x41 or b'1000001': bytes that can also be a number
)

// literal is a constant as it was written, with its escapes undone.
type literal struct {
	kind literalKind
	text string
}

func hexLiteral(digits string) (literal, bool) {
	bytes, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
	return literal{bitsLiteral, string(bytes)}, err == nil
}

func bitLiteral(digits string) (literal, bool) {
	bytes := make([]byte, (len(digits)+7)/8)
	for i := range len(digits) {
		place := len(digits) - 1 - i
		bytes[len(bytes)-1-place/8] |= digits[i] & 1 << (place % 8)
	}
	return literal{bitsLiteral, string(bytes)}, strings.Trim(digits, "01") == ""
}

// asNumber reads a literal's bytes as an unsigned integer.
func (l literal) asNumber() literal {
	if len(l.text) > 8 {
		failWith(sqlerr.NumericValueOutOfRange, "a value of more than 64 bits is out of range")
	}
	return literal{numberLiteral, new(big.Int).SetBytes([]byte(l.text)).String()}
}

// value types a literal. A string takes the collation.
func (l literal) value(collation string) value {
	v := null
	switch l.kind {
	case stringLiteral:
		v = value{
			sql: cast(quote(l.text), "text"), class: textClass, traits: traits{Collation: collation},
			firmness: ofLiteral,
		}
	case binaryLiteral, bitsLiteral:
		v = value{sql: cast(quote(byteaText(l.text)), "bytea"), class: binaryClass}
	case numberLiteral:
		v = numberValue(l.text)
	}
	v.literal = &l
	return v
}

// numberOf types the literal that has these digits.
func numberOf(digits string) value { return literal{numberLiteral, digits}.value("") }

func digitFor(truth bool) string {
	if truth {
		return "1"
	}
	return "0"
}

func byteaText(bytes string) string { return `\x` + hex.EncodeToString([]byte(bytes)) }

func numberValue(text string) value {
	if strings.ContainsAny(text, "eE") {
		return double(cast(quote(text), "double precision"))
	}
	if _, fraction, found := strings.Cut(text, "."); found {
		return value{sql: cast(quote(text), "numeric"), class: decimalClass, scale: len(fraction)}
	}
	_, err := strconv.ParseInt(text, 10, 64)
	return value{sql: "(" + text + ")", class: integerClass, wide: err != nil}
}

// constant returns an argument that must be an integer literal.
func (v value) constant(what string) int {
	if v.literal != nil && v.class == integerClass {
		if n, err := strconv.ParseInt(v.literal.text, 10, 32); err == nil {
			return int(n)
		}
	}
	refuse("%s other than a small integer literal", what)
	return 0
}

// constantText returns an argument that must be a string literal.
func (v value) constantText(what string) string {
	if v.literal == nil || v.class != textClass {
		refuse("%s other than a string literal", what)
	}
	return v.literal.text
}

const microsecondDigits = kernel.MicrosecondDigits

var errZeroDate = sqlerr.Unsupported("a zero date, such as 0000-00-00,").
	WithHint("Change such values and defaults to NULL in MySQL, and dump again.")

// parseMoment reads a date that need not exist, but must not be one of MySQL's zero dates.
func parseMoment(text string) kernel.Moment {
	m := must(kernel.ParseMoment(text))
	if m.Zero {
		fail(errZeroDate)
	}
	return m
}

func momentText(m kernel.Moment) string { return string(datetime.AppendTimestamp(nil, m.Timestamp())) }

// momentValue is NULL if the date does not exist.
func momentValue(text string) value {
	m, v := parseMoment(text), value{class: dateClass}
	if m.HasTime {
		v = value{class: datetimeClass, scale: m.FractionDigits}
	}
	if !m.Valid() {
		return v.typedNull()
	}
	return v.with(cast(quote(momentText(m)), v.typeName()))
}

var timeForm = regexp.MustCompile(`^-?(\d{1,2}|[0-7]\d\d|8[0-2]\d|83[0-8]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?$`)

func checkedTime(text string) string {
	if !timeForm.MatchString(text) {
		refuse("reading %q as a time", text)
	}
	return text
}

func timeValue(text string) value {
	_, fraction, _ := strings.Cut(checkedTime(text), ".")
	return value{sql: cast(quote(text), "interval"), class: timeClass, scale: len(fraction)}
}
