package decimal

import (
	"encoding/binary"
	"math/bits"
)

// Numbers are most of what a client is sent, so they are printed a run of digits at a
// time. These functions may write to the few bytes of dst's capacity beyond their result.
const (
	runDigits = 8
	runBase   = 100_000_000
)

// AppendInteger appends n in base 10.
func AppendInteger(dst []byte, n int64) []byte {
	if n < 0 {
		dst = append(dst, '-')
	}
	return appendUnsigned(dst, magnitudeOf(n))
}

func appendUnsigned(dst []byte, n uint64) []byte {
	if n >= runBase {
		return appendRun(appendUnsigned(dst, n/runBase), spread(n%runBase), runDigits)
	}
	digits := spread(n)
	return appendRun(dst, digits, runDigits-bits.TrailingZeros64(digits|1<<56)/8)
}

// spread puts each digit of a run in a byte, the first in the lowest. It divides
// two halves by 100 at once, and then four quarters by 10.
func spread(n uint64) uint64 {
	halves := n/10_000 | n%10_000<<32
	hundreds := halves * 10486 >> 20 & 0x7f_0000007f
	quarters := hundreds | (halves-100*hundreds)<<16
	tens := quarters * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (quarters-10*tens)<<8
}

// appendRun appends the last count of the digits.
func appendRun(dst []byte, digits uint64, count int) []byte {
	const zeros = 0x30303030_30303030
	return binary.LittleEndian.AppendUint64(dst, (digits|zeros)>>(8*uint(runDigits-count)))[:len(dst)+count]
}
