package simd

import (
	"slices"
	"unsafe"
)

// maxVectorWidth is the widest value that four bytes always cover.
const maxVectorWidth = 25

// unpacking tells where each of a block's values lies in its half of the block's bytes.
type unpacking struct {
	order        [8][4]byte
	shifts, mask [8]uint32
}

func unpackFast[T Packed](dst []T, src []byte, width int) int {
	const halfBytes = 16
	size := int(unsafe.Sizeof(T(0)))
	n := blocks(min(len(dst), 8*((len(src)-halfBytes)/width)), 8) // so that the last load stays inside
	if n <= 0 || size == 8 || width > min(8*size, maxVectorWidth) {
		return 0
	}
	var plan unpacking
	for i := range plan.order {
		bit := i*width - i/4*(width/2*8)
		first := byte(bit / 8)
		plan.order[i], plan.shifts[i], plan.mask[i] = [4]byte{first, first + 1, first + 2, first + 3},
			uint32(bit%8), 1<<width-1
	}
	switch size {
	case 1:
		unpack8AVX2(firstByte(dst), &src[0], n, width, &plan.order[0][0])
	case 2:
		unpack16AVX2(firstByte(dst), &src[0], n, width, &plan.order[0][0])
	default:
		unpack32AVX2(firstByte(dst), &src[0], n, width, &plan.order[0][0])
	}
	return 8 * n
}

func greatestFast[T Packed](values []T) (done int, greatest T) {
	var lanes [32]T
	size := int(unsafe.Sizeof(greatest))
	n := blocks(len(values), 32/size)
	switch {
	case n == 0 || size == 8:
		return 0, 0
	case size == 1:
		greatest8AVX2(firstByte(values), n, firstByte(lanes[:]))
	case size == 2:
		greatest16AVX2(firstByte(values), n, firstByte(lanes[:]))
	default:
		greatest32AVX2(firstByte(values), n, firstByte(lanes[:]))
	}
	return n * 32 / size, slices.Max(lanes[:])
}
