package arith

import "math"

// These round once from wide results, for the reason given at wide.

// halfPi is pi / 2 in three parts, each the rest after those before it.
var halfPi = [...]float64{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}

// reducible reports whether halfPi is precise enough for x. Zero is left out to keep its sign.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 0x1p44 }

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
func Atan(x float64) float64 {
	guess := math.Atan(x)
	if !reducible(x) || math.Abs(x) < 0x1p-900 {
		return guess
	}
	sin, cos := wideSine(guess, 0), wideSine(guess, 1)
	return guess + (math.FMA(x, cos.hi, -sin.hi)+x*cos.lo-sin.lo)/(cos.hi+x*sin.hi)
}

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
	if size := math.Abs(x.hi) + math.Abs(y.hi); !reducible(guess) || size < 0x1p-900 || size > 0x1p900 {
		return guess
	}
	sin, cos := wideSine(guess, 0), wideSine(guess, 1)
	return guess + y.mul(cos).add(x.mul(sin).neg()).hi/(x.hi*cos.hi+y.hi*sin.hi)
}

// quarterSteps is how many steps of the table make a quarter turn.
const quarterSteps = 64

// sineSteps holds the sines of a whole turn, from Taylor's series.
var sineSteps = func() (table [4 * quarterSteps]wide) {
	for i := 1; i <= quarterSteps; i++ {
		x := wide{halfPi[0], halfPi[1]}.mul(wide{hi: float64(i) / quarterSteps})
		var sum wide
		for k, term := 1.0, x; k < 40; k, term = k+2, term.mul(x).mul(x).div(wide{hi: -(k + 1) * (k + 2)}) {
			sum = sum.add(term)
		}
		table[i], table[2*quarterSteps-i] = sum, sum
		table[2*quarterSteps+i], table[4*quarterSteps-i] = sum.neg(), sum.neg()
	}
	return table
}()

// wideSine returns the sine of x plus some quarter turns, as that of the nearest
// step plus a small angle.
func wideSine(x float64, quarters int) wide {
	shifted := float64(x*(2*quarterSteps/math.Pi)) + rounder
	turned := (shifted - rounder) / quarterSteps
	second := float64(turned * halfPi[1])
	r := exactSum(math.FMA(-turned, halfPi[0], x), -second)
	r.lo -= math.FMA(turned, halfPi[1], -second) + turned*halfPi[2]
	at := uint8(math.Float64bits(shifted)) + uint8(quarters*quarterSteps)
	sin, cos := &sineSteps[at], &sineSteps[at+quarterSteps]
	square := r.hi * r.hi
	sinTail := r.lo - r.hi*square*(1.0/6-square*(1.0/120-square*(1.0/5040)))
	cosTail := -r.hi*r.lo - square*(0.5-square*(1.0/24-square*(1.0/720-square*(1.0/40320))))
	product := float64(cos.hi * r.hi)
	sum := orderedSum(sin.hi, product)
	return orderedSum(sum.hi, sum.lo+math.FMA(cos.hi, r.hi, -product)+sin.lo+cos.lo*r.hi+cos.hi*sinTail+sin.hi*cosTail)
}
