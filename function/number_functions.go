package function

import (
	"math"

	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/function/arith"
)

func declareRounding(t *table) {
	for _, r := range []struct {
		name    string
		float   func(float64) float64
		numeric decimal.Rounding
		doc     string
	}{
		{"round", math.RoundToEven, decimal.HalfAway, "Rounds to the nearest integer."},
		{"trunc", math.Trunc, decimal.TowardZero, "Rounds toward zero."},
		{"floor", math.Floor, decimal.Floor, "Rounds down."},
		{"ceil", math.Ceil, decimal.Ceiling, "Rounds up."},
		{"ceiling", math.Ceil, decimal.Ceiling, "Rounds up."},
	} {
		t.scalar(r.name, takes(tFloat8), tFloat8, arith.OnFloat(r.float), r.doc).neverFails()
		t.scalar(r.name, takes(tNumeric), tNumeric, arith.RoundNumeric(r.numeric), r.doc)
	}
	t.scalar("round", takes(tNumeric, tInt4), tNumeric, arith.RoundNumeric(decimal.HalfAway),
		"Rounds to a number of decimal places.")
	t.scalar("trunc", takes(tNumeric, tInt4), tNumeric, arith.RoundNumeric(decimal.TowardZero),
		"Truncates to a number of decimal places.").neverFails()
	t.scalar("sign", takes(tFloat8), tFloat8, arith.OnFloat(arith.Sign), "Returns -1, 0 or 1.").neverFails()
	t.scalar("sign", takes(tNumeric), tNumeric, arith.SignNumeric, "Returns -1, 0 or 1.").neverFails()
	t.scalar("scale", takes(tNumeric), tInt4, arith.ScaleOf(false), "Counts the decimal places.").neverFails()
	t.scalar("min_scale", takes(tNumeric), tInt4, arith.ScaleOf(true),
		"Counts the decimal places that the value needs.").neverFails()
	t.scalar("trim_scale", takes(tNumeric), tNumeric, arith.TrimScale,
		"Drops the zeros that end the fraction.").neverFails()
}

func declarePowers(t *table) {
	for _, f := range []struct {
		name    string
		float   Kernel
		numeric func(decimal.Decimal) (decimal.Decimal, error)
		doc     string
	}{
		{"sqrt", arith.SqrtFloats, decimal.Decimal.Sqrt, "Returns the square root."},
		{"exp", arith.ExpFloats, arith.ExpNumeric, "Raises e to a power."},
		{"ln", arith.LnFloats, arith.LnNumeric, "Returns the natural logarithm."},
		{"log", arith.Log10Floats, arith.Log10Numeric, "Returns the logarithm to the base 10."},
		{"log10", arith.Log10Floats, arith.Log10Numeric, "Returns the logarithm to the base 10."},
	} {
		t.scalar(f.name, takes(tFloat8), tFloat8, f.float, f.doc)
		t.scalar(f.name, takes(tNumeric), tNumeric, arith.OnNumeric(f.numeric), f.doc)
	}
	for _, name := range []string{"^", "power", "pow"} {
		t.scalar(name, takes(tFloat8, tFloat8), tFloat8, arith.PowerFloats, "Raises to a power.")
		t.scalar(name, takes(tNumeric, tNumeric), tNumeric, arith.OnNumericPair(arith.PowerNumeric),
			"Raises to a power.")
	}
	t.scalar("log", takes(tNumeric, tNumeric), tNumeric, arith.OnNumericPair(arith.LogNumeric),
		"Returns the logarithm to the base that comes first.")
	t.scalar("|/", takes(tFloat8), tFloat8, arith.SqrtFloats, "Returns the square root.")
	t.scalar("||/", takes(tFloat8), tFloat8, arith.OnFloat(math.Cbrt), "Returns the cube root.").neverFails()
	t.scalar("cbrt", takes(tFloat8), tFloat8, arith.OnFloat(math.Cbrt), "Returns the cube root.").neverFails()
}

func declareTrigonometry(t *table) {
	const largest = math.MaxFloat64
	float := func(name string, kernel Kernel, doc string) *Scalar {
		return t.scalar(name, takes(tFloat8), tFloat8, kernel, doc)
	}
	float("sin", arith.SinFloats, "Returns the sine.")
	float("cos", arith.CosFloats, "Returns the cosine.")
	float("tan", arith.Within(-largest, largest, arith.Tan), "Returns the tangent.")
	float("cot", arith.Within(-largest, largest, arith.Cot), "Returns the cotangent.")
	float("asin", arith.Within(-1, 1, arith.Asin), "Returns the inverse sine.")
	float("acos", arith.Within(-1, 1, arith.Acos), "Returns the inverse cosine.")
	float("atan", arith.AtanFloats, "Returns the inverse tangent.").neverFails()
	float("sinh", arith.OnFloat(math.Sinh), "Returns the hyperbolic sine.").neverFails()
	float("cosh", arith.OnFloat(math.Cosh), "Returns the hyperbolic cosine.").neverFails()
	float("tanh", arith.OnFloat(math.Tanh), "Returns the hyperbolic tangent.").neverFails()
	float("asinh", arith.OnFloat(math.Asinh), "Returns the inverse hyperbolic sine.").neverFails()
	float("acosh", arith.Within(1, math.Inf(1), math.Acosh), "Returns the inverse hyperbolic cosine.")
	float("atanh", arith.Within(-1, 1, math.Atanh), "Returns the inverse hyperbolic tangent.")
	float("degrees", arith.OnFloatChecked(arith.Degrees), "Converts radians to degrees.")
	float("radians", arith.OnFloatChecked(arith.Radians), "Converts degrees to radians.")
	t.scalar("atan2", takes(tFloat8, tFloat8), tFloat8, arith.OnFloatPair(arith.Atan2),
		"Returns the inverse tangent of y / x.").neverFails()
	t.scalar("pi", nil, tFloat8, arith.Pi, "Returns pi.").neverFails()
}

func declareNumberFunctions(t *table) {
	const (
		gcdDoc    = "Returns the greatest common divisor."
		lcmDoc    = "Returns the least common multiple."
		bucketDoc = "Says in which of some equal parts of a range a value lies."
	)
	for _, n := range takes(tInt4, tInt8) {
		t.scalar("gcd", takes(n, n), n, arith.GCDIntegers, gcdDoc)
		t.scalar("lcm", takes(n, n), n, arith.LCMIntegers, lcmDoc)
	}
	t.scalar("gcd", takes(tNumeric, tNumeric), tNumeric, arith.GCDNumerics, gcdDoc).neverFails()
	t.scalar("lcm", takes(tNumeric, tNumeric), tNumeric, arith.LCMNumerics, lcmDoc)
	t.scalar("div", takes(tNumeric, tNumeric), tNumeric, arith.OnNumericPair(arith.Quotient), "Divides and truncates.")
	t.scalar("width_bucket", takes(tFloat8, tFloat8, tFloat8, tInt4), tInt4, arith.FloatBucket, bucketDoc)
	t.scalar("width_bucket", takes(tNumeric, tNumeric, tNumeric, tInt4), tInt4, arith.NumericBucket, bucketDoc)
}
