package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// maxAlternatives bounds the indexes of one reference.
const maxAlternatives = 8

// search is how a match can pass over most pairs that agree on its keys. It is a physical.Match's
// Range or Alternatives, or neither, with columns that may still have to be computed.
type search struct {
	low, high    *operands
	alternatives []*operands
	// limits has every bound on a left value.
	limits []*operands
	// share is that of the pairs which are still tried.
	share float64
}

// operands says "left op right" of a value from each side. Their types have the same keys.
type operands struct {
	left, right *plan.Expr
	op          function.Comparison
	// written has both without the casts that their keys took.
	written [2]*plan.Expr
}

func (p *planner) findSearch(conditions []*plan.Expr, right plan.ColumnSet, keyed bool) search {
	// A condition on one side may be there to keep another from failing.
	unguarded := !slices.ContainsFunc(conditions, func(e *plan.Expr) bool {
		return !e.ReadsAny(right) || e.ReadsOnly(right)
	})
	operandsOf := func(e *plan.Expr) *operands { return splitComparison(e, right, unguarded) }
	best := findRange(conditions, operandsOf)
	if keyed {
		return best
	}
	for _, e := range conditions {
		if s := p.findAlternatives(e, operandsOf); s.share < best.share {
			best = s
		}
	}
	return best
}

// findRange prefers two bounds of one value, and then any two.
func findRange(conditions []*plan.Expr, operandsOf func(*plan.Expr) *operands) search {
	var lows, highs []*operands
	for _, e := range conditions {
		switch o := operandsOf(e); {
		case o == nil:
		case o.op&^function.Equal == function.Greater:
			lows = append(lows, o)
		case o.op&^function.Equal == function.Less:
			highs = append(highs, o)
		}
	}
	s := search{share: 1, limits: slices.Concat(lows, highs)}
	for _, low := range lows {
		for _, high := range highs {
			if plan.Reads(low.left).Intersects(plan.Reads(high.left)) ||
				plan.Reads(low.right).Intersects(plan.Reads(high.right)) {
				s.low, s.high, s.share = low, high, guessBand
				return s
			}
		}
	}
	if lows != nil {
		s.low, s.share = lows[0], s.share*guessOther
	}
	if highs != nil {
		s.high, s.share = highs[0], s.share*guessOther
	}
	return s
}

// findAlternatives takes the best equality of each arm of an OR, if each has one.
func (p *planner) findAlternatives(e *plan.Expr, operandsOf func(*plan.Expr) *operands) (s search) {
	if e.Op != plan.Or || len(e.Args) > maxAlternatives {
		return search{share: 1}
	}
	for _, arm := range e.Args {
		var best *operands
		least := 1.0
		for _, term := range plan.Conjuncts(arm) {
			// An earlier arm or term may guard this one.
			if o := operandsOf(term); o != nil && o.op == function.Equal && !term.CanFail() && p.share(term) < least {
				best, least = o, p.share(term)
			}
		}
		if best == nil {
			return search{share: 1}
		}
		s.alternatives, s.share = append(s.alternatives, best), s.share+least
	}
	return s
}

// splitComparison returns nil unless e compares a left value with a right one, and both are safe.
func splitComparison(e *plan.Expr, right plan.ColumnSet, mayOverflow bool) *operands {
	if e.Comparison() == 0 || e.Volatile() {
		return nil
	}
	o := operands{left: e.Args[0], right: e.Args[1], op: e.Comparison()}
	if o.left.ReadsAny(right) {
		o = operands{left: o.right, right: o.left, op: o.op.Commuted()}
	}
	if o.left.ReadsAny(right) || plan.Reads(o.left).Empty() || !o.right.ReadsAny(right) || !o.right.ReadsOnly(right) {
		return nil
	}
	sides, ok := inSameWords(o.left, o.right)
	checked := [2]*plan.Expr{o.left, o.right}
	if !ok {
		sides, ok = withSameKeys(o.left, o.right)
		checked = sides
	}
	if !ok || !isSafe(checked[0], mayOverflow) || !isSafe(checked[1], mayOverflow) {
		return nil
	}
	return &operands{sides[0], sides[1], o.op, [2]*plan.Expr{o.left, o.right}}
}

// inSameWords casts two numerics to one type of words, if they are known to fit.
func inSameWords(a, b *plan.Expr) (sides [2]*plan.Expr, ok bool) {
	aWhole, aScale, aKnown := a.Digits()
	bWhole, bScale, bKnown := b.Digits()
	scale := max(aScale, bScale)
	if a.Type.Kind != column.Numeric || !aKnown || !bKnown || max(aWhole, bWhole)+scale > column.MaxWordDigits ||
		column.SameKeys(a.Type, b.Type) && a.Type.InWords() {
		return sides, false
	}
	t := column.Type{Kind: column.Numeric, Length: column.MaxWordDigits, Scale: int16(scale)}
	return [2]*plan.Expr{plan.Cast(a, t), plan.Cast(b, t)}, true
}

// isSafe reports whether a value may be computed for all rows of its side. If
// mayOverflow is set, it may be a sum or a product, as a join's key may.
func isSafe(e *plan.Expr, mayOverflow bool) bool {
	if !e.CanFail() {
		return true
	}
	if e.Op != plan.Call || slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool {
		return !isSafe(arg, mayOverflow)
	}) {
		return false
	}
	if e.Func.IsCast() {
		return mayOverflow && (e.Args[0].Type.Kind == column.Date || e.Args[0].Type.Kind.IsInteger())
	}
	return mayOverflow && e.Func.Operation.IsRing()
}

// addSearch gives the match a search if that pays, and returns the stages that give its columns.
func (op *joinOp) addSearch(p *planner, m *physical.Match, left, right *stage) (_, _ *stage) {
	keyed := len(op.keys) > 0
	if op.nullAware || keyed && op.groupRows < rowsToSearch && !p.options.ForceParallel {
		return left, right
	}
	s := p.findSearch(op.conditions, right.offers, keyed)
	var lefts, rights []plan.ColumnID
	pairOf := func(o *operands) physical.Pair {
		if o == nil {
			return physical.Pair{}
		}
		left, lefts = p.materialize(left, []*plan.Expr{o.left})
		right, rights = p.materialize(right, []*plan.Expr{o.right})
		return physical.Pair{Left: lefts[0], Right: rights[0]}
	}
	if s.low != nil || s.high != nil {
		m.Range = &physical.RangeMatch{Low: pairOf(s.low), High: pairOf(s.high)}
	}
	for _, o := range s.alternatives {
		m.Alternatives = append(m.Alternatives, pairOf(o))
	}
	for _, o := range s.limits {
		value := o.written[0].Unwidened()
		if !keyed && physical.NeedsLeftMatch(m.Kind) && value.Op == plan.Ref && value.Type.IsOrdinal() {
			right, rights = p.materialize(right, o.written[1:])
			m.Limits = append(m.Limits,
				physical.Limit{Left: value.Column, Right: rights[0], Upper: o.op&function.Less != 0})
		}
	}
	return left, right
}
