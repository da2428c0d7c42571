package decimal

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestBinaryScaledAgreesWithParseBinary(t *testing.T) {
	read := 0
	rapid.Check(t, func(t *rapid.T) {
		groups := rapid.SliceOfN(rapid.IntRange(0, 10000), 0, 5).Draw(t, "groups")
		sign := rapid.SampledFrom([]int{wirePositive, wireNegative, wireNaN}).Draw(t, "sign")
		for weight := -3; weight < 6; weight++ {
			for scale := range 10 {
				var data []byte
				for _, field := range append([]int{len(groups), weight, sign, scale}, groups...) {
					data = binary.BigEndian.AppendUint16(data, uint16(field))
				}
				if n, ok := BinaryScaled(string(data), int16(scale)); ok {
					d, err := ParseBinary(data)
					require.NoError(t, err)
					want, _ := d.Scaled()
					require.Equal(t, want, n, "weight %d, scale %d", weight, scale)
					read++
				}
			}
		}
	})
	require.Positive(t, read)
}
