package kernel

import (
	"strings"
	"time"

	mysqltime "vitess.io/vitess/go/mysql/datetime"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

func dateFunctions() []*function.Scalar {
	read := func(args []*column.Vector, i int) (Moment, error) { return ParseMoment(args[0].Text(i)) }
	scan := func(args []*column.Vector, i int) (Moment, error) {
		return scanMoment(args[0].Text(i), args[1].Text(i))
	}
	return []*function.Scalar{
		declare("datetime", takes(tText), tTimestamp, stateless(reading(read)),
			"Reads a date and time, or gives null."),
		declare("str_to_date", takes(tText, tText), tTimestamp, stateless(reading(scan)),
			"Reads a date and time by a format, or gives null."),
		declare("date_format", takes(tTimestamp, tText), tText, newDateFormat, "Writes a date and time by a format."),
		declare("week", takes(tTimestamp, tInteger), tInteger, stateless(week(mysqltime.Date.Week)),
			"Gives the week of the year in a mode."),
		declare("yearweek", takes(tTimestamp, tInteger), tInteger, stateless(week(mysqltime.Date.YearWeek)),
			"Gives the year and week in a mode."),
		declare("months", takes(tTimestamp, tTimestamp), tInteger, stateless(months),
			"Counts the whole months from one time to another."),
	}
}

var errYear = sqlerr.Unsupported("a date outside the years 1 to 9999")

func civil(timestamp int64) (time.Time, error) {
	t := time.UnixMicro(timestamp - datetime.UnixEpoch*datetime.MicrosPerDay).UTC()
	if datetime.TimestampIsInfinite(timestamp) || t.Year() < 1 || t.Year() > 9999 {
		return t, errYear
	}
	return t, nil
}

func reading(parse func(args []*column.Vector, i int) (Moment, error)) rowKernel {
	return func(args []*column.Vector, out *column.Vector, i int) error {
		m, err := parse(args, i)
		if err == nil && m.Valid() {
			out.Words[i] = m.Timestamp()
		} else {
			out.SetNull(i)
		}
		return err
	}
}

func newDateFormat() rowKernel {
	var compiled *mysqltime.Strftime
	return func(args []*column.Vector, out *column.Vector, i int) error {
		t, err := civil(args[0].Words[i])
		pattern := args[1].Text(i)
		if err != nil || pattern == "" {
			out.SetNull(i)
			return err
		}
		if compiled == nil || compiled.Pattern() != pattern {
			if compiled, err = mysqltime.New(strings.Clone(pattern)); err != nil {
				return sqlerr.Unsupported("the date format %q", pattern)
			}
		}
		return setAppended(out, i, compiled.AppendFormat(out.Data, mysqltime.NewDateTimeFromStd(t), MicrosecondDigits))
	}
}

func week(count func(d mysqltime.Date, mode int) int) rowKernel {
	const modeBits = 7
	return func(args []*column.Vector, out *column.Vector, i int) error {
		t, err := civil(args[0].Words[i])
		if err == nil {
			out.Words[i] = int64(count(mysqltime.NewDateFromStd(t), int(args[1].Words[i]&modeBits)))
		}
		return err
	}
}

func months(args []*column.Vector, out *column.Vector, i int) error {
	from, to, sign := args[0].Words[i], args[1].Words[i], int64(1)
	if from > to {
		from, to, sign = to, from, -1
	}
	fromMonth, fromRest := splitMonth(from)
	toMonth, toRest := splitMonth(to)
	if toRest < fromRest {
		toMonth--
	}
	out.Words[i] = sign * (toMonth - fromMonth)
	return nil
}

// splitMonth returns the number of a timestamp's month, and how far into it the timestamp is.
func splitMonth(timestamp int64) (months, micros int64) {
	date, micros := datetime.Split(timestamp)
	year, month, day := datetime.Civil(date)
	return year*12 + month, day*datetime.MicrosPerDay + micros
}
