package decimal

import (
	"math/big"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	d.negative = !d.negative && !d.isZero() && !d.IsNaN()
	return d
}

// Abs returns the absolute value.
func (d Decimal) Abs() Decimal {
	d.negative = false
	return d
}

// Add returns d + e at the greater of their scales.
func (d Decimal) Add(e Decimal) Decimal {
	if d.class|e.class != finite {
		switch {
		case e.class == finite:
			return d
		case d.class == finite, d.rank() == e.rank():
			return e
		}
		return nan
	}
	scale := max(d.Scale(), e.Scale())
	a, aFits := d.smallAt(scale)
	b, bFits := e.smallAt(scale)
	switch {
	case !aFits || !bFits:
	case d.negative == e.negative:
		if sum, ok := a.add(b); ok {
			return fromSmall(sum, scale, d.negative)
		}
	case a.cmp(b) >= 0:
		return fromSmall(a.sub(b), scale, d.negative)
	default:
		return fromSmall(b.sub(a), scale, e.negative)
	}
	sum := d.coefficientAt(scale)
	return fromBig(sum.Add(sum, e.coefficientAt(scale)), scale)
}

// Sub returns d - e at the greater of their scales.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Mul returns d * e at the sum of their scales.
func (d Decimal) Mul(e Decimal) Decimal {
	negative, scale := d.negative != e.negative, d.Scale()+e.Scale()
	if d.class|e.class != finite {
		if d.IsNaN() || e.IsNaN() || d.isZero() || e.isZero() {
			return nan
		}
		return Infinity(negative)
	}
	if m, ok := d.small.mul(e.small); ok && d.large == nil && e.large == nil && scale <= MaxScale {
		return fromSmall(m, scale, negative)
	}
	product := d.coefficientAt(d.Scale())
	return fromBig(product.Mul(product, e.coefficientAt(e.Scale())), scale).Round(scale, HalfAway)
}

// Div returns d / e, rounded to at least 16 significant digits.
func (d Decimal) Div(e Decimal) (Decimal, error) {
	a, aFits := d.Scaled()
	if b, bFits := e.Scaled(); aFits && bFits {
		if q, ok := DivScaled(a, int16(d.scale), b, int16(e.scale)); ok {
			return q, nil
		}
	}
	return d.DivAt(e, quotientScale(d, e), HalfAway)
}

// DivAt returns d / e at a scale that is not negative.
func (d Decimal) DivAt(e Decimal, scale int, mode Rounding) (Decimal, error) {
	switch {
	case d.IsNaN(), e.IsNaN(), d.class == infinite && e.class == infinite:
		return nan, nil
	case e.isZero():
		return nan, ErrDivisionByZero
	case d.class == infinite:
		return Infinity(d.negative != e.negative), nil
	case e.class == infinite:
		return Decimal{}, nil
	}
	return d.quotient(e, scale, mode), nil
}

// quotient is DivAt for finite values and a divisor that is not zero.
func (d Decimal) quotient(e Decimal, scale int, mode Rounding) Decimal {
	negative := d.negative != e.negative
	divisorScale := max(e.Scale(), d.Scale()-scale)
	b, bFits := e.smallAt(divisorScale)
	if q, r, fits := d.small.shiftedDiv(divisorScale+scale-d.Scale(), b); fits && bFits && d.large == nil {
		if r != (uint128{}) && mode.goesAway(negative, r.cmp(b.sub(r)) >= 0) {
			q, _ = q.add(uint128{lo: 1})
		}
		return fromSmall(q, scale, negative)
	}
	dividend, divisor := d.coefficientAt(divisorScale+scale), e.coefficientAt(divisorScale)
	q, r := dividend.QuoRem(dividend, divisor, new(big.Int))
	if r.Sign() != 0 && mode.goesAway(negative, r.Lsh(r, 1).CmpAbs(divisor) >= 0) {
		q.Add(q, big.NewInt(int64(d.Sign()*e.Sign())))
	}
	return fromBig(q, scale)
}

// quotientScale is PostgreSQL's rule, which guesses the size of the quotient from
// the operands' first digits in base 10,000.
func quotientScale(d, e Decimal) int {
	dWeight, dFirst := d.firstGroup()
	eWeight, eFirst := e.firstGroup()
	weight := dWeight - eWeight
	if dFirst <= eFirst {
		weight--
	}
	return resultScale(weight*groupDigits, d, e)
}

// resultScale returns the scale of an inexact result of about 10^exponent.
func resultScale(exponent int, d, e Decimal) int {
	return min(max(significantDigits-exponent, d.Scale(), e.Scale()), maxResultScale)
}

// PostgreSQL holds digits in groups of four, and its scales and wire form show it.
const (
	groupDigits = 4
	groupBase   = 10000
)

// firstGroup returns the first group that is not zero, and its power of 10,000.
func (d Decimal) firstGroup() (weight int, group uint64) {
	if d.isZero() || d.class != finite {
		return 0, 0
	}
	if d.large == nil && d.small.hi == 0 {
		return wordGroup(d.small.lo, d.Scale())
	}
	weight = (d.digits() - d.Scale() - 1) >> 2
	d.scale += int32(weight * groupDigits)
	return weight, d.Round(0, TowardZero).small.lo
}

// Mod returns the remainder of a truncating division, at the greater scale.
func (d Decimal) Mod(e Decimal) (Decimal, error) {
	if d.class == finite && e.class == infinite {
		return d, nil
	}
	q, err := d.DivAt(e, 0, TowardZero)
	return d.Sub(q.Mul(e)), err
}

// GCD returns the greatest common divisor, at the greater scale.
func (d Decimal) GCD(e Decimal) Decimal {
	if d.class|e.class != finite {
		return nan
	}
	scale := max(d.Scale(), e.Scale())
	return fromBig(new(big.Int).GCD(nil, nil, d.coefficientAt(scale), e.coefficientAt(scale)), scale)
}

// LCM returns the least common multiple, at the greater scale.
func (d Decimal) LCM(e Decimal) Decimal {
	divisor := d.GCD(e)
	if divisor.IsNaN() || divisor.isZero() {
		return divisor
	}
	return d.quotient(divisor, 0, TowardZero).Mul(e).Abs().Round(divisor.Scale(), HalfAway)
}

// Rounding says which way a value goes when digits are dropped.
type Rounding uint8

// The ways to round.
const (
	HalfAway Rounding = iota
	TowardZero
	Floor
	Ceiling
)

// goesAway reports whether an inexact value is rounded away from zero.
func (r Rounding) goesAway(negative, halfOrMore bool) bool {
	return r == HalfAway && halfOrMore || r == Floor && negative || r == Ceiling && !negative
}

// Round returns d with the scale. A negative scale gives a multiple of a power of ten.
func (d Decimal) Round(scale int, mode Rounding) Decimal {
	scale = min(max(scale, -MaxIntegerDigits-1), MaxScale)
	switch {
	case d.class != finite, scale == d.Scale():
		return d
	case scale < 0:
		return d.shift(scale).Round(0, mode).shift(-scale)
	case scale > d.Scale():
		if m, ok := d.smallAt(scale); ok {
			return fromSmall(m, scale, d.negative)
		}
	case d.large == nil && d.Scale()-scale <= wordPowers:
		unit := pow10[d.Scale()-scale]
		q, r := d.small.divWord(unit)
		if r != 0 && mode.goesAway(d.negative, r >= unit/2) {
			q, _ = q.add(uint128{lo: 1})
		}
		return fromSmall(q, scale, d.negative)
	}
	return d.quotient(one, scale, mode)
}

// shift returns the finite d times 10^n, with as many fewer digits after the point.
func (d Decimal) shift(n int) Decimal {
	if n <= d.Scale() {
		d.scale -= int32(n)
		return d
	}
	if m, ok := d.smallAt(n); ok {
		return fromSmall(m, 0, d.negative)
	}
	return fromBig(d.coefficientAt(n), 0)
}

// Trim returns d without the zeros at the end of its fraction.
func (d Decimal) Trim() Decimal {
	if d.isZero() || d.class != finite {
		d.scale = 0
		return d
	}
	var buffer [smallDigits]byte
	digits, scale := d.appendDigits(buffer[:0]), d.Scale()
	for ; scale > 0 && digits[len(digits)-1] == '0'; scale-- {
		digits = digits[:len(digits)-1]
	}
	return d.Round(scale, TowardZero)
}

// Fit converts d to numeric(precision, scale). A precision of 0 is undeclared.
func (d Decimal) Fit(precision, scale int) (Decimal, error) {
	if precision == 0 || d.IsNaN() {
		return d, nil
	}
	d = d.Round(scale, HalfAway)
	if d.class == finite && (d.isZero() || d.digits()-d.Scale() <= precision-scale) {
		return d, nil
	}
	const field = "A field with precision %d, scale %d "
	err := sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow")
	switch {
	case d.class == infinite:
		return d, err.WithDetail(field+"cannot hold an infinite value.", precision, scale)
	case precision == scale:
		return d, err.WithDetail(field+"must round to an absolute value less than 1.", precision, scale)
	}
	return d, err.WithDetail(field+"must round to an absolute value less than 10^%d.", precision, scale,
		precision-scale)
}
