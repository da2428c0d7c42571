package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/arith"
)

func declareNumberOperators(t *table) {
	for _, n := range integerTypes {
		t.arithmetic(takes(n, n), n, arith.AddIntegers, arith.SubtractIntegers, arith.MultiplyIntegers,
			arith.DivideIntegers)
		t.signOperators(n, arith.NegateInteger, arith.AbsInteger)
		t.remainder(n, arith.ModIntegers)
		t.scalar("&", takes(n, n), n, arith.And, "Bitwise and.").neverFails()
		t.scalar("|", takes(n, n), n, arith.Or, "Bitwise or.").neverFails()
		t.scalar("#", takes(n, n), n, arith.Xor, "Bitwise exclusive or.").neverFails()
		t.scalar("~", takes(n), n, arith.Not, "Bitwise not.").neverFails()
		t.scalar("<<", takes(n, tInt4), n, arith.ShiftLeft, "Shifts bits left.").neverFails()
		t.scalar(">>", takes(n, tInt4), n, arith.ShiftRight, "Shifts bits right.").neverFails()
	}
	for _, left := range floatTypes {
		for _, right := range floatTypes {
			result := tFloat8
			if left == right {
				result = left
			}
			t.arithmetic(takes(left, right), result, arith.AddFloats, arith.SubtractFloats, arith.MultiplyFloats,
				arith.DivideFloats)
		}
		t.signOperators(left, arith.NegateFloat, arith.AbsFloat)
	}
	t.arithmetic(takes(tNumeric, tNumeric), tNumeric,
		arith.AddNumerics, arith.SubtractNumerics, arith.MultiplyNumerics, arith.DivideNumerics)
	t.signOperators(tNumeric, arith.NegateNumeric, arith.AbsNumeric)
	t.remainder(tNumeric, arith.ModNumerics)
}

func (t *table) arithmetic(args []column.Type, result column.Type, add, subtract, multiply, divide Kernel) {
	t.scalar("+", args, result, add, "Adds.").OnlyOverflows = result == tNumeric
	t.scalar("-", args, result, subtract, "Subtracts.").OnlyOverflows = result == tNumeric
	t.scalar("*", args, result, multiply, "Multiplies.").OnlyOverflows = result == tNumeric
	t.scalar("/", args, result, divide, "Divides; integers are truncated.")
}

func (t *table) signOperators(n column.Type, negate, abs Kernel) {
	symmetric := !n.Kind.IsInteger()
	t.scalar("+", takes(n), n, arith.Identity, "Returns its argument.").neverFails()
	t.scalar("-", takes(n), n, negate, "Negates.").NeverFails = symmetric
	t.scalar("@", takes(n), n, abs, "Returns the absolute value.").NeverFails = symmetric
	t.scalar("abs", takes(n), n, abs, "Returns the absolute value.").NeverFails = symmetric
}

func (t *table) remainder(n column.Type, kernel Kernel) {
	for _, name := range []string{"%", "mod"} {
		t.scalar(name, takes(n, n), n, kernel, "Returns the remainder, with the sign of the dividend.")
	}
}

func declareNumberCasts(t *table) {
	for i, n := range integerTypes {
		for _, wider := range integerTypes[i+1:] {
			t.cast(n, wider, Implicit, arith.Identity).neverFails()
			t.cast(wider, n, Assignment, arith.NarrowInteger)
		}
		for _, f := range floatTypes {
			t.cast(n, f, Implicit, arith.IntegerToFloat).neverFails()
			t.cast(f, n, Assignment, arith.FloatToInteger)
		}
		t.cast(n, tNumeric, Implicit, arith.ToNumeric).failsOnlyByModifiers()
		t.cast(tNumeric, n, Assignment, arith.NumericToInteger)
	}
	for _, f := range floatTypes {
		t.cast(tNumeric, f, Implicit, arith.NumericToFloat)
		t.cast(f, tNumeric, Assignment, arith.FloatToNumeric).failsOnlyByModifiers()
	}
	t.cast(tNumeric, tNumeric, Implicit, arith.ToNumeric).failsOnlyByModifiers()
	t.cast(tFloat4, tFloat8, Implicit, arith.Identity).neverFails()
	t.cast(tFloat8, tFloat4, Assignment, arith.NarrowFloat)
	t.cast(tBool, tInt4, Explicit, arith.Identity).neverFails()
	t.cast(tInt4, tBool, Explicit, arith.IntegerToBool).neverFails()
}
