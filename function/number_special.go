package function

import (
	"math"

	"github.com/tutti-sql/tutti/function/arith"
)

func declareSpecialFunctions(t *table) {
	const largest = math.MaxFloat64
	floats := takes(tFloat8, tFloat8)
	float := func(name string, kernel Kernel, doc string) *Scalar {
		return t.scalar(name, floats[:1], tFloat8, kernel, doc)
	}
	float("sind", arith.Within(-largest, largest, arith.SinDegrees), "Returns the sine of degrees.")
	float("cosd", arith.Within(-largest, largest, arith.CosDegrees), "Returns the cosine of degrees.")
	float("tand", arith.Within(-largest, largest, arith.TanDegrees), "Returns the tangent of degrees.")
	float("cotd", arith.Within(-largest, largest, arith.CotDegrees), "Returns the cotangent of degrees.")
	float("asind", arith.Within(-1, 1, arith.AsinDegrees), "Returns the inverse sine in degrees.")
	float("acosd", arith.Within(-1, 1, arith.AcosDegrees), "Returns the inverse cosine in degrees.")
	float("atand", arith.OnFloat(arith.AtanDegrees), "Returns the inverse tangent in degrees.").neverFails()
	t.scalar("atan2d", floats, tFloat8, arith.OnFloatPair(arith.Atan2Degrees),
		"Returns the inverse tangent of y / x in degrees.").neverFails()
	float("erf", arith.OnFloat(math.Erf), "Returns the error function.").neverFails()
	float("erfc", arith.OnFloat(math.Erfc), "Returns 1 - erf(x).").neverFails()
	float("gamma", arith.OnFloatChecked(arith.Gamma), "Returns the gamma function.")
	float("lgamma", arith.OnFloatChecked(arith.LogGamma), "Returns the logarithm of the gamma function's magnitude.")
	t.scalar("factorial", takes(tInt8), tNumeric, arith.Factorial, "Returns the factorial.")

}
