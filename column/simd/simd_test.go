package simd

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// trials checks a property on random lengths, with each implementation that the machine has.
func trials(t *testing.T, check func(t *testing.T, r *rand.Rand, n int)) {
	eachImplementation(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			check(t, r, r.IntN(300))
		}
	})
}

func generate[T any](n int, next func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = next()
	}
	return s
}

func maskOf(n int, on func(i int) bool) []uint64 {
	mask := make([]uint64, MaskWords(n))
	for i := range n {
		mask[i/64] |= uint64(Bit(on(i))) << (i % 64)
	}
	return mask
}

func randomMask(r *rand.Rand, n int) []uint64 {
	oneIn := 1 << r.IntN(3) << (6 * r.IntN(4) / 3)
	return maskOf(n, func(int) bool { return r.IntN(oneIn) == 0 })
}

func has(mask []uint64, i int) bool { return mask[i/64]>>(i%64)&1 != 0 }

// randomWords returns words of one magnitude, with a rare value from an edge.
func randomWords(r *rand.Rand, n int) []int64 {
	edges := []int64{
		math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32, math.MinInt32 - 1, math.MaxInt32 + 1, -1,
	}
	shift := []int{0, 2, 31, 32, 62}[r.IntN(5)]
	return generate(n, func() int64 {
		if r.IntN(200) == 0 {
			return edges[r.IntN(len(edges))]
		}
		return int64(r.Uint64()) >> shift
	})
}

func TestMasks(t *testing.T) {
	trials(t, func(t *testing.T, r *rand.Rand, n int) {
		mask, words, want := randomMask(r, n), make([]int64, n), []int32{}
		for i := range n {
			if has(mask, i) {
				words[i], want = 1<<r.IntN(64), append(want, int32(i))
			}
		}
		require.Equal(t, want, MaskToRows([]int32{}, mask))
		require.Equal(t, want, TrueRows([]int32{}, words))
		FillMask(mask, n/2)
		require.Equal(t, maskOf(n, func(i int) bool { return i < n/2 }), mask)
	})
}

func TestPacked(t *testing.T) {
	trials(t, checkPacked[uint8])
	trials(t, checkPacked[uint16])
	trials(t, checkPacked[uint32])
	trials(t, checkPacked[uint64])
}

func checkPacked[T Packed](t *testing.T, r *rand.Rand, n int) {
	origin, spread := T(r.Uint64())*T(r.IntN(2)), r.IntN(64)
	draw := func() T { return origin + T(r.Uint64()>>spread) }
	values, before, low, high := generate(n, draw), randomMask(r, n), draw(), draw()

	mask := slices.Clone(before)
	AndBetween(mask, values, low, high)
	require.Equal(t, maskOf(n, func(i int) bool {
		return has(before, i) && low <= values[i] && values[i] <= high
	}), mask)

	values = generate(n, func() T { return origin + T(r.IntN(1400)) })
	offsets := []int64{r.Int64N(600) - 300 - int64(origin), 0, math.MinInt64, math.MaxInt64, -math.MaxUint32}
	set, offset := generate(r.IntN(9)*(1+r.IntN(3)), r.Uint64), offsets[max(0, r.IntN(12)-7)]
	copy(mask, before)
	AndMember(mask, values, offset, set)
	require.Equal(t, maskOf(n, func(i int) bool {
		at := int64(values[i]) + offset
		return has(before, i) && at >= 0 && at < int64(64*len(set)) && has(set, int(at))
	}), mask)

	base, rows, wide := r.Int64(), MaskToRows(nil, before), make([]int64, n)
	Widen(wide, values, base)
	for i, v := range values {
		require.True(t, wide[i] == base+int64(v))
	}
	WidenRows(wide, values, rows, base)
	for i, row := range rows {
		require.True(t, wide[i] == base+int64(values[row]))
	}
}

func TestArithmetic(t *testing.T) {
	type kernel = func(dst, a, b []int64) bool
	trials(t, func(t *testing.T, r *rand.Rand, n int) {
		a, b := randomWords(r, n), randomWords(r, n)
		check := func(k kernel, exact func(z, x, y *big.Int) *big.Int) {
			dst := slices.Clone(a)
			overflow, want := k(dst, dst, b), false
			for i := range dst {
				z := exact(new(big.Int), big.NewInt(a[i]), big.NewInt(b[i]))
				want = want || !z.IsInt64()
				require.True(t, !z.IsInt64() || z.Int64() == dst[i])
			}
			require.Equal(t, want, overflow)
		}
		check(Add, (*big.Int).Add)
		check(Subtract, (*big.Int).Sub)
		check(Multiply, (*big.Int).Mul)
		factor := randomWords(r, 1)[0]
		b = slices.Repeat([]int64{factor}, n)
		check(func(dst, a, _ []int64) bool { return MultiplyBy(dst, a, factor) }, (*big.Int).Mul)
	})
}

func TestCompareAndSummarize(t *testing.T) {
	trials(t, func(t *testing.T, r *rand.Rand, n int) {
		a, b, got, outcomes := randomWords(r, n+1), randomWords(r, n+1), make([]int64, n+1), uint8(r.IntN(8))
		CompareWords(got, a, b, outcomes)
		total := new(big.Int)
		for i, x := range a {
			want := x < b[i] && outcomes&1 != 0 || x == b[i] && outcomes&2 != 0 || x > b[i] && outcomes&4 != 0
			require.True(t, got[i] == Bit(want))
			total.Add(total, big.NewInt(x))
		}
		least, greatest := MinMax(a)
		require.Equal(t, []int64{slices.Min(a), slices.Max(a)}, []int64{least, greatest})
		high, low := Sum(a)
		sum := new(big.Int).Lsh(big.NewInt(high), 64)
		require.Zero(t, total.Cmp(sum.Add(sum, new(big.Int).SetUint64(low))))
	})
}

func TestMerges(t *testing.T) {
	trials(t, func(t *testing.T, r *rand.Rand, n int) {
		start, words, operand, shift := randomWords(r, n), randomWords(r, n), randomWords(r, 1)[0], r.UintN(64)
		coin := func() bool { return r.IntN(3) == 0 }
		nulls, others, groups := generate(n, coin), generate(n, coin), generate(n, func() int32 { return r.Int32N(9) })
		fields := slices.Clone(start)
		flipped := slices.Clone(start)
		present := slices.Clone(start)
		either := make([]bool, n)
		OrField(fields, words, operand, shift)
		OrFlipped(flipped, words, nil, operand)
		OrFlipped(present, words, nulls, operand)
		OrFlags(either, nulls, others)
		var sums [9]int64
		var biased int64
		for i, w := range words {
			require.True(t, fields[i] == start[i]|(w-operand)<<shift && flipped[i] == start[i]|(w^operand) &&
				either[i] == (nulls[i] || others[i]))
			require.True(t, nulls[i] && present[i] == start[i] || !nulls[i] && present[i] == flipped[i])
			sums[groups[i]], biased = sums[groups[i]]+w, biased|(w+operand)
		}
		gotSums, gotBiased := SumFourGroups(groups, words, 4, operand)
		require.Equal(t, sums[4:8], gotSums[:])
		require.Equal(t, biased, gotBiased)
	})
}

func checkUnpack[T Packed](t *testing.T, r *rand.Rand, n int) {
	width := 1 + r.IntN(40)
	src := generate((n*width+7)/8+UnpackSlack, func() byte { return byte(r.Uint32()) })
	got, want := make([]T, n), make([]T, n)
	for bit := range n * width {
		want[bit/width] |= T(src[bit/8]>>(bit%8)&1) << (bit % width)
	}
	Unpack(got, src, width)
	require.True(t, slices.Equal(want, got), "width %d", width)
	require.Equal(t, slices.Max(append(want, 0)), Greatest(got))
}

func TestUnpack(t *testing.T) {
	trials(t, func(t *testing.T, r *rand.Rand, n int) {
		checkUnpack[uint8](t, r, n)
		checkUnpack[uint16](t, r, n)
		checkUnpack[uint32](t, r, n)
		checkUnpack[uint64](t, r, n)
		from, flags := r.IntN(100), make([]bool, n)
		mask := append(randomMask(r, from+n), 0)
		ClearBitsToFlags(flags, mask, from)
		for i, flag := range flags {
			require.True(t, flag != has(mask, from+i))
		}
	})
}

func TestBytes(t *testing.T) {
	trials(t, func(t *testing.T, r *rand.Rand, n int) {
		letters := 2 + r.IntN(6)
		letter := func() byte { return "a\xffbc\x00def"[r.IntN(letters)] }
		data, needle := generate(8*n, letter), generate(r.IntN(14), letter)
		require.Equal(t, bytes.Index(data, needle), Index(data, needle))
		mask := make([]uint64, MaskWords(n))
		ByteMask(mask, data[:n], 0xff, 'c', 0, 'f')
		require.Equal(t, maskOf(n, func(i int) bool {
			return bytes.IndexByte([]byte("\xffc\x00f"), data[i]) >= 0
		}), mask)
	})
}

func BenchmarkKernels(b *testing.B) {
	const n = 2048
	r := rand.New(rand.NewPCG(3, 4))
	narrow := generate(n, func() uint8 { return uint8(r.Uint32()) })
	wide := generate(n, func() uint32 { return r.Uint32N(200_000) })
	words := generate(n, func() int64 { return r.Int64N(1 << 20) })
	dst := make([]int64, n)
	set := generate(200_000/64, r.Uint64)
	mask, half, rows := make([]uint64, n/64), generate(n/64, r.Uint64), make([]int32, n+8)
	for name, kernel := range map[string]func(){
		"AndBetween8":  func() { FillMask(mask, n); AndBetween(mask, narrow, 3, 99) },
		"AndBetween32": func() { FillMask(mask, n); AndBetween(mask, wide, 3, 99_999) },
		"AndMember8":   func() { FillMask(mask, n); AndMember(mask, narrow, 1, set) },
		"AndMember32":  func() { FillMask(mask, n); AndMember(mask, wide, 1, set) },
		"MaskToRows":   func() { MaskToRows(rows, half) },
		"Widen32":      func() { Widen(dst, wide, 7) },
		"Multiply":     func() { Multiply(dst, words, words) },
		"MinMax":       func() { MinMax(words) },
		"Sum":          func() { Sum(words) },
	} {
		b.Run(name, func(b *testing.B) {
			eachImplementation(b, func(b *testing.B) {
				for b.Loop() {
					kernel()
				}
			})
		})
	}
}
