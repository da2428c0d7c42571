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
	if d, ok := fromOrdinaryFloat(f, digits); ok {
		return d
	}
	return fromFloatByText(f, digits)
}

// fromOrdinaryFloat scales f by an exact power of ten. What that product loses settles a tie.
func fromOrdinaryFloat(f float64, digits int) (d Decimal, ok bool) {
	const exactPowers, exactDigits, log10Of2 = 22, 15, 1233 // the last in 4096ths
	magnitude := math.Abs(f)
	scale := digits - 1 - (int(math.Float64bits(magnitude)>>52)-1023)*log10Of2>>12
	if scale < 1 || scale > exactPowers || digits > exactDigits {
		return d, false
	}
	if magnitude*math.Pow10(scale) >= float64(pow10[digits]) {
		scale--
	}
	unit := math.Pow10(scale)
	product := float64(magnitude * unit)
	whole := math.RoundToEven(product)
	if off, lost := product-whole, math.FMA(magnitude, unit, -product); math.Abs(off) == 0.5 && off*lost > 0 {
		whole += 2 * off
	}
	coefficient := int64(whole)
	if coefficient <= int64(pow10[digits-1]) {
		return d, false // it may have a digit too few
	}
	drop := func(zeros int, power int64) { // inlined, so that it divides by constants
		if scale >= zeros && coefficient%power == 0 {
			coefficient, scale = coefficient/power, scale-zeros
		}
	}
	drop(8, 1e8)
	drop(4, 1e4)
	drop(2, 1e2)
	drop(1, 1e1)
	return Decimal{small: uint128{lo: uint64(coefficient)}, form: form{scale: int32(scale), negative: f < 0}}, true
}

func fromFloatByText(f float64, digits int) Decimal {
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
