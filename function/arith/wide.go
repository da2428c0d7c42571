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

var (
	wideLn2    = wide{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	wideLog10E = wide{math.Log10E, math.Log10E - 0x1.bcb7b1526e50ep-2}
)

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

// exp returns the float nearest to e^a: a step from the table, times a short series.
func (a wide) exp() float64 {
	const beyondFloats, steps, bias = 800, 1 << expStepBits, 1023
	if math.IsNaN(a.hi) || math.Abs(a.hi) > beyondFloats {
		return math.Exp(a.hi)
	}
	n := math.RoundToEven(a.hi * (steps / math.Ln2))
	r, rest := math.FMA(-n/steps, wideLn2.hi, a.hi), a.lo-n/steps*wideLn2.lo
	tail := r * r * (0.5 + r*(1.0/6+r*(1.0/24+r*(1.0/120+r*(1.0/720+r*(1.0/5040))))))
	step := expSteps[int(n)&(steps-1)]
	mantissa := step.plusProduct(step, r, step.hi*(tail+rest*(1+r+tail))).hi
	exponent := int(n) >> expStepBits
	if exponent <= 1-bias || exponent >= bias {
		return math.Ldexp(mantissa, exponent)
	}
	return mantissa * math.Float64frombits(uint64(exponent+bias)<<52)
}

// plusProduct returns a + b*x + small.
func (a wide) plusProduct(b wide, x, small float64) wide {
	product := float64(b.hi * x)
	sum := exactSum(a.hi, product)
	return exactSum(sum.hi, sum.lo+math.FMA(b.hi, x, -product)+a.lo+b.lo*x+small)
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
	fraction, power := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, power = 2*fraction, power-1
	}
	step := &logTable[uint8(fraction*logSteps+0.5)]
	product := float64(fraction * step.factor)
	r, rest := product-1, math.FMA(fraction, step.factor, -product)
	tail := r * r * r * (1.0/3 - r*(1.0/4-r*(1.0/5-r*(1.0/6-r*(1.0/7-r*(1.0/8-r*(1.0/9)))))))
	series := wide{hi: r}.plusProduct(wide{hi: -r / 2}, r, tail+rest*(1-r*(1-r)))
	return step.log.plusProduct(wideLn2, float64(power), 0).add(series)
}
