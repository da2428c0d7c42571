package simd

import "encoding/binary"

// UnpackSlack is how many bytes must follow those that Unpack needs.
const UnpackSlack = 8

// Unpack reads values of up to 56 bits each, or of 64, low bits first.
func Unpack[T Packed](dst []T, src []byte, width int) {
	done := unpackFast(dst, src, width)
	mask, bit := ^uint64(0)>>(64-width), uint(done*width)
	for i := done; i < len(dst); i++ {
		at := bit >> 3
		dst[i] = T(binary.LittleEndian.Uint64(src[at:at+8]) >> (bit & 7) & mask)
		bit += uint(width)
	}
}

// Greatest returns the greatest value, or 0 if there is none.
func Greatest[T Packed](values []T) T {
	done, greatest := greatestFast(values)
	for _, v := range values[done:] {
		greatest = max(greatest, v)
	}
	return greatest
}

// ClearBitsToFlags sets dst[i] to whether bit from+i of a mask is clear. The mask must have a spare word at its end.
func ClearBitsToFlags(dst []bool, mask []uint64, from int) {
	const everyByte, ownBit, lowBits = 0x0101010101010101, 0x8040201008040201, 0x7f7f7f7f7f7f7f7f
	flags, shift := flagBytes(dst), uint(from%64)
	for mask = mask[from/64:]; len(flags) > 0; mask = mask[1:] {
		word, part := ^(mask[0]>>shift | mask[1]<<(64-shift)), flags[:min(64, len(flags))]
		for flags = flags[len(part):]; len(part) >= 8; part, word = part[8:], word>>8 {
			binary.LittleEndian.PutUint64(part, (word&0xff*everyByte&ownBit+lowBits)>>7&everyByte)
		}
		for i := range part {
			part[i] = byte(word >> i & 1)
		}
	}
}
