package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/compare"
)

var comparisonDocs = [...]string{
	Less: "Is less than.", LessOrEqual: "Is less than or equal to.", Equal: "Is equal to.",
	Greater: "Is greater than.", GreaterOrEqual: "Is greater than or equal to.", NotEqual: "Is not equal to.",
}

func declareComparisons(t *table) {
	for _, typ := range comparableTypes() {
		t.comparisons(typ, typ)
	}
	// These make a real that meets any other number compare as double precision.
	t.comparisons(tFloat4, tFloat8)
	t.comparisons(tFloat8, tFloat4)

	for _, typ := range append(comparableTypes(), tVarchar) {
		t.scalar("greatest", takes(typ), typ, nil, "Returns the greatest argument that is not null.").
			stateful(func() Kernel { return compare.Extreme(1) }).variadic().seesNulls().neverFails()
		t.scalar("least", takes(typ), typ, nil, "Returns the least argument that is not null.").
			stateful(func() Kernel { return compare.Extreme(-1) }).variadic().seesNulls().neverFails()
	}
}

// comparisons declares the six operators between two types that have the same keys.
func (t *table) comparisons(left, right column.Type) {
	for c := Less; c <= GreaterOrEqual; c++ {
		s := t.scalar(c.String(), takes(left, right), tBool, nil, comparisonDocs[c]).neverFails()
		s.Comparison = c
		switch {
		case left == tNumeric:
			s.Kernel = compare.Numerics(uint8(c))
		case column.IsOwnKey(left), (c == Equal || c == NotEqual) && column.IsOwnEqualityKey(left):
			s.Kernel = compare.OwnKeys(uint8(c))
		default:
			s.stateful(func() Kernel { return compare.ByKeys(uint8(c)) })
		}
	}
}
