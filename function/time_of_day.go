package function

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// declareTimesOfDay declares the casts, operators and functions of time, with and without a zone.
func declareTimesOfDay(t *table) {
	for _, from := range takes(tTime, tTimeTZ, tTimestampTZ) {
		for _, to := range takes(tTime, tTimeTZ) {
			context := Assignment
			if from == tTime || from == to {
				context = Implicit
			}
			t.cast(from, to, context,
				nil).styled(withStyle(toTimesOfDay)).neverFails().GivesNulls = from == tTimestampTZ
		}
	}
	t.cast(tTimestamp, tTime, Assignment, nil).styled(withStyle(toTimesOfDay)).neverFails().givesNulls()
	t.cast(tInterval, tTime, Assignment, intervalsToTimes)
	t.cast(tTime, tInterval, Implicit, timesToIntervals)
	for _, typ := range takes(tTime, tTimeTZ) {
		t.commutative("+", typ, tInterval, typ, shiftTimes(1), "Adds an interval.")
		t.scalar("-", takes(typ, tInterval), typ, shiftTimes(-1), "Subtracts an interval.")
	}
	t.commutative("+", tDate, tTime, tTimestamp, joinDatesAndTimes, "Joins a date and a time.")
	t.commutative("+", tDate, tTimeTZ, tTimestampTZ, joinDatesAndTimes, "Joins a date and a time.")
	t.scalar("-", takes(tTime, tTime), tInterval, intervalBetween(func(a, b int64) (datetime.Interval, error) {
		return datetime.Interval{Micros: a - b}, nil
	}), "Returns the time between times.").neverFails()
	t.scalar("make_time", takes(tInt4, tInt4, tFloat8), tTime, func(args []*column.Vector, out *column.Vector) error {
		return buildWords(out, func(i int) (int64, error) { return timeOfFields(args, i) })
	}, "Makes a time of hour, minute and seconds.")

	for _, source := range takes(tTimestampTZ, tTime, tTimeTZ) {
		hasField := func(name column.Value) bool { return hasZonedField(source.Kind, datetime.ParseUnit(name.Bytes)) }
		t.scalar("extract", takes(tText, source), tNumeric, nil, "Takes a field, exactly.").
			styled(newZonedField(extractField)).safeWith(0, hasField)
		t.scalar("date_part", takes(tText, source), tFloat8, nil, "Takes a field, as a float.").
			styled(newZonedField(datePart)).safeWith(0, hasField)
	}
}

// clockOf returns a function that reads the time of day and the offset from a word of a
// kind that HasClock. Only a time with a zone has an offset of its own.
func clockOf(kind column.Kind, style *datetime.Style) func(word int64) (micros, offset int64) {
	zone := style.TimeZone()
	switch kind {
	case column.TimeTZ:
		return datetime.UnpackTime
	case column.Time:
		today := datetime.TimestampToDate(zone.Local(style.Instant())) * datetime.MicrosPerDay
		return func(micros int64) (int64, int64) { return micros, zone.LocalOffset(today + micros) }
	case column.Timestamp:
		zone = datetime.UTC
	}
	return func(t int64) (int64, int64) {
		offset := zone.Offset(t)
		return datetime.TimeOfDay(t + offset), offset
	}
}

// setTime sets a row of a time, with or without a zone.
func setTime(out *column.Vector, row int, micros, offset int64) {
	out.Words[row] = datetime.RoundTimestamp(micros, int(out.Type.Length)-1)
	if out.Type.Kind == column.TimeTZ {
		out.Words[row] = datetime.PackTime(out.Words[row], offset)
	}
}

func toTimesOfDay(style *datetime.Style, args []*column.Vector, out *column.Vector) error {
	read := clockOf(args[0].Type.Kind, style)
	for i, word := range args[0].Words {
		micros, offset := read(word)
		setTime(out, i, micros, offset)
		if datetime.TimestampIsInfinite(word) {
			out.SetNull(i)
		}
	}
	return nil
}

func intervalsToTimes(args []*column.Vector, out *column.Vector) error {
	for i := range out.Words {
		v := intervalAt(args[0], i)
		if v.Infinity() != 0 {
			return sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot convert infinite interval to time")
		}
		setTime(out, i, datetime.TimeOfDay(v.Micros), 0)
	}
	return nil
}

func timesToIntervals(args []*column.Vector, out *column.Vector) error {
	return buildIntervals(out, func(i int) (datetime.Interval, error) {
		return column.FitInterval(datetime.Interval{Micros: args[0].Words[i]}, out.Type)
	})
}

func shiftTimes(sign int64) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		read := clockOf(args[0].Type.Kind, nil)
		for i, word := range args[0].Words {
			switch v := intervalAt(args[1], i); {
			case v.Infinity() == 0:
				micros, offset := read(word)
				setTime(out, i, datetime.TimeOfDay(micros+sign*(v.Micros%datetime.MicrosPerDay)), offset)
			case sign > 0:
				return sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot add infinite interval to time")
			default:
				return sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite interval from time")
			}
		}
		return nil
	}
}

// moveTimesToZone uses the offset that the zone has now.
func moveTimesToZone(style *datetime.Style) zonedKernel {
	return func(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error {
		offset := zone.Offset(style.Instant())
		for i, word := range args[0].Words {
			micros, was := datetime.UnpackTime(word)
			setTime(out, i, datetime.TimeOfDay(micros-was+offset), offset)
		}
		return nil
	}
}

func joinDatesAndTimes(args []*column.Vector, out *column.Vector) error {
	if err := dateToTimestamp(args, out); err != nil {
		return err
	}
	read := clockOf(args[1].Type.Kind, nil)
	return buildWords(out, func(i int) (int64, error) {
		micros, offset := read(args[1].Words[i])
		return datetime.AddInterval(out.Words[i], datetime.Interval{Micros: micros - offset})
	})
}

// timeOfFields reads hour, minute and seconds from the first three arguments.
func timeOfFields(args []*column.Vector, row int) (int64, error) {
	hour, minute, seconds := args[0].Words[row], args[1].Words[row], args[2].Floats()[row]
	inMinute := math.RoundToEven(seconds * datetime.MicrosPerSecond)
	micros := hour*datetime.MicrosPerHour + minute*datetime.MicrosPerMinute + int64(inMinute)
	valid := uint64(hour) <= 24 && uint64(minute) < 60 && inMinute >= 0 && inMinute <= datetime.MicrosPerMinute
	if !valid || micros > datetime.MicrosPerDay {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02g",
			hour, minute, seconds)
	}
	return micros, nil
}
