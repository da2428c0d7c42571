package mysql

import (
	"slices"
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
		return double(call("mysql_double", v.sql))
	case v.class == jsonClass:
		return double(call("mysql_double", expand("CASE $1 WHEN 'true' THEN '1' ELSE $1 #>> '{}' END", v.sql)))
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
		return integer(call("array_position", cast("ARRAY["+commaList(v.Members, quote)+"]", "text[]"), cast(v.sql, "text")))
	}
	terms := make([]string, len(v.Members))
	for i, member := range v.Members {
		terms[i] = expand("CAST(mysql_find_in_set($1, $2, 'binary') > 0 AS integer) * CAST($3 AS numeric)", quote(member), v.sql, strconv.FormatUint(1<<i, 10))
	}
	return value{sql: "(" + strings.Join(terms, " + ") + ")", class: integerClass, wide: true}
}

func (v value) double() value { return double(cast(v.number().sql, "double precision")) }

// whole rounds v to a bigint.
func (v value) whole() value {
	if v.class == textClass && v.Members == nil {
		return integer(v.leading(`\d+`, "bigint"))
	}
	return integer(cast(v.number().sql, "bigint"))
}

// leading reads the number that a string starts with, or 0, given a pattern of its digits.
func (v value) leading(digits, typeName string) string {
	return cast(expand("coalesce(regexp_substr($1, $2), '0' || left($1, 0))", v.sql, quote(`^\s*[-+]?`+digits)), typeName)
}

func (v value) condition() string {
	switch v.class {
	case booleanClass:
		return v.sql
	case nullClass:
		return boolean("").typedNull().sql
	}
	return infix(v.number().sql, "<>", "0")
}

func (v value) text() value {
	switch v = v.settled(); {
	case v.class == textClass:
		return v
	case v.class == binaryClass, v.Bits != 0, v.class == timeClass && v.scale > 0, v.class == doubleClass && v.Rounded:
		refuse("using a binary string, a BIT, a TIME with a fraction or a DOUBLE(M,D) as a string")
	case v.Zerofill != 0:
		return textOf(expand("lpad($1, greatest($2, length($1)), '0')", cast(v.sql, "text"), strconv.Itoa(v.Zerofill)))
	case v.single:
		return textOf(call("mysql_double_text", cast(call("to_char", v.double().sql, "'9.99999EEEE'"), "double precision")))
	case v.class == doubleClass:
		return textOf(call("mysql_double_text", v.sql))
	case v.class == dateClass:
		return textOf(v.formatted("%Y-%m-%d"))
	case v.class == datetimeClass && v.scale == 0:
		return textOf(v.formatted("%Y-%m-%d %T"))
	case v.class == datetimeClass:
		return textOf(call("left", v.formatted("%Y-%m-%d %T.%f"), strconv.Itoa(len("2000-01-01 00:00:00.")+v.scale)))
	case v.class == jsonClass:
		return jsonText(cast(v.sql, "text"))
	}
	return textOf(cast(v.sql, "text"))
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
		return momentValue(v.literal.text)
	case v.class == textClass, v.class == integerClass:
		return value{sql: call("mysql_datetime", v.text().sql), class: datetimeClass, scale: microsecondDigits}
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
	case v.class.isCalendar(), v.class == nullClass, v.class == textClass && v.literal != nil && len(v.literal.text) > len("2000-01-01"):
		v = v.datetime()
		return value{sql: cast(cast(v.sql, "time"), "interval"), class: timeClass, scale: v.scale}
	}
	return v.cannotBe(timeClass)
}

// as converts v to the type that commonType found.
func (v value) as(common value) value {
	switch {
	case v.class == nullClass && common.class != foreignClass:
		return common.typedNull()
	case common.class == decimalClass && v.held == 0 && common.scale != anyScale && (v.class != decimalClass || v.scale != common.scale):
		return common.with(call("round", cast(v.number().sql, "numeric"), strconv.Itoa(common.scale)))
	case common.class == integerClass:
		return common.with(cast(v.number().sql, common.typeName()))
	case common.class == doubleClass && !common.single:
		v = v.double()
	case common.class == textClass:
		v = v.text()
	case common.class == binaryClass:
		v = v.binary()
	case common.class == datetimeClass:
		v = v.datetime()
	}
	return common.with(v.plain().sql)
}

// commonType returns the type of a result that may be any of the values, as of CASE or UNION.
func commonType(values ...value) value {
	values = each(slices.DeleteFunc(slices.Clone(values), func(v value) bool { return v.class == nullClass }), value.plain)
	if len(values) == 0 {
		return value{}
	}
	common := values[0].computed("")
	for _, v := range values[1:] {
		switch {
		case v.class == common.class, v.class.isNumber() && common.class.isNumber(), v.class.isCalendar() && common.class.isCalendar():
			common.class = max(common.class, v.class)
		case v.class == binaryClass || common.class == binaryClass:
			common.class = binaryClass
		default:
			common.class = textClass
		}
		common.scale, common.held = widerScale(common.scale, v.scale), max(common.held, v.held)
		common.wide, common.single, common.Unsigned = common.wide || v.wide, common.single && v.single, common.Unsigned && v.Unsigned
	}
	switch common.class {
	case textClass:
		return textOf("", values...)
	case decimalClass:
		if common.scale == anyScale {
			common.held = 0
		}
	default:
		common.held = 0
	}
	common.wide = common.wide && common.class == integerClass
	return common
}

func widerScale(a, b int) int {
	if a == anyScale || b == anyScale {
		return anyScale
	}
	return max(a, b)
}

// unify converts values to their common type, and returns their SQL and the type.
func unify(values ...value) ([]string, value) {
	common := commonType(values...)
	return each(values, func(v value) string { return v.as(common).sql }), common
}
