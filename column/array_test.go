package column_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
)

func TestArraysKeepTheirElements(t *testing.T) {
	for kind, values := range map[column.Kind][]column.Value{
		column.Int8:     {column.WordValue(-1 << 63), column.Null, column.WordValue(2)},
		column.Text:     {column.Null, column.TextValue(""), column.TextValue("é")},
		column.Interval: {column.TextValue(string(make([]byte, 16))), column.Null},
		column.Bool:     {},
	} {
		var got column.Vector
		column.ReadArray(kind, []byte(column.ArrayValue(column.VectorOf(kind.Type(), values...)).Bytes), &got)
		require.Equal(t, len(values), got.Len())
		for i, want := range values {
			assert.Equal(t, want, got.Value(i), "%s element %d", kind, i)
		}
	}
}

func TestIntegerArraysSortAsBytes(t *testing.T) {
	one, minusOne := column.WordValue(1), column.WordValue(-1)
	var spans []string
	for _, values := range [][]column.Value{{}, {minusOne}, {minusOne, one}, {one}, {one, one}, {one, column.Null}, {column.Null}} {
		spans = append(spans, column.ArrayValue(column.VectorOf(column.Int4.Type(), values...)).Bytes)
	}
	assert.IsIncreasing(t, spans)
}
