package datetime

import "github.com/tutti-sql/tutti/column/sqlerr"

// infinity returns the sign of an infinite timestamp, and 0 for a finite one.
func infinity(t int64) int {
	if TimestampIsInfinite(t) {
		return int(t>>63 | 1)
	}
	return 0
}

// AddInterval adds the months, keeping the day inside its month, then the days and then the time.
func AddInterval(t int64, v Interval) (int64, error) {
	if a, b := infinity(t), v.Infinity(); a|b != 0 {
		if a+b == 0 {
			return 0, ErrTimestampRange
		}
		return InfiniteInterval(a + b).Micros, nil
	}
	var c checked
	if v.Months|v.Days == 0 {
		if t = c.add(t, v.Micros); c.overflow || !TimestampInRange(t) {
			return 0, ErrTimestampRange
		}
		return t, nil
	}
	date, micros := Split(t)
	if v.Months != 0 {
		year, month, day := Civil(date)
		month += int64(v.Months) - 1
		years := floorDiv(month, 12)
		year, month = year+years, month-12*years+1
		date = Date(year, month, min(day, daysInMonth(year, month)))
		c.check(date >= JulianEpoch && date < endTimestampDate)
	}
	t, ok := Timestamp(date+int64(v.Days), micros)
	if t = c.add(t, v.Micros); !ok || c.overflow || !TimestampInRange(t) {
		return 0, ErrTimestampRange
	}
	return t, nil
}

// Difference returns a - b in days and time.
func Difference(a, b int64) (Interval, error) {
	if x, y := infinity(a), infinity(b); x|y != 0 {
		return sumOfInfinities(x, -y)
	}
	var c checked
	micros := c.subtract(a, b)
	return c.interval(0, micros/MicrosPerDay, micros%MicrosPerDay)
}

// Age returns a - b field by field, as people state ages.
func Age(a, b int64) (Interval, error) {
	if x, y := infinity(a), infinity(b); x|y != 0 {
		return sumOfInfinities(x, -y)
	}
	sign := int64(1)
	if a < b {
		a, b, sign = b, a, -1
	}
	lateDate, lateTime := Split(a)
	earlyDate, earlyTime := Split(b)
	lateYear, lateMonth, lateDay := Civil(lateDate)
	earlyYear, earlyMonth, earlyDay := Civil(earlyDate)
	months, days, micros := 12*(lateYear-earlyYear)+lateMonth-earlyMonth, lateDay-earlyDay, lateTime-earlyTime
	if micros < 0 {
		days, micros = days-1, micros+MicrosPerDay
	}
	if days < 0 {
		months, days = months-1, days+daysInMonth(earlyYear, earlyMonth)
	}
	return new(checked).interval(sign*months, sign*days, sign*micros)
}

// Bin returns the start of t's bin, where bins are stride long and one starts at origin.
func Bin(stride Interval, t, origin int64) (int64, error) {
	var c checked
	width, fits := stride.FixedLength()
	distance := c.subtract(t, origin)
	switch {
	case TimestampIsInfinite(t):
		return t, nil
	case TimestampIsInfinite(origin):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "origin out of range")
	case stride.Infinity() != 0:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamps cannot be binned into infinite intervals")
	case stride.Months != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported,
			"timestamps cannot be binned into intervals containing months or years")
	case c.overflow || !fits:
		return 0, ErrIntervalRange
	case width <= 0:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "stride must be greater than zero")
	}
	if t = c.subtract(t, distance-floorDiv(distance, width)*width); c.overflow || !TimestampInRange(t) {
		return 0, ErrTimestampRange
	}
	return t, nil
}
