package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// selectivity guesses, from statistics, the share of rows that meet all conditions.
// Comparisons of one column with constants are taken together, as a range.
func (p *planner) selectivity(conditions []*plan.Expr) float64 {
	share := 1.0
	var ranges []wordRange
	for _, e := range conditions {
		limit, ok := p.rangeOf(e)
		if !ok {
			share *= p.share(e)
			continue
		}
		if i := slices.IndexFunc(ranges, func(r wordRange) bool { return r.of == limit.of }); i >= 0 {
			ranges[i].low, ranges[i].high = max(ranges[i].low, limit.low), min(ranges[i].high, limit.high)
		} else {
			ranges = append(ranges, limit)
		}
	}
	for _, r := range ranges {
		share *= r.share()
	}
	return share
}

// wordRange is the words of a bounded column that a comparison lets through.
type wordRange struct {
	of        *columnStats
	low, high float64
}

func (r wordRange) share() float64 {
	return (1 - r.of.nulls) * max(r.high-r.low+1, 1) / r.of.span()
}

func (p *planner) rangeOf(e *plan.Expr) (wordRange, bool) {
	ref, constant, op := e.AgainstConstant()
	if op == 0 || op == function.Equal || op == function.NotEqual || !p.statsOf(ref.Column).bounded {
		return wordRange{}, false
	}
	floor, _, ok := column.OrdinalBounds(ref.Type, constant.Type, constant.Value)
	f := p.statsOf(ref.Column)
	r := wordRange{f, f.low, f.high}
	if op&function.Less != 0 {
		r.high = min(r.high, float64(floor))
	} else {
		r.low = max(r.low, float64(floor))
	}
	return r, ok
}

// share is selectivity for one condition that is not a range.
func (p *planner) share(e *plan.Expr) float64 {
	switch e.Op {
	case plan.Const:
		return float64(e.Value.Word)
	case plan.And:
		return p.selectivity(e.Args)
	case plan.Case:
		if e.IsAssertion() {
			return 1
		}
	case plan.Try:
		return p.selectivity(e.Args[:1])
	case plan.Or:
		missed := 1.0
		for i := range e.Args {
			missed *= 1 - p.selectivity(e.Args[i:i+1])
		}
		return 1 - missed
	case plan.Not:
		return max(1-p.selectivity(e.Args), guessEqual)
	case plan.IsNull:
		if arg := e.Args[0]; arg.Op == plan.Ref && p.statsOf(arg.Column).nulls > 0 {
			return p.statsOf(arg.Column).nulls
		}
		return guessEqual
	case plan.In:
		return min(float64(len(e.Args)-1)*p.equalShare(e.Args[:1]), 1)
	case plan.NotDistinct:
		return p.equalShare(e.Args)
	case plan.Call:
		return p.callShare(e)
	}
	return guessOther
}

func (p *planner) callShare(e *plan.Expr) float64 {
	switch op := e.Comparison(); {
	case op == function.Equal:
		return p.equalShare(e.Args)
	case op == function.NotEqual:
		return max(1-p.equalShare(e.Args), guessEqual)
	case op != 0:
		return guessRange
	case e.Func.Operation == function.Match:
		return guessPattern
	case e.Func.Operation == function.Mismatch:
		return 1 - guessPattern
	}
	return guessOther
}

// equalShare guesses how often the sides of an equality agree.
func (p *planner) equalShare(sides []*plan.Expr) float64 {
	most := 0.0
	for _, side := range sides {
		if side.Op == plan.Ref {
			most = max(most, p.statsOf(side.Column).distinct)
		}
	}
	if most == 0 {
		return guessEqual
	}
	return 1 / max(most, 1)
}
