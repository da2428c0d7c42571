package pgbinary

import "encoding/binary"

const (
	signature = "PGCOPY\n\xff\r\n\x00"
	// Both marks are -1. One stands for a field's length, and the other for a row's number of fields.
	nullMark = 0xffffffff
	endMark  = 0xffff
)

// AppendHeader appends what comes before the first row.
func AppendHeader(dst []byte) []byte {
	const noFlagsAndNoExtension = 0
	return binary.BigEndian.AppendUint64(append(dst, signature...), noFlagsAndNoExtension)
}

// AppendFields appends a row whose values are in binary form already. Nil is a null.
func AppendFields(dst []byte, fields [][]byte) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(fields)))
	for _, field := range fields {
		if field == nil {
			dst = binary.BigEndian.AppendUint32(dst, nullMark)
		} else {
			dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(field))), field...)
		}
	}
	return dst
}
