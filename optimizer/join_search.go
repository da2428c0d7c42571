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

// search is how a Lookup without keys can pass over most pairs. It is a physical.Match's
// Range or Alternatives, or neither, with columns that may still have to be computed.
type search struct {
	low, high    *operands
	alternatives []*operands
	// share is that of the pairs which are still tried.
	share float64
}

// operands says "left op right" of a value from each side. Their types have the same keys.
type operands struct {
	left, right *plan.Expr
	op          function.Comparison
}

func (p *planner) findSearch(conditions []*plan.Expr, right plan.ColumnSet) search {
	// A condition on one side may be there to keep another from failing.
	unguarded := !slices.ContainsFunc(conditions, func(e *plan.Expr) bool { return !e.ReadsAny(right) || e.ReadsOnly(right) })
	operandsOf := func(e *plan.Expr) *operands { return splitComparison(e, right, unguarded) }
	best := findRange(conditions, operandsOf)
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
	for _, low := range lows {
		for _, high := range highs {
			if plan.Reads(low.left).Intersects(plan.Reads(high.left)) || plan.Reads(low.right).Intersects(plan.Reads(high.right)) {
				return search{low: low, high: high, share: guessBand}
			}
		}
	}
	s := search{share: 1}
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
	o := operands{e.Args[0], e.Args[1], e.Comparison()}
	if o.left.ReadsAny(right) {
		o = operands{o.right, o.left, o.op.Commuted()}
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
	return &operands{sides[0], sides[1], o.op}
}

// inSameWords casts two numerics to one type of words, if they are known to fit.
func inSameWords(a, b *plan.Expr) (sides [2]*plan.Expr, ok bool) {
	aWhole, aScale, aKnown := a.Digits()
	bWhole, bScale, bKnown := b.Digits()
	scale := max(aScale, bScale)
	if a.Type.Kind != column.Numeric || !aKnown || !bKnown || max(aWhole, bWhole)+scale > column.MaxWordDigits || column.SameKeys(a.Type, b.Type) && a.Type.InWords() {
		return sides, false
	}
	t := column.Type{Kind: column.Numeric, Length: column.MaxWordDigits, Scale: int16(scale)}
	return [2]*plan.Expr{plan.Cast(a, t), plan.Cast(b, t)}, true
}

// isSafe reports whether a value may be computed for all rows of its side. If
// mayOverflow is set, it may be a sum, as a join's key may.
func isSafe(e *plan.Expr, mayOverflow bool) bool {
	if !e.CanFail() {
		return true
	}
	if e.Op != plan.Call || slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !isSafe(arg, mayOverflow) }) {
		return false
	}
	isSum := e.Func.Name == "+" || e.Func.Name == "-"
	return mayOverflow && (isSum && e.Type.InWords() || e.Func.IsCast() && e.Args[0].Type.Kind == column.Date)
}

// apply sets the match's search, and returns the stages that give its columns.
func (s search) apply(p *planner, m *physical.Match, left, right *stage) (_, _ *stage) {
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
	return left, right
}
