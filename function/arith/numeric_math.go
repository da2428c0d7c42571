package arith

import (
	"math"

	"github.com/tutti-sql/tutti/column/decimal"
)

// A numeric's logarithm or power has about 17 digits, and a wide float's is right to about 20.
// That settles nearly every rounding. Package decimal does the rest, a hundred times slower.

const (
	logError = 0x1p-70 // absolute
	expError = 0x1p-65 // relative
)

// LnNumeric is decimal.Decimal.Ln.
func LnNumeric(d decimal.Decimal) (decimal.Decimal, error) {
	if log, ok := logOf(d); ok {
		if result, ok := log.settled(logError, d.LnScale()); ok {
			return result, nil
		}
	}
	return d.Ln()
}

// LogNumeric is decimal.Decimal.Log.
func LogNumeric(base, d decimal.Decimal) (decimal.Decimal, error) {
	divisor, baseOK := logOf(base)
	if log, ok := logOf(d); ok && baseOK && math.Abs(divisor.hi) > 1.0/16 {
		ratio := log.div(divisor)
		if result, ok := ratio.settled(logError*(1+math.Abs(ratio.hi))/math.Abs(divisor.hi), base.LogScale(d)); ok {
			return result, nil
		}
	}
	return base.Log(d)
}

// Log10Numeric is LogNumeric to the base 10.
func Log10Numeric(d decimal.Decimal) (decimal.Decimal, error) {
	return LogNumeric(decimal.FromInt64(10), d)
}

// ExpNumeric is decimal.Decimal.Exp.
func ExpNumeric(d decimal.Decimal) (decimal.Decimal, error) {
	if x, ok := wideOf(d); ok {
		if result, ok := x.settledPower(0, d, d); ok {
			return result, nil
		}
	}
	return d.Exp()
}

// PowerNumeric is decimal.Decimal.Pow.
func PowerNumeric(d, e decimal.Decimal) (decimal.Decimal, error) {
	// A whole exponent has a rule of its own for the scale.
	if factor, ok := wideOf(e); ok && factor.hi != math.Floor(factor.hi) {
		if log, ok := logOf(d); ok {
			if result, ok := log.mul(factor).settledPower(logError*math.Abs(factor.hi), d, e); ok {
				return result, nil
			}
		}
	}
	return d.Pow(e)
}

// exactPowers is the greatest power of ten that a float holds.
const exactPowers = 22

func wideOf(d decimal.Decimal) (x wide, ok bool) {
	coefficient, ok := d.Scaled()
	if !ok || d.Scale() > exactPowers {
		return x, false
	}
	const lowBits = 1<<32 - 1
	return exactSum(float64(coefficient&^lowBits),
		float64(coefficient&lowBits)).div(wide{hi: math.Pow10(d.Scale())}), true
}

func logOf(d decimal.Decimal) (log wide, ok bool) {
	x, ok := wideOf(d)
	if !ok || x.hi <= 0 {
		return log, false
	}
	return wideLog(x.hi).add(wide{hi: x.lo / x.hi}), true
}

// settledPower is settled for e^a, as a power of d and e. a may be off by doubt.
func (a wide) settledPower(doubt float64, d, e decimal.Decimal) (decimal.Decimal, bool) {
	// The scale changes where the result gains a digit.
	digits := a.hi * math.Log10E
	if math.Abs(digits) > exactPowers || math.Abs(digits-math.Round(digits)) < 1e-9 {
		return d, false
	}
	mantissa, exponent := a.expParts()
	power := mantissa.mul(wide{hi: math.Ldexp(1, exponent)})
	return power.settled(power.hi*(doubt+expError), d.PowerScale(e, int(digits)))
}

// settled rounds a to a scale, unless being off by doubt could change the result.
func (a wide) settled(doubt float64, scale int) (result decimal.Decimal, ok bool) {
	if scale > exactPowers {
		return result, false
	}
	unit := math.Pow10(scale)
	scaled := a.mul(wide{hi: unit})
	whole := math.Floor(scaled.hi)
	rest := scaled.hi - whole + scaled.lo
	const slack = 1e-9 // for the roundings here
	if math.Abs(whole) >= 1<<62 || math.Abs(rest-math.Round(rest)) > 0.5-doubt*unit-slack {
		return result, false
	}
	return decimal.FromScaled(int64(whole)+int64(math.Round(rest)), int16(scale)), true
}
