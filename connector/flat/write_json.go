package flat

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/format"
)

// objectRecords writes each row as a JSON object.
type objectRecords []member

type member struct {
	key     []byte
	value   format.Appender
	values  *column.Vector
	scratch column.Vector
}

// NewObjects returns Records that are JSON objects with the names as keys.
func NewObjects(names []string, types []column.Type, style *datetime.Style) Records {
	o := make(objectRecords, len(names))
	for i, name := range names {
		if i > 0 {
			o[i].key = []byte{','}
		}
		o[i].key, o[i].value = append(document.AppendString(o[i].key, name), ':'), types[i].JSONAppender(style)
	}
	return o
}

func (o objectRecords) Header(dst []byte) []byte { return dst }

func (o objectRecords) Trailer(dst []byte) []byte { return dst }

func (o objectRecords) Load(rows *column.Batch) {
	for i := range o {
		o[i].values = rows.Columns[i].Flat(&o[i].scratch)
	}
}

func (o objectRecords) AppendRow(dst []byte, row int) []byte {
	dst = append(dst, '{')
	for i := range o {
		m, start := &o[i], len(dst)
		dst = m.value(append(dst, m.key...), m.values, row)
		if kind := m.values.Type.Element().Kind; kind == column.JSON || kind == column.Record {
			for j := start; j < len(dst); j++ {
				if dst[j] == '\n' || dst[j] == '\r' { // in valid JSON these are only space
					dst[j] = ' '
				}
			}
		}
	}
	return append(dst, '}', '\n')
}
