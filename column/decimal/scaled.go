package decimal

import (
	"encoding/binary"
	"math/bits"
)

// The functions here are short cuts for the commonest operands. They take at most one
// Decimal, since two do not fit the registers that Go passes arguments in.

// DivScaled is Div for a / 10^aScale and b / 10^bScale. ok is false if b is zero, or if
// the division needs more than 128 bits.
func DivScaled(a int64, aScale int16, b int64, bScale int16) (quotient Decimal, ok bool) {
	if b == 0 {
		return quotient, false
	}
	dividend, divisor := magnitudeOf(a), magnitudeOf(b)
	aWeight, aFirst := wordGroup(dividend, int(aScale))
	bWeight, bFirst := wordGroup(divisor, int(bScale))
	weight := aWeight - bWeight + int(aFirst-bFirst-1)>>63
	scale := max(significantDigits-weight*groupDigits, int(aScale), int(bScale))
	places := scale + int(bScale) - int(aScale)
	if scale > maxResultScale || places > 2*wordPowers {
		return quotient, false
	}
	beyond := (places - wordPowers) &^ ((places - wordPowers) >> 63)
	var shifted uint128
	shifted.hi, shifted.lo = bits.Mul64(dividend, pow10[places-beyond])
	if shifted, ok = shifted.mulWord(pow10[beyond]); !ok {
		return quotient, false
	}
	// Half the divisor, added first, rounds halves away from zero.
	if shifted, ok = shifted.add(uint128{lo: divisor / 2}); !ok {
		return quotient, false
	}
	q := uint128{hi: shifted.hi / divisor}
	q.lo, _ = bits.Div64(shifted.hi%divisor, shifted.lo, divisor)
	return fromSmall(q, scale, a^b < 0), true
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

// AddEncoded adds the value that a span holds to d.
func (d *Decimal) AddEncoded(span []byte) {
	if hasWords := (len(span)-headerBytes-8)&^8 == 0; !hasWords || !d.addSmall(span) {
		*d = d.Add(Decode(span))
	}
}

// addSmall reports false, and does nothing, unless the sum is easily had at d's scale.
func (d *Decimal) addSmall(span []byte) bool {
	header := binary.LittleEndian.Uint16(span)
	places := uint(d.scale - int32(header&MaxScale))
	if header&specialFlag != 0 || d.class != finite || d.large != nil || places > wordPowers {
		return false
	}
	hasHigh := -uint64(len(span) >> 4)
	m := uint128{binary.LittleEndian.Uint64(span[len(span)-8:]) & hasHigh, binary.LittleEndian.Uint64(span[headerBytes:])}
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
