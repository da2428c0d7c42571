package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// Dates reach millions of years further than timestamps do, and PostgreSQL still compares the
// two. These casts make such a date later than every finite timestamp, and earlier than infinity.
var (
	dateBesideTimestamp = &Scalar{Args: takes(tDate), Result: tTimestamp, NeverFails: true, Kernel: saturateDates}
	dateBesideInstant   = (&Scalar{Args: takes(tDate), Result: tTimestampTZ, NeverFails: true}).
				styled(inSessionZone(saturateInstants))
)

const pastAllTimestamps = datetime.TimestampInfinity - 1

// ComparisonCast returns the cast by which a comparison converts an argument, or nil if that is the usual one.
func ComparisonCast(from, to column.Type) *Scalar {
	switch {
	case from != tDate:
		return nil
	case to == tTimestamp:
		return dateBesideTimestamp
	case to == tTimestampTZ:
		return dateBesideInstant
	}
	return nil
}

func saturateDates(args []*column.Vector, out *column.Vector) error {
	for i, date := range args[0].Words {
		moment, err := datetime.DateToTimestamp(date)
		if err != nil {
			moment = pastAllTimestamps
		}
		out.Words[i] = moment
	}
	return nil
}

func saturateInstants(zone *datetime.Zone, args []*column.Vector, out *column.Vector) error {
	if err := saturateDates(args, out); err != nil || zone == datetime.UTC {
		return err
	}
	for i, local := range out.Words {
		if local == pastAllTimestamps {
			continue
		}
		// The zone's offset can take the first or the last day out of range.
		switch instant, err := zone.Instant(local); {
		case err == nil:
			out.Words[i] = instant
		case local > 0:
			out.Words[i] = pastAllTimestamps
		default:
			out.Words[i] = datetime.TimestampNegativeInfinity + 1
		}
	}
	return nil
}
