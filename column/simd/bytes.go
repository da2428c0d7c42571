package simd

import "bytes"

// Index returns where needle first occurs in haystack, or -1. Unlike bytes.Index,
// it stays fast when the needle's first byte is common.
func Index(haystack, needle []byte) int {
	at, found := indexFast(haystack, needle)
	if found {
		return at
	}
	if i := bytes.Index(haystack[at:], needle); i >= 0 {
		return at + i
	}
	return -1
}

// ByteMask sets bit i of mask to whether data[i] is one of four bytes, which need
// not differ. It writes MaskWords(len(data)) words.
func ByteMask(mask []uint64, data []byte, a, b, c, d byte) {
	mask = mask[:MaskWords(len(data))]
	for i := byteMaskFast(mask, data, a, b, c, d); i < len(data); i += 64 {
		var found uint64
		for j, x := range data[i:min(i+64, len(data))] {
			found |= uint64(Bit(x == a)|Bit(x == b)|Bit(x == c)|Bit(x == d)) << (j & 63)
		}
		mask[i/64] = found
	}
}
