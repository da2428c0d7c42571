package format

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// inStyle returns the codec with the text form that t's style asks for. Parsers
// find the style in the type that they are given.
func (c codec) inStyle(t column.Type) codec {
	switch {
	case t.Style == nil:
	case t.Kind == column.TimestampTZ:
		c.text = appendInstantIn(t.Style.TimeZone())
	case t.Kind == column.Interval:
		c.text = func(dst []byte, v *column.Vector, row int) []byte {
			return t.Style.AppendInterval(dst, datetime.DecodeInterval(v.Bytes(row)))
		}
	}
	return c
}

func parseInstant(t column.Type, s string) (int64, error) {
	micros, err := t.Style.ParseInstant(s)
	return datetime.RoundTimestamp(micros, precision(t)), err
}

func appendInstantIn(zone *datetime.Zone) Appender {
	return func(dst []byte, v *column.Vector, row int) []byte { return zone.AppendTimestamp(dst, v.Words[row]) }
}

func parseTime(t column.Type, s string) (int64, error) {
	micros, _, err := t.Style.ParseTime("time", s)
	return datetime.RoundTimestamp(micros, precision(t)), err
}

func receiveTime(t column.Type, s string) (int64, error) {
	micros, err := receiveInteger(column.Int8.Type(), s)
	if micros < 0 || micros > datetime.MicrosPerDay {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time out of range")
	}
	return datetime.RoundTimestamp(micros, precision(t)), err
}

func appendTime(dst []byte, v *column.Vector, row int) []byte {
	return datetime.AppendTime(dst, v.Words[row])
}

func parseTimeTZ(t column.Type, s string) (int64, error) {
	micros, offset, err := t.Style.ParseTime(t.Kind.String(), s)
	return datetime.PackTime(datetime.RoundTimestamp(micros, precision(t)), offset), err
}

func receiveTimeTZ(t column.Type, s string) (int64, error) {
	const offsetLimit = 16 * datetime.MicrosPerHour
	if err := checkBinarySize(s, int(t.Size())); err != nil {
		return 0, err
	}
	micros, err := receiveTime(t, s[:8])
	offset := -bigEndian(s[8:]) * datetime.MicrosPerSecond
	if offset <= -offsetLimit || offset >= offsetLimit {
		return 0, sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, "time zone displacement out of range")
	}
	return datetime.PackTime(micros, offset), err
}

func appendTimeTZ(dst []byte, v *column.Vector, row int) []byte {
	micros, offset := datetime.UnpackTime(v.Words[row])
	return datetime.AppendOffset(datetime.AppendTime(dst, micros), offset)
}

func sendTimeTZ(dst []byte, v *column.Vector, row int) []byte {
	micros, offset := datetime.UnpackTime(v.Words[row])
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, uint64(micros)), uint32(-offset/datetime.MicrosPerSecond))
}
