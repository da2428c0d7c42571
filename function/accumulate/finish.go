package accumulate

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function/arith"
)

// The kernels here finish an aggregate from its parts. They see nulls, and expect
// a count of zero wherever a sum is null.

// ExactMean is avg from an exact sum and a count.
func ExactMean(args []*column.Vector, out *column.Vector) error {
	var empty []bool
	if counts := args[1]; counts.Nulls != nil || slices.Contains(counts.Words, 0) {
		empty = make([]bool, counts.Len())
		for i, count := range counts.Words {
			empty[i] = count == 0 || counts.IsNull(i)
		}
	}
	return arith.DivideWhere(args[0], args[1], empty, out)
}

// FloatMean is avg from a sum of floats and a count.
func FloatMean(args []*column.Vector, out *column.Vector) error {
	return eachGroup(args[1], 0, out, func(i int, count int64) error {
		out.Words[i] = 0
		if args[0].Floats()[i] != 0 { // PostgreSQL's mean of -0 is 0
			out.Floats()[i] = args[0].Floats()[i] / float64(count)
		}
		return nil
	})
}

// IntervalMean is avg from a sum of intervals and a count.
func IntervalMean(args []*column.Vector, out *column.Vector) error {
	return eachGroup(args[1], 0, out, func(i int, count int64) error {
		mean, err := datetime.DecodeInterval(args[0].Bytes(i)).Divide(float64(count))
		putInterval(mean, out, i)
		return err
	})
}

// eachGroup calls set for the groups with more than few rows, and makes the rest null.
func eachGroup(counts *column.Vector, few int64, out *column.Vector, set func(i int, count int64) error) error {
	for i, count := range counts.Words {
		if count <= few || counts.IsNull(i) {
			out.SetNull(i)
		} else if err := set(i, count); err != nil {
			return err
		}
	}
	return nil
}

// Dispersion is one of the measures of how far values lie from their mean.
type Dispersion struct {
	// Sample divides by one less than the count.
	Sample bool
	// Root gives the standard deviation, and not the variance.
	Root bool
}

// Exact finishes from an exact sum, a count and a sum of squares.
func (d Dispersion) Exact(args []*column.Vector, out *column.Vector) error {
	return eachGroup(args[1], simd.Bit(d.Sample), out, func(i int, count int64) error {
		result, err := d.exact(args[0].Numeric(i), count, args[2].Numeric(i))
		out.SetNumeric(i, result)
		return err
	})
}

func (d Dispersion) exact(sum decimal.Decimal, count int64, squares decimal.Decimal) (decimal.Decimal, error) {
	n := decimal.FromInt64(count)
	numerator := n.Mul(squares).Sub(sum.Mul(sum))
	if numerator.Sign() <= 0 {
		return decimal.Decimal{}, nil
	}
	variance, err := numerator.Div(n.Mul(decimal.FromInt64(count - simd.Bit(d.Sample))))
	if err != nil || !d.Root {
		return variance, err
	}
	return variance.SqrtAt(variance.Scale())
}

// Float finishes from Moments.
func (d Dispersion) Float(args []*column.Vector, out *column.Vector) error {
	lost := float64(simd.Bit(d.Sample))
	for i := range out.Words {
		var m Moments
		if !args[0].IsNull(i) {
			m = readMoments(args[0].Bytes(i))
		}
		switch variance := m.spread / (m.count - lost); {
		case m.count <= lost:
			out.SetNull(i)
		case d.Root:
			out.Floats()[i] = math.Sqrt(variance)
		default:
			out.Floats()[i] = variance
		}
	}
	return nil
}
