package template

import (
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// numberReader gathers the sign and digits of one text.
type numberReader struct {
	*Number
	rest string
	// number starts with its sign, or a blank until one is found.
	number           []byte
	digits, decimals int
	pastPoint        bool
}

// Read is to_number.
func (n *Number) Read(text string) (decimal.Decimal, error) {
	switch {
	case n.scientific:
		return decimal.Decimal{}, sqlerr.New(sqlerr.FeatureNotSupported, `"EEEE" not supported for input`)
	case n.roman:
		value, rest := cutRoman(strings.TrimSpace(text))
		if value == 0 || strings.IndexByte("IVXLCDM", first(rest)&^0x20) >= 0 {
			return decimal.Decimal{}, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid Roman numeral")
		}
		return decimal.FromInt64(value), nil
	}
	var room [32]byte
	r := numberReader{Number: n, rest: text, number: append(room[:0], ' ')}
	for i := 0; i < len(n.items) && r.rest != ""; i++ {
		r.read(&n.items[i])
	}
	d, err := decimal.Parse(string(r.number))
	if err != nil {
		return d, err
	}
	if d, err = d.Fit(max(n.before+n.shift+r.decimals, 1), r.decimals); err != nil || !n.shifted {
		return d, err
	}
	factor, err := decimal.FromInt64(10).Pow(decimal.FromInt64(int64(-n.shift)))
	return d.Mul(factor), err
}

func (r *numberReader) read(item *numberItem) {
	switch item.word {
	case "":
		r.rest = skipCharacters(r.rest, utf8.RuneCountInString(item.text))
	case "9", "0", ".", "D":
		r.readPlace(ascii.IsDigit(item.word[0]))
	case ",", "G":
		if !r.unpadded {
			r.rest = strings.TrimPrefix(r.rest, ",")
		}
	case "MI", "PL", "SG":
		if c := r.rest[0]; c == '-' && item.word != "PL" || c == '+' && item.word != "MI" {
			r.number[0], r.rest = c, r.rest[1:]
		} else {
			r.skipOther()
		}
	case "L":
		r.skipOther()
	case "TH":
		if !r.point {
			r.skipOther()
			r.skipOther()
		}
	}
}

// skipOther drops one character that cannot be part of a number.
func (r *numberReader) skipOther() {
	if strings.IndexByte("0123456789.,+-", first(r.rest)) < 0 {
		r.rest = skipCharacters(r.rest, 1)
	}
}

// takeSign notes a sign, if c is one and there has been none.
func (r *numberReader) takeSign(c byte) bool {
	if c == '<' && r.brackets {
		c = '-'
	}
	ok := r.number[0] == ' ' && (c == '+' || c == '-')
	if ok {
		r.number[0] = c
	}
	return ok
}

func (r *numberReader) readPlace(forDigit bool) {
	if r.rest = strings.TrimPrefix(r.rest, " "); forDigit && r.digits == 0 && r.takeSign(first(r.rest)) {
		r.rest = r.rest[1:]
	}
	c, taken := first(r.rest), true
	r.rest = skipCharacters(r.rest, 1)
	switch {
	case ascii.IsDigit(c) && r.pastPoint && r.decimals == r.after:
		return
	case ascii.IsDigit(c):
		r.number, r.digits, r.decimals = append(r.number, c), r.digits+1, r.decimals+int(simd.Bit(r.pastPoint))
	case c == '.' && r.point && !r.pastPoint:
		r.number, r.pastPoint = append(r.number, c), true
	default:
		taken = false
	}
	switch {
	case r.digits == 0:
	case r.anchored && taken && r.takeSign(first(r.rest)):
		r.rest = r.rest[1:]
	case !taken && (r.plus || r.minus):
		r.takeSign(c)
	}
}
