package datetime

import (
	"math"
	"slices"
	"strings"
	"sync"
	"time"
)

// Zone is a time zone as a table of the periods in which its offset is constant.
// It never changes. Offsets are microseconds east of UTC.
type Zone struct {
	name string
	// periods begins with one that has no start, and ends with one that never starts.
	periods []period
	// index has the period at the start of each bucket of time, from periods[1] on.
	index []uint16
	// ruled says that the table's last cycle also holds for the times before the table.
	ruled bool
	// meanings remembers the results of called.
	meanings sync.Map
	// place, if set, is the zone of which this is one of the meanings, and on whose clocks local times are read.
	place *Zone
}

type period struct {
	start, offset int64
	abbreviation  string
}

// Rules repeat with the calendar, so the table needs only one cycle of them after
// the last change that any zone has announced.
const (
	cycle      = daysPerEra * MicrosPerDay
	cycleStart = 36525 * MicrosPerDay // 2100-01-01
	bucketBits = 43                   // about 100 days
)

// UTC is the zone whose offset is 0.
var UTC = FixedZone("UTC", "UTC", 0)

// FixedZone returns a zone with one offset.
func FixedZone(name, abbreviation string, offset int64) *Zone {
	return &Zone{name: name, periods: []period{{math.MinInt64, offset, abbreviation}, {start: math.MaxInt64}}}
}

// tabulate lists a location's periods from a year on.
func tabulate(name string, location *time.Location, firstYear int) *Zone {
	z := &Zone{name: name}
	for t := time.Date(firstYear, 1, 1, 0, 0, 0, 0, location); FromTime(t) < cycleStart+cycle+366*MicrosPerDay; {
		abbreviation, seconds := t.Zone()
		p := period{FromTime(t), int64(seconds) * MicrosPerSecond, abbreviation}
		n := len(z.periods)
		if n == 0 || z.periods[n-1].offset != p.offset || z.periods[n-1].abbreviation != abbreviation {
			z.periods = append(z.periods, p)
		}
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(t) {
			end = t.Add(24 * time.Hour) // the bounds of a leap year end a day early
		}
		t = end
	}
	z.periods[0].start = math.MinInt64
	z.periods = append(z.periods, period{start: math.MaxInt64})
	for t, i := z.periods[1].start, 1; t < cycleStart+cycle; t += 1 << bucketBits {
		for z.periods[i+1].start <= t {
			i++
		}
		z.index = append(z.index, uint16(i))
	}
	return z
}

// String returns the name as SHOW prints it.
func (z *Zone) String() string { return z.name }

// MarshalText gives the name, from which LoadZone makes the zone again.
func (z *Zone) MarshalText() ([]byte, error) { return []byte(z.name), nil }

// Fixed returns the offset of a zone that has only one.
func (z *Zone) Fixed() (offset int64, ok bool) { return z.periods[0].offset, z.index == nil }

// find returns the period that holds t, once t has been moved back into the table by shift.
func (z *Zone) find(t int64) (i int, shift int64) {
	if z.index == nil {
		return 0, 0
	}
	if t >= cycleStart+cycle || z.ruled && t < cycleStart {
		t = max(t, JulianEpoch*MicrosPerDay-cycle)
		shift = floorDiv(t-cycleStart, cycle) * cycle
		t -= shift
	}
	if t < z.periods[1].start {
		return 0, shift
	}
	for i = int(z.index[(t-z.periods[1].start)>>bucketBits]); z.periods[i+1].start <= t; {
		i++
	}
	return i, shift
}

// Offset returns the offset at an instant.
func (z *Zone) Offset(t int64) int64 {
	i, _ := z.find(t)
	return z.periods[i].offset
}

// Abbreviation returns what the zone is called at an instant, such as CEST.
func (z *Zone) Abbreviation(t int64) string {
	i, _ := z.find(t)
	return z.periods[i].abbreviation
}

// LocalOffset returns the offset when the zone's clocks show a time. A time that
// they skip takes the offset before the change, and one that they repeat the offset after.
func (z *Zone) LocalOffset(local int64) int64 {
	if z.place != nil {
		return z.Offset(local - z.place.LocalOffset(local))
	}
	i, shift := z.find(local - MicrosPerDay)
	if next := &z.periods[i+1]; local-shift-next.offset >= next.start {
		return next.offset
	}
	return z.periods[i].offset
}

// EarliestInstant returns the first instant at which the zone's clocks show a time. If they
// skip it, that is the instant at which they do.
func (z *Zone) EarliestInstant(local int64) (t int64, skipped bool) {
	i, shift := z.find(local - MicrosPerDay)
	next := &z.periods[i+1]
	if before := local - z.periods[i].offset; before-shift < next.start {
		return before, false
	}
	if after := local - next.offset; after-shift >= next.start {
		return after, false
	}
	return next.start + shift, true
}

// Local returns what the zone's clocks show at an instant. Infinities stay as they are.
func (z *Zone) Local(t int64) int64 {
	if TimestampIsInfinite(t) {
		return t
	}
	return t + z.Offset(t)
}

// Instant is the inverse of Local.
func (z *Zone) Instant(local int64) (int64, error) {
	if TimestampIsInfinite(local) {
		return local, nil
	}
	return checkTimestamp(local - z.LocalOffset(local))
}

func checkTimestamp(t int64) (int64, error) {
	if !TimestampInRange(t) {
		return 0, ErrTimestampRange
	}
	return t, nil
}

// meaning returns the offset that the zone has meant by an abbreviation, unless that varies.
func (z *Zone) meaning(abbreviation string) (offset int64, varies, ok bool) {
	for _, p := range z.periods {
		if strings.EqualFold(p.abbreviation, abbreviation) {
			if ok && p.offset != offset {
				return 0, true, true
			}
			offset, ok = p.offset, true
		}
	}
	return offset, false, ok
}

// called returns the zone whose offset at each instant is what z last meant by an abbreviation, or
// else first did. If z has never used it, that is z itself.
func (z *Zone) called(abbreviation string) *Zone {
	abbreviation = strings.ToUpper(abbreviation)
	first := slices.IndexFunc(z.periods, func(p period) bool { return p.abbreviation == abbreviation })
	if first < 0 {
		return z
	}
	if known, ok := z.meanings.Load(abbreviation); ok {
		return known.(*Zone)
	}
	meant := &Zone{periods: slices.Clone(z.periods), index: z.index, ruled: z.ruled, place: z}
	last := z.periods[first]
	for i, p := range z.periods {
		if p.abbreviation == abbreviation {
			last = p
		}
		meant.periods[i].offset, meant.periods[i].abbreviation = last.offset, last.abbreviation
	}
	z.meanings.Store(last.abbreviation, meant)
	return meant
}

// AddInterval adds the months and then the days on the zone's calendar, and then the time.
func (z *Zone) AddInterval(t int64, v Interval) (_ int64, err error) {
	if TimestampIsInfinite(t) || v.Infinity() != 0 {
		return AddInterval(t, v)
	}
	for _, step := range [...]Interval{{Months: v.Months}, {Days: v.Days}} {
		if step == (Interval{}) {
			continue
		}
		if t, err = AddInterval(z.Local(t), step); err != nil {
			return 0, err
		}
		t -= z.LocalOffset(t)
	}
	var c checked
	t = c.add(t, v.Micros)
	if c.overflow {
		return 0, ErrTimestampRange
	}
	return checkTimestamp(t)
}

// Truncate returns the start of the unit of the zone's time that holds t. A unit
// shorter than a day keeps t's offset, so an hour that is repeated stays two hours.
func (z *Zone) Truncate(t int64, unit Unit) (int64, error) {
	if TimestampIsInfinite(t) {
		return t, nil
	}
	offset := z.Offset(t)
	local, err := Truncate(t+offset, unit)
	switch {
	case err != nil:
		return 0, err
	case unit >= Day:
		offset = z.LocalOffset(local)
	}
	return checkTimestamp(local - offset)
}

// TruncateAll is Truncate for many instants. Neighbours often share a day, and with
// it the answer for a unit of a day or more.
func (z *Zone) TruncateAll(dst, instants []int64, unit Unit) (err error) {
	lastDate, last := int64(math.MinInt64), int64(0)
	if length := unitMicros[unit]; length > 0 && z.index == nil && z.periods[0].offset == 0 {
		for i, t := range instants {
			dst[i] = t
			if !TimestampIsInfinite(t) {
				if uint64(t-last) >= uint64(length) {
					last = floorDiv(t, length) * length
				}
				dst[i] = last
			}
		}
		return nil
	}
	for i, t := range instants {
		if unit < Day || !TimestampInRange(t) {
			if dst[i], err = z.Truncate(t, unit); err != nil {
				return err
			}
			continue
		}
		if z.index != nil || z.periods[0].offset != 0 {
			t += z.Offset(t)
		}
		if date := floorDiv(t, MicrosPerDay); date != lastDate {
			lastDate, last = date, truncateDate(date, unit)*MicrosPerDay
			if z != UTC {
				last -= z.LocalOffset(last)
			}
			if !TimestampInRange(last) {
				return ErrTimestampRange
			}
		}
		dst[i] = last
	}
	return nil
}
