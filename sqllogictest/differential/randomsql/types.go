package randomsql

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column"
)

// sqlType is all that the generator knows about a type.
type sqlType struct {
	name string
	of   column.Type
	// Types of one family can be compared with each other.
	family string
	// weight is the type's share of columns.
	weight int
	// declared lists the type with modifiers, as columns may have it. Ordinary values fit them all.
	declared []string
	// ordinary gives the nth of a run of everyday values.
	ordinary func(n int) string
	// odd values go into tables. Extreme ones would make safe expressions fail, and are only used in probes.
	odd, extreme []string
	// canonical, if set, says that equal values can look different, as 1.0 and 1.00 do.
	// It is a format that gives them all the same look.
	canonical string
}

var epoch = time.Date(1999, 12, 28, 0, 0, 0, 0, time.UTC)

func moments(step time.Duration, layout string) func(int) string {
	return func(n int) string { return epoch.Add(time.Duration(n) * step).Format(layout) }
}

func quarters(n int) string { return strconv.FormatFloat(float64(n)/4, 'f', -1, 64) }

func letters(n int) string {
	n = max(n, -n)
	return strings.Repeat("ab", n%3) + strconv.FormatInt(int64(n/3+10), 36)
}

func values(list string) []string { return strings.Split(list, "|") }

var oddText = values("| |a |a  | a|A|Ab|ab|é|É|ß|日本語|a%b|a_b|a\\b|it's|12|-3|1.50|t|2000-01-01|a,b,,c|Hello World|" +
	"a long string that shares a prefix 1|a long string that shares a prefix 2|abcdefg|abcdefgh|abcdefghi")

var (
	boolean = &sqlType{
		name: "bool", of: column.Bool.Type(), weight: 4, odd: values("t|f"),
		ordinary: func(n int) string { return strconv.FormatBool(n%2 != 0) },
	}
	smallint = &sqlType{
		name: "int2", of: column.Int2.Type(), family: "number", weight: 4, ordinary: strconv.Itoa,
		odd: values("0|-1|255|256|32767|-32768"),
	}
	integer = &sqlType{
		name: "int4", of: column.Int4.Type(), family: "number", weight: 14, ordinary: strconv.Itoa,
		odd: values("0|-1|32768|65536|16777217|1000000|2147483647|-2147483648"),
	}
	bigint = &sqlType{
		name: "int8", of: column.Int8.Type(), family: "number", weight: 7, ordinary: strconv.Itoa,
		odd: values(
			"0|-1|2147483648|4294967296|9007199254740993|1000000000000000000|9223372036854775807|-9223372036854775808"),
	}
	numeric = &sqlType{
		name: "numeric", of: column.Numeric.Type(), family: "number", weight: 12, ordinary: quarters,
		declared: values("numeric(8,2)|numeric(5,0)|numeric(18,4)|numeric(12,1)|numeric(19,3)|numeric(38,10)"),
		odd: values(
			"0|0.00|1|1.0|1.000|-1.0|2.50|0.5|-0.5|0.00001|0.00000000000000000001|999999999999999999|9999.9999|" +
				"9223372036854775807|-9223372036854775808|9223372036854775808|123456789012345678.901234567890|" +
				"NaN|Infinity|-Infinity"),
		extreme:   values("1e38|-1e39|170141183460469231731687303715884105728|1e-40|1e308|2e308|2147483647.5|-32768.5"),
		canonical: "trim_scale(%s)",
	}
	float4 = &sqlType{
		name: "float4", of: column.Float4.Type(), family: "number", weight: 2, ordinary: quarters,
		odd:       values("0|-0|0.1|16777216|1e30|-1e-30|NaN|Infinity|-Infinity"),
		extreme:   values("3.4028235e38|1e-45|2147483648"),
		canonical: "(%s + 0::float4)",
	}
	float8 = &sqlType{
		name: "float8", of: column.Float8.Type(), family: "number", weight: 5, ordinary: quarters,
		odd:       values("0|-0|0.1|2.5|-1.5|9007199254740992|1e15|1e100|-1e-100|NaN|Infinity|-Infinity"),
		extreme:   values("1.7976931348623157e308|5e-324|9223372036854775808|-9223372036854775808|2147483647.5"),
		canonical: "(%s + 0)",
	}
	text = &sqlType{
		name: "text", of: column.Text.Type(), family: "string", weight: 10, ordinary: letters, odd: oddText,
	}
	varchar = &sqlType{
		name: "varchar", of: column.Varchar.Type(), family: "string", weight: 3, ordinary: letters, odd: oddText,
		declared: values("varchar(8)|varchar(50)"),
	}
	char = &sqlType{
		name: "bpchar", of: column.Char.Type(), family: "string", weight: 4, ordinary: letters, odd: oddText,
		declared: values("char(7)|char(10)"), canonical: "%s::text::bpchar",
	}
	date = &sqlType{
		name: "date", of: column.Date.Type(), family: "moment", weight: 5,
		ordinary: moments(24*time.Hour, time.DateOnly),
		odd: values(
			"2000-02-29|2024-01-31|2021-01-03|1970-01-01|0001-01-01|0044-03-15 BC|9999-12-31|infinity|-infinity"),
		extreme: values("4714-11-24 BC|5874897-12-31|294277-01-01"),
	}
	timestamp = &sqlType{
		name: "timestamp", of: column.Timestamp.Type(), family: "moment", weight: 3,
		ordinary: moments(6*time.Hour, time.DateTime),
		declared: values("timestamp(0)|timestamp(3)"),
		odd: values("2000-02-29 23:59:59.999999|2024-03-10 02:30|2024-11-03 01:30|1969-12-31 23:59:59.5|0001-01-01|" +
			"0044-03-15 12:00 BC|9999-12-31 01:02:03.04|infinity|-infinity"),
		extreme: values("4714-11-24 00:00 BC|294276-12-31 23:59:59.999999"),
	}
	timestamptz = &sqlType{
		name: "timestamptz", of: column.TimestampTZ.Type(), family: "moment", weight: 2, ordinary: timestamp.ordinary,
		odd: values(
			"2024-03-10 07:00+00|2024-11-03 05:30+00|2024-11-03 06:30+00|1880-06-01 12:00:00.25+05:30|" +
				"2100-07-01|infinity|-infinity"),
		extreme: values("4714-11-24 00:00+00 BC|294276-12-31 23:59:59+00"),
	}
	clock = &sqlType{
		name: "time", of: column.Time.Type(), weight: 1, ordinary: moments(50*time.Minute, time.TimeOnly),
		odd: values("00:00|24:00|23:59:59.999999|12:00:00.5"),
	}
	zonedClock = &sqlType{
		name: "timetz", of: column.TimeTZ.Type(), weight: 1, ordinary: moments(50*time.Minute, "15:04-07"),
		odd: values("00:00+15:59|24:00-15:59|12:00+01|11:00+00|23:59:59.999999+05:30"),
	}
	interval = &sqlType{
		name: "interval", of: column.Interval.Type(), weight: 3,
		ordinary: func(n int) string { return fmt.Sprintf("%d days %d hours", n/2, n%2*12) },
		odd: values(
			"0|1 day|24 hours|1 mon|30 days|1 year|360 days|1 mon -1 day|-1 day 1 second|0.000001 " +
				"seconds|100 years 13:14:15.16|infinity|-infinity"),
		extreme:   values("178956970 years|-2147483648 days|2000000000 hours"),
		canonical: "justify_interval(%s)",
	}
	integerArray = &sqlType{
		name: "int4[]", of: column.ArrayOf(column.Int4.Type()), weight: 2,
		ordinary: func(n int) string { return fmt.Sprintf("{%d,%d}", n/2, n%3) },
		odd:      values("{}|{NULL}|{1}|{1,NULL,3}|{3,2,1,2}|{2147483647,-2147483648}"),
	}
	textArray = &sqlType{
		name: "text[]", of: column.ArrayOf(column.Text.Type()), weight: 1,
		ordinary: func(n int) string { return fmt.Sprintf("{%s,%s}", letters(n/2), letters(n%3)) },
		odd:      values(`{}|{NULL}|{a}|{"",NULL,"NULL"}|{"a b","c,d","e\"f"}|{é,b,a}`),
	}
	bytea = &sqlType{
		name: "bytea", of: column.Bytea.Type(), weight: 1, ordinary: letters,
		odd: values(`|\x00|\x0000|\xff|a\000|\xc3a9|\xdeadbeef00112233445566`),
	}
	uuid = &sqlType{
		name: "uuid", of: column.UUID.Type(), weight: 1,
		ordinary: func(n int) string {
			return fmt.Sprintf("%02x000000-0000-4000-8000-0000000000%02x", n&1*200, n>>1&255)
		},
		odd: values(
			"00000000000000000000000000000000|ffffffffffffffffffffffffffffffff|019535d9-3df7-79fb-b466-fa907fa17f9e"),
	}
	jsonb = &sqlType{
		name: "jsonb", of: column.JSONB.Type(), weight: 2,
		ordinary: func(n int) string { return fmt.Sprintf(`{"a": %d, "b": [%d, "%s"]}`, n/2, n%2, letters(n%4)) },
		odd: values(
			`null|true|1|1.0|-2.5|"a"|"é\n"|[]|{}|[1, [2, 3], null]|["a", "b"]|{"a": {"b": null}, "aa": 1, "b": 1.00}`),
		canonical: "to_jsonb(jsonb_typeof(%s))", // the type is all that is sure to look the same
	}

	allTypes = []*sqlType{
		integer, boolean, smallint, bigint, numeric, float4, float8, text, varchar, char,
		date, timestamp, timestamptz, clock, zonedClock, interval, integerArray, textArray, bytea, uuid, jsonb,
	}
	typeWeights = mapped(allTypes, func(t *sqlType) int { return t.weight })
)

// findType returns the type that passes the test, or nil.
func findType(test func(*sqlType) bool) *sqlType {
	for _, t := range allTypes {
		if test(t) {
			return t
		}
	}
	return nil
}

func (t *sqlType) comparesWith(other *sqlType) bool {
	return t == other || t.family != "" && t.family == other.family
}

func (d *dice) anyType() *sqlType { return allTypes[d.weighted(typeWeights...)] }

// relative returns t or a type that can be compared with it.
func (d *dice) relative(t *sqlType) *sqlType {
	if d.chance(25) {
		return pick(d, filter(allTypes, t.comparesWith))
	}
	return t
}

func quote(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }

// literal spells a value so that it has exactly the type, without a cast where SQL allows.
func (t *sqlType) literal(value string) string {
	switch {
	case t == boolean && len(value) > 1:
		return value
	case t == integer, t == numeric && strings.Contains(value, "."):
		if strings.HasPrefix(value, "-") {
			return "(" + value + ")"
		}
		return value
	}
	return quote(value) + "::" + t.name
}
