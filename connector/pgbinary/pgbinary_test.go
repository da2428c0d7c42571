package pgbinary

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

const (
	header  = signature + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	seven   = "\x00\x02" + "\x00\x00\x00\x02\x00\x07" + "\x00\x00\x00\x01a"
	nulls   = "\x00\x02" + "\xff\xff\xff\xff" + "\xff\xff\xff\xff"
	trailer = "\xff\xff"
)

// again reads data and writes what it read.
func again(data string) (string, error) {
	types := []column.Type{column.Int2.Type(), column.Text.Type()}
	r := NewImporter(strings.NewReader(data), "t",
		[]catalog.Column{{Name: "k", Type: types[0]}, {Name: "s", Type: types[1]}}).NewReader()
	encoder, out := NewEncoder(types), []byte(nil)
	for {
		_, ok, err := r.Claim()
		if ok {
			err = r.Read(7, func(rows *column.Batch) error {
				encoder.Load(rows)
				for row := range rows.Rows {
					out = encoder.AppendRow(out, row)
				}
				return nil
			})
		}
		if !ok || err != nil {
			return string(encoder.Trailer(out)), err
		}
	}
}

func TestRoundTrip(t *testing.T) {
	long := "\x00\x02" + "\xff\xff\xff\xff" + "\x00\x10\x00\x01" + strings.Repeat("x", 1<<20+1)
	for _, rows := range []string{
		"", seven + nulls + seven, strings.Repeat(nulls+seven, 50_000), seven + long + seven,
	} {
		for _, data := range []string{
			header + rows + trailer, signature + "\x00\x00\x00\x01" + "\x00\x00\x00\x02??" + rows,
		} {
			out, err := again(data)
			require.NoError(t, err)
			assert.True(t, out == header+rows+trailer)
		}
	}
}

func TestBadData(t *testing.T) {
	for data, message := range map[string]string{
		"1\ta\n": "signature not recognized",
		signature + "\x00\x01\x00\x00\x00\x00\x00\x00":      "critical flags",
		signature + "\x00\x00\x00\x00\xff\xff\xff\xff":      "wrong length",
		header + "\x00\x01":                                 "field count is 1, expected 2",
		header + "\x00\x02\xff\xff\xff\xfe":                 "invalid field size",
		header + "\x00\x02\x7f\xff\xff\xff":                 "too large",
		header + "\x00\x02\x00\x00\x00\x00\xff\xff\xff\xff": "insufficient data",
		header + seven[:len(seven)-1]:                       "unexpected EOF",
		header + seven[:len(seven)-1] + "\xff":              "invalid byte sequence",
		header + trailer + "x":                              "after EOF marker",
	} {
		_, err := again(data)
		assert.ErrorContains(t, err, message)
	}
}
