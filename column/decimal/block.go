package decimal

import (
	"math/bits"
)

// BlockRows is how many values a Block holds.
const BlockRows = 64

// Block is some finite values of up to 128 bits, each with a scale of its own. Its methods are
// Decimal's without the branches on sign and size, which are hard to foresee. One that reports
// false has left the block undefined, and its rows are for Decimal to do.
type Block struct {
	Len  int
	rows [BlockRows]entry
}

type entry struct {
	magnitude uint128
	// sign has all bits set for a negative value, and perhaps for zero.
	sign  uint64
	scale int
}

// SetScaled makes the block some coefficients over 10^scale.
func (b *Block) SetScaled(coefficients []int64, scale int16) {
	b.Len = len(coefficients)
	for i, c := range coefficients {
		b.rows[i] = entry{uint128{lo: magnitudeOf(c)}, uint64(c >> 63), int(scale)}
	}
}

// Decode sets a row to what a span holds.
func (b *Block) Decode(row int, span []byte) bool {
	if !isSmall(span) {
		return false
	}
	header, m := splitSmall(span)
	b.rows[row] = entry{m, -uint64(header >> 15), int(header & MaxScale)}
	return header&specialFlag == 0
}

// Append is Decimal.Append for a row.
func (b *Block) Append(dst []byte, row int) []byte {
	e := &b.rows[row]
	negative := uint16(e.sign) & -uint16(min(e.magnitude.hi|e.magnitude.lo, 1)) & negativeFlag
	return appendSmall(dst, uint16(e.scale)|negative, e.magnitude)
}

// Scaled sets dst to the coefficients, if they all fit words at one scale.
func (b *Block) Scaled(dst []int64) (scale int16, ok bool) {
	first := b.rows[0].scale
	for i := range b.rows[:b.Len] {
		e := &b.rows[i]
		if e.magnitude.hi|e.magnitude.lo>>63|uint64(e.scale^first) != 0 {
			return 0, false
		}
		dst[i] = int64(e.magnitude.lo ^ e.sign - e.sign)
	}
	return int16(first), true
}

// Neg negates each row.
func (b *Block) Neg() {
	for i := range b.rows[:b.Len] {
		b.rows[i].sign = ^b.rows[i].sign
	}
}

// Abs drops each row's sign.
func (b *Block) Abs() {
	for i := range b.rows[:b.Len] {
		b.rows[i].sign = 0
	}
}

// Add adds the other's rows to b's.
func (b *Block) Add(other *Block) bool {
	var excess uint64
	for i := range b.rows[:b.Len] {
		x, y := &b.rows[i], &other.rows[i]
		difference := x.scale - y.scale
		below := difference >> 63
		if uint(difference+wordPowers) > 2*wordPowers {
			return false
		}
		m, mFits := x.magnitude.mulWord(pow10[-difference&below])
		n, nFits := y.magnitude.mulWord(pow10[difference&^below])
		if !mFits || !nFits {
			return false
		}
		excess |= m.hi | n.hi
		sum, _ := m.negateIf(x.sign).add(n.negateIf(y.sign))
		x.sign = uint64(int64(sum.hi) >> 63)
		x.magnitude, x.scale = sum.negateIf(x.sign), x.scale-difference&below
	}
	return excess>>62 == 0 // or the sum may have run into its sign
}

// Sub subtracts the other's rows from b's, and leaves the other undefined.
func (b *Block) Sub(other *Block) bool {
	other.Neg()
	return b.Add(other)
}

// Sign is Decimal.Sign for a row.
func (b *Block) Sign(row int) int {
	e := &b.rows[row]
	return int(min(e.magnitude.hi|e.magnitude.lo, 1) ^ e.sign - e.sign)
}

// Mul multiplies b's rows by the other's.
func (b *Block) Mul(other *Block) bool {
	for i := range b.rows[:b.Len] {
		x, y := &b.rows[i], &other.rows[i]
		// One of the two cross products is zero, unless the whole is too large.
		middle, lo := bits.Mul64(x.magnitude.lo, y.magnitude.lo)
		over, hi := bits.Mul64(x.magnitude.hi|y.magnitude.hi,
			x.magnitude.lo^(x.magnitude.lo^y.magnitude.lo)&-min(x.magnitude.hi, 1))
		hi, carry := bits.Add64(hi, middle, 0)
		x.scale += y.scale
		if over|carry|min(x.magnitude.hi, y.magnitude.hi) != 0 || x.scale > MaxScale {
			return false
		}
		x.magnitude, x.sign = uint128{hi, lo}, x.sign^y.sign
	}
	return true
}

// Divide sets b to Div of pairs of scaled words. Each of its steps is a long chain of
// instructions, and those of different rows overlap only if each step has a loop of its own.
func (b *Block) Divide(dividends []int64, dividendScale int16, divisors []int64, divisorScale int16) bool {
	var weight int
	var first uint64
	b.Len = len(divisors)
	for i, divisor := range divisors {
		if i == 0 || divisor != divisors[i-1] {
			weight, first = wordGroup(magnitudeOf(divisor), int(divisorScale))
		}
		b.rows[i].scale = scaleOfQuotient(magnitudeOf(dividends[i]), int(dividendScale), weight, first,
			int(divisorScale))
	}
	for i, divisor := range divisors {
		if e := &b.rows[i]; !e.divide(dividends[i], divisor, e.scale+int(divisorScale)-int(dividendScale)) {
			return false
		}
	}
	return true
}
