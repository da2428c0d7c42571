package decimal

import (
	"bytes"
	"math"
	"strconv"
)

// FromFloat returns f rounded to some significant digits, at most 17, without
// zeros at the end of its fraction. PostgreSQL keeps 15 of a double and 6 of a real.
func FromFloat(f float64, digits int) Decimal {
	switch {
	case math.IsNaN(f):
		return nan
	case math.IsInf(f, 0):
		return Infinity(f < 0)
	}
	var buffer [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], f, 'e', digits-1, 64), []byte("e"))
	coefficient, scale, _ := ParsePlain(string(bytes.TrimRight(mantissa, "0")))
	n := int(parseWord(exponent[1:]))
	if exponent[0] == '-' {
		n = -n
	}
	return FromScaled(coefficient, scale).shift(n)
}

// Float returns the nearest float of 32 or 64 bits. ok is false if a finite value
// became an infinity, or one that is not zero became zero.
func (d Decimal) Float(bitSize int) (f float64, ok bool) {
	if c, fits := d.Scaled(); fits && bitSize == 64 && magnitudeOf(c) <= 1<<53 && d.Scale() <= wordPowers {
		return float64(c) / float64(pow10[d.scale]), true // both are exact, so this rounds once
	}
	var buffer [2 * smallDigits]byte
	f, err := strconv.ParseFloat(string(d.AppendText(buffer[:0])), bitSize)
	return f, err == nil && (f != 0 || d.isZero())
}
