package chunk

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
)

// FuzzDecode gives any bytes a good checksum. A chunk that decodes must be safe to read.
func FuzzDecode(f *testing.F) {
	one, two := column.TextValue("one"), column.TextValue("two")
	for _, v := range []*column.Vector{
		column.VectorOf(bigint, column.WordValue(1), column.Null, column.WordValue(900)),
		column.VectorOf(text, one, two),
		column.VectorOf(text, slices.Repeat([]column.Value{one, two, column.Null}, 20)...),
	} {
		stored, _ := new(Encoder).Encode(nil, v, nil)
		f.Add(v.Spans, stored[:len(stored)-checksumBytes])
	}
	f.Fuzz(func(t *testing.T, spans bool, body []byte) {
		of := bigint
		if spans {
			of = text
		}
		c, err := Decode(of, binary.LittleEndian.AppendUint64(slices.Clip(body), xxh3.Hash(body)))
		if err != nil {
			require.Equal(t, ErrDamaged, err)
			return
		}
		var out column.Vector
		c.Read(0, c.Rows(), &out)
		require.Len(t, valuesOf(&out), c.Rows())
	})
}
