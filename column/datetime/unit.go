package datetime

import "strings"

// Unit is a length of time, or another field that can be taken from a date.
type Unit uint8

// The units up to Millennium are lengths, in ascending order.
const (
	Microsecond Unit = iota + 1
	Millisecond
	Second
	Minute
	Hour
	Day
	Week
	Month
	Quarter
	Year
	Decade
	Century
	Millennium

	DayOfWeek
	ISODayOfWeek
	DayOfYear
	ISOYear
	Julian
	Epoch
	ZoneOffset
)

var unitNames = byWord(map[Unit]string{
	Microsecond:  "us usec usecs usecond useconds microsecon",
	Millisecond:  "ms msec msecs msecond mseconds millisecon",
	Second:       "s sec secs second seconds",
	Minute:       "m min mins minute minutes",
	Hour:         "h hr hrs hour hours",
	Day:          "d day days",
	Week:         "w week weeks",
	Month:        "mon mons month months",
	Quarter:      "qtr quarter",
	Year:         "y yr yrs year years",
	Decade:       "dec decs decade decades",
	Century:      "c cent century centuries",
	Millennium:   "mil mils millennia millennium",
	DayOfWeek:    "dow",
	ISODayOfWeek: "isodow",
	DayOfYear:    "doy",
	ISOYear:      "isoyear",
	Julian:       "j jd julian",
	Epoch:        "epoch",
	ZoneOffset:   "timezone timezone_h timezone_m",
})

// ParseUnit returns the unit that has the name, or 0. Only ten letters count.
func ParseUnit(name string) Unit { return unitNames[strings.ToLower(name[:min(len(name), 10)])] }

// The lengths of the units, in the part of an interval that holds them.
var (
	unitMicros = [ZoneOffset + 1]int64{
		Microsecond: 1, Millisecond: 1000, Second: MicrosPerSecond, Minute: MicrosPerMinute, Hour: MicrosPerHour,
	}
	unitDays   = [ZoneOffset + 1]int64{Day: 1, Week: 7}
	unitMonths = [ZoneOffset + 1]int64{Month: 1, Quarter: 3, Year: 12, Decade: 120, Century: 1200, Millennium: 12000}
)

// Micros returns the length of a unit, with months of 30 days, or 0 if it has none.
func (u Unit) Micros() int64 {
	return unitMicros[u] + (unitDays[u]+unitMonths[u]*daysPerMonth)*MicrosPerDay
}

// Truncate returns the start of the unit of time that holds t. The unit is a length.
func Truncate(t int64, unit Unit) (int64, error) {
	if TimestampIsInfinite(t) {
		return t, nil
	}
	if unit < Day {
		return floorDiv(t, unitMicros[unit]) * unitMicros[unit], nil
	}
	t, ok := Timestamp(truncateDate(floorDiv(t, MicrosPerDay), unit), 0)
	if !ok {
		return 0, ErrTimestampRange
	}
	return t, nil
}

func truncateDate(date int64, unit Unit) int64 {
	switch unit {
	case Day:
		return date
	case Week:
		return date - Weekday(date)
	}
	year, month, day := Civil(date)
	switch unit {
	case Month:
		return date - day + 1
	case Quarter:
		return Date(year, month-(month-1)%3, 1)
	case Decade:
		year = floorDiv(year, 10) * 10
	case Century:
		year = floorDiv(year-1, 100)*100 + 1
	case Millennium:
		year = floorDiv(year-1, 1000)*1000 + 1
	}
	return Date(year, 1, 1)
}

// Truncate drops the fields that are smaller than the unit, which is a length other than Week.
func (v Interval) Truncate(unit Unit) Interval {
	switch {
	case v.Infinity() != 0:
	case unit >= Month:
		return Interval{Months: v.Months - v.Months%int32(unitMonths[unit])}
	case unit >= Day:
		v.Micros = 0
	default:
		v.Micros -= v.Micros % unitMicros[unit]
	}
	return v
}
