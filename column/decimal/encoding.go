package decimal

import (
	"encoding/binary"
	"math/big"
	"slices"
)

// A stored value is a little-endian header of 14 bits of scale and two flags, and
// then the magnitude: one or two little-endian words, or more than 16 big-endian
// bytes. In place of a scale, NaN and the infinities have their class. A value has
// one encoding at each scale.
const (
	headerBytes  = 2
	specialFlag  = 1 << 14
	negativeFlag = 1 << 15
)

// AppendScaled appends the encoding of coefficient / 10^scale.
func AppendScaled(dst []byte, coefficient int64, scale int16) []byte {
	dst = binary.LittleEndian.AppendUint16(dst, uint16(scale)|uint16(coefficient>>63)&negativeFlag)
	return binary.LittleEndian.AppendUint64(dst, magnitudeOf(coefficient))
}

// Append appends the encoding of d, which is how a span holds it.
func (d Decimal) Append(dst []byte) []byte {
	header := uint16(d.scale)
	if d.class != finite {
		header = specialFlag | uint16(d.class)
	}
	if d.negative {
		header |= negativeFlag
	}
	if d.large != nil {
		return append(binary.LittleEndian.AppendUint16(dst, header), d.large.Bytes()...)
	}
	return appendSmall(dst, header, d.small)
}

func appendSmall(dst []byte, header uint16, m uint128) []byte {
	const most = headerBytes + 16
	dst = slices.Grow(dst, most)
	room := (*[most]byte)(dst[len(dst):cap(dst)])
	binary.LittleEndian.PutUint16(room[:], header)
	binary.LittleEndian.PutUint64(room[headerBytes:], m.lo)
	binary.LittleEndian.PutUint64(room[headerBytes+8:], m.hi)
	return dst[:len(dst)+headerBytes+8+8*int(min(m.hi, 1))]
}

// isSmall reports whether a span has one or two words.
func isSmall(span []byte) bool { return (len(span)-headerBytes-8)&^8 == 0 }

func splitSmall(span []byte) (header uint16, m uint128) {
	hasHigh := -uint64(len(span) >> 4)
	return binary.LittleEndian.Uint16(span), uint128{
		binary.LittleEndian.Uint64(span[len(span)-8:]) & hasHigh, binary.LittleEndian.Uint64(span[headerBytes:]),
	}
}

// Decode undoes Append. An empty span is zero.
func Decode(span []byte) Decimal {
	if len(span) < headerBytes+8 {
		return Decimal{}
	}
	header, m := splitSmall(span)
	d := Decimal{form: form{scale: int32(header & MaxScale), negative: header&negativeFlag != 0}}
	switch {
	case header&specialFlag != 0:
		d.class, d.scale = class(d.scale), 0
	case isSmall(span):
		d.small = m
	default:
		d.large = new(big.Int).SetBytes(span[headerBytes:])
	}
	return d
}

// A key is a byte for the rank. For a finite value other than zero there follow
// three bytes for the place of the first digit, and the digits from there on in
// big-endian words of 19, without trailing words of zeros. A negative value has
// all of that reversed, and a last byte that puts it after its longer kin.
const (
	keyRankBias     = 2
	keyExponentBias = 1 << 23
	keyNegativeEnd  = 0xff
)

// AppendScaledKey is AppendKey for coefficient / 10^scale.
func AppendScaledKey(dst []byte, coefficient int64, scale int16) []byte {
	if coefficient == 0 {
		return append(dst, keyRankBias)
	}
	m, negative := magnitudeOf(coefficient), coefficient < 0
	digits := wordDigits(m)
	dst = appendKeyHead(dst, digits-int(scale), negative)
	dst = appendKeyWord(dst, m*pow10[wordPowers-digits], negative)
	if negative {
		dst = append(dst, keyNegativeEnd)
	}
	return dst
}

// AppendKey appends bytes that are equal, and ordered, as values are by Cmp.
func (d Decimal) AppendKey(dst []byte) []byte {
	if coefficient, ok := d.Scaled(); ok {
		return AppendScaledKey(dst, coefficient, int16(d.scale))
	}
	if d.class != finite {
		return append(dst, byte(keyRankBias+d.rank()))
	}
	if digits := d.digits(); d.large == nil && digits <= 2*wordPowers {
		m, _ := d.small.mulPow10(2*wordPowers - digits)
		first, second := m.divWord(pow10[wordPowers])
		dst = appendKeyWord(appendKeyHead(dst, digits-d.Scale(), d.negative), first.lo, d.negative)
		if second != 0 {
			dst = appendKeyWord(dst, second, d.negative)
		}
	} else {
		dst = d.appendLongKey(dst)
	}
	if d.negative {
		dst = append(dst, keyNegativeEnd)
	}
	return dst
}

func (d Decimal) appendLongKey(dst []byte) []byte {
	digits := d.appendDigits(nil)
	dst = appendKeyHead(dst, len(digits)-d.Scale(), d.negative)
	for digits = trimZeros(digits); len(digits) > 0; {
		n := min(len(digits), wordPowers)
		dst = appendKeyWord(dst, parseWord(digits[:n])*pow10[wordPowers-n], d.negative)
		digits = digits[n:]
	}
	return dst
}

func appendKeyHead(dst []byte, exponent int, negative bool) []byte {
	head := (keyRankBias+1)<<24 + keyExponentBias + exponent
	if negative {
		head = (keyRankBias-1)<<24 + keyExponentBias - exponent
	}
	return binary.BigEndian.AppendUint32(dst, uint32(head))
}

func appendKeyWord(dst []byte, digits uint64, negative bool) []byte {
	if negative {
		digits = pow10[wordPowers] - digits
	}
	return binary.BigEndian.AppendUint64(dst, digits)
}
