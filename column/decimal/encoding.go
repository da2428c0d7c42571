// Package decimal is exact decimal arithmetic with PostgreSQL's rules.
package decimal

import "encoding/binary"

// AppendScaled appends the encoding of coefficient / 10^scale.
func AppendScaled(dst []byte, coefficient int64, scale int16) []byte {
	dst = binary.LittleEndian.AppendUint16(dst, uint16(scale))
	return binary.LittleEndian.AppendUint64(dst, uint64(coefficient))
}
