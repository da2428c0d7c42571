package datetime

import "math"

// checked does arithmetic and remembers whether any of it overflowed.
type checked struct{ overflow bool }

func (c *checked) check(ok bool) { c.overflow = c.overflow || !ok }

func (c *checked) add(a, b int64) int64 {
	sum := a + b
	c.check((a^sum)&(b^sum) >= 0)
	return sum
}

func (c *checked) subtract(a, b int64) int64 {
	difference := a - b
	c.check((a^b)&(a^difference) >= 0)
	return difference
}

// scale multiplies by a positive factor.
func (c *checked) scale(n, factor int64) int64 {
	c.check(n >= math.MinInt64/factor && n <= math.MaxInt64/factor)
	return n * factor
}

func (c *checked) narrow(n int64) int32 {
	c.check(n == int64(int32(n)))
	return int32(n)
}

// truncate drops a float's fraction.
func (c *checked) truncate(f float64) int64 {
	c.check(f >= math.MinInt64 && f < -math.MinInt64)
	return int64(f)
}

// interval returns the finite interval that has the fields, unless anything overflowed.
func (c *checked) interval(months, days, micros int64) (Interval, error) {
	v := Interval{Micros: micros, Days: c.narrow(days), Months: c.narrow(months)}
	if c.overflow || v.Infinity() != 0 {
		return Interval{}, ErrIntervalRange
	}
	return v, nil
}
