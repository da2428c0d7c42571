package decimal

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// PostgreSQL's binary form is 16-bit big-endian fields: the number of groups, the
// weight of the first, one of these signs, the scale, and then the groups.
const (
	wireHeaderBytes = 8

	wirePositive         = 0x0000
	wireNegative         = 0x4000
	wireNaN              = 0xc000
	wireInfinity         = 0xd000
	wireNegativeInfinity = 0xf000
)

// AppendBinary appends PostgreSQL's binary form of d.
func (d Decimal) AppendBinary(dst []byte) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, wireHeaderBytes)...)
	weight := 0
	if d.class == finite && !d.isZero() {
		dst, weight = d.appendGroups(dst)
	}
	signs := [...]int{wireNegativeInfinity, wireNegative, wirePositive, wirePositive, wireInfinity, wireNaN}
	for i, field := range [...]int{(len(dst) - start - wireHeaderBytes) / 2, weight, signs[d.rank()+2], d.Scale()} {
		binary.BigEndian.PutUint16(dst[start+2*i:], uint16(field))
	}
	return dst
}

// appendGroups appends the groups from the first to the last that is not zero.
func (d Decimal) appendGroups(dst []byte) (_ []byte, weight int) {
	var buffer [smallDigits]byte
	digits := d.appendDigits(buffer[:0])
	exponent := len(digits) - d.Scale() - 1
	digits = trimZeros(digits)
	for width := exponent&3 + 1; len(digits) > 0; width = groupDigits {
		n := min(width, len(digits))
		dst = binary.BigEndian.AppendUint16(dst, uint16(parseWord(digits[:n])*pow10[width-n]))
		digits = digits[n:]
	}
	return dst, exponent >> 2
}

// BinaryScaled reads a short binary form that has just the given scale as a scaled
// integer. It reports false for any other, which is then for ParseBinary.
func BinaryScaled(data string, scale int16) (n int64, ok bool) {
	const maxGroups, wordDigits = 4, 18
	if len(data) < wireHeaderBytes {
		return 0, false
	}
	field := func(i int) int { return int(data[2*i])<<8 | int(data[2*i+1]) }
	groups, weight, sign := field(0), int(int16(field(1))), field(2)
	zeros := groupDigits*(weight+1-groups) + int(scale)
	if groups > maxGroups || len(data) != wireHeaderBytes+2*groups || sign&^wireNegative != 0 ||
		field(3) != int(scale) ||
		zeros <= -groupDigits || groupDigits*groups+zeros > wordDigits {
		return 0, false
	}
	for i := range groups {
		group := field(wireHeaderBytes/2 + i)
		if group >= groupBase {
			return 0, false
		}
		n = n*groupBase + int64(group)
	}
	if zeros < 0 {
		n /= int64(pow10[-zeros]) // as ParseBinary drops the digits past the scale
	} else {
		n *= int64(pow10[zeros])
	}
	if sign == wireNegative {
		n = -n
	}
	return n, true
}

// ParseBinary undoes AppendBinary.
func ParseBinary(data []byte) (Decimal, error) {
	field := func(i int) int { return int(binary.BigEndian.Uint16(data[2*i:])) }
	switch {
	case len(data) < wireHeaderBytes || len(data) < wireHeaderBytes+2*field(0):
		return nan, sqlerr.New(sqlerr.ProtocolViolation, "insufficient data left in message")
	case len(data) > wireHeaderBytes+2*field(0):
		return nan, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
	}
	groups, weight, sign, scale := field(0), int(int16(field(1))), field(2), field(3)
	switch {
	case sign == wireNaN:
		return nan, nil
	case sign == wireInfinity, sign == wireNegativeInfinity:
		return Infinity(sign == wireNegativeInfinity), nil
	case sign != wirePositive && sign != wireNegative:
		return nan, invalidField("sign")
	case scale > MaxScale:
		return nan, invalidField("scale")
	}
	digits := make([]byte, 0, smallDigits)
	for i := range groups {
		g := field(wireHeaderBytes/2 + i)
		if g >= groupBase {
			return nan, invalidField("digit")
		}
		digits = append(digits, '0'+byte(g/1000), '0'+byte(g/100%10), '0'+byte(g/10%10), '0'+byte(g%10))
	}
	own := (groups - weight - 1) * groupDigits
	hidden := max(own-scale, 0) // digits past the scale are dropped
	d, err := fromDigits(string(digits[:max(len(digits)-hidden, 0)]), own-hidden)
	if sign == wireNegative {
		d = d.Neg()
	}
	return d.Round(scale, TowardZero), err
}

func invalidField(name string) error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid %s in external \"numeric\" value", name)
}
