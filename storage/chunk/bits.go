package chunk

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// maxPackedBits is the widest value that one unaligned load always covers.
const maxPackedBits = 56

// packedWidth returns the bits that each value takes if none exceeds greatest.
func packedWidth(greatest uint64) int {
	if width := bits.Len64(greatest); width <= maxPackedBits {
		return width
	}
	return 64
}

func packedBytes(n, width int) int { return (n*width + 7) / 8 }

// appendPacked appends each word's offset from base, in width bits, low bits first.
func appendPacked(dst []byte, words []int64, base int64, width int) []byte {
	if width == 0 {
		return dst
	}
	start, size := len(dst), packedBytes(len(words), width)
	dst = slices.Grow(dst, size+8)
	out := dst[start : start+size+8]
	if width == 64 {
		for i, w := range words {
			binary.LittleEndian.PutUint64(out[8*i:], uint64(w-base))
		}
	} else {
		pack(out, words, base, uint(width))
	}
	return dst[:start+size]
}

// pack stores a whole word after every step, which is cheaper than deciding whether to.
// Narrow values go four or two to a step.
func pack(out []byte, words []int64, base int64, width uint) {
	var held uint64
	var at, count uint
	put := func(value uint64, width uint) {
		held |= value << (count & 63)
		binary.LittleEndian.PutUint64(out[at:at+8], held)
		count += width
		at += count >> 3
		held >>= count & 56
		count &= 7
	}
	width &= 63
	for ; 4*width <= maxPackedBits && len(words) >= 4; words = words[4:] {
		low := uint64(words[0]-base) | uint64(words[1]-base)<<width
		high := uint64(words[2]-base) | uint64(words[3]-base)<<width
		put(low|high<<(2*width&63), 4*width)
	}
	for ; 2*width <= maxPackedBits && len(words) >= 2; words = words[2:] {
		put(uint64(words[0]-base)|uint64(words[1]-base)<<width, 2*width)
	}
	for _, w := range words {
		put(uint64(w-base), width)
	}
}
