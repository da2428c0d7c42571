package arith

//go:generate go run ./internal/generate -out avx2_amd64.s -stubs avx2_amd64.go -pkg arith

import (
	"math"

	"github.com/tutti-sql/tutti/column"
)

// routine is vector code for blocks of four rows. It gives NaN for those that it declines.
type routine func(dst, x, y *float64, blocks int)

const blockRows = 4

// routines are nil unless the processor can run them.
type routines struct{ exp, ln, log10, power, sin, cos, atan routine }

// The kernels that have vector code.
var (
	ExpFloats   = vectored(fast.exp, Exp)
	LnFloats    = vectored(fast.ln, Ln)
	Log10Floats = vectored(fast.log10, Log10)
	SinFloats   = vectored(fast.sin, within(-math.MaxFloat64, math.MaxFloat64, Sin))
	CosFloats   = vectored(fast.cos, within(-math.MaxFloat64, math.MaxFloat64, Cos))
)

// vectored returns the kernel of f, which leaves what rows it can to a routine.
func vectored(r routine, f func(float64) (float64, error)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		x := args[0].Floats()
		return r.run(out.Floats(), x, x, func(i int) (float64, error) { return f(x[i]) })
	}
}

// PowerFloats is ^.
func PowerFloats(args []*column.Vector, out *column.Vector) error {
	dst, x, y := floatPair(args, out)
	if args[1].Const && y[0] == 2 {
		return MultiplyFloats([]*column.Vector{args[0], args[0]}, out)
	}
	return fast.power.run(dst, x, y, func(i int) (float64, error) { return Power(x[i], y[i]) })
}

// AtanFloats is atan.
func AtanFloats(args []*column.Vector, out *column.Vector) error {
	dst, x := out.Floats(), args[0].Floats()
	for i := 0; fast.atan != nil && i < len(dst); i++ {
		dst[i] = math.Atan(x[i])
	}
	return fast.atan.run(dst, x, dst, func(i int) (float64, error) { return Atan(x[i]), nil })
}

// run sets dst, which may be y, and asks row for the results that r does not give.
// A last, short block is padded, so that no result depends on its row's place.
func (r routine) run(dst, x, y []float64, row func(i int) (float64, error)) (err error) {
	whole := len(dst) / blockRows * blockRows
	if r != nil && whole > 0 {
		r(&dst[0], &x[0], &y[0], whole/blockRows)
	}
	if r != nil && whole < len(dst) {
		var last [2][blockRows]float64
		copy(last[0][:], x[whole:])
		copy(last[1][:], y[whole:])
		r(&last[1][0], &last[0][0], &last[1][0], 1)
		copy(dst[whole:], last[1][:])
	}
	for i, result := range dst {
		if r == nil || math.IsNaN(result) {
			if dst[i], err = row(i); err != nil {
				return err
			}
		}
	}
	return nil
}

// SqrtFloats is sqrt.
func SqrtFloats(args []*column.Vector, out *column.Vector) (err error) {
	dst := out.Floats()
	for i, x := range args[0].Floats() {
		if dst[i], err = Sqrt(x); err != nil {
			return err
		}
	}
	return nil
}
