package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/intern"
	"github.com/tutti-sql/tutti/function/arith"
)

// Rounding is how a call drops digits of its first argument.
type Rounding struct {
	Scale int
	Mode  decimal.Rounding
}

var roundingModes = map[string]decimal.Rounding{
	"round": decimal.HalfAway, "trunc": decimal.TowardZero, "floor": decimal.Floor, "ceil": decimal.Ceiling,
	"ceiling": decimal.Ceiling,
}

// Rounds reports whether a call that gives the result type depends only on its first
// argument's rounding. places is its second argument if it has one, which must be a constant.
// So it is for a comparison, which needs no more digits than the constant has.
func (s *Scalar) Rounds(result column.Type, places ...column.Value) (r Rounding, ok bool) {
	switch {
	case len(s.Args) == 0 || s.Args[0] != tNumeric || result.IsArray():
		return r, false
	case s.Comparison != 0:
		return Rounding{Scale: int(places[0].Scale), Mode: arith.Halfway}, !places[0].Spans && s.Args[1] == tNumeric
	case s.IsCast():
		return Rounding{Scale: int(result.Scale)}, result.Kind.IsInteger() ||
			result.Kind == column.Numeric && result.Length > 0 && result.Scale >= 0
	case len(places) > 0:
		r.Scale = int(places[0].Word)
	}
	r.Mode, ok = roundingModes[s.Name]
	return r, ok && r.Scale >= 0 && r.Scale <= column.MaxWordDigits
}

// IgnoresScale reports whether a call that gives the result type treats 1.5 and 1.50 alike.
func (s *Scalar) IgnoresScale(result column.Type) bool {
	_, rounds := roundingModes[s.Name]
	switch {
	case len(s.Args) == 0 || s.Args[0] != tNumeric || result.IsArray():
		return false
	case s.IsCast():
		return result.Kind.IsInteger() || result.Kind.IsFloat() || result.Kind == column.Numeric && result.Length > 0
	}
	return rounds || s.Comparison != 0
}

var roundedDivisions intern.Table[Rounding, Scalar]

// ToBeRounded returns a function to call in place of s for a result that is only
// going to be rounded. That is s itself, unless s divides numerics.
func (s *Scalar) ToBeRounded(r Rounding) *Scalar {
	if s.Operation != Divide {
		return s
	}
	if division, _ := ResolveScalar("/", takes(tNumeric, tNumeric)); s != division {
		return s
	}
	return roundedDivisions.Get(r, func() *Scalar {
		rounded := *s
		rounded.Kernel = arith.DivideToRound(r.Scale, r.Mode)
		return &rounded
	})
}
