package arith

import (
	"math/rand/v2"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Random is random(), from 0 up to but not including 1.
func Random(_ []*column.Vector, out *column.Vector) error {
	dst := out.Floats()
	for i := range dst {
		dst[i] = rand.Float64()
	}
	return nil
}

// RandomInteger is random(low, high), with both ends included.
func RandomInteger(args []*column.Vector, out *column.Vector) error {
	dst, low, high := wordPair(args, out)
	for i := range dst {
		switch choices := uint64(high[i]-low[i]) + 1; {
		case low[i] > high[i]:
			return sqlerr.New(sqlerr.InvalidParameterValue, "lower bound must be less than or equal to upper bound")
		case choices == 0:
			dst[i] = int64(rand.Uint64())
		default:
			dst[i] = low[i] + int64(rand.Uint64N(choices))
		}
	}
	return nil
}
