package chunk

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
)

var (
	bigint = column.Int8.Type()
	text   = column.Text.Type()
)

// drawVector draws vectors that reach every form, width and coding.
func drawVector(t *rapid.T, types ...column.Type) *column.Vector {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	rows := rapid.SampledFrom([]int{1, 2, 63, 64, 65, 300, 2500}).Draw(t, "rows")
	bits, base := rapid.IntRange(0, 64).Draw(t, "bits"), rapid.Int64().Draw(t, "base")
	runLength := rapid.SampledFrom([]int{1, 3, 40}).Draw(t, "run length")
	v := new(column.Vector)
	v.Reset(rapid.SampledFrom(types).Draw(t, "type"), rows)
	for i := range v.Words {
		v.Words[i] = base + int64(random.Uint64()>>(64-bits))
		if i > 0 && random.IntN(runLength) > 0 {
			v.Words[i] = v.Words[i-1]
		}
	}
	if rapid.Bool().Draw(t, "sorted") {
		slices.Sort(v.Words)
	}
	if v.Type.Kind == column.Numeric {
		v.SetScale(3)
		if rapid.Bool().Draw(t, "spans") {
			v.SpanNumerics()
			start := len(v.Data)
			v.Data = decimal.Infinity(false).Append(v.Data)
			v.SetTail(0, start)
		}
	} else if v.Spans {
		for i, w := range v.Words {
			v.SetText(i, strings.Repeat(fmt.Sprint(uint64(w-base), "\x00"), int(w&3)))
		}
	}
	nulls := rapid.SampledFrom([]float64{0, 0, 0.1, 0.9, 1}).Draw(t, "nulls")
	for i := range rows {
		if random.Float64() < nulls {
			v.SetNull(i)
		}
	}
	return v
}

func valuesOf(v *column.Vector) []column.Value {
	values := make([]column.Value, v.Len())
	for i := range values {
		values[i] = v.Value(i)
		if v.Type.Kind == column.Numeric && !v.IsNull(i) {
			values[i] = column.TextValue(values[i].Numeric().String())
		}
	}
	return values
}

func roundTrip(t require.TestingT, v *column.Vector) (*Chunk, Summary) {
	stored, summary := new(Encoder).Encode(nil, v, nil)
	c, err := Decode(v.Type, stored)
	require.NoError(t, err)
	return c, summary
}

func drawWindow(t *rapid.T, rows int) (from, n int) {
	from = rapid.IntRange(0, rows-1).Draw(t, "from")
	return from, rapid.IntRange(1, rows-from).Draw(t, "n")
}

func TestReadGivesWhatWasEncoded(t *testing.T) {
	var e Encoder // shared, so that one chunk's leftovers would show in the next
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			v := drawVector(t, bigint, text, column.Float8.Type(), column.Numeric.Type())
			stored, _ := e.Encode([]byte("before"), v, new(Counter))
			c, err := Decode(v.Type, stored[len("before"):])
			require.NoError(t, err)
			want, out := valuesOf(v), new(column.Vector)
			c.Read(0, v.Len(), out)
			require.True(t, slices.Equal(want, valuesOf(out)))

			from, n := drawWindow(t, v.Len())
			c.Read(from, n, out)
			require.True(t, slices.Equal(want[from:from+n], valuesOf(out)))
			c.ReadRows(from, []int32{int32(n - 1), 0}, out)
			require.Equal(t, []column.Value{want[from+n-1], want[from]}, valuesOf(out))
		}
	})
}

func TestNumericsOfOneScaleBecomeWords(t *testing.T) {
	for scale, wantSpans := range map[int16]bool{2: false, 3: true} {
		v := column.VectorOf(column.Numeric.Type(), column.Null, column.Value{Word: 150, Scale: 2},
			column.Value{Word: -7, Scale: scale})
		v.SpanNumerics()
		c, _ := roundTrip(t, v)
		var out column.Vector
		c.Read(0, 3, &out)
		require.Equal(t, wantSpans, out.Spans)
		require.Equal(t, valuesOf(v), valuesOf(&out))
	}
}

func TestSummary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawVector(t, bigint)
		var want Summary
		var words []int64
		for _, value := range valuesOf(v) {
			if value.Null {
				want.Nulls++
			} else {
				words = append(words, value.Word)
			}
		}
		if len(words) > 0 {
			want.Min, want.Max, want.Ascending = slices.Min(words), slices.Max(words), want.Nulls == 0 &&
				slices.IsSorted(words)
		}
		_, got := roundTrip(t, v)
		require.Equal(t, want, got)
	})
}

func TestFilters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, _ := roundTrip(t, drawVector(t, bigint, text))
		if c.typ == text && c.Dict() == nil {
			return
		}
		from, n := drawWindow(t, c.Rows())
		var v column.Vector
		c.Read(from, n, &v)
		check := func(filter func(mask []uint64), keeps func(word int64) bool) {
			got, want := make([]uint64, simd.MaskWords(n)), make([]uint64, simd.MaskWords(n))
			simd.FillMask(got, n)
			filter(got)
			for i, word := range v.Words {
				want[i/64] |= uint64(simd.Bit(!v.IsNull(i) && keeps(word))) << (i % 64)
			}
			require.Equal(t, want, got)
		}
		bound := rapid.OneOf(rapid.SampledFrom(v.Words), rapid.Int64())
		low, high := bound.Draw(t, "low"), bound.Draw(t, "high")
		check(func(mask []uint64) {
			c.AndBetween(from, n, low, high, mask)
		}, func(w int64) bool { return low <= w && w <= high })

		base, set := min(low, math.MaxInt64-128), rapid.SliceOfN(rapid.Uint64(), 2, 2).Draw(t, "set")
		check(func(mask []uint64) { c.AndMember(from, n, base, set, mask) }, func(w int64) bool {
			return base <= w && w < base+128 && set[(w-base)/64]>>((w-base)%64)&1 == 1
		})
	})
}

func TestDamageIsReported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawVector(t, bigint, text)
		good, _ := new(Encoder).Encode(nil, v, nil)
		_, err := Decode(v.Type, good[:rapid.IntRange(0, len(good)-1).Draw(t, "length")])
		require.Equal(t, ErrDamaged, err)
		for range 10 {
			bad := slices.Clone(good)
			bad[rapid.IntRange(0, len(bad)-1).Draw(t, "at")] ^= rapid.ByteMin(1).Draw(t, "bits")
			_, err = Decode(v.Type, bad)
			require.Equal(t, ErrDamaged, err)

			// Even with a checksum that agrees, no chunk is given that is unsafe to read.
			body := bad[:len(bad)-checksumBytes]
			if c, err := Decode(v.Type, binary.LittleEndian.AppendUint64(body, xxh3.Hash(body))); err == nil {
				var out column.Vector
				c.Read(0, c.Rows(), &out)
				require.Len(t, valuesOf(&out), c.Rows())
			}
		}
	})
}

func generate(t column.Type, value func(i int) int64) *column.Vector {
	v := new(column.Vector)
	v.Reset(t, MaxRows)
	for i := range v.Words {
		v.Words[i] = value(i)
		if v.Spans {
			v.SetText(i, fmt.Sprint("item ", v.Words[i]))
		}
	}
	return v
}

var forms = []struct {
	name          string
	t             column.Type
	value         func(i int) int64
	storedBits    float64
	inMemoryBytes int
	hasDictionary bool
	distinct      float64
}{
	{"constant", bigint, func(int) int64 { return 1 << 40 }, 0.01, 0, false, 1},
	{"narrow", bigint, func(i int) int64 { return 1<<40 + int64(i*7%50) }, 6.01, 1, false, 50},
	{"ascending", bigint, func(i int) int64 { return int64(3 * i) }, 2.01, 4, false, MaxRows},
	{"runs", bigint, func(i int) int64 { return int64(i / 256 * 77 % 256) }, 0.05, 1, false, 256},
	{"wide", bigint, func(i int) int64 { return int64(mix(uint64(i)) >> 24) }, 40.01, 8, false, MaxRows},
	{"few strings", text, func(i int) int64 { return int64(mix(uint64(i)) % 7) }, 3.02, 1, true, 7},
	{"many strings", text, func(i int) int64 { return int64(mix(uint64(i)) % 3000) }, 14, 3, true, 3000},
	{"unique strings", text, func(i int) int64 { return int64(i) }, 50, 14, false, MaxRows},
}

func TestSizesAndDistinctCounts(t *testing.T) {
	for _, form := range forms {
		t.Run(form.name, func(t *testing.T) {
			var counter Counter
			stored, _ := new(Encoder).Encode(nil, generate(form.t, form.value), &counter)
			require.LessOrEqual(t, 8*float64(len(stored))/MaxRows, form.storedBits)
			c, err := Decode(form.t, stored)
			require.NoError(t, err)
			require.LessOrEqual(t, c.Size(), form.inMemoryBytes*MaxRows+1024)
			require.Equal(t, form.hasDictionary, c.Dict() != nil)
			require.InEpsilon(t, form.distinct, counter.Sketch().Distinct(), 0.1)
		})
	}
}

func TestSketchesMerge(t *testing.T) {
	var a, b, both Counter
	for i, counter := range []*Counter{&a, &b} {
		v := generate(bigint, func(row int) int64 { return int64(row + i*MaxRows/2) })
		new(Encoder).Encode(nil, v, counter)
		new(Encoder).Encode(nil, v, &both)
	}
	require.Equal(t, both.Sketch(), a.Sketch().Union(b.Sketch()))
	require.InEpsilon(t, 1.5*MaxRows, both.Sketch().Distinct(), 0.1)
}

func BenchmarkCodec(b *testing.B) {
	for _, form := range forms {
		v := generate(form.t, form.value)
		var e Encoder
		var counter Counter
		stored, _ := e.Encode(nil, v, nil)
		for name, step := range map[string]func(){
			"encode": func() { stored, _ = e.Encode(stored[:0], v, &counter) },
			"decode": func() { _, _ = Decode(form.t, stored) },
		} {
			b.Run(form.name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					step()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/MaxRows, "ns/value")
			})
		}
	}
}
