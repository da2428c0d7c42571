package datetime

import (
	"bytes"
	"strconv"
)

// IntervalStyle is a way to print intervals.
type IntervalStyle uint8

// The styles, in the order of IntervalStyles.
const (
	PostgresIntervals IntervalStyle = iota
	ISOIntervals
)

// IntervalStyles names the styles as the setting does.
var IntervalStyles = []string{"postgres", "iso_8601"}

// AppendInterval appends an interval in the style.
func (s *Style) AppendInterval(dst []byte, v Interval) []byte {
	switch {
	case s.intervals() == PostgresIntervals || v.Infinity() != 0:
		return AppendInterval(dst, v)
	case v == Interval{}:
		return append(dst, "PT0S"...)
	}
	field := func(n int64, unit byte) {
		if n != 0 {
			dst = append(strconv.AppendInt(dst, n, 10), unit)
		}
	}
	dst = append(dst, 'P')
	field(v.Field(Year), 'Y')
	field(v.Field(Month), 'M')
	field(v.Field(Day), 'D')
	if v.Micros != 0 {
		dst = append(dst, 'T')
	}
	field(v.Field(Hour), 'H')
	field(v.Field(Minute), 'M')
	if micros := v.Field(Second); micros != 0 {
		dst = strconv.AppendFloat(dst, float64(micros)/MicrosPerSecond, 'f', 6, 64)
		dst = append(bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte(".")), 'S')
	}
	return dst
}
