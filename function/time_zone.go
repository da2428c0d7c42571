package function

import (
	"math"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// zonedKernel is a kernel whose rows all have one zone.
type zonedKernel func(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error

// declareInstants declares the casts, operators and functions of timestamp with time zone.
func declareInstants(t *table) {
	t.cast(tTimestamp, tTimestampTZ, Implicit, nil).styled(inSessionZone(toInstants))
	t.cast(tDate, tTimestampTZ, Implicit, nil).styled(inSessionZone(toInstants))
	t.cast(tTimestampTZ, tTimestamp, Assignment, nil).styled(inSessionZone(toLocalTimes))
	t.cast(tTimestampTZ, tDate, Assignment, nil).styled(inSessionZone(toLocalDates)).neverFails()
	t.cast(tTimestampTZ, tTimestampTZ, Implicit, roundTimestamps).neverFails()

	const addDoc, subtractDoc = "Adds an interval.", "Subtracts an interval."
	shifted, two := takes(tTimestampTZ, tInterval), takes(tTimestampTZ, tTimestampTZ)
	add := inSessionZone(shiftInstants(false))
	t.scalar("+", shifted, tTimestampTZ, nil, addDoc).styled(add)
	t.scalar("+", takes(tInterval, tTimestampTZ), tTimestampTZ, nil, addDoc).
		styled(func(style *datetime.Style) Kernel { return swapped(add(style)) })
	t.scalar("-", shifted, tTimestampTZ, nil, subtractDoc).styled(inSessionZone(shiftInstants(true)))
	t.zoned("date_add", shifted, tTimestampTZ, shiftInstants(false), addDoc)
	t.zoned("date_subtract", shifted, tTimestampTZ, shiftInstants(true), subtractDoc)
	t.scalar("-", two, tInterval, intervalBetween(datetime.Difference), "Returns the days and time between timestamps.")
	t.scalar("age", two, tInterval, nil,
		"Subtracts in years, months, days and time.").styled(inSessionZone(ageOfInstants))
	t.scalar("isfinite", two[:1], tBool, timeIsFinite, "Tests that a value is not infinite.").neverFails()
	t.zoned("date_trunc", takes(tText, tTimestampTZ), tTimestampTZ, truncateInstants,
		"Drops the fields that are smaller than a unit.")
	t.scalar("date_bin", takes(tInterval, tTimestampTZ, tTimestampTZ), tTimestampTZ, binTimestamps,
		"Returns the start of a timestamp's bin, given the bins' length and the start of one.")
	const makeDoc = "Makes a timestamp of year, month, day, hour, minute and seconds."
	fields := takes(tInt4, tInt4, tInt4, tInt4, tInt4, tFloat8, tText)
	t.scalar("make_timestamptz", fields[:6], tTimestampTZ, nil, makeDoc).styled(inSessionZone(makeInstants))
	t.scalar("make_timestamptz", fields, tTimestampTZ, nil, makeDoc).styled(inGivenZone(6, writtenZoneAt, makeInstants))
	t.scalar("to_timestamp", takes(tFloat8), tTimestampTZ, fromUnixSeconds, "Converts seconds since 1970.")
	t.scalar("clock_timestamp", nil, tTimestampTZ, readClock,
		"Returns the time at which it is called.").volatile().neverFails()

	t.zoneConversion(tTimestampTZ, tTimestamp, func(*datetime.Style) zonedKernel { return toLocalTimes })
	t.zoneConversion(tTimestamp, tTimestampTZ, func(*datetime.Style) zonedKernel { return toInstants })
	t.zoneConversion(tTimeTZ, tTimeTZ, moveTimesToZone)
}

// zoneConversion declares AT LOCAL and AT TIME ZONE for a type.
func (t *table) zoneConversion(from, to column.Type, kernel func(*datetime.Style) zonedKernel) {
	t.scalar("timezone", takes(from), to, nil, "Is AT LOCAL.").
		styled(func(style *datetime.Style) Kernel { return inSessionZone(kernel(style))(style) })
	for _, zone := range takes(tText, tInterval) {
		t.scalar("timezone", takes(zone, from), to, nil, "Is AT TIME ZONE.").
			styled(func(style *datetime.Style) Kernel { return inGivenZone(0, zoneAt, kernel(style))(style) })
	}
}

// zoned declares a function in the session's zone, and one that takes a zone as a last argument.
func (t *table) zoned(name string, args []column.Type, result column.Type, kernel zonedKernel, doc string) {
	t.scalar(name, args, result, nil, doc).styled(inSessionZone(kernel))
	t.scalar(name, append(args[:len(args):len(args)], tText), result, nil,
		doc).styled(inGivenZone(len(args), zoneAt, kernel))
}

func inSessionZone(kernel zonedKernel) styledKernel {
	return func(style *datetime.Style) Kernel {
		zone := style.TimeZone()
		return func(args []*column.Vector, out *column.Vector) error { return kernel(zone, args, out) }
	}
}

// inGivenZone runs a kernel on the other arguments, for each run of rows that name
// one zone. The result is in words.
func inGivenZone(
	position int, find func(*column.Vector, int, *datetime.Style) (*datetime.Zone, error), kernel zonedKernel,
) styledKernel {
	const maxRemembered = 1024
	return func(style *datetime.Style) Kernel {
		zones := map[string]*datetime.Zone{}
		var others []*column.Vector
		var part column.Vector
		return func(args []*column.Vector, out *column.Vector) (err error) {
			for len(others) < len(args)-1 {
				others = append(others, new(column.Vector))
			}
			names := args[position]
			for from, to := 0, 0; from < out.Len(); from = to {
				to = endOfRun(names, from)
				zone := zones[names.Text(from)]
				if zone == nil {
					if zone, err = find(names, from, style); err != nil {
						return err
					}
					if len(zones) < maxRemembered {
						zones[strings.Clone(names.Text(from))] = zone
					}
				}
				for i, view := range others {
					view.View(args[i+int(simd.Bit(i >= position))], from, to)
				}
				part.View(out, from, to)
				if err = kernel(zone, others, &part); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// zoneAt returns the zone that a text names or that an interval is the offset of.
func zoneAt(v *column.Vector, row int, style *datetime.Style) (*datetime.Zone, error) {
	if v.Type.Kind != column.Interval {
		return style.NamedZone(v.Text(row))
	}
	offset := intervalAt(v, row)
	zone, ok := datetime.OffsetZone(offset.Micros)
	var rule string
	switch {
	case offset.Infinity() != 0:
		rule = "must be finite"
	case offset.Months != 0 || offset.Days != 0:
		rule = "must not include months or days"
	case !ok:
		rule = "must be less than a week"
	default:
		return zone, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, `interval time zone "%s" %s`,
		datetime.AppendInterval(nil, offset), rule)
}

// writtenZoneAt is zoneAt with offsets as literals have them: +02 lies east, not west as in POSIX.
func writtenZoneAt(v *column.Vector, row int, style *datetime.Style) (*datetime.Zone, error) {
	switch name := v.Text(row); {
	case strings.IndexAny(name, "+-") == 0:
		_, offset, err := style.ParseTime("time zone", "00:00"+name)
		return datetime.FixedZone("", "", offset), err
	case strings.IndexAny(name, "0123456789") == 0:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue,
			`invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	return zoneAt(v, row, style)
}

// roundResult applies the precision of out's type, if it has one.
func roundResult(out *column.Vector) error {
	if out.Type.Length == 0 {
		return nil
	}
	return roundTimestamps([]*column.Vector{out}, out)
}

// toInstants converts the zone's dates or timestamps.
func toInstants(zone *datetime.Zone, args []*column.Vector, out *column.Vector) (err error) {
	if args[0].Type.Kind != column.Date {
		copy(out.Words, args[0].Words)
	} else if err = dateToTimestamp(args, out); err != nil {
		return err
	}
	if zone != datetime.UTC {
		for i, local := range out.Words {
			if out.Words[i], err = zone.Instant(local); err != nil {
				return err
			}
		}
	}
	return roundResult(out)
}

func toLocalTimes(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error {
	for i, t := range args[0].Words {
		if out.Words[i] = zone.Local(t); !datetime.TimestampInRange(out.Words[i]) && !datetime.TimestampIsInfinite(t) {
			return datetime.ErrTimestampRange
		}
	}
	return roundResult(out)
}

func toLocalDates(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error {
	for i, t := range args[0].Words {
		out.Words[i] = datetime.TimestampToDate(zone.Local(t))
	}
	return nil
}

func shiftInstants(subtract bool) zonedKernel {
	return func(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error {
		return shiftBy(args[0].Words, args[1], subtract, zone.AddInterval, out)
	}
}

func ageOfInstants(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error {
	return intervalBetween(func(a, b int64) (datetime.Interval, error) {
		return datetime.Age(zone.Local(a), zone.Local(b))
	})(args, out)
}

func truncateInstants(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error {
	units := unitReader{names: args[0], kind: args[1].Type.Kind, allowed: notZone}
	for from, to := 0, 0; from < out.Len(); from = to {
		to = endOfRun(args[0], from)
		unit, err := units.lengthAt(from)
		if err == nil {
			err = zone.TruncateAll(out.Words[from:to], args[1].Words[from:to], unit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func makeInstants(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error {
	if err := makeTimestamp(args, out); err != nil {
		return err
	}
	return toInstants(zone, []*column.Vector{out}, out)
}

func fromUnixSeconds(args []*column.Vector, out *column.Vector) error {
	const epochSeconds = datetime.UnixEpoch * datetime.MicrosPerDay / datetime.MicrosPerSecond
	for i, seconds := range args[0].Floats() {
		switch micros := math.RoundToEven((seconds + epochSeconds) * datetime.MicrosPerSecond); {
		case math.Abs(micros) < math.MaxInt64 && datetime.TimestampInRange(int64(micros)):
			out.Words[i] = int64(micros)
		case math.IsInf(seconds, 0):
			out.Words[i] = datetime.InfiniteInterval(int(math.Copysign(1, seconds))).Micros
		case math.IsNaN(seconds):
			return sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp cannot be NaN")
		default:
			return sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: "%.6g"`, seconds)
		}
	}
	return nil
}

func readClock(_ []*column.Vector, out *column.Vector) error {
	now := datetime.FromTime(time.Now())
	for i := range out.Words {
		out.Words[i] = now
	}
	return nil
}
