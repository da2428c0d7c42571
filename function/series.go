package function

import (
	"cmp"
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

func declareSeries(t *table) {
	const name, doc = "generate_series", "Counts from a start to a stop, by a step or by 1."
	for count := 2; count <= 3; count++ {
		t.setReturning(name, takes(tInt4, tInt4, tInt4)[:count], tInt4, newIntegerSeries, doc)
		t.setReturning(name, takes(tInt8, tInt8, tInt8)[:count], tInt8, newIntegerSeries, doc)
		t.sequenced(name, takes(tNumeric, tNumeric, tNumeric)[:count], tNumeric, openNumericSeries, doc)
	}
	t.sequenced(name, takes(tTimestamp, tTimestamp, tInterval), tTimestamp, openTimestampSeries,
		"Steps from a start to a stop.")
	for count := 3; count <= 4; count++ {
		t.sequenced(name, takes(tTimestampTZ, tTimestampTZ, tInterval, tText)[:count], tTimestampTZ,
			openTimestampSeries,
			"Steps from a start to a stop, on the calendar of a zone.")
	}
}

var errZeroStep = sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")

// seriesStep returns the third argument, which is 1 if it is left out.
func seriesStep(args []column.Value) column.Value {
	if len(args) > 2 {
		return args[2]
	}
	return column.WordValue(1)
}

// wordSeries is evenly spaced words.
type wordSeries struct{ start, step, count int64 }

func newWordSeries(start, stop, step int64) wordSeries {
	distance, stride := uint64(stop-start), uint64(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	if cmp.Compare(start, stop) == cmp.Compare(step, 0) {
		return wordSeries{}
	}
	// No job lives to reach the end of a longer series.
	return wordSeries{start, step, int64(min(distance/stride, math.MaxInt64-1)) + 1}
}

func (s wordSeries) Len() int64 { return s.count }

func (s wordSeries) Read(from int64, out *column.Vector) error {
	word := s.start + from*s.step
	for i := range out.Words {
		out.Words[i], word = word, word+s.step
	}
	return nil
}

type numericSeries struct {
	start, step decimal.Decimal
	count       int64
}

func (s numericSeries) Len() int64 { return s.count }

func (s numericSeries) Read(from int64, out *column.Vector) error {
	value := s.start // which keeps its own scale
	if from > 0 {
		value = value.Add(s.step.Mul(decimal.FromInt64(from)))
	}
	for i := range out.Words {
		out.SetNumeric(i, value)
		value = value.Add(s.step)
	}
	return nil
}

func openNumericSeries(args []column.Value) (Sequence, error) {
	start, stop, step := args[0].Numeric(), args[1].Numeric(), seriesStep(args).Numeric()
	for i, d := range [...]decimal.Decimal{start, stop, step} {
		switch name := [...]string{"start value", "stop value", "step size"}[i]; {
		case d.IsNaN():
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be NaN", name)
		case !d.IsFinite():
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be infinity", name)
		}
	}
	if step.Sign() == 0 {
		return nil, errZeroStep
	}
	if start.Cmp(stop) == step.Sign() {
		return numericSeries{}, nil
	}
	quotient, err := stop.Sub(start).DivAt(step, 0, decimal.TowardZero)
	steps, fits := quotient.Int64()
	if !fits {
		steps = math.MaxInt64
	}
	return numericSeries{start, step, min(steps, math.MaxInt64-1) + 1}, err
}

// listedRows is a sequence that was computed in advance.
type listedRows struct{ rows *column.Vector }

func (s listedRows) Len() int64 { return int64(s.rows.Len()) }

func (s listedRows) Read(from int64, out *column.Vector) error {
	var window column.Vector
	window.View(s.rows, int(from), int(from)+out.Len())
	window.Type = out.Type
	out.Reset(out.Type, 0)
	out.Append(&window)
	return nil
}

// maxListedTimestamps is more than the calendar has months.
const maxListedTimestamps = 1 << 22

func openTimestampSeries(args []column.Value) (Sequence, error) {
	start, stop, step := args[0].Word, args[1].Word, datetime.DecodeInterval([]byte(args[2].Bytes))
	switch {
	case step.Sign() == 0:
		return nil, errZeroStep
	case step.Infinity() != 0:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot be infinite")
	case cmp.Compare(start, stop) == step.Sign():
		return wordSeries{}, nil
	case datetime.TimestampIsInfinite(start) || datetime.TimestampIsInfinite(stop):
		return nil, sqlerr.Unsupported("an endless series of timestamps")
	}
	zone := datetime.UTC
	if len(args) > 3 {
		// A session's zone may be called what is also an abbreviation, such as CET.
		var found bool
		if zone, found = datetime.LoadZone(args[3].Bytes); !found {
			var err error
			if zone, err = (*datetime.Style)(nil).NamedZone(args[3].Bytes); err != nil {
				return nil, err
			}
		}
	}
	_, fixed := zone.Fixed()
	if micros, even := step.FixedLength(); even && (fixed || step.Days == 0) {
		return newWordSeries(start, stop, micros), nil
	}
	// Months and a zone's days differ in length, and a day that one of them cuts short stays so.
	rows := column.NewVector(tTimestamp)
	for t := start; cmp.Compare(t, stop) != step.Sign(); {
		if rows.Len() == maxListedTimestamps {
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded,
				"a series that steps by the calendar may have at most %d rows", maxListedTimestamps)
		}
		rows.Words = append(rows.Words, t)
		var err error
		if t, err = zone.AddInterval(t, step); err != nil {
			return nil, err
		}
	}
	return listedRows{rows}, nil
}

// progressions is the Expander of evenly spaced words.
type progressions struct {
	// of returns the series for a row without nulls.
	of     func(args []*column.Vector, row int) (wordSeries, error)
	series []wordSeries
}

func (p *progressions) Expand(args []*column.Vector, counts []int64) (err error) {
	p.series = p.series[:0]
	for row := range counts {
		var s wordSeries
		if !anyNull(args, row) {
			if s, err = p.of(args, row); err != nil {
				return err
			}
		}
		p.series, counts[row] = append(p.series, s), s.count
	}
	return nil
}

func (p *progressions) Read(rows []int32, places []int64, out []*column.Vector) error {
	if rows[0] == rows[len(rows)-1] {
		return p.series[rows[0]].Read(places[0], out[0])
	}
	words, places := out[0].Words[:len(rows)], places[:len(rows)]
	for k, row := range rows {
		s := &p.series[row]
		words[k] = s.start + places[k]*s.step
	}
	return nil
}

func newIntegerSeries() Expander {
	return &progressions{of: func(args []*column.Vector, row int) (wordSeries, error) {
		step := wordOr(args, 2, row, 1)
		if step == 0 {
			return wordSeries{}, errZeroStep
		}
		return newWordSeries(args[0].Words[row], args[1].Words[row], step), nil
	}}
}
