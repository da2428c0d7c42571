package kernel

import (
	"cmp"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

// LatestUnixTime is the last second that MySQL converts between zones.
const LatestUnixTime = 32536771199

func zoneFunctions() []*function.Scalar {
	return []*function.Scalar{
		declare("instant", takes(tTimestamp, tText, tBool), tInstant, newInstant,
			"Gives the first instant at which a zone's clocks show a time, "+
				"given whether one that they skip is an error."),
		declare("convert_tz", takes(tTimestamp, tText, tText), tTimestamp, newConvertZone,
			"Converts a time from one zone to another."),
	}
}

// FindZone returns the zone that has a name. Unlike AT TIME ZONE, it never takes that for an abbreviation.
func FindZone(name string) (*datetime.Zone, error) {
	if zone, ok := datetime.LoadZone(name); ok {
		return zone, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, "time zone %q not recognized", name)
}

// Instant returns the first instant at which a zone's clocks show a time. One that they skip is
// an error if strict, and else counts as the moment at which they change.
func Instant(zone *datetime.Zone, local int64, strict bool) (int64, error) {
	if _, err := civil(local); err != nil {
		return 0, err
	}
	t, skipped := zone.EarliestInstant(local)
	if !skipped {
		return t, nil
	}
	if strict {
		return 0, sqlerr.New(sqlerr.InvalidDatetimeFormat, "incorrect datetime value: the clocks of %s skip %s", zone,
			datetime.AppendTimestamp(nil, local))
	}
	_, sinceMidnight := datetime.Split(local)
	return t + sinceMidnight%datetime.MicrosPerSecond, nil
}

// namedZone remembers the zone of the last row.
type namedZone struct {
	*datetime.Zone
	name string
}

func (z *namedZone) use(name string) (err error) {
	if z.Zone == nil || z.name != name {
		z.name = strings.Clone(name)
		z.Zone, err = FindZone(name)
	}
	return err
}

func newInstant() rowKernel {
	var zone namedZone
	return func(args []*column.Vector, out *column.Vector, i int) (err error) {
		if err = zone.use(args[1].Text(i)); err == nil {
			out.Words[i], err = Instant(zone.Zone, args[0].Words[i], args[2].Words[i] != 0)
		}
		return err
	}
}

// newConvertZone leaves a time as it is if it lies outside the range of Unix times.
func newConvertZone() rowKernel {
	var from, to namedZone
	return func(args []*column.Vector, out *column.Vector, i int) error {
		if err := cmp.Or(from.use(args[1].Text(i)), to.use(args[2].Text(i))); err != nil {
			return err
		}
		out.Words[i] = args[0].Words[i]
		t, err := Instant(from.Zone, args[0].Words[i], false)
		unix := (t - datetime.UnixEpoch*datetime.MicrosPerDay) / datetime.MicrosPerSecond
		if unix >= 1 && unix <= LatestUnixTime {
			out.Words[i] = to.Local(t)
		}
		return err
	}
}
