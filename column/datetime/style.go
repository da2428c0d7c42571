package datetime

import "time"

// Style is what a session adds to the meaning of dates and times. It never changes.
// A nil style stands for the defaults: UTC, MDY and the postgres style of intervals.
type Style struct {
	Zone      *Zone
	Order     Order
	Intervals IntervalStyle
	// Now is the instant of 'now' and 'today'. Zero means the time when they are read.
	Now int64
}

// Order says how to read a date such as 01/02/03.
type Order uint8

// The orders.
const (
	MDY Order = iota
	DMY
	YMD
)

func (o Order) String() string { return [...]string{"MDY", "DMY", "YMD"}[o] }

// TimeZone returns the style's zone.
func (s *Style) TimeZone() *Zone {
	if s == nil || s.Zone == nil {
		return UTC
	}
	return s.Zone
}

// Instant returns the time that 'now' stands for.
func (s *Style) Instant() int64 {
	if s == nil || s.Now == 0 {
		return FromTime(time.Now())
	}
	return s.Now
}

// IsDefault reports whether only Now tells the style from nil.
func (s *Style) IsDefault() bool {
	return s.TimeZone() == UTC && s.order() == MDY && s.intervals() == PostgresIntervals
}

func (s *Style) order() Order {
	if s == nil {
		return MDY
	}
	return s.Order
}

func (s *Style) intervals() IntervalStyle {
	if s == nil {
		return PostgresIntervals
	}
	return s.Intervals
}
