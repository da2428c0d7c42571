package column

import (
	"encoding/binary"
	"math/bits"
)

// These helpers read up to eight characters at once, as the bytes of a word.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// loadDigits returns a span of 1 to 8 characters as eight digit values, with
// zeros in front. It fails for other lengths and close to the end of data.
func loadDigits(data []byte, span int64) (digits uint64, ok bool) {
	offset, length := SpanOffset(span), SpanLength(span)
	if uint(length-1) >= 8 || offset+8 > len(data) {
		return 0, false
	}
	return (binary.LittleEndian.Uint64(data[offset:]) ^ '0'*eachByte) << (uint(-8*length) & 63), true
}

// nonDigits has the high bit set in each byte that is over 9.
func nonDigits(digits uint64) uint64 { return (digits + (0x7f-9)*eachByte | digits) & highBits }

// digitsValue returns the number that eight digit values spell.
func digitsValue(digits uint64) int64 {
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	quads := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(quads * (10000<<32 + 1) >> 32)
}

// dropPoint removes a decimal point that has digits after it, and counts them.
// Any other stray character stays, for nonDigits to find.
func dropPoint(digits uint64) (uint64, int) {
	at := uint(bits.TrailingZeros64(nonDigits(digits))) &^ 7
	if at >= 56 || byte(digits>>at) != '.'^'0' {
		return digits, 0
	}
	before := uint64(1)<<at - 1
	return digits&before<<8 | digits&(^before<<8), int(7 - at/8)
}
