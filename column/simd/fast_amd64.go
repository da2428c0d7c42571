package simd

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Each function here gives the vector code the whole blocks at the start of a
// kernel's input, and returns how many rows that was.

var (
	useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT && cpu.X86.HasBMI1
	// Processors without VBMI2 slow down under AVX-512.
	useAVX512 = useAVX2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI2
)

// blocks returns how many blocks of the size the vector code can do of n rows.
func blocks(n, size int) int {
	if !useAVX2 {
		return 0
	}
	return n / size
}

func firstByte[T Packed](values []T) *byte { return (*byte)(unsafe.Pointer(&values[0])) }

// bitPositions lists the set bits of each byte.
var bitPositions = func() (table [256][8]byte) {
	for b := range table {
		for i, rest := 0, uint8(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[b][i] = byte(bits.TrailingZeros8(rest))
		}
	}
	return table
}()

var counting = func() (numbers [64]byte) {
	for i := range numbers {
		numbers[i] = byte(i)
	}
	return numbers
}()

// maskToRowsFast does all or nothing. It declines a mask with so few bits that visiting them is faster.
func maskToRowsFast(dst []int32, mask []uint64) bool {
	switch {
	case !useAVX2 || len(dst) <= len(mask)/8:
		return false
	case useAVX512:
		maskToRowsAVX512(&dst[0], &mask[0], len(mask), &counting)
	case len(dst) <= 4*len(mask):
		sparseMaskToRowsAVX2(&dst[0], &mask[0], len(mask))
	default:
		maskToRowsAVX2(&dst[0], &mask[0], len(mask), &bitPositions)
	}
	return true
}

func trueRowsFast(dst []int32, words []int64) (done, n int) {
	count := blocks(len(words), 8)
	if count == 0 {
		return 0, 0
	}
	return 8 * count, trueRowsAVX2(&dst[0], &words[0], count, &bitPositions)
}

func andBetweenFast[T Packed](mask []uint64, values []T, low, width T) int {
	n := blocks(len(values), 64)
	if n == 0 {
		return 0
	}
	sign := ^(^T(0) >> 1) // AVX2 compares signed lanes only
	bias, limit := uint64(sign-low), uint64(width^sign)
	betweens[Bit(useAVX512)][bits.TrailingZeros(uint(unsafe.Sizeof(low)))](&mask[0], firstByte(values), n, bias, limit)
	return 64 * n
}

var betweens = [2][4]func(mask *uint64, values *byte, blocks int, bias, limit uint64){
	{between8AVX2, between16AVX2, between32AVX2, between64AVX2},
	{between8AVX512, between16AVX512, between32AVX512, between64AVX2},
}

func andMemberFast[T Packed](mask []uint64, values []T, offset int64, set []uint64) int {
	// Gathering for eight rows takes about as long as visiting one set bit.
	const gatherGain = 8
	n, size := blocks(len(values), 64), unsafe.Sizeof(T(0))
	switch {
	case n == 0 || size == 8 || len(set) > math.MaxUint32/64 || offset < -math.MaxUint32:
		return 0
	case size == 1:
		var window [4]uint64
		fillWindow(window[:], set, offset)
		member8AVX2(&mask[0], firstByte(values), n, &window)
		return 64 * n
	}
	low, high := max(0, -offset), min(math.MaxUint32, 64*int64(len(set))-1-offset)
	var window [16]uint64
	switch {
	case useAVX512 && size == 2 && low <= high && high-low < 64*int64(len(window)) &&
		low+64*int64(len(window)) <= math.MaxUint16:
		fillWindow(window[:], set, offset+low)
		member16AVX512(&mask[0], firstByte(values), n, &window, uint64(low))
	case low > high || gatherGain*CountMask(mask) < len(values):
		return 0
	case size == 2:
		member16AVX2(&mask[0], firstByte(values), n, &set[0], uint64(offset), uint64(low), uint64(high-low))
	default:
		member32AVX2(&mask[0], firstByte(values), n, &set[0], uint64(offset), uint64(low), uint64(high-low))
	}
	return 64 * n
}

// fillWindow copies the bits of set that start at offset.
func fillWindow(window, set []uint64, offset int64) {
	word := func(i int64) uint64 {
		if i < 0 || i >= int64(len(set)) {
			return 0
		}
		return set[i]
	}
	for i := range window {
		at, shift := offset>>6+int64(i), offset&63
		window[i] = word(at)>>shift | word(at+1)<<(64-shift)
	}
}

func widenFast[T Packed](dst []int64, values []T, base int64) int {
	n := blocks(len(values), 16)
	if n == 0 {
		return 0
	}
	switch unsafe.Sizeof(T(0)) {
	case 1:
		widen8AVX2(&dst[0], firstByte(values), n, base)
	case 2:
		widen16AVX2(&dst[0], firstByte(values), n, base)
	case 4:
		widen32AVX2(&dst[0], firstByte(values), n, base)
	default:
		widen64AVX2(&dst[0], firstByte(values), n, base)
	}
	return 16 * n
}

func compareFast(dst, a, b []int64, outcomes uint8) int {
	n := blocks(len(dst), 8)
	if n > 0 {
		less, equal, greater := uint64(outcomes&1), uint64(outcomes>>1&1), uint64(outcomes>>2&1)
		compareAVX2(&dst[0], &a[0], &b[0], n, equal, less^equal, greater^equal)
	}
	return 8 * n
}

func addFast(dst, a, b []int64) (done int, signs int64) {
	n := blocks(len(dst), 8)
	if n > 0 {
		signs = addAVX2(&dst[0], &a[0], &b[0], n)
	}
	return 8 * n, signs
}

func subtractFast(dst, a, b []int64) (done int, signs int64) {
	n := blocks(len(dst), 8)
	if n > 0 {
		signs = subtractAVX2(&dst[0], &a[0], &b[0], n)
	}
	return 8 * n, signs
}

func multiplyFast(dst, a, b []int64) int {
	n := blocks(len(dst), 8)
	if n > 0 {
		n -= multiplyAVX2(&dst[0], &a[0], &b[0], n)
	}
	return 8 * n
}

func multiplyByFast(dst, a []int64, factor int64) int {
	n := blocks(len(dst), 8)
	if n > 0 {
		n -= multiplyByAVX2(&dst[0], &a[0], factor, n)
	}
	return 8 * n
}

func minMaxFast(words []int64, least, greatest int64) (int, int64, int64) {
	n := blocks(len(words), 8)
	if n > 0 {
		var lows, highs [8]int64
		minMaxAVX2(&words[0], n, &lows, &highs)
		least, greatest = min(least, slices.Min(lows[:])), max(greatest, slices.Max(highs[:]))
	}
	return 8 * n, least, greatest
}

func sumFast(words []int64) (done int, high int64, low uint64) {
	n := blocks(min(len(words), math.MaxInt32), 8) // so that the sums of halves fit
	if n == 0 {
		return 0, 0, 0
	}
	var wrapped, uppers [4]uint64
	sumAVX2(&words[0], n, &wrapped, &uppers)
	low = wrapped[0] + wrapped[1] + wrapped[2] + wrapped[3]
	upper := int64(uppers[0]+uppers[1]+uppers[2]+uppers[3]) - int64(8*n)<<31
	// The lower halves add less than 2^64 to upper * 2^32, so they carry once at most.
	return 8 * n, upper>>32 + Bit(low < uint64(upper)<<32), low
}

func orFieldFast(dst, words []int64, low int64, shift uint) int {
	n := blocks(len(dst), 8)
	if n > 0 {
		orFieldAVX2(&dst[0], &words[0], n, low, int64(shift))
	}
	return 8 * n
}

func orFlippedFast(dst, words []int64, nulls []bool, flip int64) int {
	n := blocks(len(dst), 8)
	if n > 0 && nulls == nil {
		orFlippedAVX2(&dst[0], &words[0], n, flip)
	} else if n > 0 {
		orFlippedUnlessNullAVX2(&dst[0], &words[0], &nulls[0], n, flip)
	}
	return 8 * n
}

func sumFourGroupsFast(groups []int32, words []int64, first int32, bias int64) (done int, sums [4]int64, biased int64) {
	n := blocks(len(groups), 8)
	var lanes [5][8]int64
	switch {
	case n == 0:
	case useAVX512:
		sumFourGroupsAVX512(&groups[0], &words[0], n, int64(first), bias, &lanes)
	default:
		sumFourGroupsAVX2(&groups[0], &words[0], 2*n, int64(first), bias, &lanes)
	}
	for lane, bits := range lanes[4] {
		for i := range sums {
			sums[i] += lanes[i][lane]
		}
		biased |= bits
	}
	return 8 * n, sums, biased
}

// indexFast returns where the needle is, or else how many starts it has ruled out.
func indexFast(haystack, needle []byte) (at int, found bool) {
	const blockStarts = 32
	last := len(needle) - 1
	if last < 1 || len(haystack) < len(needle) {
		return 0, false
	}
	// Repetitive text makes many false candidates, and bytes.Index copes better with that.
	total := blocks(len(haystack)-last, blockStarts)
	for block, misses := 0, 0; block < total && misses*len(needle) < 1024+4*at; block++ {
		left, candidates := findCandidateAVX2(&haystack[at], total-block, &needle[0], last/2, last)
		block = total - left
		for at = block * blockStarts; candidates != 0; candidates &= candidates - 1 {
			if start := at + bits.TrailingZeros64(candidates); bytes.HasPrefix(haystack[start:], needle) {
				return start, true
			}
			misses++
		}
		at = min(block+1, total) * blockStarts
	}
	return at, false
}

func byteMaskFast(mask []uint64, data []byte, a, b, c, d byte) int {
	n := blocks(len(data), 64)
	if n > 0 {
		byteMaskAVX2(&mask[0], &data[0], n, uint64(a), uint64(b), uint64(c), uint64(d))
	}
	return 64 * n
}

// markEndsFast does nothing if it meets an irregular byte.
func (r *Records) markEndsFast(mask []uint64, data []byte) int {
	n := blocks(len(data), 64)
	if n == 0 || !cpu.X86.HasPCLMULQDQ {
		return 0
	}
	before := *r
	var irregular uint64
	if useAVX512 {
		irregular = recordEndsAVX512(&r.delimiter, &mask[0], &data[0], n)
	} else {
		irregular = recordEndsAVX2(&r.delimiter, &mask[0], &data[0], n)
	}
	if irregular != 0 || r.NoQuotes && r.quotes != 0 || r.NoReturns && r.returns != 0 ||
		r.NeedsReturns && r.returns != r.Breaks {
		*r = before
		return 0
	}
	return 64 * n
}

// textFaultsFast judges the bytes from textContext up to end.
func textFaultsFast(data []byte) (end int, ok bool) {
	n := blocks(len(data)-textContext, 32)
	if n <= 0 {
		return 0, true
	}
	return textContext + 32*n, textFaultsAVX2(&data[textContext], n, &pairFaults) == 0
}
