package compare

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/function/arith"
)

// Extreme returns a kernel, for one goroutine, that is greatest for a direction of
// 1 and least for -1. It skips nulls, and takes the first of equal values.
func Extreme(direction int) arith.Kernel {
	return (&extreme{direction: direction}).run
}

type extreme struct {
	direction int
	numeric   bool // numerics of different types have different keys, so they go by value
	keys      []*column.Vector
	scratch   []column.Vector
	pool      column.Vector
	places    []int32
}

func (e *extreme) run(args []*column.Vector, out *column.Vector) error {
	if e.runOnWords(args, out) || e.runOnScales(args, out) {
		return nil
	}
	if len(e.keys) != len(args) {
		e.keys, e.scratch = make([]*column.Vector, len(args)), make([]column.Vector, len(args))
	}
	e.numeric = out.Type.Bare() == column.Numeric.Type()
	for j, arg := range args {
		e.keys[j] = arg
		if !e.numeric {
			e.keys[j] = column.Key(arg, &e.scratch[j])
		}
	}
	for i := range out.Words {
		switch j := e.winner(i); {
		case j < 0:
			out.SetNull(i)
		case e.numeric:
			out.SetNumeric(i, args[j].Numeric(i))
		case out.Spans:
			out.SetBytes(i, args[j].Bytes(i))
		default:
			out.Words[i] = args[j].Words[i]
		}
	}
	return nil
}

// runOnWords applies if all arguments are words that compare as integers do.
func (e *extreme) runOnWords(args []*column.Vector, out *column.Vector) bool {
	if out.Type.InWords() && !out.Type.IsOrdinal() ||
		slices.ContainsFunc(args, func(v *column.Vector) bool { return v.Spans || v.Scale != args[0].Scale }) {
		return false
	}
	best, flip := out.Words, int64(e.direction>>1) // inverting the bits reverses the order
	for i := range best {
		best[i] = math.MinInt64 ^ flip
	}
	for _, arg := range args {
		if arg.Nulls == nil {
			for i, w := range arg.Words[:len(best)] {
				best[i] = max(best[i]^flip, w^flip) ^ flip
			}
			continue
		}
		for i, w := range arg.Words[:len(best)] {
			w ^= (w ^ best[i]) & -simd.Bit(arg.Nulls[i])
			best[i] = max(best[i]^flip, w^flip) ^ flip
		}
	}
	out.SetScale(args[0].Scale)
	markAllNull(args, out)
	return true
}

// markAllNull makes null the rows that are so in every argument.
func markAllNull(args []*column.Vector, out *column.Vector) {
	if slices.ContainsFunc(args, func(v *column.Vector) bool { return v.Nulls == nil }) {
		return
	}
	nulls := out.EnsureNulls()
	copy(nulls, args[0].Nulls)
	for _, arg := range args[1:] {
		for i, null := range arg.Nulls[:len(nulls)] {
			nulls[i] = simd.Bit(nulls[i])&simd.Bit(null) != 0
		}
	}
	for i, null := range nulls { // or the word left there would overflow later arithmetic
		out.Words[i] &= simd.Bit(null) - 1
	}
}

// runOnScales applies to two numerics that are words of different scales.
func (e *extreme) runOnScales(args []*column.Vector, out *column.Vector) bool {
	if len(args) != 2 || out.Type.Bare() != column.Numeric.Type() {
		return false
	}
	a, b, ok := arith.Align(args[0], args[1], out.Words)
	if !ok {
		return false
	}
	second, n := out.Words, out.Len()
	simd.CompareWords(second, b, a, 1<<(1+e.direction))
	e.pool.Reset(out.Type, 0)
	e.pool.Append(args[0])
	e.pool.Append(args[1])
	e.places = column.Resize(e.places, n)
	for i, null := range args[1].Nulls {
		second[i] &^= simd.Bit(null)
	}
	for i, null := range args[0].Nulls {
		second[i] |= simd.Bit(null)
	}
	for i, wins := range second {
		e.places[i] = int32(i + n&-int(wins))
	}
	out.Gather(&e.pool, e.places)
	return true
}

// winner returns which argument gives a row its value, or -1 if all are null.
func (e *extreme) winner(row int) int {
	best := -1
	for j, key := range e.keys {
		if !key.IsNull(row) && (best < 0 || e.order(key, e.keys[best], row) == e.direction) {
			best = j
		}
	}
	return best
}

func (e *extreme) order(a, b *column.Vector, row int) int {
	if e.numeric {
		return a.Numeric(row).Cmp(b.Numeric(row))
	}
	return column.CompareKeys(a, row, b, row)
}
