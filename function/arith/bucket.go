package arith

import (
	"cmp"
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// FloatBucket is width_bucket(x, from, to, count) for floats.
func FloatBucket(args []*column.Vector, out *column.Vector) error {
	for i, count := range args[3].Words {
		x, from, to := args[0].Floats()[i], args[1].Floats()[i], args[2].Floats()[i]
		direction := cmp.Compare(to, from)
		anyNaN := math.IsNaN(x) || math.IsNaN(from) || math.IsNaN(to)
		if err := checkBuckets(count, anyNaN, IsFinite(from) && IsFinite(to), direction); err != nil {
			return err
		}
		switch {
		case cmp.Compare(from, x) == direction:
			out.Words[i] = 0
		case cmp.Compare(to, x) != direction:
			out.Words[i] = count + 1
		default:
			if !IsFinite(to - from) {
				x, from, to = x/2, from/2, to/2
			}
			out.Words[i] = min(int64(float64(count)*((x-from)/(to-from)))+1, count)
		}
	}
	return checkRange(out, false)
}

// NumericBucket is width_bucket(x, from, to, count) for numerics.
func NumericBucket(args []*column.Vector, out *column.Vector) error {
	for i, count := range args[3].Words {
		x, from, to := args[0].Numeric(i), args[1].Numeric(i), args[2].Numeric(i)
		direction := to.Cmp(from)
		if err := checkBuckets(count, x.IsNaN() || from.IsNaN() || to.IsNaN(), from.IsFinite() && to.IsFinite(),
			direction); err != nil {
			return err
		}
		switch {
		case from.Cmp(x) == direction:
			out.Words[i] = 0
		case to.Cmp(x) != direction:
			out.Words[i] = count + 1
		default:
			before, err := Quotient(x.Sub(from).Mul(decimal.FromInt64(count)), to.Sub(from))
			if err != nil {
				return err
			}
			n, _ := before.Int64()
			out.Words[i] = n + 1
		}
	}
	return checkRange(out, false)
}

func checkBuckets(count int64, anyNaN, finiteBounds bool, direction int) error {
	var message string
	switch {
	case count <= 0:
		message = "count must be greater than zero"
	case anyNaN:
		message = "operand, lower bound, and upper bound cannot be NaN"
	case !finiteBounds:
		message = "lower and upper bounds must be finite"
	case direction == 0:
		message = "lower bound cannot equal upper bound"
	default:
		return nil
	}
	return sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "%s", message)
}
