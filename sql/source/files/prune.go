package files

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// pruner judges conditions by the bounds of one piece.
type pruner struct {
	*source.Selection
	bounds []connector.Bounds
}

// rulesOut reports whether a condition is true of no row within the bounds.
func (p pruner) rulesOut(e *plan.Expr) bool {
	mayBeTrue := func(part *plan.Expr) bool { return !p.rulesOut(part) }
	switch e.Op {
	case plan.Or:
		return !slices.ContainsFunc(e.Args, mayBeTrue)
	case plan.And:
		return slices.ContainsFunc(e.Args, func(part *plan.Expr) bool { return !mayBeTrue(part) })
	case plan.In:
		return !slices.ContainsFunc(e.Args[1:], func(item *plan.Expr) bool {
			return p.orders(e.Args[0], item)&function.Equal != 0
		})
	}
	ref, constant, comparison := e.AgainstConstant()
	return comparison != 0 && p.orders(ref, constant)&comparison == 0
}

// orders returns the ways in which a column's values may compare with a constant.
func (p pruner) orders(ref, constant *plan.Expr) function.Comparison {
	const anyOrder = function.Less | function.Equal | function.Greater
	i := p.Index(ref.Column)
	if ref.Op != plan.Ref || i < 0 || p.Positions[i] >= len(p.bounds) || !p.bounds[p.Positions[i]].Known {
		return anyOrder
	}
	b := p.bounds[p.Positions[i]]
	var below, above, within bool
	if floor, exact, ok := column.OrdinalBounds(ref.Type, constant.Type, constant.Value); ok {
		below, above = b.Low.Word < floor || b.Low.Word == floor && !exact, b.High.Word > floor
		within = exact && b.Low.Word <= floor && floor <= b.High.Word
	} else if s := constant.Value.Bytes; ref.Type == column.Text.Type() && constant.Type == ref.Type {
		below, above, within = b.Low.Bytes < s, b.High.Bytes > s, b.Low.Bytes <= s && s <= b.High.Bytes
	} else {
		return anyOrder
	}
	var orders function.Comparison
	for order, possible := range [...]bool{function.Less: below, function.Equal: within, function.Greater: above} {
		if possible {
			orders |= function.Comparison(order)
		}
	}
	return orders
}
