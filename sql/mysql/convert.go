package mysql

import (
	"strconv"
	"strings"
)

// The conversions that MySQL makes without being asked.

func (v value) cannotBe(c class) value { return refuse("using %s as %s", v.class, c) }

// typedNull returns NULL in the type of v.
func (v value) typedNull() value { return v.with(cast("NULL", v.typeName())) }

// number returns v as an integer, decimal or double.
func (v value) number() value {
	switch {
	case v.class.isNumber():
		return v.plain()
	case v.class == nullClass:
		return integer("").typedNull()
	case v.literal != nil && v.literal.kind == bitsLiteral:
		return v.literal.asNumber().value("")
	case v.Members != nil:
		return v.memberNumber()
	case v.class == textClass:
		return double(call("mysql_double", v.numeral(decimalDigits)))
	case v.class == jsonClass:
		return v.jsonNumeral(false).number()
	case v.class == dateClass:
		return integer(cast(v.formatted("%Y%m%d"), "bigint"))
	case v.class == datetimeClass && v.scale == 0:
		return integer(cast(v.formatted("%Y%m%d%H%i%s"), "bigint"))
	}
	return refuse("using %s as a number", v.class)
}

// memberNumber returns an ENUM's position, or the bits of a SET.
func (v value) memberNumber() value {
	if !v.IsSet {
		return integer(call("array_position", cast("ARRAY["+commaList(v.Members, quote)+"]", "text[]"),
			cast(v.sql, "text")))
	}
	terms := make([]string, len(v.Members))
	for i, member := range v.Members {
		terms[i] = expand("CAST(mysql_find_in_set($1, $2, 'binary') > 0 AS integer) * CAST($3 AS numeric)",
			quote(member), v.sql, strconv.FormatUint(1<<i, 10))
	}
	return value{sql: "(" + strings.Join(terms, " + ") + ")", class: integerClass, wide: true}
}

func (v value) double() value { return double(cast(v.number().sql, "double precision")) }

// whole rounds v to a bigint.
func (v value) whole() value {
	if v.class == jsonClass {
		v = v.jsonNumeral(true)
	}
	if v.class == textClass && v.Members == nil {
		return integer(v.leading(integerDigits, "bigint"))
	}
	return integer(cast(v.number().sql, "bigint"))
}

// leading reads the number that a string starts with, or 0, given a pattern of its digits.
func (v value) leading(digits, typeName string) string {
	return cast(expand("coalesce(regexp_substr($1, $2), '0' || left($1, 0))", v.numeral(digits),
		quote(`^\s*[-+]?`+digits)), typeName)
}

func (v value) condition() string {
	switch v.class {
	case booleanClass:
		return v.sql
	case nullClass:
		return boolean("").typedNull().sql
	case jsonClass:
		return compare(v, "<>", numberOf("0")) // so even false and null hold
	}
	return infix(v.number().sql, "<>", "0")
}

// branchCondition is condition for IF and CASE, which take JSON as a number.
func (v value) branchCondition() string {
	if v.class == jsonClass {
		v = v.number()
	}
	return v.condition()
}

func (v value) text() value {
	v = v.settled()
	switch {
	case v.class == textClass:
		return v
	case v.class == binaryClass, v.Bits != 0, v.class == timeClass && v.scale > 0, v.class == doubleClass && v.Rounded:
		refuse("using a binary string, a BIT, a TIME with a fraction, PI() or a DOUBLE(M,D) as a string")
	case v.Zerofill != 0:
		return textOf(expand("lpad($1, greatest($2, length($1)), '0')", cast(v.sql, "text"), strconv.Itoa(v.Zerofill)))
	case v.single:
		return textOf(call("mysql_double_text",
			cast(call("to_char", v.double().sql, "'9.99999EEEE'"), "double precision")))
	case v.class == doubleClass:
		return textOf(call("mysql_double_text", v.sql))
	case v.class == dateClass:
		return textOf(v.formatted("%Y-%m-%d"))
	case v.class == datetimeClass && v.scale == 0:
		return textOf(v.formatted("%Y-%m-%d %T"))
	case v.class == datetimeClass:
		return textOf(call("left", v.formatted("%Y-%m-%d %T.%f"), strconv.Itoa(len("2000-01-01 00:00:00.")+v.scale)))
	case v.class == jsonClass:
		return jsonText(call("mysql_json_text", v.sql))
	}
	return textOf(cast(v.shown(), "text"))
}

func (v value) formatted(format string) string {
	return call("mysql_date_format", v.datetime().sql, quote(format))
}

func (v value) binary() value {
	if v.class == binaryClass {
		return v
	}
	v = v.text()
	if characterSetOf(v.Collation) == "utf8mb4" {
		return value{sql: call("convert_to", v.sql, "'UTF8'"), class: binaryClass}
	}
	return value{sql: call("mysql_bytes", v.sql, v.collationName()), class: binaryClass}
}

// calendar returns v as a date or a datetime, whichever it has the parts of.
func (v value) calendar() value {
	switch {
	case v.class.isCalendar():
		return v
	case v.class == nullClass:
		return value{class: datetimeClass}.typedNull()
	case v.literal != nil && (v.class == textClass || v.class == integerClass):
		moment := momentValue(v.literal.text)
		return moment.with(v.parsed(moment.sql))
	case v.class == textClass, v.class == integerClass:
		return value{
			sql: v.parsed(call("mysql_datetime", v.text().sql)), class: datetimeClass, scale: microsecondDigits,
		}
	}
	return v.cannotBe(dateClass)
}

func (v value) datetime() value {
	if v = v.calendar(); v.class == dateClass {
		return value{sql: cast(v.sql, "timestamp"), class: datetimeClass}
	}
	return v
}

func (v value) date() value {
	if v = v.calendar(); v.class == datetimeClass {
		return value{sql: cast(v.sql, "date"), class: dateClass}
	}
	return v
}

func (v value) time() value {
	switch {
	case v.class == timeClass:
		return v
	case v.class == textClass && v.literal != nil && timeForm.MatchString(v.literal.text):
		return timeValue(v.literal.text)
	case v.class.isCalendar(), v.class == nullClass,
		v.class == textClass && v.literal != nil && len(v.literal.text) > len("2000-01-01"):
		v = v.datetime()
		return value{sql: cast(cast(v.sql, "time"), "interval"), class: timeClass, scale: v.scale}
	}
	return v.cannotBe(timeClass)
}
