package order

import (
	"math"

	"github.com/tutti-sql/tutti/column"
)

// Abbreviate returns, in dst's memory, a number for each of the keys, which
// column.Key gave. A key with a smaller number sorts before one with a larger.
func Abbreviate(dst []uint64, keys *column.Vector, d column.Direction) []uint64 {
	k := key{keys, d}
	dst = column.Resize(dst, keys.Len())
	flip := k.flip()
	if keys.Spans && keys.Nulls == nil {
		for i, span := range keys.Words {
			dst[i] = spanDigit(keys.Data, span, 0) ^ flip
		}
		return dst
	}
	if keys.Nulls != nil {
		for i := range dst {
			dst[i] = k.abbreviate(i)
		}
		return dst
	}
	for i, w := range keys.Words {
		dst[i] = uint64(w^math.MinInt64) ^ flip
	}
	return dst
}
