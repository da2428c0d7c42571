package arith

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
)

// DivideNumerics is /.
func DivideNumerics(args []*column.Vector, out *column.Vector) error {
	return DivideWhere(args[0], args[1], nil, out)
}

// DivideWhere is DivideNumerics, but gives null for the rows that are flagged in nulls, if that is set.
func DivideWhere(a, b *column.Vector, nulls []bool, out *column.Vector) error {
	blocks := blockPairs.Get().(*[2]decimal.Block)
	defer blockPairs.Put(blocks)
	var spare [2][decimal.BlockRows]int64
	err := eachBlock(out, func(from int) *decimal.Block {
		if a.Spans || b.Spans {
			return nil
		}
		to := min(from+decimal.BlockRows, out.Len())
		dividends, divisors := a.Words[from:to], b.Words[from:to]
		if nulls != nil {
			dividends = fillGaps(spare[0][:], dividends, nulls[from:to])
			divisors = fillGaps(spare[1][:], divisors, nulls[from:to])
		}
		if !blocks[0].Divide(dividends, a.Scale, divisors, b.Scale) {
			return nil
		}
		return &blocks[0]
	}, func(i int) (decimal.Decimal, error) {
		if nulls != nil && nulls[i] {
			return decimal.Decimal{}, nil
		}
		return a.Numeric(i).Div(b.Numeric(i))
	})
	for i, null := range nulls {
		if null {
			out.SetNull(i)
		}
	}
	return err
}

// fillGaps copies words, with a neighbour in place of each null, whose result will suit the others.
func fillGaps(dst, words []int64, nulls []bool) []int64 {
	last := words[max(slices.Index(nulls, false), 0)]
	for i, w := range words {
		last = w ^ (w^last)&-simd.Bit(nulls[i])
		dst[i] = last
	}
	return dst[:len(words)]
}

// ModNumerics is %.
func ModNumerics(args []*column.Vector, out *column.Vector) error {
	a, b, ok := Align(args[0], args[1], out.Words)
	if !ok || slices.Contains(b, 0) {
		return OnNumericPair(decimal.Decimal.Mod)(args, out)
	}
	for i := range out.Words {
		out.Words[i] = a[i] % b[i]
	}
	out.SetScale(max(args[0].Scale, args[1].Scale))
	return nil
}

// Halfway is a way to round for DivideToRound alone. It puts an inexact result in the middle of
// its neighbours, so that it compares with any value of the scale as the quotient does.
const Halfway = decimal.Ceiling + 1

// DivideToRound returns a kernel whose results round to the scale as those of / do.
//
// It rounds N/D at once, where N and D are integers and the unit is the scale's. That
// quotient is a multiple of a half, or at least 1/2D from one. The quotient of / has 17 digits
// or more, so while N is under 10^15 it is exact in the first case, and nearer than that in the second.
func DivideToRound(scale int, mode decimal.Rounding) Kernel {
	const safeDigits = 15
	return func(args []*column.Vector, out *column.Vector) error {
		a, b := args[0], args[1]
		shift := scale + int(b.Scale) - int(a.Scale)
		up, down := max(shift, 0), max(-shift, 0)
		if a.Spans || b.Spans || max(up, down, int(a.Scale), int(b.Scale)) > safeDigits ||
			!haveDigits(a.Words, safeDigits-up) || !haveDigits(b.Words, column.MaxWordDigits-down) {
			return DivideNumerics(args, out)
		}
		aFactor, _ := decimal.Pow10(up)
		bFactor, _ := decimal.Pow10(down)
		out.SetScale(int16(scale) + int16(simd.Bit(mode == Halfway)))
		dst, dividends, divisors := wordPair(args, out)
		for i := range dst {
			if divisors[i] == 0 {
				return decimal.ErrDivisionByZero
			}
			dst[i] = roundedQuotient(dividends[i]*aFactor, divisors[i]*bFactor, mode)
		}
		return nil
	}
}

func roundedQuotient(n, d int64, mode decimal.Rounding) int64 {
	q, r, negative := n/d, n%d, (n^d)>>63
	switch mode {
	case decimal.HalfAway:
		return q + simd.Bit(2*max(r, -r) >= max(d, -d))*(negative|1)
	case decimal.Floor:
		return q - simd.Bit(r != 0)&negative
	case decimal.Ceiling:
		return q + simd.Bit(r != 0)&^negative
	case Halfway:
		return 10*q + 5*simd.Bit(r != 0)*(negative|1)
	}
	return q
}
