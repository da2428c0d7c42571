package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// band is a physical.RangeMatch whose columns may still have to be computed. One bound may be nil.
type band struct{ value, low, high *plan.Expr }

// findBand looks for conditions that bound a left column by right ones. It prefers
// a column that has both bounds.
func findBand(conditions []*plan.Expr, right plan.ColumnSet) *band {
	var bands []*band
	for _, e := range conditions {
		op := e.Comparison()
		if op == 0 || op == function.Equal || op == function.NotEqual {
			continue
		}
		value, bound := withoutWidening(e.Args[0]), withoutWidening(e.Args[1])
		if right.Has(value.Column) {
			value, bound, op = bound, value, op.Commuted()
		}
		if value.Op != plan.Ref || bound.Op != plan.Ref || right.Has(value.Column) || !right.Has(bound.Column) {
			continue
		}
		value, bound, ok := inSameWords(value, bound)
		if !ok {
			continue
		}
		i := slices.IndexFunc(bands, func(b *band) bool { return b.value.Equal(value) })
		if i < 0 {
			i, bands = len(bands), append(bands, &band{value: value})
		}
		if op&function.Greater != 0 {
			bands[i].low = bound
		} else {
			bands[i].high = bound
		}
		if bands[i].low != nil && bands[i].high != nil {
			return bands[i]
		}
	}
	if bands == nil {
		return nil
	}
	return bands[0]
}

// withoutWidening strips a cast of an integer to numeric, which changes no value.
func withoutWidening(e *plan.Expr) *plan.Expr {
	if e.Op == plan.Call && e.Func.IsCast() && e.Type == column.Numeric.Type() && e.Args[0].Type.Kind.IsInteger() {
		return e.Args[0]
	}
	return e
}

// inSameWords returns two values as ordinals with the same keys. The number with the
// smaller scale takes the other's, if its type shows that it still fits a word.
func inSameWords(a, b *plan.Expr) (_, _ *plan.Expr, ok bool) {
	switch {
	case !a.Type.IsOrdinal() || !b.Type.IsOrdinal():
		return nil, nil, false
	case column.SameKeys(a.Type, b.Type):
		return a, b, true
	case a.Type.Scale > b.Type.Scale:
		b, a, ok = inSameWords(b, a)
		return a, b, ok
	}
	digits := map[column.Kind]int32{column.Int2: 5, column.Int4: 10, column.Numeric: a.Type.Length - int32(a.Type.Scale)}
	whole, isNumber := digits[a.Type.Kind]
	if !isNumber || b.Type.Kind != column.Numeric || whole+int32(b.Type.Scale) > column.MaxWordDigits {
		return nil, nil, false
	}
	return plan.Cast(a, column.Type{Kind: column.Numeric, Length: column.MaxWordDigits, Scale: b.Type.Scale}), b, true
}

// columnOf is materialize for one expression, or for none.
func (p *planner) columnOf(s *stage, e *plan.Expr) (*stage, plan.ColumnID) {
	if e == nil {
		return s, 0
	}
	s, columns := p.materialize(s, []*plan.Expr{e})
	return s, columns[0]
}
