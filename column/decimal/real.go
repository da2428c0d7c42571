package decimal

import (
	"math"
	"math/big"
)

// Logarithms and powers are computed in binary floating point, with guardBits more
// than the result's digits need, and then rounded once.
const guardBits = 96

func bitsFor(digits int) uint { return uint(max(digits, 0))*10/3 + guardBits }

func newReal(precision uint) *big.Float { return new(big.Float).SetPrec(precision) }

func (d Decimal) real(precision uint) *big.Float {
	x := newReal(precision).SetInt(d.coefficientAt(d.Scale()))
	return x.Quo(x, new(big.Float).SetInt(bigPow10(d.Scale())))
}

// fromReal rounds x to a scale, halves away from zero. It destroys x.
func fromReal(x *big.Float, scale int) Decimal {
	x.Mul(x, new(big.Float).SetInt(bigPow10(scale)))
	coefficient, _ := x.Add(x, big.NewFloat(0.5*float64(x.Sign()))).Int(nil)
	return fromBig(coefficient, scale)
}

// negligible reports whether adding term to sum changes nothing.
func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// expReal returns e^x at x's precision. It halves x until Taylor's series is short,
// and squares the sum as often.
func expReal(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+int(math.Sqrt(float64(x.Prec()))), 0)
	precision := x.Prec() + uint(halvings)
	x = new(big.Float).SetMantExp(x, -halvings)
	sum, term, divisor := newReal(precision).SetInt64(1), newReal(precision).SetInt64(1), new(big.Float)
	for n := int64(1); !negligible(term, sum); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, x), divisor.SetInt64(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// lnReal returns the logarithm of a positive d, right to about that many bits. It
// takes square roots until d is near 1, where ln x = 2 atanh((x-1)/(x+1)) is short.
func (d Decimal) lnReal(precision uint) *big.Float {
	const nearOne = -6                    // as a power of two
	precision += bitsFor(-d.lnExponent()) // subtracting 1 cancels that many digits
	x, unit, z := d.real(precision), big.NewFloat(1), newReal(precision)
	roots := 0
	for ; z.Sub(x, unit).Sign() != 0 && z.MantExp(nil) > nearOne; roots++ {
		x.Sqrt(x)
	}
	z.Quo(z, x.Add(x, unit))
	square := newReal(precision).Mul(z, z)
	sum := new(big.Float).Copy(z)
	term := new(big.Float).Copy(z)
	divisor := new(big.Float)
	for n := int64(3); !negligible(term, sum); n += 2 {
		sum.Add(sum, term.Quo(z.Mul(z, square), divisor.SetInt64(n)))
	}
	return sum.SetMantExp(sum, roots+1)
}

// log10 estimates the logarithm of the absolute value of a finite d that is not zero.
func (d Decimal) log10() float64 {
	exponent := d.digits() - d.Scale() - 1
	// PostgreSQL looks at the first four groups of digits, and its scales depend on that.
	mantissa, _ := d.Abs().shift(-exponent).Round(exponent&(groupDigits-1)+3*groupDigits, TowardZero).Float(64)
	return math.Log10(mantissa) + float64(exponent)
}

// lnExponent estimates the power of ten of ln d, as PostgreSQL does to choose scales.
func (d Decimal) lnExponent() int {
	distance := d.Sub(one).Abs()
	switch {
	case distance.isZero():
		return 0
	case distance.Cmp(FromScaled(1, 1)) <= 0:
		return distance.digits() - distance.Scale() - 1
	}
	return int(math.Log10(math.Abs(d.log10() * math.Ln10)))
}
