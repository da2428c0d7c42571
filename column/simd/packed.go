package simd

import "math/bits"

// AndBetween clears the bit of each row whose value is not in [low, high].
func AndBetween[T Packed](mask []uint64, values []T, low, high T) {
	mask = mask[:MaskWords(len(values))]
	if low > high {
		clear(mask)
		return
	}
	width := high - low
	for i := andBetweenFast(mask, values, low, width); i < len(values); i += 64 {
		if mask[i/64] == 0 {
			continue
		}
		var keep uint64
		for j, v := range values[i:min(i+64, len(values))] {
			keep |= uint64(Bit(v-low <= width)) << (j & 63)
		}
		mask[i/64] &= keep
	}
}

// AndMember clears the bit of each row unless bit int64(value)+offset of set is
// on. Bits outside set count as off.
func AndMember[T Packed](mask []uint64, values []T, offset int64, set []uint64) {
	mask = mask[:MaskWords(len(values))]
	if len(set) == 0 {
		clear(mask)
		return
	}
	for i := andMemberFast(mask, values, offset, set); i < len(values); i += 64 {
		mask[i/64] = members(mask[i/64], values[i:min(i+64, len(values))], offset, set)
	}
}

// members returns those of the candidates, a mask on values, that are in set.
func members[T Packed](candidates uint64, values []T, offset int64, set []uint64) uint64 {
	var keep uint64
	if bits.OnesCount64(candidates) > 32 {
		for j, v := range values {
			keep |= Member(set, uint64(v)+uint64(offset)) << (j & 63)
		}
		return candidates & keep
	}
	for candidates &= ^uint64(0) >> (64 - len(values)); candidates != 0; candidates &= candidates - 1 {
		j := bits.TrailingZeros64(candidates)
		keep |= Member(set, uint64(values[j])+uint64(offset)) << (j & 63)
	}
	return keep
}

// Member returns bit i of a set that is not empty, or 0 if i lies outside it. It does not branch.
func Member(set []uint64, i uint64) uint64 {
	inside := uint64(Bit(i>>6 < uint64(len(set))))
	return set[i>>6&-inside] >> (i & 63) & inside
}

// Widen sets dst[i] to base + values[i].
func Widen[T Packed](dst []int64, values []T, base int64) {
	dst = dst[:len(values)]
	for i := widenFast(dst, values, base); i < len(values); i++ {
		dst[i] = base + int64(values[i])
	}
}

// WidenRows sets dst[i] to base + values[rows[i]].
func WidenRows[T Packed](dst []int64, values []T, rows []int32, base int64) {
	dst = dst[:len(rows)]
	for i, r := range rows {
		dst[i] = base + int64(values[r])
	}
}
