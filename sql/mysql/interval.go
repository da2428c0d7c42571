package mysql

import (
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/datetime"
)

// unit is a length of time in microseconds, or else in months.
type unit struct{ micros, months int64 }

var units = map[sqlparser.IntervalType]unit{
	sqlparser.IntervalMicrosecond: {micros: 1}, sqlparser.IntervalSecond: {micros: 1e6},
	sqlparser.IntervalMinute: {micros: 60e6},
	sqlparser.IntervalHour:   {micros: 3600e6}, sqlparser.IntervalDay: {micros: datetime.MicrosPerDay},
	sqlparser.IntervalWeek:  {micros: 7 * datetime.MicrosPerDay},
	sqlparser.IntervalMonth: {months: 1}, sqlparser.IntervalQuarter: {months: 3}, sqlparser.IntervalYear: {months: 12},
}

func findUnit(name sqlparser.IntervalType) unit {
	u, ok := units[name]
	if !ok {
		refuse("the unit %s", strings.ToUpper(name.ToString()))
	}
	return u
}

// interval returns so many units as an interval, and the digits that it adds to a time's seconds.
func interval(count value, name sqlparser.IntervalType) (sql string, scale int) {
	u, amount := findUnit(name), count.whole()
	switch name {
	case sqlparser.IntervalMicrosecond:
		scale = microsecondDigits
	case sqlparser.IntervalSecond:
		amount = count.number()
		if count.literal == nil || !plainNumber.MatchString(count.literal.text) {
			scale = fractionDigits(amount)
		}
	}
	step := strconv.FormatInt(u.months, 10) + " months " + strconv.FormatInt(u.micros, 10) + " microseconds"
	return infix(amount.double().sql, "*", "INTERVAL "+quote(step)), scale
}

func (s *scope) addInterval(n *sqlparser.IntervalDateExpr) value {
	name, operator := n.Unit, "+"
	if name == sqlparser.IntervalNone {
		name = sqlparser.IntervalDay
	}
	switch n.Syntax {
	case sqlparser.IntervalDateExprDateSub, sqlparser.IntervalDateExprSubdate, sqlparser.IntervalDateExprBinarySub:
		operator = "-"
	}
	step, scale := interval(s.expr(n.Interval), name)
	given := s.expr(n.Date)
	v, inDays := given.calendar(), findUnit(name).micros%datetime.MicrosPerDay == 0
	sum := value{sql: infix(v.datetime().sql, operator, step), class: datetimeClass, scale: max(v.scale, scale)}
	sum.sql = expand("CASE WHEN $1 < TIMESTAMP '10000-01-01' THEN $1 END", sum.sql)
	switch {
	case given.class == textClass && given.literal == nil:
		// Each string decides whether its result has a time.
		format := expand(
			"CASE WHEN $1 AND length(btrim($2)) <= 10 THEN '%Y-%m-%d' WHEN $3 = date_trunc('second', "+
				"$3) THEN '%Y-%m-%d %T' ELSE '%Y-%m-%d %T.%f' END",
			strconv.FormatBool(inDays), given.sql, sum.sql)
		return textOf(call("mysql_date_format", sum.sql, format), given)
	case v.class == dateClass && inDays:
		return sum.date()
	case given.class == textClass && sum.scale > 0:
		sum.scale = microsecondDigits
	}
	return sum
}

func difference(name sqlparser.IntervalType, from, to value) value {
	u := findUnit(name)
	if u.months != 0 {
		return integer(infix(call("mysql_months", from.sql, to.sql), "/", strconv.FormatInt(u.months, 10)))
	}
	return integer(expand("(CAST(extract(epoch FROM $2 - $1) * 1000000 AS bigint) / $3)", from.sql, to.sql,
		strconv.FormatInt(u.micros, 10)))
}
