package accumulate

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function/arith"
)

// FloatSum adds floats one after another, in the precision of its result.
type FloatSum struct {
	result column.Type
	sums   []float64
	seen   []bool
	rows   rows
}

// NewFloatSum returns the state of a sum of floats.
func NewFloatSum(_ []column.Type, result column.Type) *FloatSum { return &FloatSum{result: result} }

// Resize adds empty groups. Their sum is minus zero, which changes no float that it is added to.
func (s *FloatSum) Resize(n int) {
	old := len(s.sums)
	s.sums, s.seen = grown(s.sums, n), grown(s.seen, n)
	for i := old; i < n; i++ {
		s.sums[i] = math.Copysign(0, -1)
	}
}

// Clear drops all groups.
func (s *FloatSum) Clear() { s.sums, s.seen = s.sums[:0], s.seen[:0] }

// Size returns the bytes in use.
func (s *FloatSum) Size() int { return 9 * len(s.sums) }

// Add adds each row to its group.
func (s *FloatSum) Add(groups []int32, args []*column.Vector) error {
	groups, v := s.rows.withoutNulls(groups, args[0])
	sums, seen, narrow := s.sums, s.seen, s.result.Kind == column.Float4
	for i, x := range v.Floats()[:len(groups)] {
		g := groups[i]
		sum := sums[g] + x
		if narrow {
			sum = float64(float32(sum))
		}
		if !arith.IsFinite(sum) && arith.IsFinite(x) && arith.IsFinite(sums[g]) {
			return arith.ErrFloatOverflow
		}
		sums[g], seen[g] = sum, true
	}
	return nil
}

// AddRuns adds each run to its group. It keeps the sum of a single run in a register.
func (s *FloatSum) AddRuns(first int, ends []int32, args []*column.Vector) error {
	if v := args[0]; len(ends) == 1 && v.Nulls == nil && s.result.Kind == column.Float8 {
		sum := s.sums[first]
		for _, x := range v.Floats() {
			sum += x
		}
		if arith.IsFinite(sum) { // and so it was all along
			s.sums[first], s.seen[first] = sum, true
			return nil
		}
	}
	return s.Add(s.rows.expand(first, ends), args)
}

// Results gives the sums.
func (s *FloatSum) Results(from, to int, out *column.Vector) error {
	out.Reset(s.result, to-from)
	copy(out.Floats(), s.sums[from:to])
	nullUnless(s.seen[from:to], out)
	return nil
}
