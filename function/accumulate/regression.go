package accumulate

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/arith"
)

// Pairs summarizes pairs of floats for a linear regression of Y on X. Between the
// steps of an aggregate it travels as an array of its six numbers.
type Pairs struct {
	x, y  Moments
	cross float64 // the sum of the products of the distances from the means
}

// PairFold is a Fold over the rows in which neither Y nor X is null.
type PairFold struct{ *Fold[Pairs] }

// NewPairs returns the state that summarizes its arguments, Y and X.
func NewPairs(_ []column.Type, result column.Type) PairFold {
	return PairFold{&Fold[Pairs]{result: result, put: putPairs}}
}

// Add adds each row to its group.
func (f PairFold) Add(groups []int32, args []*column.Vector) error {
	ys, xs := args[0].Floats(), args[1].Floats()
	for i, g := range groups {
		if args[0].IsNull(i) || args[1].IsNull(i) {
			continue
		}
		s := &f.states[g]
		s.ok = true
		if !s.state.add(xs[i], ys[i]) {
			return arith.ErrFloatOverflow
		}
	}
	return nil
}

// AddRuns adds each run to its group.
func (f PairFold) AddRuns(first int, ends []int32, args []*column.Vector) error {
	return f.Add(f.rows.expand(first, ends), args)
}

// NewPairsMerger returns the state that summarizes summaries.
func NewPairsMerger(_ []column.Type, result column.Type) *Fold[Pairs] {
	return &Fold[Pairs]{result: result, put: putPairs,
		add: func(states []seen[Pairs], groups []int32, v *column.Vector) error {
			for i, g := range groups {
				s := &states[g]
				s.ok = true
				if !s.state.merge(readPairs(v, i)) {
					return arith.ErrFloatOverflow
				}
			}
			return nil
		}}
}

func putPairs(p Pairs, out *column.Vector, row int) {
	putFields(out, row, p.x.count, p.x.sum, p.x.spread, p.y.sum, p.y.spread, p.cross)
}

func readPairs(v *column.Vector, row int) Pairs {
	array := v.Bytes(row)
	return Pairs{readMoments(array), Moments{field(array, 0), field(array, 3), field(array, 4)}, field(array, 5)}
}

// add reports false if finite values overflowed. It rounds as PostgreSQL's regression
// does, which multiplies by a reciprocal where its variance divides.
func (p *Pairs) add(x, y float64) bool {
	xBefore, yBefore, n := p.x.sum, p.y.sum, p.x.count+1
	p.x.count, p.x.sum, p.y.count, p.y.sum = n, p.x.sum+x, n, p.y.sum+y
	if n > 1 {
		dx, dy, scale := float64(x*n)-p.x.sum, float64(y*n)-p.y.sum, 1/(n*(n-1))
		p.x.spread += float64(dx * dx * scale)
		p.y.spread += float64(dy * dy * scale)
		p.cross += float64(dx * dy * scale)
	}
	return arith.IsFinite(p.x.sum+p.y.sum+(p.x.spread+p.y.spread)) ||
		p.spreadNaN(p.x.spreadNaN(xBefore, x), p.y.spreadNaN(yBefore, y))
}

func (p *Pairs) merge(other Pairs) bool {
	if n, m := p.x.count, other.x.count; n > 0 {
		other.cross += n * m * (p.x.sum/n - other.x.sum/m) * (p.y.sum/n - other.y.sum/m) / (n + m)
	}
	p.cross += other.cross
	return p.spreadNaN(p.x.merge(other.x), p.y.merge(other.y))
}

func (p *Pairs) spreadNaN(xFits, yFits bool) bool {
	if math.IsNaN(p.x.spread) || math.IsNaN(p.y.spread) {
		p.cross = math.NaN()
	}
	return xFits && yFits
}

// Statistic computes one measure of some pairs, or reports that it is undefined.
type Statistic func(p Pairs) (value float64, defined bool)

// Finish is the kernel that takes summaries.
func (s Statistic) Finish(args []*column.Vector, out *column.Vector) error {
	for i := range out.Words {
		defined := !args[0].IsNull(i)
		if defined {
			out.Floats()[i], defined = s(readPairs(args[0], i))
		}
		if !defined {
			out.SetNull(i)
		}
	}
	return nil
}

// CountPairs is regr_count from summaries.
func CountPairs(args []*column.Vector, out *column.Vector) error {
	for i := range out.Words {
		out.Words[i] = 0
		if !args[0].IsNull(i) {
			out.Words[i] = int64(readPairs(args[0], i).x.count)
		}
	}
	return nil
}

// Statistics are the aggregates of pairs that give a float.
var Statistics = []struct {
	Name, Doc string
	Statistic
}{
	{"corr", "Returns the correlation coefficient.", func(p Pairs) (float64, bool) {
		return p.cross / math.Sqrt(p.x.spread*p.y.spread), p.x.spread != 0 && p.y.spread != 0
	}},
	{"covar_pop", "Returns the covariance of a population.", func(p Pairs) (float64, bool) {
		return p.cross / p.x.count, true
	}},
	{"covar_samp", "Returns the covariance of a sample.", func(p Pairs) (float64, bool) {
		return p.cross / (p.x.count - 1), p.x.count > 1
	}},
	{"regr_avgx", "Returns the mean of X.", func(p Pairs) (float64, bool) { return p.x.sum / p.x.count, true }},
	{"regr_avgy", "Returns the mean of Y.", func(p Pairs) (float64, bool) { return p.y.sum / p.x.count, true }},
	{"regr_sxx", "Returns the sum of squares of X.", func(p Pairs) (float64, bool) { return p.x.spread, true }},
	{"regr_syy", "Returns the sum of squares of Y.", func(p Pairs) (float64, bool) { return p.y.spread, true }},
	{"regr_sxy", "Returns the sum of products of X and Y.", func(p Pairs) (float64, bool) { return p.cross, true }},
	{"regr_slope", "Returns the slope of the least-squares line.", func(p Pairs) (float64, bool) {
		return p.cross / p.x.spread, p.x.spread != 0
	}},
	{"regr_intercept", "Returns the intercept of the least-squares line.", func(p Pairs) (float64, bool) {
		return (p.y.sum - p.x.sum*p.cross/p.x.spread) / p.x.count, p.x.spread != 0
	}},
	{"regr_r2", "Returns the square of the correlation coefficient.", func(p Pairs) (float64, bool) {
		if p.y.spread == 0 {
			return 1, p.x.spread != 0
		}
		return p.cross * p.cross / (p.x.spread * p.y.spread), p.x.spread != 0
	}},
}
