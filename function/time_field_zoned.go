package function

import (
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
)

func hasZonedField(kind column.Kind, u datetime.Unit) bool {
	return u != 0 && (kind == column.TimestampTZ || u < datetime.Day || u == datetime.Epoch ||
		u == datetime.ZoneOffset && kind == column.TimeTZ)
}

// zonedField takes fields of instants and times by way of a kernel for timestamps and intervals.
type zonedField struct {
	take               Kernel
	style              *datetime.Style
	names, plain, part column.Vector
}

func newZonedField(take Kernel) styledKernel {
	return func(style *datetime.Style) Kernel { return (&zonedField{take: take, style: style}).run }
}

func (f *zonedField) run(args []*column.Vector, out *column.Vector) error {
	source := args[1]
	units := unitReader{names: args[0], kind: source.Type.Kind}
	units.allowed = func(u datetime.Unit) bool { return hasZonedField(units.kind, u) }
	n := out.Len()
	out.Reset(out.Type, 0)
	for from, to := 0, 0; from < n; from = to {
		to = endOfRun(args[0], from)
		unit, err := units.at(from)
		if err != nil {
			return err
		}
		f.names.View(args[0], from, to)
		f.part.Reset(out.Type, to-from)
		if words := source.Words[from:to]; unit == datetime.ZoneOffset {
			f.offsets(source.Type, words)
		} else {
			f.convert(source.Type, words, unit)
			if err := f.take([]*column.Vector{&f.names, &f.plain}, &f.part); err != nil {
				return err
			}
		}
		out.Append(&f.part)
	}
	return nil
}

// convert sets plain to timestamps or intervals that have the same field as the words.
func (f *zonedField) convert(t column.Type, words []int64, unit datetime.Unit) {
	if t.Kind == column.TimestampTZ {
		f.plain.Reset(tTimestamp, len(words))
		copy(f.plain.Words, words)
		if zone := f.style.TimeZone(); zone != datetime.UTC && unit != datetime.Epoch {
			for i, word := range words {
				f.plain.Words[i] = zone.Local(word)
			}
		}
		return
	}
	f.plain.Reset(tInterval, len(words))
	read := clockOf(t.Kind, nil)
	for i, word := range words {
		micros, offset := read(word)
		if unit == datetime.Epoch {
			micros -= offset
		}
		f.plain.Data = datetime.Interval{Micros: micros}.Encode(f.plain.Data)
		f.plain.SetTail(i, i*datetime.IntervalBytes)
	}
}

// offsets sets part to timezone, timezone_hour or timezone_minute.
func (f *zonedField) offsets(t column.Type, words []int64) {
	name, read := strings.ToLower(f.names.Text(0)), clockOf(t.Kind, f.style)
	for i, word := range words {
		_, n := read(word)
		switch {
		case strings.HasPrefix(name, "timezone_h"):
			n = datetime.ClockField(n, datetime.Hour)
		case strings.HasPrefix(name, "timezone_m"):
			n = datetime.ClockField(n, datetime.Minute)
		default:
			n /= datetime.MicrosPerSecond
		}
		switch {
		case datetime.TimestampIsInfinite(word):
			f.part.SetNull(i)
		case f.part.Type.Kind == column.Numeric:
			f.part.SetNumeric(i, decimal.FromInt64(n))
		default:
			f.part.Floats()[i] = float64(n)
		}
	}
}
