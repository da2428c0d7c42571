package decimal

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

// wordPowers is the greatest power of ten that fits an unsigned word.
const wordPowers = 19

var pow10 = [wordPowers + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// Pow10 returns 10^n, if n is from 0 to 18.
func Pow10(n int) (power int64, ok bool) {
	if n < 0 || n >= wordPowers {
		return 0, false
	}
	return int64(pow10[n]), true
}

type uint128 struct{ hi, lo uint64 }

func (a uint128) add(b uint128) (sum uint128, ok bool) {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	hi, carry := bits.Add64(a.hi, b.hi, carry)
	return uint128{hi, lo}, carry == 0
}

func (a uint128) sub(b uint128) uint128 {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return uint128{a.hi - b.hi - borrow, lo}
}

// negateIf returns the two's complement if all bits of the mask are set, and a if none is.
func (a uint128) negateIf(mask uint64) uint128 {
	return uint128{a.hi ^ mask, a.lo ^ mask}.sub(uint128{mask, mask})
}

func (a uint128) cmp(b uint128) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	return cmp.Compare(a.lo, b.lo)
}

func (a uint128) mulWord(b uint64) (product uint128, ok bool) {
	middle, lo := bits.Mul64(a.lo, b)
	over, hi := bits.Mul64(a.hi, b)
	hi, carry := bits.Add64(hi, middle, 0)
	return uint128{hi, lo}, over|carry == 0
}

func (a uint128) mul(b uint128) (product uint128, ok bool) {
	if b.hi != 0 {
		a, b = b, a
	}
	product, ok = a.mulWord(b.lo)
	return product, ok && b.hi == 0
}

func (a uint128) pow(n int) (power uint128, ok bool) {
	for power, ok = (uint128{lo: 1}), true; ok && n > 0; n-- {
		power, ok = power.mul(a)
	}
	return power, ok
}

func (a uint128) mulPow10(n int) (product uint128, ok bool) {
	for ok = true; ok && n > 0; n -= wordPowers {
		a, ok = a.mulWord(pow10[min(n, wordPowers)])
	}
	return a, ok
}

func (a uint128) divWord(b uint64) (quotient uint128, remainder uint64) {
	if a.hi >= b {
		quotient.hi, a.hi = a.hi/b, a.hi%b
	}
	quotient.lo, remainder = bits.Div64(a.hi, a.lo, b)
	return quotient, remainder
}

// div divides by any b that is not zero.
func (a uint128) div(b uint128) (quotient, remainder uint128) {
	if b.hi == 0 {
		quotient, remainder.lo = a.divWord(b.lo)
		return quotient, remainder
	}
	// Dividing by the top 64 bits of b gives the quotient or one more.
	shift := uint(bits.LeadingZeros64(b.hi))
	q, _ := bits.Div64(a.hi>>1, a.hi<<63|a.lo>>1, b.hi<<shift|b.lo>>(64-shift))
	q = max(q>>(63-shift), 1) - 1
	product, _ := b.mulWord(q)
	if remainder = a.sub(product); remainder.cmp(b) >= 0 {
		q, remainder = q+1, remainder.sub(b)
	}
	return uint128{lo: q}, remainder
}

// shiftedDiv divides a times 10^places by b. If that product is too wide, it brings
// the digits down a few at a time, as long division does.
func (a uint128) shiftedDiv(places int, b uint128) (quotient, remainder uint128, ok bool) {
	if b == (uint128{}) {
		return a, a, false
	}
	if shifted, fits := a.mulPow10(places); fits {
		quotient, remainder = shifted.div(b)
		return quotient, remainder, true
	}
	room := min(bits.LeadingZeros64(b.hi)*3/10, wordPowers) // digits that a remainder can gain
	quotient, remainder = a.div(b)
	for ok = room > 0; ok && places > 0; places -= room {
		power := pow10[min(places, room)]
		remainder, _ = remainder.mulWord(power)
		var digits uint128
		digits, remainder = remainder.div(b)
		if quotient, ok = quotient.mulWord(power); ok {
			quotient, ok = quotient.add(digits)
		}
	}
	return quotient, remainder, ok
}

// roundedRoot returns the integer nearest to the square root of a value under 2^126.
func (a uint128) roundedRoot() uint64 {
	root := uint64(math.Sqrt(float64(a.hi)*0x1p64 + float64(a.lo)))
	if root == 0 {
		return 0
	}
	// A step of Newton's method leaves the root's floor, or one more.
	quotient, _ := a.divWord(root)
	root = root/2 + quotient.lo/2 + root&quotient.lo&1
	square, _ := uint128{lo: root}.mulWord(root)
	if square.cmp(a) > 0 {
		root--
		square, _ = uint128{lo: root}.mulWord(root)
	}
	if a.sub(square).cmp(uint128{lo: root}) > 0 {
		root++
	}
	return root
}

func (a uint128) digits() int {
	if a.hi == 0 {
		return wordDigits(a.lo)
	}
	top, _ := a.divWord(pow10[wordPowers])
	return wordPowers + top.digits()
}

func (a uint128) toBig(z *big.Int) {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], a.hi)
	binary.BigEndian.PutUint64(b[8:], a.lo)
	z.SetBytes(b[:])
}

func uint128FromBig(z *big.Int) uint128 {
	var b [16]byte
	z.FillBytes(b[:])
	return uint128{binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])}
}
