package decimal

import (
	"math"
	"math/big"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The errors of roots, logarithms and powers, which floats share.
var (
	ErrNegativeRoot    = sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	ErrLogOfZero       = sqlerr.New(sqlerr.InvalidArgumentForLog, "cannot take logarithm of zero")
	ErrLogOfNegative   = sqlerr.New(sqlerr.InvalidArgumentForLog, "cannot take logarithm of a negative number")
	ErrZeroToNegative  = sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	ErrComplexExponent = sqlerr.New(sqlerr.InvalidArgumentForPower,
		"a negative number raised to a non-integer power yields a complex result")
)

const (
	maxExpArgument = 6000 // beyond it PostgreSQL overflows, or underflows to zero
	maxExactDigits = 2 * MaxIntegerDigits
)

// underflow is the zero that stands for a power too small to show.
var underflow = Decimal{form: form{scale: maxResultScale}}

// Sqrt returns the square root.
func (d Decimal) Sqrt() (Decimal, error) {
	weight, _ := d.firstGroup()
	return d.SqrtAt(resultScale(weight*groupDigits/2+1, d, d))
}

// SqrtAt returns the square root at a scale that is not negative.
func (d Decimal) SqrtAt(scale int) (Decimal, error) {
	if d.negative {
		return nan, ErrNegativeRoot
	}
	if d.class != finite {
		return d, nil
	}
	if square, fits := d.smallAt(2 * scale); fits && 2*scale >= d.Scale() && square.hi < 1<<62 {
		return fromSmall(uint128{lo: square.roundedRoot()}, scale, false), nil
	}
	finer := max(scale+1, d.Scale())
	root := d.coefficientAt(2 * finer)
	return fromBig(root.Sqrt(root), finer).Round(scale, HalfAway), nil
}

// Exp returns e to the power of d.
func (d Decimal) Exp() (Decimal, error) {
	switch {
	case d.class == infinite && d.negative:
		return Decimal{}, nil
	case d.class != finite:
		return d, nil
	}
	x, _ := d.Float(64)
	switch {
	case x >= maxExpArgument:
		return nan, ErrOverflow
	case x <= -maxExpArgument:
		return underflow, nil
	}
	exponent := int(x * math.Log10E)
	scale := d.PowerScale(d, exponent)
	return fromReal(expReal(d.real(bitsFor(scale+exponent))), scale), nil
}

// Ln returns the natural logarithm.
func (d Decimal) Ln() (Decimal, error) {
	switch {
	case d.negative:
		return nan, ErrLogOfNegative
	case d.isZero():
		return nan, ErrLogOfZero
	case d.class != finite:
		return d, nil
	}
	scale := d.LnScale()
	return fromReal(d.lnReal(bitsFor(scale)), scale), nil
}

// Log returns the logarithm of x to the base d.
func (d Decimal) Log(x Decimal) (Decimal, error) {
	switch {
	case d.IsNaN(), x.IsNaN():
		return nan, nil
	case d.negative, x.negative && (!d.isZero() || x.class == infinite):
		return nan, ErrLogOfNegative
	case d.isZero(), x.isZero():
		return nan, ErrLogOfZero
	case d.class|x.class != finite:
		return x.DivAt(d, 0, HalfAway) // infinite operands give the same in both
	case d.Cmp(one) == 0:
		return nan, ErrDivisionByZero
	}
	scale := d.LogScale(x)
	precision := bitsFor(scale + x.lnExponent() - d.lnExponent())
	ratio := x.lnReal(precision)
	return fromReal(ratio.Quo(ratio, d.lnReal(precision)), scale), nil
}

// LnScale returns the scale of Ln for a positive, finite d.
func (d Decimal) LnScale() int { return resultScale(d.lnExponent(), d, d) }

// LogScale returns the scale of Log for positive, finite operands.
func (d Decimal) LogScale(x Decimal) int { return resultScale(x.lnExponent()-d.lnExponent(), d, x) }

// PowerScale returns the scale of a power of about 10^exponent. For Exp, e is d itself.
func (d Decimal) PowerScale(e Decimal, exponent int) int { return resultScale(exponent, d, e) }

// Pow returns d to the power of e.
func (d Decimal) Pow(e Decimal) (Decimal, error) {
	if power, ok := d.lowPower(e); ok {
		return power, nil
	}
	return d.anyPower(e)
}

// lowPower is Pow for squares, cubes and the like. It counts the digits of the exact power where
// PostgreSQL estimates them, and so declines near a power of ten, where the two may differ.
func (d Decimal) lowPower(e Decimal) (Decimal, bool) {
	const highest, margin = 8, 1e-9
	n, ok := e.Scaled()
	if !ok || e.scale != 0 || n < 1 || n > highest || d.class != finite || d.large != nil ||
		d.scale > maxResultScale/(2*highest) {
		return d, false
	}
	m, ok := d.small.pow(int(n))
	digits, scale := m.digits(), d.Scale()*int(n)
	leading := (float64(m.hi)*0x1p64 + float64(m.lo)) / math.Pow10(digits)
	if !ok || leading < 0.1+margin || leading > 1-margin {
		return d, false
	}
	exponent := digits - scale
	if exponent > 0 { // the logarithm is cut toward zero
		exponent--
	}
	return fromSmall(m, scale, d.negative && n&1 == 1).Round(d.PowerScale(e, exponent), HalfAway), true
}

func (d Decimal) anyPower(e Decimal) (Decimal, error) {
	whole := e.Round(0, TowardZero)
	isInteger := whole.Cmp(e) == 0
	switch {
	case d.IsNaN() && e.isZero(), e.IsNaN() && d.Cmp(one) == 0:
		return one, nil
	case d.IsNaN(), e.IsNaN():
		return nan, nil
	case d.isZero() && e.negative:
		return nan, ErrZeroToNegative
	case d.negative && !isInteger:
		return nan, ErrComplexExponent
	}
	var (
		result Decimal
		err    error
	)
	switch n, fits := whole.Scaled(); {
	case d.class|e.class != finite:
		result = d.Abs().infinitePower(e)
	case isInteger && fits && n == int64(int32(n)):
		result, err = d.Abs().integerPower(e, int(n))
	default:
		result, err = d.Abs().realPower(e)
	}
	if d.negative && whole.isOdd() {
		result = result.Neg()
	}
	return result, err
}

func (d Decimal) isOdd() bool { return d.small.lo&1 == 1 || d.large != nil && d.large.Bit(0) == 1 }

// infinitePower is Pow for a d that is not negative, when an operand is infinite.
func (d Decimal) infinitePower(e Decimal) Decimal {
	switch d.Cmp(one) * e.Sign() {
	case 0:
		return one
	case 1:
		return Infinity(false)
	}
	return Decimal{}
}

// integerPower is Pow for a finite d that is not negative, and an e that equals n.
func (d Decimal) integerPower(e Decimal, n int) (Decimal, error) {
	exponent := 0.0
	if !d.isZero() {
		exponent = float64(n) * d.log10()
	}
	switch {
	case exponent > MaxIntegerDigits:
		return nan, ErrOverflow
	case exponent+1 < -maxResultScale:
		return underflow, nil
	}
	scale, count := d.PowerScale(e, int(exponent)), max(n, -n)
	if !d.isZero() && max(d.digits(), d.Scale())*count > maxExactDigits {
		return d.powerAt(e, int(exponent), scale), nil
	}
	exact := d.exactPower(count)
	if n < 0 {
		return one.quotient(exact, scale, HalfAway), nil
	}
	return exact.Round(scale, HalfAway), nil
}

func (d Decimal) exactPower(n int) Decimal {
	scale := min(d.digits(), 1) * d.Scale() * n
	if d.large == nil && n < 128 {
		if power, fits := d.small.pow(n); fits {
			return fromSmall(power, scale, false)
		}
	}
	c := d.coefficientAt(d.Scale())
	return fromBig(c.Exp(c, big.NewInt(int64(n)), nil), scale)
}

// realPower is Pow for finite operands and a d that is not negative.
func (d Decimal) realPower(e Decimal) (Decimal, error) {
	if d.isZero() {
		return Decimal{form: form{scale: significantDigits}}, nil
	}
	logarithm := d.lnReal(guardBits)
	x, _ := logarithm.Mul(logarithm, e.real(guardBits)).Float64()
	switch {
	case x >= maxExpArgument:
		return nan, ErrOverflow
	case x <= -maxExpArgument:
		return underflow, nil
	}
	exponent := int(x * math.Log10E)
	return d.powerAt(e, exponent, d.PowerScale(e, exponent)), nil
}

// powerAt returns exp(e ln d), which is about 10^exponent, at a scale.
func (d Decimal) powerAt(e Decimal, exponent, scale int) Decimal {
	precision := bitsFor(scale + exponent)
	x := d.lnReal(precision)
	return fromReal(expReal(x.Mul(x, e.real(precision))), scale)
}
