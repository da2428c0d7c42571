package column

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// precision returns the digits that a timestamp or interval type keeps after the second, or -1.
func precision(t Type) int { return int(t.Length) - 1 }

func dateCodec(style *datetime.Style) Codec {
	parse := func(in, out *Vector) (int, error) { return parseDates(style, in, out) }
	return Codec{parse, EachWord(receiveDate), appendDate, sendInt32}
}

func parseDates(style *datetime.Style, in, out *Vector) (row int, err error) {
	data, words := in.Data, out.Words[:len(in.Words)]
	for i, span := range in.Words {
		if SpanLength(span) == datetime.PlainDateBytes {
			var ok bool
			if words[i], ok = datetime.PlainDate((*[datetime.PlainDateBytes]byte)(data[SpanOffset(span):])); ok {
				continue
			}
		}
		if in.IsNull(i) {
			words[i] = 0
		} else if words[i], err = style.ParseDate(in.Text(i)); err != nil {
			return i, err
		}
	}
	return 0, nil
}

func receiveDate(t Type, s string) (int64, error) {
	date, err := receiveInteger(t, s)
	if !datetime.DateInRange(date) && !datetime.DateIsInfinite(date) {
		return 0, datetime.ErrDateRange
	}
	return date, err
}

func appendDate(dst []byte, v *Vector, row int) []byte {
	return datetime.AppendDate(dst, v.Words[row])
}

func timestampCodec(style *datetime.Style) Codec {
	parse := EachWord(func(t Type, s string) (int64, error) {
		micros, err := style.ParseTimestamp(s)
		return datetime.RoundTimestamp(micros, precision(t)), err
	})
	return Codec{parse, EachWord(receiveTimestamp), appendTimestamp, sendInt64}
}

func receiveTimestamp(t Type, s string) (int64, error) {
	micros, err := receiveInteger(t, s)
	if !datetime.TimestampInRange(micros) && !datetime.TimestampIsInfinite(micros) {
		return 0, datetime.ErrTimestampRange
	}
	return datetime.RoundTimestamp(micros, precision(t)), err
}

func appendTimestamp(dst []byte, v *Vector, row int) []byte {
	return datetime.AppendTimestamp(dst, v.Words[row])
}

func intervalCodec(style *datetime.Style) Codec {
	write := func(dst []byte, v *Vector, row int) []byte {
		return style.AppendInterval(dst, datetime.DecodeInterval(v.Bytes(row)))
	}
	return Codec{EachSpan(parseInterval), EachSpan(receiveInterval), write, sendInterval}
}

// parseInterval takes a last number without a unit to count the type's smallest field.
func parseInterval(dst []byte, t Type, s string) ([]byte, error) {
	first, last := t.Units.ends()
	v, err := datetime.ParseIntervalFields(s, first.unit, last.unit)
	if err == nil {
		v, err = v.Round(precision(t))
	}
	return v.Encode(dst), err
}

// FitInterval converts v to the interval type t, as an assignment does.
func FitInterval(v datetime.Interval, t Type) (datetime.Interval, error) {
	if t.Units != 0 && v.Infinity() == 0 {
		if _, last := t.Units.ends(); last.unit != datetime.Second {
			v = v.Truncate(last.unit)
		}
	}
	return v.Round(precision(t))
}

func receiveInterval(dst []byte, t Type, s string) ([]byte, error) {
	if err := CheckBinarySize(s, datetime.IntervalBytes); err != nil {
		return nil, err
	}
	v := datetime.Interval{Micros: bigEndian(s[:8]), Days: int32(bigEndian(s[8:12])), Months: int32(bigEndian(s[12:]))}
	v, err := FitInterval(v, t)
	return v.Encode(dst), err
}

func sendInterval(dst []byte, v *Vector, row int) []byte {
	be, interval := binary.BigEndian, datetime.DecodeInterval(v.Bytes(row))
	dst = be.AppendUint64(dst, uint64(interval.Micros))
	return be.AppendUint32(be.AppendUint32(dst, uint32(interval.Days)), uint32(interval.Months))
}

func instantCodec(style *datetime.Style) Codec {
	parse := EachWord(func(t Type, s string) (int64, error) {
		micros, err := style.ParseInstant(s)
		return datetime.RoundTimestamp(micros, precision(t)), err
	})
	zone := style.TimeZone()
	write := func(dst []byte, v *Vector, row int) []byte { return zone.AppendTimestamp(dst, v.Words[row]) }
	return Codec{parse, EachWord(receiveTimestamp), write, sendInt64}
}

func timeCodec(style *datetime.Style) Codec {
	parse := EachWord(func(t Type, s string) (int64, error) {
		micros, _, err := style.ParseTime("time", s)
		return datetime.RoundTimestamp(micros, precision(t)), err
	})
	return Codec{parse, EachWord(receiveTime), appendTime, sendInt64}
}

func receiveTime(t Type, s string) (int64, error) {
	micros, err := receiveInteger(Int8.Type(), s)
	if micros < 0 || micros > datetime.MicrosPerDay {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time out of range")
	}
	return datetime.RoundTimestamp(micros, precision(t)), err
}

func appendTime(dst []byte, v *Vector, row int) []byte {
	return datetime.AppendTime(dst, v.Words[row])
}

func timeTZCodec(style *datetime.Style) Codec {
	parse := EachWord(func(t Type, s string) (int64, error) {
		micros, offset, err := style.ParseTime(t.Kind.String(), s)
		return datetime.PackTime(datetime.RoundTimestamp(micros, precision(t)), offset), err
	})
	return Codec{parse, EachWord(receiveTimeTZ), appendTimeTZ, sendTimeTZ}
}

func receiveTimeTZ(t Type, s string) (int64, error) {
	const offsetLimit = 16 * datetime.MicrosPerHour
	if err := CheckBinarySize(s, int(t.Size())); err != nil {
		return 0, err
	}
	micros, err := receiveTime(t, s[:8])
	offset := -bigEndian(s[8:]) * datetime.MicrosPerSecond
	if offset <= -offsetLimit || offset >= offsetLimit {
		return 0, sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, "time zone displacement out of range")
	}
	return datetime.PackTime(micros, offset), err
}

func appendTimeTZ(dst []byte, v *Vector, row int) []byte {
	micros, offset := datetime.UnpackTime(v.Words[row])
	return datetime.AppendOffset(datetime.AppendTime(dst, micros), offset)
}

func sendTimeTZ(dst []byte, v *Vector, row int) []byte {
	micros, offset := datetime.UnpackTime(v.Words[row])
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, uint64(micros)),
		uint32(-offset/datetime.MicrosPerSecond))
}
