package format

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// precision returns the digits that a timestamp or interval type keeps after the second, or -1.
func precision(t column.Type) int { return int(t.Length) - 1 }

func parseDates(in, out *column.Vector) (row int, err error) {
	data, words := in.Data, out.Words[:len(in.Words)]
	for i, span := range in.Words {
		if column.SpanLength(span) == datetime.PlainDateBytes {
			var ok bool
			if words[i], ok = datetime.PlainDate((*[datetime.PlainDateBytes]byte)(data[column.SpanOffset(span):])); ok {
				continue
			}
		}
		if in.IsNull(i) {
			words[i] = 0
		} else if words[i], err = out.Type.Style.ParseDate(in.Text(i)); err != nil {
			return i, err
		}
	}
	return 0, nil
}

func receiveDate(t column.Type, s string) (int64, error) {
	date, err := receiveInteger(t, s)
	if !datetime.DateInRange(date) && !datetime.DateIsInfinite(date) {
		return 0, datetime.ErrDateRange
	}
	return date, err
}

func appendDate(dst []byte, v *column.Vector, row int) []byte {
	return datetime.AppendDate(dst, v.Words[row])
}

func parseTimestamp(t column.Type, s string) (int64, error) {
	micros, err := t.Style.ParseTimestamp(s)
	return datetime.RoundTimestamp(micros, precision(t)), err
}

func receiveTimestamp(t column.Type, s string) (int64, error) {
	micros, err := receiveInteger(t, s)
	if !datetime.TimestampInRange(micros) && !datetime.TimestampIsInfinite(micros) {
		return 0, datetime.ErrTimestampRange
	}
	return datetime.RoundTimestamp(micros, precision(t)), err
}

func appendTimestamp(dst []byte, v *column.Vector, row int) []byte {
	return datetime.AppendTimestamp(dst, v.Words[row])
}

func parseInterval(dst []byte, t column.Type, s string) ([]byte, error) {
	v, err := datetime.ParseInterval(s)
	if err == nil {
		v, err = v.Round(precision(t))
	}
	return v.Encode(dst), err
}

func receiveInterval(dst []byte, t column.Type, s string) ([]byte, error) {
	if err := checkBinarySize(s, datetime.IntervalBytes); err != nil {
		return nil, err
	}
	v := datetime.Interval{Micros: bigEndian(s[:8]), Days: int32(bigEndian(s[8:12])), Months: int32(bigEndian(s[12:]))}
	v, err := v.Round(precision(t))
	return v.Encode(dst), err
}

func appendInterval(dst []byte, v *column.Vector, row int) []byte {
	return datetime.AppendInterval(dst, datetime.DecodeInterval(v.Bytes(row)))
}

func sendInterval(dst []byte, v *column.Vector, row int) []byte {
	be, interval := binary.BigEndian, datetime.DecodeInterval(v.Bytes(row))
	dst = be.AppendUint64(dst, uint64(interval.Micros))
	return be.AppendUint32(be.AppendUint32(dst, uint32(interval.Days)), uint32(interval.Months))
}
