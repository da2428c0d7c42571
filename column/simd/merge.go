package simd

import (
	"encoding/binary"
	"unsafe"
)

// OrField sets dst[i] |= (words[i] - low) << shift, for a shift below 64.
func OrField(dst, words []int64, low int64, shift uint) {
	words = words[:len(dst)]
	for i := orFieldFast(dst, words, low, shift); i < len(dst); i++ {
		dst[i] |= (words[i] - low) << (shift & 63)
	}
}

// OrFlipped sets dst[i] |= words[i] ^ flip, except for the rows in nulls, which may be nil.
func OrFlipped(dst, words []int64, nulls []bool, flip int64) {
	words = words[:len(dst)]
	if nulls != nil {
		nulls = nulls[:len(dst)]
	}
	for i := orFlippedFast(dst, words, nulls, flip); i < len(dst); i++ {
		dst[i] |= (words[i] ^ flip) & (Bit(nulls != nil && nulls[i]) - 1)
	}
}

// OrFlags sets dst, which may be a or b, to a || b.
func OrFlags(dst, a, b []bool) {
	to, x, y := flagBytes(dst), flagBytes(a[:len(dst)]), flagBytes(b[:len(dst)])
	for ; len(to) >= 8 && len(x) >= 8 && len(y) >= 8; to, x, y = to[8:], x[8:], y[8:] {
		binary.LittleEndian.PutUint64(to, binary.LittleEndian.Uint64(x)|binary.LittleEndian.Uint64(y))
	}
	for i := range to {
		to[i] = x[i] | y[i]
	}
}

func flagBytes(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))
}

// SumsGroupsQuickly reports whether SumFourGroups beats adding each row to its group's total.
func SumsGroupsQuickly() bool { return useAVX2 }

// SumFourGroups adds up the words of the groups from first to first+3, and lets the sums wrap
// around. It also returns the OR of every word plus the bias, which tells how large they were.
func SumFourGroups(groups []int32, words []int64, first int32, bias int64) (sums [4]int64, biased int64) {
	words = words[:len(groups)]
	done, sums, biased := sumFourGroupsFast(groups, words, first, bias)
	for i := done; i < len(groups); i++ {
		biased |= words[i] + bias
		if uint32(groups[i]-first) < 4 {
			sums[groups[i]-first] += words[i]
		}
	}
	return sums, biased
}
