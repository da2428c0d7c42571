// Command generate writes package arith's AVX2 code. It follows wide.go and trigonometry.go step for
// step, on four floats at a time.
//
// A routine gives NaN for each argument that is not of the plainest sort, and
// package arith computes those rows again.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	rounder   = 0x1.8p52
	shortLn2  = 0x1.62e42fefp-1
	restOfLn2 = math.Ln2 - shortLn2

	exponentBias, fractionBits = 1023, 52
)

func main() {
	build.ConstraintExpr("amd64")
	routine("exp", "raises e to x", func(x, _ func() floats) floats { return exp(wide{x(), number(0)}) })
	routine("ln", "takes the natural logarithm of x", func(x, _ func() floats) floats {
		return loggable(log(x()).hi, x())
	})
	routine("log10", "takes the decimal logarithm of x", func(x, _ func() floats) floats {
		const high = 0x1.bcb7b1526e50ep-2
		l := log(x())
		product := times(l.hi, wide{number(high), number(math.Log10E - high)})
		return loggable(add(product.hi, mulAdd(l.lo, number(high), product.lo)), x())
	})
	routine("power", "raises x to y", func(x, y func() floats) floats {
		power := loggable(exp(times(y(), log(x()))), x())
		return refuse(power, compare(equal, y(), number(2)))
	})
	routine("sin", "takes the sine of x", func(x, _ func() floats) floats { return reducible(sine(x(), 0).hi, x()) })
	routine("cos", "takes the cosine of x", func(x, _ func() floats) floats { return reducible(sine(x(), 1).hi, x()) })
	routine("atan", "refines y, which is nearly the inverse tangent of x", func(x, y func() floats) floats {
		sin, cos := sine(y(), 0), sine(y(), 1)
		miss := sub(mulAdd(x(), cos.lo, mulSub(x(), cos.hi, sin.hi)), sin.lo)
		return reducible(add(y(), binary(build.VDIVPD, miss, mulAdd(x(), sin.hi, cos.hi))), x())
	})
	build.Generate()
}

// routine builds a loop over blocks of four rows. x and y load the arguments.
func routine(name, doc string, result func(x, y func() floats) floats) {
	build.TEXT(name+"AVX2", build.NOSPLIT, "func(dst, x, y *float64, blocks int)")
	build.Doc(name + "AVX2 " + doc + ".")
	build.Pragma("noescape")
	param := func(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }
	dst, x, y, blocks := param("dst"), param("x"), param("y"), param("blocks")
	loader := func(pointer reg.Register) func() floats {
		return func() floats { return unary(build.VMOVUPD, operand.Mem{Base: pointer}) }
	}
	build.Label("block")
	build.VMOVUPD(result(loader(x), loader(y)), operand.Mem{Base: dst})
	for _, pointer := range []reg.Register{dst, x, y} {
		build.ADDQ(operand.U8(32), pointer)
	}
	build.DECQ(blocks)
	build.JNZ(operand.LabelRef("block"))
	build.VZEROUPPER()
	build.RET()
}

func exp(a wide) floats {
	const stepBits, steps, normalUpTo = 6, 1 << 6, 700
	shifted := mulAdd(a.hi, number(steps/math.Ln2), number(rounder))
	n := sub(shifted, number(rounder))
	r, rest := mulAdd(n, number(-shortLn2/steps), a.hi), mulAdd(n, number(-restOfLn2/steps), a.lo)
	x := add(r, rest)
	tail := mul(mul(x, x), polynomial(x, 0.5, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040))
	step := lookUpWide("expSteps", and(shifted, steps-1))
	product := mul(step.hi, r)
	sum := orderedSum(step.hi, product)
	small := add(sum.lo, mulSub(step.hi, r, product))
	small = mulAdd(step.hi, add(rest, tail), add(small, mulAdd(step.lo, x, step.lo)))
	exponent := shift(build.VPSLLQ, shift(build.VPSRLQ, shifted, stepBits), fractionBits)
	return refuse(binary(build.VPADDQ, add(sum.hi, small), exponent), compare(notAtMost, abs(a.hi), number(normalUpTo)))
}

func log(x floats) wide {
	const bitsOfRootHalf, steps, bitsOfOne = 0x3fe6a09e667f3bcd, 128, exponentBias << fractionBits
	biased := shift(build.VPSRLQ, binary(build.VPADDQ, x, word(bitsOfOne-bitsOfRootHalf)), fractionBits)
	fraction := binary(build.VPSUBQ, binary(build.VPADDQ, x, word(bitsOfOne)),
		shift(build.VPSLLQ, biased, fractionBits))
	power := sub(binary(build.VORPD, biased, number(0x1p52)), number(0x1p52+exponentBias))
	at := and(mulAdd(fraction, number(steps), number(rounder)), 2*steps-1)
	at = binary(build.VPADDQ, at, shift(build.VPSLLQ, at, 1)) // a step is three floats
	factor := lookUp("logTable", at, 0)
	product := mul(fraction, factor)
	r, rest := sub(product, number(1)), mulSub(fraction, factor, product)
	square := mul(r, r)
	small := mulAdd(power, number(restOfLn2), lookUp("logTable", at, 2))
	small = mulAdd(rest, add(sub(number(1), r), square), small)
	small = mulAdd(mulSub(r, r, square), number(-0.5), small)
	small = mulAdd(mul(square, r), polynomial(r, 1.0/3, -1.0/4, 1.0/5, -1.0/6, 1.0/7, -1.0/8, 1.0/9), small)
	whole := orderedSum(mul(power, number(shortLn2)), lookUp("logTable", at, 1))
	series := orderedSum(r, mul(square, number(-0.5)))
	sum := exactSum(whole.hi, series.hi)
	return orderedSum(sum.hi, add(add(add(sum.lo, whole.lo), series.lo), small))
}

// loggable refuses the rows whose x is not positive, finite and far from underflow.
func loggable(result, x floats) floats {
	return refuse(refuse(result, compare(notAtMost, number(0x1p-1000), x)),
		compare(notAtMost, x, number(math.MaxFloat64)))
}

func sine(x floats, quarters uint64) wide {
	const quarterSteps = 64
	halfPi := [...]float64{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}
	shifted := mulAdd(x, number(2*quarterSteps/math.Pi), number(rounder))
	back := mul(sub(shifted, number(rounder)), number(-1.0/quarterSteps))
	second := mul(back, number(halfPi[1]))
	r := exactSum(mulAdd(back, number(halfPi[0]), x), second)
	r.lo = add(r.lo, mulAdd(back, number(halfPi[2]), mulSub(back, number(halfPi[1]), second)))
	square := mul(r.hi, r.hi)
	sinTail := mulAdd(mul(r.hi, square), polynomial(square, -1.0/6, 1.0/120, -1.0/5040), r.lo)
	cosTail := mulSub(square, polynomial(square, -0.5, 1.0/24, -1.0/720, 1.0/40320), mul(r.hi, r.lo))
	step := func(quarters uint64) wide {
		return lookUpWide("sineSteps",
			and(binary(build.VPADDQ, shifted, word(quarters*quarterSteps)), 4*quarterSteps-1))
	}
	sin, cos := step(quarters), step(quarters+1)
	product := mul(cos.hi, r.hi)
	sum := orderedSum(sin.hi, product)
	small := mulAdd(cos.lo, r.hi, add(add(sum.lo, mulSub(cos.hi, r.hi, product)), sin.lo))
	return orderedSum(sum.hi, mulAdd(sin.hi, cosTail, mulAdd(cos.hi, sinTail, small)))
}

// reducible refuses the rows whose x is tiny, or too large for the three parts of pi.
func reducible(result, x floats) floats {
	x = abs(x)
	return refuse(refuse(result, compare(notAtMost, number(0x1p-900), x)), compare(notAtMost, x, number(0x1p43)))
}
