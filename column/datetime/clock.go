package datetime

// A time with a zone is packed as its time in UTC, which may lie outside the day,
// and then its offset in seconds westwards. So the words sort as PostgreSQL's values do.
const offsetBits = 21

// PackTime returns the word of a time with a zone.
func PackTime(micros, offset int64) int64 {
	return (micros-offset)<<offsetBits | (1<<(offsetBits-1) - offset/MicrosPerSecond)
}

// UnpackTime is the inverse of PackTime.
func UnpackTime(word int64) (micros, offset int64) {
	offset = (1<<(offsetBits-1) - word&(1<<offsetBits-1)) * MicrosPerSecond
	return word>>offsetBits + offset, offset
}

// TimeOfDay drops whole days.
func TimeOfDay(micros int64) int64 { return micros - floorDiv(micros, MicrosPerDay)*MicrosPerDay }

// AppendTime appends a time of day.
func AppendTime(dst []byte, micros int64) []byte { return appendClock(dst, uint64(micros)) }

// AppendOffset appends +HH, and the minutes and seconds if it has any.
func AppendOffset(dst []byte, offset int64) []byte {
	sign, seconds := byte('+'), magnitude(offset)/MicrosPerSecond
	if offset < 0 {
		sign = '-'
	}
	dst = appendPadded(append(dst, sign), seconds/3600)
	if seconds%3600 != 0 {
		dst = appendPadded(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendPadded(append(dst, ':'), seconds%60)
	}
	return dst
}

// AppendTimestamp appends an instant as the zone's clocks show it, with the offset.
func (z *Zone) AppendTimestamp(dst []byte, t int64) []byte {
	if TimestampIsInfinite(t) {
		return appendInfinity(dst, t < 0)
	}
	offset := z.Offset(t)
	dst, year := appendDateAndClock(dst, t+offset)
	return appendEra(AppendOffset(dst, offset), year)
}
