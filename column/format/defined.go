package format

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// enumCodec reads and writes labels, which are both the text and the binary form.
func enumCodec(t column.Type) codec {
	e := t.Enumeration()
	var words map[string]int64
	parse := eachWord(func(_ column.Type, s string) (int64, error) {
		if words == nil {
			words = make(map[string]int64, len(e.Labels))
			for i, label := range e.Labels {
				words[label] = int64(i)
			}
		}
		word, ok := words[s]
		if !ok {
			return 0, cmp.Or(CheckUTF8(s), error(sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, t.Element(), s)))
		}
		return word, nil
	})
	write := func(dst []byte, v *column.Vector, row int) []byte {
		if word := uint64(v.Words[row]); word < uint64(len(e.Labels)) { // that of a null row may be anything
			return append(dst, e.Labels[word]...)
		}
		return dst
	}
	return codec{parse, parse, write, write}
}

// records writes records of one type, by way of their fields' codecs.
type records struct {
	*column.RecordReader
	codecs  []codec
	scratch []byte
}

func recordCodec(t column.Type) codec {
	r := &records{RecordReader: column.NewRecordReader(t)}
	for _, f := range r.Fields {
		r.codecs = append(r.codecs, codecOf(f.Type))
	}
	refuse := eachSpan(func([]byte, column.Type, string) ([]byte, error) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
	})
	return codec{refuse, refuse, r.appendText, r.appendBinary}
}

func (r *records) appendText(dst []byte, v *column.Vector, row int) []byte {
	r.Read(v.Words[row:row+1], v.Data)
	dst = append(dst, '(')
	for f := range r.Values {
		if f > 0 {
			dst = append(dst, ',')
		}
		if !r.Values[f].IsNull(0) {
			r.scratch = r.codecs[f].text(r.scratch[:0], &r.Values[f], 0)
			dst = appendQuotedField(dst, r.scratch)
		}
	}
	return append(dst, ')')
}

func appendQuotedField(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, `(),"\`+whitespace) {
		return append(dst, text...)
	}
	return appendDoubling(dst, text, '"', '\\')
}

func (r *records) appendBinary(dst []byte, v *column.Vector, row int) []byte {
	be := binary.BigEndian
	r.Read(v.Words[row:row+1], v.Data)
	dst = be.AppendUint32(dst, uint32(len(r.Fields)))
	for f, field := range r.Fields {
		dst = be.AppendUint32(be.AppendUint32(dst, field.Type.OID()), ^uint32(0))
		if start := len(dst); !r.Values[f].IsNull(0) {
			dst = r.codecs[f].binary(dst, &r.Values[f], 0)
			be.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}
