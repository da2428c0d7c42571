package accumulate

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/arith"
)

// Moments summarizes floats for their variance by the method of Youngs and Cramer,
// which loses less precision than a sum of squares. Between the steps of an
// aggregate it travels as an array of its three fields.
type Moments struct {
	count, sum float64
	spread     float64 // the sum of squared distances from the mean
}

// NewMoments returns the state that summarizes floats.
func NewMoments(_ []column.Type, result column.Type) *Fold[Moments] {
	return newMomentsFold(result, func(states []seen[Moments], groups []int32, v *column.Vector) error {
		for i, x := range v.Floats()[:len(groups)] {
			s := &states[groups[i]]
			s.ok = true
			if !s.state.add(x) {
				return arith.ErrFloatOverflow
			}
		}
		return nil
	})
}

// NewMomentsMerger returns the state that summarizes summaries.
func NewMomentsMerger(_ []column.Type, result column.Type) *Fold[Moments] {
	return newMomentsFold(result, func(states []seen[Moments], groups []int32, v *column.Vector) error {
		for i, g := range groups {
			s := &states[g]
			s.ok = true
			if !s.state.merge(readMoments(v.Bytes(i))) {
				return arith.ErrFloatOverflow
			}
		}
		return nil
	})
}

func newMomentsFold(result column.Type, add func([]seen[Moments], []int32, *column.Vector) error) *Fold[Moments] {
	return &Fold[Moments]{result: result, add: add, put: func(m Moments, out *column.Vector, row int) {
		putFields(out, row, m.count, m.sum, m.spread)
	}}
}

// putFields makes a row the array of a summary's fields, and field reads one of them.
func putFields(out *column.Vector, row int, fields ...float64) {
	start := len(out.Data)
	for _, f := range fields {
		out.Data = column.AppendWordElement(out.Data, int64(math.Float64bits(f)))
	}
	out.SetTail(row, start)
}

func field(array []byte, i int) float64 {
	return math.Float64frombits(uint64(column.WordElement(array, i)))
}

func readMoments(array []byte) Moments {
	return Moments{field(array, 0), field(array, 1), field(array, 2)}
}

// add reports false if finite values overflowed.
func (m *Moments) add(x float64) bool {
	before, count, sum := m.sum, m.count+1, m.sum+x
	m.count, m.sum = count, sum
	if count > 1 {
		distance := float64(x*count) - sum
		m.spread += distance * distance / (count * (count - 1))
	}
	return arith.IsFinite(sum+m.spread) || m.spreadNaN(before, x)
}

// merge reports false if finite values overflowed.
func (m *Moments) merge(other Moments) bool {
	before := *m
	if before.count == 0 {
		*m = other
		return true
	}
	m.count, m.sum = m.count+other.count, m.sum+other.sum
	distance := before.sum/before.count - other.sum/other.count
	m.spread += other.spread + before.count*other.count*distance*distance/m.count
	return arith.IsFinite(m.sum+m.spread) || m.spreadNaN(before.sum, other.sum)
}

// spreadNaN makes the spread NaN once a value is not finite. It reports false if
// the two sums that were just combined were finite.
func (m *Moments) spreadNaN(a, b float64) bool {
	if arith.IsFinite(m.sum) && arith.IsFinite(m.spread) {
		return true
	}
	m.spread = math.NaN()
	return !arith.IsFinite(a) || !arith.IsFinite(b)
}
