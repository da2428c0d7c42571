package mysql

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/mysql/kernel"
)

var dateFunctions = map[string]builtin{
	"now":           {0, 1, func(args []value) value { return now(localNow, args) }},
	"utc_timestamp": {0, 1, func(args []value) value { return now(utcNow, args) }},
	"curdate":       {0, 1, func([]value) value { return now(localNow, nil).date() }},
	"utc_date":      {0, 1, func([]value) value { return now(utcNow, nil).date() }},
	"curtime":       {0, 1, func(args []value) value { return now(localNow, args).time() }},

	"date":        unary(value.date),
	"time":        unary(value.time),
	"timestamp":   unary(value.datetime),
	"year":        calendarField("extract(year FROM $1)"),
	"quarter":     calendarField("extract(quarter FROM $1)"),
	"month":       calendarField("extract(month FROM $1)"),
	"day":         calendarField("extract(day FROM $1)"),
	"dayofyear":   calendarField("extract(doy FROM $1)"),
	"dayofweek":   calendarField("extract(dow FROM $1) + 1"),
	"weekday":     calendarField("extract(isodow FROM $1) - 1"),
	"weekofyear":  calendarField("extract(week FROM $1)"),
	"hour":        clockField(call("abs", signedFields["hour"])),
	"minute":      clockField(call("abs", signedFields["minute"])),
	"second":      clockField(call("abs", signedFields["second"])),
	"microsecond": clockField(call("abs", signedFields["microsecond"])),
	"time_to_sec": clockField("trunc(extract(epoch FROM $1))"),
	"week":        template("mi", "mysql_week($1, $2)", integerClass, "0"),
	"yearweek":    template("mi", "mysql_yearweek($1, $2)", integerClass, "0"),
	"dayname":     template("m", "mysql_date_format($1, '%W')", textClass),
	"monthname":   template("m", "mysql_date_format($1, '%M')", textClass),
	"date_format": template("ms", "mysql_date_format($1, $2)", textClass),
	"datediff":    template("dd", "$1 - $2", integerClass),
	"to_days":     template("d", "$1 - DATE '0001-01-01' + 366", integerClass),
	"last_day":    template("m", "CAST(date_trunc('month', $1) + INTERVAL '1 month -1 day' AS date)", dateClass),
	"makedate": template("nn",
		"CASE WHEN $2 > 0 THEN make_date(CASE WHEN $1 < 100 THEN 1970 + ($1 + 30) % 100 ELSE $1 END, "+
			"1, 1) + ($2 - 1) END", dateClass),

	"str_to_date":    {2, 2, strToDate},
	"unix_timestamp": {0, 1, unixTimestamp},
	"from_unixtime":  {1, 2, fromUnixTime},
	"sec_to_time":    unary(func(v value) value { return duration(v.number()) }),
	"time_format":    {2, 2, timeFormat},
	"timediff":       {2, 2, timeDifference},
	"convert_tz": {3, 3, func(args []value) value {
		v := args[0].datetime()
		from, to := knownZone(args[1].constantText("a time zone")), knownZone(args[2].constantText("a time zone"))
		return v.computed(call("mysql_convert_tz", v.sql, quote(from), quote(to)))
	}},
}

// signedFields are the parts of a time, which are negative if it is.
var signedFields = map[string]string{
	"hour": "extract(hour FROM $1)", "minute": "extract(minute FROM $1)",
	"second": "trunc(extract(second FROM $1))", "microsecond": "extract(microseconds FROM $1) % 1000000",
}

func extract(unit string, v value) value {
	if sql, ok := signedFields[unit]; ok {
		return clockField(sql).translate([]value{v})
	}
	if unit == "year_month" {
		return integer(cast(v.formatted("%Y%m"), "bigint"))
	}
	return apply(unit, v)
}

const localNow, utcNow = "CAST(statement_timestamp() AS timestamp)", "timezone('UTC', statement_timestamp())"

// now cuts off the digits that its argument does not ask for.
func now(clock string, args []value) value {
	digits := 0
	if len(args) > 0 {
		digits = max(0, min(args[0].constant("a precision"), microsecondDigits))
	}
	return value{
		sql: call("date_bin", lastDigit(digits), clock, "TIMESTAMP '2000-01-01'"), class: datetimeClass, scale: digits,
	}
}

// currentInstant is like now, but tells the two passes of a repeated hour apart.
func currentInstant(digits int) string {
	return call("date_bin", lastDigit(digits), "statement_timestamp()", "TIMESTAMPTZ '2000-01-01 00:00+00'")
}

// lastDigit returns the interval that the last of so many digits of a second stands for.
func lastDigit(digits int) string {
	return "INTERVAL '1" + strings.Repeat("0", microsecondDigits-min(digits, microsecondDigits)) + " microseconds'"
}

// asInstant returns the timestamptz that v is in the session's zone. If strict, a time that
// the clocks skip is an error.
func (v value) asInstant(strict bool) string {
	if v.instant != "" {
		return v.instant
	}
	return call("mysql_instant", v.datetime().sql, "current_setting('TimeZone')", strconv.FormatBool(strict))
}

func calendarField(sql string) builtin {
	return unary(func(v value) value { return integer(cast(expand(sql, v.calendar().sql), "integer")) })
}

func clockField(sql string) builtin { return template("t", cast(sql, "integer"), integerClass) }

func strToDate(args []value) value {
	format := args[1].constantText("a format of STR_TO_DATE")
	has := func(specifiers string) bool {
		return strings.ContainsFunc(specifiers, func(r rune) bool { return strings.Contains(format, "%"+string(r)) })
	}
	refuseIf(!has("Yy") || !has("mcMb") || !has("deD"), "STR_TO_DATE without a year, a month and a day")
	v := value{sql: args[0].parsed(call("mysql_str_to_date", args[0].text().sql, quote(format))), class: datetimeClass}
	if has("f") {
		v.scale = microsecondDigits
	} else if !has("HkhIlisSTr") {
		return v.date()
	}
	return v
}

// seconds returns the seconds of an interval, or those since 1970, as a number with so many digits.
func seconds(sql string, scale int) value {
	sql = "extract(epoch FROM " + sql + ")"
	if scale == 0 {
		return integer(cast(sql, "bigint"))
	}
	return decimal(call("round", sql, strconv.Itoa(scale)), scale, scale)
}

func unixTimestamp(args []value) value {
	if len(args) == 0 {
		return seconds(currentInstant(0), 0)
	}
	v := args[0].datetime()
	v = seconds(v.asInstant(false), v.scale)
	return v.with(expand("($1 * CAST($1 >= 1 AND $1 < $2 AS integer))", v.sql, strconv.Itoa(kernel.LatestUnixTime+1)))
}

func fractionDigits(number value) int {
	if number.class == doubleClass || number.scale == anyScale {
		return microsecondDigits
	}
	return min(number.scale, microsecondDigits)
}

func fromUnixTime(args []value) value {
	number := args[0].number()
	v := value{class: datetimeClass, scale: fractionDigits(number)}
	v.sql = expand("CASE WHEN $1 >= 0 AND $1 < $2 THEN CAST(to_timestamp($1) AS timestamp) END",
		number.double().sql, strconv.Itoa(kernel.LatestUnixTime+1))
	if len(args) > 1 {
		return textOf(call("mysql_date_format", v.sql, args[1].text().sql))
	}
	return v
}

// duration turns seconds into a TIME, which goes no further than 838:59:59 either way.
func duration(number value) value {
	const sql = "make_interval(secs => CASE WHEN abs($1) > 3020399 THEN sign($1) * 3020399 ELSE $1 END)"
	return value{sql: expand(sql, number.double().sql), class: timeClass, scale: fractionDigits(number)}
}

var clockFormat = regexp.MustCompile(`^([^%]|%[fHhIiklprSsT%])*$`)

func timeFormat(args []value) value {
	t, format := args[0].time().sql, args[1].constantText("a format of TIME_FORMAT")
	refuseIf(!clockFormat.MatchString(format), "TIME_FORMAT with the parts of a date")
	return textOf(requiring(expand("($1 >= INTERVAL '0' AND $1 < INTERVAL '24 hours')", t), sqlerr.FeatureNotSupported,
		"TIME_FORMAT of other than a time of day is not supported",
		call("mysql_date_format", "TIMESTAMP '2000-01-01' + "+t, quote(format))))
}

func timeDifference(args []value) value {
	operands := each(args, func(v value) value {
		if v.class == timeClass || v.literal != nil && timeForm.MatchString(v.literal.text) {
			return v.time()
		}
		return v.calendar()
	})
	a, b := operands[0], operands[1]
	refuseIf(a.class != b.class || a.class == dateClass, "TIMEDIFF of other than two times or two datetimes")
	return duration(seconds(infix(a.sql, "-", b.sql), max(a.scale, b.scale)))
}
