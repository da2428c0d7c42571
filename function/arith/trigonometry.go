package arith

import "math"

// These round once from wide results, for the reason given at wide.

// halfPi is pi / 2 in three parts, each the rest after those before it.
var halfPi = [...]float64{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}

// reducible reports whether halfPi is precise enough for x. Zero is left out to keep its sign.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 0x1p48 }

// Sin returns the sine.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	return wideSine(x, 0).hi
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	return wideSine(x, 1).hi
}

// Tan returns the tangent.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	return wideSine(x, 0).div(wideSine(x, 1)).hi
}

// Cot returns the cotangent.
func Cot(x float64) float64 { return 1 / Tan(x) }

// Asin returns the inverse sine.
func Asin(x float64) float64 { return angle(wide{hi: x}, otherLeg(x)) }

// Acos returns the inverse cosine.
func Acos(x float64) float64 { return angle(otherLeg(x), wide{hi: x}) }

// Atan returns the inverse tangent.
func Atan(x float64) float64 { return angle(wide{hi: x}, wide{hi: 1}) }

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) (float64, error) { return angle(wide{hi: y}, wide{hi: x}), nil }

// otherLeg returns the square root of 1 - x^2.
func otherLeg(x float64) wide {
	square := exactSum(1, -x).mul(exactSum(1, x))
	root := math.Sqrt(square.hi)
	if root == 0 {
		return wide{}
	}
	return exactSum(root, (math.FMA(-root, root, square.hi)+square.lo)/(2*root))
}

// angle is atan2, by one step of Newton's method from package math's result.
func angle(y, x wide) float64 {
	guess := math.Atan2(y.hi, x.hi)
	if size := math.Hypot(x.hi, y.hi); !reducible(guess) || size < 0x1p-900 || size > 0x1p900 {
		return guess
	}
	sin, cos := wideSine(guess, 0), wideSine(guess, 1)
	return guess + y.mul(cos).add(x.mul(sin).neg()).hi/(x.hi*cos.hi+y.hi*sin.hi)
}

// wideSine returns the sine of x plus some quarter turns.
func wideSine(x float64, quarters int) wide {
	n, r := math.RoundToEven(x*(2/math.Pi)), wide{hi: x}
	for _, part := range halfPi {
		r = r.add(wide{hi: -n}.mul(wide{hi: part}))
	}
	quarters += int(n)
	if quarters&1 == 0 {
		r = r.mul(alternatingSeries(r, 1))
	} else {
		r = alternatingSeries(r, 0)
	}
	if quarters&2 != 0 {
		return r.neg()
	}
	return r
}

// alternatingSeries sums Taylor's series of cos r for an offset of 0, and of
// sin r / r for 1. Only the first terms are large enough to need wide arithmetic.
func alternatingSeries(r wide, offset float64) wide {
	const terms, wideTerms = 11, 4
	divisor := func(k float64) float64 { return -(2*k + offset - 1) * (2*k + offset) }
	square, sum := r.mul(r), wide{hi: 1}
	for k := float64(terms); k > wideTerms; k-- {
		sum.hi = 1 + sum.hi*square.hi/divisor(k)
	}
	for k := float64(wideTerms); k > 0; k-- {
		sum = wide{hi: 1}.add(sum.mul(square).div(wide{hi: divisor(k)}))
	}
	return sum
}
