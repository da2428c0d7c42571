package decimal

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAppendIntegerAgreesWithStrconv(t *testing.T) {
	for half := range int64(10_000) {
		for _, n := range []int64{half, -10_001 * half, half * runBase, math.MinInt64 + half, math.MaxInt64 - half} {
			require.Equal(t, "x"+strconv.FormatInt(n, 10), string(AppendInteger([]byte("x"), n)))
		}
	}
}

func TestScaledTextPlacesItsPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, scale := rapid.Int64Min(0).Draw(t, "n"), rapid.Int16Range(0, 12).Draw(t, "scale")
		require.Equal(t, string(appendWithPoint(nil, strconv.AppendInt(nil, n, 10), int(scale))),
			string(AppendScaledText(nil, n, scale)))
	})
}
