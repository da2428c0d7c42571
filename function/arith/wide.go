package arith

import (
	"math"
	"math/big"
)

// wide is the unevaluated sum of two floats, and so has about 106 bits. Package math
// is often a unit or more off in the last place, and gives 2.9999999999999996 for
// log10(1000). Computing wide and rounding once gives the nearest float, as the C
// library under PostgreSQL nearly always does.
type wide struct{ hi, lo float64 }

var wideLog10E = wide{math.Log10E, math.Log10E - 0x1.bcb7b1526e50ep-2}

// exactSum returns a + b without rounding.
func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (a wide) add(b wide) wide {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+a.lo+b.lo)
}

func (a wide) mul(b wide) wide {
	product := float64(a.hi * b.hi) // the conversion keeps the compiler from fusing it
	return exactSum(product, math.FMA(a.hi, b.hi, -product)+(a.hi*b.lo+a.lo*b.hi))
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) div(b wide) wide {
	q := a.hi / b.hi
	return exactSum(q, (math.FMA(-q, b.hi, a.hi)+a.lo-q*b.lo)/b.hi)
}

const expStepBits = 6

// expSteps holds 2^(i/64).
var expSteps = func() (steps [1 << expStepBits]wide) {
	root, power := big.NewFloat(2).SetPrec(128), big.NewFloat(1).SetPrec(128)
	for range expStepBits {
		root.Sqrt(root)
	}
	for i := range steps {
		steps[i].hi, _ = power.Float64()
		steps[i].lo, _ = new(big.Float).Sub(power, big.NewFloat(steps[i].hi)).Float64()
		power.Mul(power, root)
	}
	return steps
}()

// rounder, when added to a float of under 2^51, leaves it whole and in the low bits.
const rounder = 0x1.8p52

// shortLn2 has few enough bits that its multiples are exact, and restOfLn2 is the rest.
const (
	shortLn2  = 0x1.62e42fefp-1
	restOfLn2 = math.Ln2 - shortLn2
)

// orderedSum is exactSum for an a that is zero or no smaller than b.
func orderedSum(a, b float64) wide {
	sum := a + b
	return wide{sum, a - sum + b}
}

// exp returns the float nearest to e^a.
func (a wide) exp() float64 {
	const beyondFloats, bias = 800, 1023
	if inRange := math.Abs(a.hi) <= beyondFloats; !inRange {
		return math.Exp(a.hi)
	}
	mantissa, exponent := a.expParts()
	if exponent <= 1-bias || exponent >= bias {
		return math.Ldexp(mantissa.hi, exponent)
	}
	return mantissa.hi * math.Float64frombits(uint64(exponent+bias)<<52)
}

// expParts returns e^a as a step from the table times a short series, and a power of two.
func (a wide) expParts() (mantissa wide, exponent int) {
	const steps = 1 << expStepBits
	shifted := float64(a.hi*(steps/math.Ln2)) + rounder
	n, whole := shifted-rounder, int(int32(math.Float64bits(shifted)))
	r, rest := a.hi-n*(shortLn2/steps), a.lo-n*(restOfLn2/steps)
	x := r + rest
	square := x * x
	tail := square * (0.5 + x*(1.0/6) + square*(1.0/24+x*(1.0/120)+square*(1.0/720+x*(1.0/5040))))
	step := &expSteps[whole&(steps-1)]
	product := float64(step.hi * r)
	sum := orderedSum(step.hi, product)
	return orderedSum(sum.hi,
		sum.lo+math.FMA(step.hi, r, -product)+step.lo*(1+x)+step.hi*(rest+tail)), whole >> expStepBits
}

const logSteps = 128

// logStep is a float near 128/i, and the logarithm of its inverse.
type logStep struct {
	factor float64
	log    wide
}

var logTable = func() (table [2 * logSteps]logStep) {
	for i := logSteps / 2; i < len(table); i++ {
		// log(1/f) is twice the sum of z^k / k over odd k, with z = (1-f) / (1+f).
		factor := logSteps / float64(i)
		z := exactSum(1, -factor).div(exactSum(1, factor))
		var sum wide
		for k, power := 1.0, z; k < 70; k, power = k+2, power.mul(z).mul(z) {
			sum = sum.add(power.div(wide{hi: k / 2}))
		}
		table[i] = logStep{factor, sum}
	}
	return table
}()

// wideLog returns the logarithm of a finite, positive x. A power of two and a factor
// from the table bring x so near to 1 that a short series does the rest.
func wideLog(x float64) wide {
	const bitsOfRootHalf, lifted = 0x3fe6a09e667f3bcd, 64
	power := 0.0
	if x < 0x1p-1000 {
		x, power = x*(1<<lifted), -lifted
	}
	exponent := int64(math.Float64bits(x)-bitsOfRootHalf) >> 52
	fraction := math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
	power += float64(exponent)
	step := &logTable[uint8(fraction*logSteps+0.5)]
	product := float64(fraction * step.factor)
	r, rest := product-1, math.FMA(fraction, step.factor, -product)
	square := float64(r * r)
	tail := square * r * (1.0/3 - r*(1.0/4) + square*(1.0/5-r*(1.0/6)+square*(1.0/7-r*(1.0/8)+square*(1.0/9))))
	whole, series := orderedSum(power*shortLn2, step.log.hi), orderedSum(r, -square/2)
	sum := exactSum(whole.hi, series.hi)
	small := power*restOfLn2 + step.log.lo + rest*(1-r+square) - math.FMA(r, r, -square)/2
	return orderedSum(sum.hi, sum.lo+whole.lo+series.lo+tail+small)
}
