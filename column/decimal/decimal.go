// Package decimal is exact decimal arithmetic with PostgreSQL's rules.
//
// A value is a sign, a magnitude and a scale, which is both the number of digits
// shown after the point and the power of ten that divides the magnitude. Nothing
// is allocated while magnitudes fit 128 bits; math/big takes over from there.
package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The limits of PostgreSQL's numeric.
const (
	MaxScale         = 16383
	MaxIntegerDigits = 131072

	maxResultScale    = 1000 // of a result that is not exact
	significantDigits = 16   // the fewest that such a result has
)

// The errors of arithmetic.
var (
	ErrDivisionByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	ErrOverflow       = sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
)

type class uint8

const (
	finite class = iota
	infinite
	notANumber
)

// Decimal is an immutable numeric value. The zero value is 0.
type Decimal struct {
	small uint128
	large *big.Int // the magnitude, if and only if it does not fit small
	form
}

// form is a struct of its own because Go keeps in registers only those of up to four fields.
type form struct {
	scale    int32 // never negative
	negative bool  // never set on zero
	class    class
}

var (
	one = FromInt64(1)
	nan = Decimal{form: form{class: notANumber}}
)

// Infinity returns one of the two infinities.
func Infinity(negative bool) Decimal { return Decimal{form: form{class: infinite, negative: negative}} }

// FromInt64 returns n with scale 0.
func FromInt64(n int64) Decimal { return FromScaled(n, 0) }

// FromScaled returns coefficient / 10^scale. The scale is not negative.
func FromScaled(coefficient int64, scale int16) Decimal {
	return Decimal{
		small: uint128{lo: magnitudeOf(coefficient)}, form: form{scale: int32(scale), negative: coefficient < 0},
	}
}

// FromScaled128 is FromScaled for a 128-bit coefficient in two's complement.
func FromScaled128(high int64, low uint64, scale int16) Decimal {
	m := uint128{uint64(high), low}
	if high < 0 {
		m = uint128{}.sub(m)
	}
	return Decimal{small: m, form: form{scale: int32(scale), negative: high < 0}}
}

func magnitudeOf(n int64) uint64 {
	sign := n >> 63
	return uint64(n ^ sign - sign)
}

func fromSmall(m uint128, scale int, negative bool) Decimal {
	return Decimal{small: m, form: form{scale: int32(scale), negative: negative && m != uint128{}}}
}

// fromBig returns coefficient / 10^scale, and keeps the coefficient's memory.
func fromBig(coefficient *big.Int, scale int) Decimal {
	d := Decimal{form: form{scale: int32(scale), negative: coefficient.Sign() < 0}}
	if coefficient.Abs(coefficient).BitLen() > 128 {
		d.large = coefficient
	} else {
		d.small = uint128FromBig(coefficient)
	}
	return d
}

// coefficientAt returns a new integer that is d * 10^scale, for a scale no less than d's.
func (d Decimal) coefficientAt(scale int) *big.Int {
	c := new(big.Int)
	if d.large != nil {
		c.Set(d.large)
	} else {
		d.small.toBig(c)
	}
	if scale > d.Scale() {
		c.Mul(c, bigPow10(scale-d.Scale()))
	}
	if d.negative {
		c.Neg(c)
	}
	return c
}

// smallAt is the magnitude of coefficientAt, if that fits 128 bits.
func (d Decimal) smallAt(scale int) (uint128, bool) {
	m, ok := d.small.mulPow10(scale - d.Scale())
	return m, ok && d.large == nil
}

func bigPow10(n int) *big.Int {
	if n < len(pow10) {
		return new(big.Int).SetUint64(pow10[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Scale returns the number of digits after the point.
func (d Decimal) Scale() int { return int(d.scale) }

// IsNaN reports whether d is not a number.
func (d Decimal) IsNaN() bool { return d.class == notANumber }

// IsFinite reports whether d is neither NaN nor an infinity.
func (d Decimal) IsFinite() bool { return d.class == finite }

func (d Decimal) isZero() bool { return d.class == finite && d.large == nil && d.small == uint128{} }

// Sign returns -1, 0 or 1. NaN, being the greatest value, gives 1.
func (d Decimal) Sign() int {
	switch {
	case d.negative:
		return -1
	case d.isZero():
		return 0
	}
	return 1
}

// Scaled returns d * 10^d.Scale(), if that fits a word.
func (d Decimal) Scaled() (coefficient int64, ok bool) {
	ok = d.class == finite && d.large == nil && d.small.hi == 0
	if d.negative {
		return -int64(d.small.lo), ok && d.small.lo <= 1<<63
	}
	return int64(d.small.lo), ok && d.small.lo <= math.MaxInt64
}

// Int64 returns d rounded to an integer, if that fits a word.
func (d Decimal) Int64() (n int64, ok bool) { return d.Round(0, HalfAway).Scaled() }

// digits returns the number of digits in the magnitude, which is 0 for zero.
func (d Decimal) digits() int {
	if d.large == nil {
		return d.small.digits()
	}
	n := int(float64(d.large.BitLen()-1) * math.Log10(2))
	for limit := bigPow10(n); d.large.Cmp(limit) >= 0; limit.Mul(limit, big.NewInt(10)) {
		n++
	}
	return n
}

func wordDigits(m uint64) int {
	n := bits.Len64(m) * 1233 >> 12 // log10(2) in 12 bits
	_, below := bits.Sub64(m, pow10[n], 0)
	return n + 1 - int(below)
}

// Check reports a value that is too large to be a numeric. Add, Sub, Mul and Round
// may produce one, so that a chain of them needs one check only.
func (d Decimal) Check() error {
	if d.large != nil && d.large.BitLen() > 3*MaxIntegerDigits && d.digits()-d.Scale() > MaxIntegerDigits {
		return ErrOverflow
	}
	return nil
}

// Cmp compares values, whatever their scales. NaN is equal to itself and greatest.
func (d Decimal) Cmp(e Decimal) int {
	if c := cmp.Compare(d.rank(), e.rank()); c != 0 || d.class != finite {
		return c
	}
	scale := max(d.Scale(), e.Scale())
	a, aFits := d.smallAt(scale)
	b, bFits := e.smallAt(scale)
	if aFits && bFits {
		return a.cmp(b) * d.Sign()
	}
	return d.coefficientAt(scale).Cmp(e.coefficientAt(scale))
}

// rank orders the classes and signs, from -2 for minus infinity to 3 for NaN.
func (d Decimal) rank() int { return d.Sign() * (1 + int(d.class)) }
