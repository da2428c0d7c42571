package datetime

// DateFields sets dst to a field of each finite date, as extract does. The unit is
// Day or one after it, but not ZoneOffset. Dst may be dates.
func DateFields(dst, dates []int64, unit Unit) {
	dst = dst[:len(dates)]
	switch unit {
	case Year:
		for i, date := range dates {
			year, _, _ := Civil(date)
			dst[i] = skipZero(year)
		}
	case Month:
		for i, date := range dates {
			_, dst[i], _ = Civil(date)
		}
	case Day:
		for i, date := range dates {
			_, _, dst[i] = Civil(date)
		}
	default:
		for i, date := range dates {
			dst[i] = dateField(date, unit)
		}
	}
}

// skipZero numbers years, centuries or millennia so that -1 comes just before 1.
func skipZero(n int64) int64 { return n + (n-1)>>63 }

func dateField(date int64, unit Unit) int64 {
	switch unit {
	case DayOfWeek:
		return Weekday(date + 1)
	case ISODayOfWeek:
		return Weekday(date) + 1
	case Julian:
		return date - JulianEpoch
	case Epoch:
		return (date - UnixEpoch) * (MicrosPerDay / MicrosPerSecond)
	case Week:
		_, week := ISOWeek(date)
		return week
	case ISOYear:
		year, _ := ISOWeek(date)
		return skipZero(year)
	}
	year, month, _ := Civil(date)
	switch unit {
	case Quarter:
		return (month + 2) / 3
	case Decade:
		return floorDiv(year, 10)
	case Century:
		return skipZero(floorDiv(year+99, 100))
	case Millennium:
		return skipZero(floorDiv(year+999, 1000))
	}
	return date - Date(year, 1, 0)
}

// ClockField returns a field of a time, for a unit below Day. Second and the units
// below it all give the microseconds within the minute.
func ClockField(micros int64, unit Unit) int64 {
	switch unit {
	case Hour:
		return micros / MicrosPerHour
	case Minute:
		return micros % MicrosPerHour / MicrosPerMinute
	}
	return micros % MicrosPerMinute
}

// Field returns a field of a finite interval, for a unit that is a length. Times
// are as in ClockField.
func (v Interval) Field(unit Unit) int64 {
	months := int64(v.Months)
	switch {
	case unit < Day:
		return ClockField(v.Micros, unit)
	case unit < Month:
		return int64(v.Days) / unitDays[unit]
	case unit == Month:
		return months % 12
	case unit == Quarter:
		return months%12/3 + (months>>63 | 1)
	}
	return months / unitMonths[unit]
}

// Seconds measures a finite interval with years of 365.25 days and months of 30.
func (v Interval) Seconds() (seconds, micros int64) {
	quarterDays := 1461*int64(v.Months/12) + 4*(daysPerMonth*int64(v.Months%12)+int64(v.Days))
	return quarterDays*(6*60*60) + v.Micros/MicrosPerSecond, v.Micros % MicrosPerSecond
}
