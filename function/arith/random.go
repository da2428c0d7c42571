package arith

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var errBoundsReversed = sqlerr.New(sqlerr.InvalidParameterValue,
	"lower bound must be less than or equal to upper bound")

// Generator is the state of xoroshiro128**. Its methods are kernels, which draw from it as
// PostgreSQL's functions do, so that a seed gives the same numbers.
type Generator [2]uint64

// NewGenerator returns one with a random seed.
func NewGenerator() Generator { return Generator{rand.Uint64(), rand.Uint64() | 1} }

func (g *Generator) next() uint64 {
	a, mixed := g[0], g[0]^g[1]
	*g = Generator{bits.RotateLeft64(a, 24) ^ mixed ^ mixed<<16, bits.RotateLeft64(mixed, 37)}
	return bits.RotateLeft64(a*5, 7) * 9
}

func (g *Generator) fraction() float64 { return float64(g.next()>>12) / (1 << 52) }

// upTo draws a number from 0 to most.
func (g *Generator) upTo(most uint64) uint64 {
	for most > 0 {
		if n := g.next() >> bits.LeadingZeros64(most); n <= most {
			return n
		}
	}
	return 0
}

// Random is random(), from 0 up to but not including 1.
func (g *Generator) Random(_ []*column.Vector, out *column.Vector) error {
	dst := out.Floats()
	for i := range dst {
		dst[i] = g.fraction()
	}
	return nil
}

// RandomInteger is random(low, high), with both ends included.
func (g *Generator) RandomInteger(args []*column.Vector, out *column.Vector) error {
	dst, low, high := wordPair(args, out)
	for i := range dst {
		if low[i] > high[i] {
			return errBoundsReversed
		}
		dst[i] = low[i] + int64(g.upTo(uint64(high[i]-low[i])))
	}
	return nil
}

// RandomNormal is random_normal([mean [, deviation]]), by the transform of Box and Muller.
func (g *Generator) RandomNormal(args []*column.Vector, out *column.Vector) error {
	for i, dst := 0, out.Floats(); i < len(dst); i++ {
		radius := math.Sqrt(-2 * math.Log(1-g.fraction()))
		dst[i] = radius * math.Sin(2*math.Pi*(1-g.fraction()))
		if len(args) > 1 {
			dst[i] *= args[1].Floats()[i]
		}
		if len(args) > 0 {
			dst[i] += args[0].Floats()[i]
		}
	}
	return nil
}

// RandomNumeric is random(low, high) for numerics, at the greater of their scales.
func (g *Generator) RandomNumeric(args []*column.Vector, out *column.Vector) error {
	return OnNumericPair(g.between)(args, out)
}

// PostgreSQL's numerics have groups of four digits, counted from the point. It draws up to four groups at once.
const (
	groupDigits = 4
	drawDigits  = 4 * groupDigits
)

func (g *Generator) between(low, high decimal.Decimal) (decimal.Decimal, error) {
	switch {
	case !low.IsFinite() || !high.IsFinite():
		return low, sqlerr.New(sqlerr.InvalidParameterValue, "bounds must be finite numbers")
	case low.Cmp(high) > 0:
		return low, errBoundsReversed
	}
	width := high.Sub(low)
	unused := -width.Scale() & (groupDigits - 1) // of the last group's digits
	if steps, ok := width.Scaled(); ok && steps < int64(math.Pow10(drawDigits-unused)) {
		return low.Add(decimal.FromScaled(int64(g.upTo(uint64(steps))), int16(width.Scale()))), nil
	}
	steps := strings.TrimLeft(strings.Replace(width.String(), ".", "", 1), "0")
	if steps == "" {
		return low.Add(width), nil
	}
	steps = strings.Repeat("0", -(len(steps)+unused)&(groupDigits-1)) + steps
	for {
		if drawn := g.digitsLike(steps); drawn <= steps {
			distance, err := decimal.Parse(drawn + "e-" + strconv.Itoa(width.Scale()))
			return low.Add(distance), err
		}
	}
}

// digitsLike draws as many digits as most has, of which the first are no greater than its own.
func (g *Generator) digitsLike(most string) string {
	draw := func(bound string) string {
		n, _ := strconv.ParseUint(bound, 10, 64) // it has at most drawDigits
		drawn := strconv.FormatUint(g.upTo(n), 10)
		return strings.Repeat("0", len(bound)-len(drawn)) + drawn
	}
	var digits strings.Builder
	digits.WriteString(draw(most[:min(len(most), drawDigits)]))
	for len(most)-digits.Len() >= drawDigits {
		groups := draw(strings.Repeat("9", drawDigits))
		for end := drawDigits; end > 0; end -= groupDigits {
			digits.WriteString(groups[end-groupDigits : end])
		}
	}
	for digits.Len() < len(most) {
		digits.WriteString(draw(strings.Repeat("9", min(groupDigits, len(most)-digits.Len()))))
	}
	return digits.String()
}
