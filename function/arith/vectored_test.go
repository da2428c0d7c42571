package arith

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
)

func floatVector(values ...float64) *column.Vector {
	v := new(column.Vector)
	v.Reset(column.Float8.Type(), len(values))
	copy(v.Floats(), values)
	return v
}

// The vector code fuses more of its steps than its Go twin does. That may tip a result
// that lies all but halfway between two floats, and must change nothing else.
func TestVectorCodeAgreesWithGo(t *testing.T) {
	one := func(f func(float64) (float64, error)) func(x, _ float64) (float64, error) {
		return func(x, _ float64) (float64, error) { return f(x) }
	}
	edges := []float64{0, math.Copysign(0, -1), 1, -1, 2, 10, 1000, 0.5, 700, 709.7, 710, -744, -746,
		5e-324, 1e-305, 0x1p43, 1e22,
		math.Pi, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	for name, c := range map[string]struct {
		kernel Kernel
		twin   func(x, y float64) (float64, error)
	}{
		"exp": {ExpFloats, one(Exp)}, "ln": {LnFloats, one(Ln)}, "log10": {Log10Floats, one(Log10)},
		"power": {PowerFloats, Power},
		"sin":   {SinFloats, one(within(-math.MaxFloat64, math.MaxFloat64, Sin))},
		"cos":   {CosFloats, one(within(-math.MaxFloat64, math.MaxFloat64, Cos))},
		"atan":  {AtanFloats, func(x, _ float64) (float64, error) { return Atan(x), nil }},
	} {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			draw := func() float64 {
				return []float64{edges[r.IntN(len(edges))], math.Float64frombits(r.Uint64()), float64(r.IntN(30)),
					r.Float64() * 3, 1 + r.NormFloat64()/1000, r.NormFloat64() * 200, r.Float64() * 1e9}[r.IntN(7)]
			}
			var xs, ys, want []float64
			for range 100_001 {
				x, y := draw(), draw()
				if result, err := c.twin(x, y); err == nil {
					xs, ys, want = append(xs, x), append(ys, y), append(want, result)
				} else if got := c.kernel([]*column.Vector{floatVector(x), floatVector(y)},
					floatVector(0)); !errors.Is(got, err) {
					t.Fatalf("of %v and %v: got %v, want %v", x, y, got, err)
				}
			}
			out, tipped := floatVector(make([]float64, len(xs))...), 0
			require.NoError(t, c.kernel([]*column.Vector{floatVector(xs...), floatVector(ys...)}, out))
			for i, got := range out.Floats() {
				switch distance := out.Words[i] - int64(math.Float64bits(want[i])); {
				case distance == 0, math.IsNaN(got) && math.IsNaN(want[i]):
				case distance == 1, distance == -1:
					tipped++
				default:
					t.Fatalf("of %v and %v: got %v, want %v", xs[i], ys[i], got, want[i])
				}
			}
			require.Less(t, tipped, 20)
		})
	}
}
