package keytable

import (
	"math/bits"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// unit turns timestamps into counts of days, hours, minutes or seconds, which may be
// dense. No two words get the same code: one that is no whole count gets a far-off one.
type unit struct {
	chosen bool
	// The unit is 2^twos times an odd number, whose inverse modulo 2^64 is inverse.
	twos    int
	inverse uint64
	// bias makes the counts of early times positive.
	bias uint64
}

func isTimestamp(t column.Type) bool {
	return t.Kind == column.Timestamp || t.Kind == column.TimestampTZ
}

// choose takes the greatest unit that suits a flat vector's values, unless there is one already.
func (u *unit) choose(v *column.Vector) {
	if u.chosen {
		return
	}
	sizes := []int64{
		datetime.MicrosPerDay, datetime.MicrosPerHour, datetime.MicrosPerMinute, datetime.MicrosPerSecond, 1,
	}
	for row := 0; row < v.Len() && len(sizes) > 1; row++ {
		for !v.IsNull(row) && v.Words[row]%sizes[0] != 0 {
			sizes = sizes[1:]
		}
	}
	size := uint64(sizes[0])
	*u = unit{chosen: true, twos: bits.TrailingZeros64(size), inverse: 1, bias: 1 << 62 / size * size}
	for odd := size >> u.twos; odd*u.inverse != 1; {
		u.inverse *= 2 - odd*u.inverse // Newton's method
	}
}

// count returns the codes of words, in dst's memory.
func (u unit) count(dst, words []int64) []int64 {
	dst = column.Resize(dst, len(words))
	for i, w := range words {
		dst[i] = int64(bits.RotateLeft64((uint64(w)+u.bias)*u.inverse, -u.twos))
	}
	return dst
}
