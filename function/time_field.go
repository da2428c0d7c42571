package function

import (
	"math"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareTimeFields(t *table) {
	for _, source := range takes(tDate, tTimestamp, tInterval) {
		hasField := func(name column.Value) bool {
			unit := datetime.ParseUnit(name.Bytes)
			return unit != 0 && fieldUnits(nil, source.Kind).allowed(unit)
		}
		t.scalar("extract", takes(tText, source), tNumeric, extractField,
			"Takes a field, exactly.").safeWith(0, hasField)
		part := t.scalar("date_part", takes(tText, source), tFloat8, datePart, "Takes a field, as a float.")
		if source != tDate { // which may lie beyond the last timestamp
			part.safeWith(0, hasField)
		}
	}
	const truncateDoc = "Drops the fields that are smaller than a unit."
	t.scalar("date_trunc", takes(tText, tTimestamp), tTimestamp, truncateTimestamps, truncateDoc)
	t.scalar("date_trunc", takes(tText, tInterval), tInterval, truncateIntervals, truncateDoc)
	t.scalar("date_bin", takes(tInterval, tTimestamp, tTimestamp), tTimestamp, binTimestamps,
		"Returns the start of a timestamp's bin, given the bins' length and the start of one.")
}

// unitReader reads the names of units from an argument, parsing each run of one name once.
type unitReader struct {
	names   *column.Vector
	kind    column.Kind // of the values that the units apply to
	allowed func(datetime.Unit) bool
	unit    datetime.Unit
}

func (r *unitReader) at(row int) (datetime.Unit, error) {
	if r.unit != 0 && r.names.Words[row] == r.names.Words[max(row-1, 0)] {
		return r.unit, nil
	}
	name := r.names.Text(row)
	if r.unit = datetime.ParseUnit(name); r.unit == 0 {
		return 0, unknownUnit(name, r.kind)
	}
	if !r.allowed(r.unit) {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, `unit "%s" not supported for type %s`,
			strings.ToLower(name), r.kind)
	}
	return r.unit, nil
}

func unknownUnit(name string, kind column.Kind) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name), kind)
}

// lengthAt is at for date_trunc, which does not know the other fields' names.
func (r *unitReader) lengthAt(row int) (datetime.Unit, error) {
	unit, err := r.at(row)
	if unit > datetime.Millennium {
		return 0, unknownUnit(r.names.Text(row), r.kind)
	}
	return unit, err
}

// fieldAt is at for the field of a value. PostgreSQL gives an infinite timestamp a null offset,
// though it refuses to give a finite one any.
func (r *unitReader) fieldAt(source *column.Vector, row int) (datetime.Unit, error) {
	unit, err := r.at(row)
	if err != nil && r.unit == datetime.ZoneOffset && r.kind == column.Timestamp && infinityAt(source, row) != 0 {
		r.unit = 0
		return datetime.ZoneOffset, nil
	}
	return unit, err
}

func notZone(u datetime.Unit) bool { return u != datetime.ZoneOffset }

func fieldUnits(names *column.Vector, kind column.Kind) unitReader {
	r := unitReader{names: names, kind: kind, allowed: notZone}
	switch kind {
	case column.Date:
		r.allowed = func(u datetime.Unit) bool { return u >= datetime.Day && notZone(u) }
	case column.Interval:
		r.allowed = func(u datetime.Unit) bool { return u <= datetime.Millennium || u == datetime.Epoch }
	}
	return r
}

// growsWithoutBound reports whether the field of an infinite value is infinite, and not null.
func growsWithoutBound(kind column.Kind, u datetime.Unit) bool {
	return u >= datetime.Year && u <= datetime.Millennium || u >= datetime.ISOYear && notZone(u) ||
		kind == column.Interval && (u == datetime.Hour || u == datetime.Day)
}

// fieldScale says how many digits of what fieldWord returns lie after the point.
func fieldScale(u datetime.Unit) int16 {
	switch u {
	case datetime.Second:
		return 6
	case datetime.Millisecond:
		return 3
	}
	return 0
}

// isFractionalCount reports whether a field is the whole value, which fieldWord cannot give.
func isFractionalCount(kind column.Kind, u datetime.Unit) bool {
	return kind != column.Date && (u == datetime.Epoch || u == datetime.Julian)
}

func fieldWord(v *column.Vector, row int, unit datetime.Unit) int64 {
	date, micros := [1]int64{v.Words[row]}, int64(0)
	switch v.Type.Kind {
	case column.Interval:
		return intervalAt(v, row).Field(unit)
	case column.Timestamp:
		date[0], micros = datetime.Split(date[0])
	}
	if unit < datetime.Day {
		return datetime.ClockField(micros, unit)
	}
	datetime.DateFields(date[:], date[:], unit)
	return date[0]
}

// calendarFields is the fast path for one whole field of finite values. It
// sets dst to integers if it applies.
func calendarFields(args []*column.Vector, unit datetime.Unit, dst []int64) bool {
	dates, kind := args[1].Words, args[1].Type.Kind
	if !args[0].Const || kind == column.Interval || fieldScale(unit) != 0 || unit == datetime.Microsecond ||
		isFractionalCount(kind, unit) {
		return false
	}
	if unit < datetime.Day {
		if least, greatest := simd.MinMax(dates); kind != column.Timestamp || !datetime.TimestampInRange(least) ||
			!datetime.TimestampInRange(greatest) {
			return false
		}
		for i, t := range dates {
			_, micros := datetime.Split(t)
			dst[i] = datetime.ClockField(micros, unit)
		}
		return true
	}
	if kind == column.Timestamp {
		for i, t := range dates {
			dst[i] = datetime.TimestampToDate(t)
		}
		dates = dst
	}
	if least, greatest := simd.MinMax(dates); !datetime.DateInRange(least) || !datetime.DateInRange(greatest) {
		return false
	}
	datetime.DateFields(dst, dates, unit)
	return true
}

// ordinarySeconds is a bound below which a count of microseconds is far from overflow.
const ordinarySeconds = 1 << 42

// areOrdinary reports whether timestamps are within that bound.
func areOrdinary(timestamps []int64) bool {
	const bound = ordinarySeconds * datetime.MicrosPerSecond
	least, greatest := simd.MinMax(timestamps)
	return least >= -bound && greatest <= bound
}

// epochMicros is the fast path for the epoch of ordinary timestamps, and of intervals
// without months. It sets dst if it applies.
func epochMicros(args []*column.Vector, unit datetime.Unit, dst []int64) bool {
	switch v := args[1]; {
	case unit != datetime.Epoch || !args[0].Const:
		return false
	case v.Type.Kind == column.Interval:
		const maxDays, maxMicros = 1 << 24, 1 << 60
		for i := range dst {
			x := intervalAt(v, i)
			if x.Months != 0 || uint32(x.Days+maxDays) > 2*maxDays || uint64(x.Micros+maxMicros) > 2*maxMicros {
				return false
			}
			dst[i] = int64(x.Days)*datetime.MicrosPerDay + x.Micros
		}
	case v.Type.Kind != column.Timestamp || !areOrdinary(v.Words):
		return false
	default:
		for i, t := range v.Words[:len(dst)] {
			dst[i] = t - datetime.UnixEpoch*datetime.MicrosPerDay
		}
	}
	return true
}

func extractField(args []*column.Vector, out *column.Vector) error {
	source, units := args[1], fieldUnits(args[0], args[1].Type.Kind)
	for i := range out.Words {
		unit, err := units.fieldAt(source, i)
		switch infinity := infinityAt(source, i); {
		case err != nil:
			return err
		case i == 0 && calendarFields(args, unit, out.Words):
			out.SetScale(0)
			return nil
		case i == 0 && epochMicros(args, unit, out.Words):
			out.SetScale(6)
			return nil
		case infinity != 0 && growsWithoutBound(units.kind, unit):
			out.SetNumeric(i, decimal.Infinity(infinity < 0))
		case infinity != 0:
			out.SetNull(i)
		case isFractionalCount(units.kind, unit):
			count, err := exactCount(source, i, unit)
			if err != nil {
				return err
			}
			out.SetNumeric(i, count)
		default:
			out.SetNumeric(i, decimal.FromScaled(fieldWord(source, i, unit), fieldScale(unit)))
		}
	}
	return nil
}

// wholeAndMicros returns a finite timestamp or interval in seconds, or in days for
// Julian, and the microseconds that are left over.
func wholeAndMicros(v *column.Vector, row int, unit datetime.Unit) (whole, micros int64) {
	if v.Type.Kind == column.Interval {
		return intervalAt(v, row).Seconds()
	}
	date, micros := datetime.Split(v.Words[row])
	if unit == datetime.Julian {
		return date - datetime.JulianEpoch, micros
	}
	return (date - datetime.UnixEpoch) * (datetime.MicrosPerDay / datetime.MicrosPerSecond), micros
}

func exactCount(v *column.Vector, row int, unit datetime.Unit) (decimal.Decimal, error) {
	whole, micros := wholeAndMicros(v, row, unit)
	if unit == datetime.Epoch && max(whole, -whole) < ordinarySeconds {
		return decimal.FromScaled(whole*datetime.MicrosPerSecond+micros, 6), nil
	}
	if unit == datetime.Epoch {
		seconds := decimal.FromInt64(whole).Add(decimal.FromScaled(micros, 6))
		if v.Type.InWords() && seconds.Cmp(decimal.FromScaled(math.MaxInt64, 6)) >= 0 {
			// Past what a bigint holds, PostgreSQL divides numerics and so keeps four places.
			seconds = seconds.Round(4, decimal.HalfAway).Round(6, decimal.HalfAway)
		}
		return seconds, nil
	}
	fraction, err := decimal.FromInt64(micros).Div(decimal.FromInt64(datetime.MicrosPerDay))
	return decimal.FromInt64(whole).Add(fraction), err
}

// secondsAsFloat rounds as PostgreSQL does, which converts the fraction on its own.
func secondsAsFloat(micros int64, perSecond float64) float64 {
	whole, fraction := float64(micros/datetime.MicrosPerSecond), float64(micros%datetime.MicrosPerSecond)
	return float64(whole*perSecond) + fraction/(datetime.MicrosPerSecond/perSecond)
}

func floatCount(v *column.Vector, row int, unit datetime.Unit) float64 {
	const secondsPerDay = datetime.MicrosPerDay / datetime.MicrosPerSecond
	if v.Type.Kind == column.Interval {
		x := intervalAt(v, row)
		years, months, days := int64(x.Months/12), int64(x.Months%12), int64(x.Days)
		return float64(x.Micros)/datetime.MicrosPerSecond + float64(years*(365.25*secondsPerDay)) +
			float64(months*30*secondsPerDay) + float64(days*secondsPerDay)
	}
	whole, micros := wholeAndMicros(v, row, unit)
	switch {
	case unit == datetime.Julian:
		return float64(whole) + secondsAsFloat(micros, 1)/secondsPerDay
	case whole < math.MaxInt64/datetime.MicrosPerSecond-secondsPerDay:
		return float64(whole*datetime.MicrosPerSecond+micros) / datetime.MicrosPerSecond
	}
	return (float64(v.Words[row]) - datetime.UnixEpoch*datetime.MicrosPerDay) / datetime.MicrosPerSecond
}

func datePart(args []*column.Vector, out *column.Vector) error {
	source, kind, floats := args[1], args[1].Type.Kind, out.Floats()
	units := fieldUnits(args[0], kind)
	if kind == column.Date { // it counts as its midnight, and must have one
		if err := dateToTimestamp(args[1:], out); err != nil {
			return err
		}
		units = fieldUnits(args[0], column.Timestamp)
	}
	for i := range floats {
		unit, err := units.fieldAt(source, i)
		switch infinity := infinityAt(source, i); {
		case err != nil:
			return err
		case i == 0 && calendarFields(args, unit, out.Words):
			for k, word := range out.Words {
				floats[k] = float64(word)
			}
			return nil
		case i == 0 && kind != column.Interval && epochMicros(args, unit, out.Words):
			for k, micros := range out.Words {
				floats[k] = float64(micros) / datetime.MicrosPerSecond
			}
			return nil
		case infinity != 0 && growsWithoutBound(kind, unit):
			floats[i] = math.Inf(infinity)
		case infinity != 0:
			out.SetNull(i)
		case isFractionalCount(kind, unit):
			floats[i] = floatCount(source, i, unit)
		case fieldScale(unit) != 0:
			floats[i] = secondsAsFloat(fieldWord(source, i, unit), math.Pow10(6-int(fieldScale(unit))))
		default:
			floats[i] = float64(fieldWord(source, i, unit))
		}
	}
	return nil
}

func truncateTimestamps(args []*column.Vector, out *column.Vector) error {
	return truncateInstants(datetime.UTC, args, out)
}

func truncateIntervals(args []*column.Vector, out *column.Vector) error {
	units := unitReader{names: args[0], kind: column.Interval, allowed: func(u datetime.Unit) bool {
		return u != datetime.Week && notZone(u)
	}}
	return buildIntervals(out, func(i int) (datetime.Interval, error) {
		unit, err := units.lengthAt(i)
		if err != nil {
			return datetime.Interval{}, err
		}
		return intervalAt(args[1], i).Truncate(unit), nil
	})
}

func binTimestamps(args []*column.Vector, out *column.Vector) error {
	return buildWords(out, func(i int) (int64, error) {
		return datetime.Bin(intervalAt(args[0], i), args[1].Words[i], args[2].Words[i])
	})
}
