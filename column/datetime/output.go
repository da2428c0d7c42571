package datetime

import "strconv"

// AppendDate appends a date in the ISO style.
func AppendDate(dst []byte, date int64) []byte {
	if DateIsInfinite(date) {
		return appendInfinity(dst, date < 0)
	}
	year, month, day := Civil(date)
	return appendEra(appendCivil(dst, year, month, day), year)
}

// AppendTimestamp appends a timestamp in the ISO style.
func AppendTimestamp(dst []byte, t int64) []byte {
	if TimestampIsInfinite(t) {
		return appendInfinity(dst, t < 0)
	}
	return appendEra(appendDateAndClock(dst, t))
}

func appendDateAndClock(dst []byte, t int64) (_ []byte, year int64) {
	date, micros := Split(t)
	year, month, day := Civil(date)
	return appendClock(append(appendCivil(dst, year, month, day), ' '), uint64(micros)), year
}

// AppendInterval appends an interval in the postgres style.
func AppendInterval(dst []byte, v Interval) []byte {
	if sign := v.Infinity(); sign != 0 {
		return appendInfinity(dst, sign < 0)
	}
	start, afterNegative := len(dst), false
	begin := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if n < 0 {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = n < 0
	}
	for i, n := range [...]int32{v.Months / 12, v.Months % 12, v.Days} {
		if n == 0 {
			continue
		}
		begin(int64(n))
		dst = append(strconv.AppendUint(dst, magnitude(int64(n)), 10), [...]string{" year", " mon", " day"}[i]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if v.Micros == 0 && len(dst) > start {
		return dst
	}
	begin(v.Micros)
	return appendClock(dst, magnitude(v.Micros))
}

func magnitude(n int64) uint64 { return uint64(n ^ n>>63 - n>>63) }

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendCivil(dst []byte, year, month, day int64) []byte {
	y, m, d := magnitude(skipZero(year)), byte(month), byte(day)
	inCentury := byte(y % 100)
	return append(appendPadded(dst, y/100), '0'+inCentury/10, '0'+inCentury%10, '-', '0'+m/10, '0'+m%10,
		'-', '0'+d/10, '0'+d%10)
}

func appendEra(dst []byte, year int64) []byte {
	if year <= 0 {
		return append(dst, " BC"...)
	}
	return dst
}

func appendClock(dst []byte, micros uint64) []byte {
	m, s := byte(micros/MicrosPerMinute%60), byte(micros/MicrosPerSecond%60)
	dst = append(appendPadded(dst, micros/MicrosPerHour), ':', '0'+m/10, '0'+m%10, ':', '0'+s/10, '0'+s%10)
	fraction := micros % MicrosPerSecond
	if fraction != 0 {
		dst = append(dst, '.')
	}
	for ; fraction != 0; fraction = fraction % 1e5 * 10 {
		dst = append(dst, '0'+byte(fraction/1e5))
	}
	return dst
}

// appendPadded appends at least two digits.
func appendPadded(dst []byte, n uint64) []byte {
	if n < 100 {
		return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
	}
	return strconv.AppendUint(dst, n, 10)
}
