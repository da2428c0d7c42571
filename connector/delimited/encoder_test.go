package delimited

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

func TestEncode(t *testing.T) {
	values := []column.Value{column.Null}
	for _, s := range []string{`\.`, `a|"b`, "\b\f\v\x01\t", "", `\N`} {
		values = append(values, column.TextValue(s))
	}
	rows := &column.Batch{Rows: len(values), Columns: []*column.Vector{column.VectorOf(column.Text.Type(), values...)}}
	check := func(f Format, want string) {
		e := NewEncoder(f, []string{"x|y"}, []column.Type{column.Text.Type()})
		require.Equal(t, want, string(e.appendBatch(e.Header(nil), rows)))
	}
	check(headed, "x|y\n\n\"\\.\"\n\"a|\"\"b\"\n\b\f\v\x01\t\n\"\"\n\\N\n")
	check(with(backslashed, func(f *Format) { f.ForceQuote = []bool{true} }),
		"\n\"\\\\.\"\n\"a|\\\"b\"\n\"\b\f\v\x01\t\"\n\"\"\n\"\\\\N\"\n")
	check(with(text, func(f *Format) { f.Delimiter, f.Header = '|', WithHeader }),
		"x\\|y\n\\N\n\\\\.\na\\|\"b\n\\b\\f\\v\x01\\t\n\n\\\\N\n")
}

func TestRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	parts := []string{"a", "é", ",", "\t", "\"", "\\", "\n", "\r", ".", "N"}
	for range 200 {
		columns, types := make([]catalog.Column, 1+r.IntN(3)), []column.Type{}
		for i := range columns {
			columns[i].Type, types = column.Text.Type(), append(types, column.Text.Type())
		}
		f := []Format{csv, text, backslashed}[r.IntN(3)]
		encoder, rows := NewEncoder(f, nil, types), column.NewBatch(types)
		var want []column.Value
		for rows.Rows = 1 + r.IntN(1<<r.IntN(12)); len(want) < rows.Rows*len(types); {
			v := column.Null
			for range r.IntN(6) {
				v = column.TextValue(v.Bytes + parts[r.IntN(len(parts))])
			}
			rows.Columns[len(want)%len(types)].Append(column.VectorOf(column.Text.Type(), v))
			want = append(want, v)
		}
		got, err := readAll(importer(string(encoder.appendBatch(nil, rows)), f, columns, 1<<r.IntN(16)), 1+r.IntN(100))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

// appendBatch appends a record for each of the rows.
func (e *Encoder) appendBatch(dst []byte, rows *column.Batch) []byte {
	e.Load(rows)
	for row := range rows.Rows {
		dst = e.AppendRow(dst, row)
	}
	return dst
}
