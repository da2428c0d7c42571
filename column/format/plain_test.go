package format

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tutti-sql/tutti/column"
)

func TestPlainNumbersKeepTheirValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringMatching(`-?[1-9][0-9]{0,11}(\.[0-9]{1,7}([0-9]{8})?)?`).Draw(t, "number")
		want, err := strconv.ParseFloat(s, 64)
		require.NoError(t, err)
		float, err := ParseValue(column.Float8.Type(), s)
		require.NoError(t, err)
		require.Equal(t, want, math.Float64frombits(uint64(float.Word)))

		var out column.Vector
		_, err = ParseText(column.Numeric.Type(), nil,
			column.VectorOf(column.Text.Type(), column.TextValue("0.5"), column.Null, column.TextValue(s)), &out)
		require.NoError(t, err)
		require.Equal(t, s, out.Numeric(2).String())
	})
}

func TestSpansThatCutACharacterAreRefused(t *testing.T) {
	const text = "sixteen bytes or more, é, and sixteen bytes or more"
	in := column.Vector{
		Type: column.Text.Type(), Spans: true, Data: []byte(text),
		Words: []int64{column.Span(0, 24), column.Span(24, len(text)-24)},
	}
	_, err := ParseText(in.Type, nil, &in, new(column.Vector))
	require.ErrorContains(t, err, "0xc3")
}
