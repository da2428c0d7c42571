package column_test

import (
	"math"
	"strings"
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
	for _, values := range [][]column.Value{
		{}, {minusOne}, {minusOne, one}, {one}, {one, one}, {one, column.Null}, {column.Null},
	} {
		spans = append(spans, column.ArrayValue(column.VectorOf(column.Int4.Type(), values...)).Bytes)
	}
	assert.IsIncreasing(t, spans)
}

func TestArrayKeysOrderByElementsAndThenByShape(t *testing.T) {
	for kind, values := range map[column.Kind][]column.Value{
		column.Int8: {
			column.WordValue(math.MinInt64), column.WordValue(0), column.WordValue(math.MaxInt64), column.Null,
		},
		column.Text: {column.TextValue(""), column.TextValue("\x01"), column.TextValue("é"), column.Null},
		column.Bytea: {
			column.TextValue(""), column.TextValue("\x00"), column.TextValue(strings.Repeat("\xff", 20)), column.Null,
		},
	} {
		arrays := []column.Value{column.TextValue("")}
		add := func(elements ...column.Value) {
			from := func(lower int32) column.Shape { return column.Shape{{Length: int32(len(elements)), Lower: lower}} }
			for _, shape := range []column.Shape{
				from(-9), from(0), from(1), from(2), append(column.Shape{{Length: 1, Lower: 1}}, from(1)...),
			} {
				array := column.AppendArray(shape.AppendHeader(nil), column.VectorOf(kind.Type(), elements...),
					0, len(elements))
				arrays = append(arrays, column.TextValue(string(array)))
			}
		}
		for _, first := range values {
			add(first)
			for _, second := range values {
				add(first, second)
			}
		}
		for i := 1; i < len(arrays); i++ {
			assert.Negative(t, column.CompareValues(column.ArrayOf(kind.Type()), arrays[i-1], arrays[i]),
				"%s %d", kind, i)
		}
	}
}
