// Package pgbinary implements COPY's binary format.
package pgbinary

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

// Encoder writes rows as COPY TO does. It is used by one goroutine.
type Encoder struct {
	columns []encodedColumn
	begun   bool
}

type encodedColumn struct {
	encode  format.Appender
	values  *column.Vector
	scratch column.Vector
}

// NewEncoder returns an encoder for columns of these types.
func NewEncoder(types []column.Type) *Encoder {
	e := &Encoder{columns: make([]encodedColumn, len(types))}
	for i, t := range types {
		e.columns[i].encode = format.Binary(t)
	}
	return e
}

// Header appends nothing: clients expect the header in one message with the first row.
func (*Encoder) Header(dst []byte) []byte { return dst }

func (e *Encoder) begin(dst []byte) []byte {
	if e.begun {
		return dst
	}
	e.begun = true
	return AppendHeader(dst)
}

// Load makes rows, whose vectors may be of any form, the batch that AppendRow reads.
func (e *Encoder) Load(rows *column.Batch) {
	for i := range e.columns {
		e.columns[i].values = rows.Columns[i].Flat(&e.columns[i].scratch)
	}
}

// AppendRow appends one row of the loaded batch.
func (e *Encoder) AppendRow(dst []byte, row int) []byte {
	dst = binary.BigEndian.AppendUint16(e.begin(dst), uint16(len(e.columns)))
	for i := range e.columns {
		c, length := &e.columns[i], len(dst)
		dst = binary.BigEndian.AppendUint32(dst, nullMark)
		if !c.values.IsNull(row) {
			start := len(dst)
			dst = c.encode(dst, c.values, row)
			binary.BigEndian.PutUint32(dst[length:], uint32(len(dst)-start))
		}
	}
	return dst
}

// Trailer appends what follows the last row.
func (e *Encoder) Trailer(dst []byte) []byte {
	return binary.BigEndian.AppendUint16(e.begin(dst), endMark)
}
