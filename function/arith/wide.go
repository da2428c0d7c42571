package arith

import (
	"math"
	"math/big"
	"sync"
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
var expSteps = sync.OnceValue(func() *[1 << expStepBits]wide {
	var steps [1 << expStepBits]wide
	root, power := big.NewFloat(2).SetPrec(128), big.NewFloat(1).SetPrec(128)
	for range expStepBits {
		root.Sqrt(root)
	}
	for i := range steps {
		steps[i].hi, _ = power.Float64()
		steps[i].lo, _ = new(big.Float).Sub(power, big.NewFloat(steps[i].hi)).Float64()
		power.Mul(power, root)
	}
	return &steps
})

// exp returns the float nearest to e^a.
func (a wide) exp() float64 {
	const beyondFloats = 800
	if math.IsNaN(a.hi) || math.Abs(a.hi) > beyondFloats {
		return math.Exp(a.hi)
	}
	mantissa, exponent := a.expParts()
	return math.Ldexp(mantissa.hi, exponent)
}

// expParts returns e^a as mantissa * 2^exponent.
func (a wide) expParts() (mantissa wide, exponent int) {
	const steps = 1 << expStepBits
	n := math.RoundToEven(a.hi * (steps / math.Ln2))
	r := a.add(wideLn2.mul(wide{hi: -n / steps}))
	x := r.hi
	tail := x * (1.0/6 + x*(1.0/24+x*(1.0/120+x*(1.0/720+x*(1.0/5040+x/40320)))))
	series := wide{hi: 1}.add(r.add(r.mul(r).mul(exactSum(0.5, tail))))
	return series.mul(expSteps()[int(n)&(steps-1)]), int(n) >> expStepBits
}

// wideLog returns the logarithm of a finite, positive x.
func wideLog(x float64) wide {
	if f := x - 1; math.Abs(f) < 0x1p-20 {
		return exactSum(f, -f*f/2).add(wide{hi: f * f * f * (1.0/3 - f/4)})
	}
	// One step of Newton's method doubles the precision of a guess.
	fraction, power := math.Frexp(x)
	guess := math.Log(fraction) + float64(power)*math.Ln2
	mantissa, exponent := wide{hi: -guess}.expParts()
	miss := mantissa.mul(wide{hi: math.Ldexp(x, exponent)}).add(wide{hi: -1})
	return wide{hi: guess}.add(miss).add(wide{hi: -miss.hi * miss.hi / 2})
}
