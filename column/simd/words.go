package simd

import (
	"math"
	"math/bits"
)

// CompareWords sets dst[i] to 1 if comparing a[i] with b[i] has one of the
// outcomes, and else to 0. The outcomes are bits: 1 less, 2 equal, 4 greater.
func CompareWords(dst, a, b []int64, outcomes uint8) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := compareFast(dst, a, b, outcomes); i < len(dst); i++ {
		dst[i] = int64(outcomes >> ((Bit(a[i] >= b[i]) + Bit(a[i] > b[i])) & 3) & 1)
	}
}

// Add sets dst, which may be a or b, to a + b. Rows that overflow wrap around.
func Add(dst, a, b []int64) (overflow bool) {
	a, b = a[:len(dst)], b[:len(dst)]
	done, signs := addFast(dst, a, b)
	for i := done; i < len(dst); i++ {
		x, y := a[i], b[i]
		dst[i] = x + y
		signs |= (x ^ (x + y)) & (y ^ (x + y))
	}
	return signs < 0
}

// Subtract sets dst, which may be a or b, to a - b. Rows that overflow wrap around.
func Subtract(dst, a, b []int64) (overflow bool) {
	a, b = a[:len(dst)], b[:len(dst)]
	done, signs := subtractFast(dst, a, b)
	for i := done; i < len(dst); i++ {
		x, y := a[i], b[i]
		dst[i] = x - y
		signs |= (x ^ y) & (x ^ (x - y))
	}
	return signs < 0
}

// Multiply sets dst, which may be a or b, to a * b. Rows that overflow wrap around.
func Multiply(dst, a, b []int64) (overflow bool) {
	a, b = a[:len(dst)], b[:len(dst)]
	var lost int64
	for i := multiplyFast(dst, a, b); i < len(dst); i++ {
		product, high := multiply(a[i], b[i])
		dst[i] = product
		lost |= high
	}
	return lost != 0
}

// MultiplyBy is Multiply with the same factor for every row.
func MultiplyBy(dst, a []int64, factor int64) (overflow bool) {
	a = a[:len(dst)]
	var lost int64
	for i := multiplyByFast(dst, a, factor); i < len(dst); i++ {
		product, high := multiply(a[i], factor)
		dst[i] = product
		lost |= high
	}
	return lost != 0
}

// multiply returns x * y, and a word that is 0 unless the product overflowed.
func multiply(x, y int64) (product, lost int64) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	return int64(low), (int64(high) - x>>63&y - y>>63&x) ^ int64(low)>>63
}

// MinMax returns the least and greatest word. Of no words, least is above greatest.
func MinMax(words []int64) (least, greatest int64) {
	done, least, greatest := minMaxFast(words, math.MaxInt64, math.MinInt64)
	for _, w := range words[done:] {
		least, greatest = min(least, w), max(greatest, w)
	}
	return least, greatest
}

// Sum returns the total of the words as a 128-bit integer.
func Sum(words []int64) (high int64, low uint64) {
	done, high, low := sumFast(words)
	for _, w := range words[done:] {
		var carry uint64
		low, carry = bits.Add64(low, uint64(w), 0)
		high += w>>63 + int64(carry)
	}
	return high, low
}
