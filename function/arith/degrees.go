package arith

import "math"

// These follow PostgreSQL in scaling the results so that the angles of 30, 45, 60 and
// 90 degrees and their ratios are exact.
var (
	sin30, versine60            = Sin(radians(30)), 1 - Cos(radians(60))
	asinHalf, acosHalf, atanOne = Asin(0.5), Acos(0.5), Atan(1)
)

func radians(degrees float64) float64 { return degrees * radiansPerDegree }

// quadrantSine takes an angle from 0 to 90 degrees, and so does quadrantCosine.
func quadrantSine(x float64) float64 {
	if x <= 30 {
		return Sin(radians(x)) / sin30 / 2
	}
	return 1 - (1-Cos(radians(90-x)))/versine60/2
}

func quadrantCosine(x float64) float64 {
	if x <= 60 {
		return 1 - (1-Cos(radians(x)))/versine60/2
	}
	return Sin(radians(90-x)) / sin30 / 2
}

// sineAndCosine takes degrees.
func sineAndCosine(x float64) (sine, cosine float64) {
	sine, cosine = 1, 1
	if x = math.Mod(x, 360); x < 0 {
		x, sine = -x, -sine
	}
	if x > 180 {
		x, sine = 360-x, -sine
	}
	if x > 90 {
		x, cosine = 180-x, -cosine
	}
	return sine * quadrantSine(x), cosine * quadrantCosine(x)
}

// SinDegrees is sind.
func SinDegrees(x float64) float64 { sine, _ := sineAndCosine(x); return sine }

// CosDegrees is cosd.
func CosDegrees(x float64) float64 { _, cosine := sineAndCosine(x); return cosine }

// TanDegrees is tand.
func TanDegrees(x float64) float64 { return ratio(sineAndCosine(x)) }

// CotDegrees is cotd.
func CotDegrees(x float64) float64 { sine, cosine := sineAndCosine(x); return ratio(cosine, sine) }

func ratio(a, b float64) float64 {
	if a == 0 {
		return 0 // and never -0
	}
	return a / b
}

// AsinDegrees is asind.
func AsinDegrees(x float64) float64 {
	if math.Abs(x) <= 0.5 {
		return Asin(x) / asinHalf * 30
	}
	return math.Copysign(90-float64(Acos(math.Abs(x))/acosHalf*60), x)
}

// AcosDegrees is acosd.
func AcosDegrees(x float64) float64 {
	if x > 0.5 {
		return Acos(x) / acosHalf * 60
	}
	return 90 - float64(AsinDegrees(x))
}

// AtanDegrees is atand.
func AtanDegrees(x float64) float64 { return Atan(x) / atanOne * 45 }

// Atan2Degrees is atan2d.
func Atan2Degrees(y, x float64) (float64, error) {
	angle, err := Atan2(y, x)
	return angle / atanOne * 45, err
}
