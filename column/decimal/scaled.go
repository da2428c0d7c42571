package decimal

import "math/bits"

// The functions here are short cuts for the commonest operands. They take at most one
// Decimal, since two do not fit the registers that Go passes arguments in.

// DivScaled is Div for a / 10^aScale and b / 10^bScale. ok is false if b is zero, or if
// the division needs more than 128 bits.
func DivScaled(a int64, aScale int16, b int64, bScale int16) (quotient Decimal, ok bool) {
	bWeight, bFirst := wordGroup(magnitudeOf(b), int(bScale))
	q := entry{scale: scaleOfQuotient(magnitudeOf(a), int(aScale), bWeight, bFirst, int(bScale))}
	ok = q.divide(a, b, q.scale+int(bScale)-int(aScale))
	return fromSmall(q.magnitude, q.scale, q.sign != 0), ok
}

// scaleOfQuotient is quotientScale without its upper limit. It multiplies the divisor's first
// group where it could divide to find the dividend's.
func scaleOfQuotient(a uint64, aScale, bWeight int, bFirst uint64, bScale int) int {
	weight := -bWeight - 1
	if a != 0 {
		aWeight := (wordDigits(a) - aScale - 1) >> 2
		dropped := aScale + aWeight*groupDigits
		short := dropped >> 63
		high, low := bits.Mul64(bFirst+1, pow10[dropped&^short])
		_, borrow := bits.Sub64(a*pow10[-dropped&short], low, 0)
		_, notGreater := bits.Sub64(0, high, borrow)
		weight = aWeight - bWeight - int(notGreater)
	}
	return max(significantDigits-weight*groupDigits, aScale, bScale)
}

// divide sets q to a * 10^places / b, rounded.
func (q *entry) divide(a, b int64, places int) bool {
	if b == 0 || q.scale > maxResultScale || places > 2*wordPowers {
		return false
	}
	divisor, beyond := magnitudeOf(b), (places-wordPowers)&^((places-wordPowers)>>63)
	var shifted uint128
	shifted.hi, shifted.lo = bits.Mul64(magnitudeOf(a), pow10[places-beyond])
	shifted, fits := shifted.mulWord(pow10[beyond])
	// Half the divisor, added first, rounds halves away from zero.
	shifted, stillFits := shifted.add(uint128{lo: divisor / 2})
	q.magnitude, _ = shifted.divWord(divisor)
	q.sign = uint64((a ^ b) >> 63)
	return fits && stillFits
}

// wordGroup is firstGroup for m / 10^scale.
func wordGroup(m uint64, scale int) (weight int, group uint64) {
	if m == 0 {
		return 0, 0
	}
	weight = (wordDigits(m) - scale - 1) >> 2
	dropped := scale + weight*groupDigits
	short := dropped >> 63 // a mask, since a branch would often be mispredicted
	return weight, m * pow10[-dropped&short] / pow10[dropped&^short]
}

// Total is a running sum. However large it grows, adding a value of 128 bits seldom allocates.
type Total struct {
	recent Decimal
	// carried has what outgrew 128 bits.
	carried *Decimal
}

// Add adds a value.
func (t *Total) Add(d Decimal) {
	if t.recent = t.recent.Add(d); t.recent.large != nil {
		sum := t.Sum()
		t.recent, t.carried = Decimal{}, &sum
	}
}

// AddEncoded adds the value that a span holds.
func (t *Total) AddEncoded(span []byte) {
	if !isSmall(span) || !t.recent.addSmall(span) {
		t.Add(Decode(span))
	}
}

// Sum returns the sum so far.
func (t *Total) Sum() Decimal {
	if t.carried == nil {
		return t.recent
	}
	return t.carried.Add(t.recent)
}

// addSmall reports false, and does nothing, unless the sum is easily had at d's scale.
func (d *Decimal) addSmall(span []byte) bool {
	header, m := splitSmall(span)
	places := uint(d.scale - int32(header&MaxScale))
	if header&specialFlag != 0 || d.class != finite || d.large != nil || places > wordPowers {
		return false
	}
	m, ok := m.mulWord(pow10[places])
	switch negative := header&negativeFlag != 0; {
	case !ok:
		return false
	case negative == d.negative:
		if m, ok = m.add(d.small); ok {
			d.small = m
		}
	case d.small.cmp(m) > 0:
		d.small = d.small.sub(m)
	default:
		d.small = m.sub(d.small)
		d.negative = negative && d.small != uint128{}
	}
	return ok
}
