package arith

import (
	cryptorand "crypto/rand"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var errBoundsReversed = sqlerr.New(sqlerr.InvalidParameterValue, "lower bound must be less than or equal to upper bound")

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
			return errBoundsReversed
		case choices == 0:
			dst[i] = int64(rand.Uint64())
		default:
			dst[i] = low[i] + int64(rand.Uint64N(choices))
		}
	}
	return nil
}

// RandomNormal is random_normal([mean [, deviation]]).
func RandomNormal(args []*column.Vector, out *column.Vector) error {
	for i, dst := 0, out.Floats(); i < len(dst); i++ {
		if dst[i] = rand.NormFloat64(); len(args) > 1 {
			dst[i] *= args[1].Floats()[i]
		}
		if len(args) > 0 {
			dst[i] += args[0].Floats()[i]
		}
	}
	return nil
}

// RandomBetween is random(low, high) for numerics, at the greater of their scales.
func RandomBetween(low, high decimal.Decimal) (decimal.Decimal, error) {
	switch {
	case !low.IsFinite() || !high.IsFinite():
		return low, sqlerr.New(sqlerr.InvalidParameterValue, "bounds must be finite numbers")
	case low.Cmp(high) > 0:
		return low, errBoundsReversed
	}
	width := high.Sub(low)
	if steps, ok := width.Scaled(); ok {
		return low.Add(decimal.FromScaled(int64(rand.Uint64N(uint64(steps)+1)), int16(width.Scale()))), nil
	}
	steps, _ := new(big.Int).SetString(strings.Replace(width.String(), ".", "", 1), 10)
	chosen, err := cryptorand.Int(cryptorand.Reader, steps.Add(steps, big.NewInt(1)))
	if err != nil {
		return low, err
	}
	distance, err := decimal.Parse(chosen.String() + "e-" + strconv.Itoa(width.Scale()))
	return low.Add(distance), err
}
