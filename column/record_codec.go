package column

import (
	"bytes"
	"encoding/binary"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// records writes records of one type, by way of their fields' codecs.
type records struct {
	*RecordReader
	codecs  []Codec
	scratch []byte
}

func recordCodec(t Type, style *datetime.Style) Codec {
	r := &records{RecordReader: NewRecordReader(t)}
	for _, f := range r.Fields {
		r.codecs = append(r.codecs, f.Type.Codec(style))
	}
	refuse := EachSpan(func([]byte, Type, string) ([]byte, error) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
	})
	return Codec{refuse, refuse, r.appendText, r.appendBinary}
}

func (r *records) appendText(dst []byte, v *Vector, row int) []byte {
	r.Read(v.Words[row:row+1], v.Data)
	dst = append(dst, '(')
	for f := range r.Values {
		if f > 0 {
			dst = append(dst, ',')
		}
		if !r.Values[f].IsNull(0) {
			r.scratch = r.codecs[f].Text(r.scratch[:0], &r.Values[f], 0)
			dst = appendQuotedField(dst, r.scratch)
		}
	}
	return append(dst, ')')
}

func appendQuotedField(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, `(),"\`+whitespace) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func (r *records) appendBinary(dst []byte, v *Vector, row int) []byte {
	be := binary.BigEndian
	r.Read(v.Words[row:row+1], v.Data)
	dst = be.AppendUint32(dst, uint32(len(r.Fields)))
	for f, field := range r.Fields {
		dst = be.AppendUint32(be.AppendUint32(dst, field.Type.OID()), ^uint32(0))
		if start := len(dst); !r.Values[f].IsNull(0) {
			dst = r.codecs[f].Binary(dst, &r.Values[f], 0)
			be.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}
