package mysql

import (
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"
)

func (s *scope) cast(v value, to *sqlparser.ConvertType) value {
	length := orDefault(to.Length, 0)
	switch name := strings.ToLower(to.Type); {
	case name == "binary" && to.Length == nil,
		name == "char" && to.Length == nil && strings.EqualFold(to.Charset.Name, "binary"):
		return value{sql: v.binary().sql, class: binaryClass}
	case name == "char", name == "nchar":
		return s.castToText(v, to)
	case name == "signed":
		return v.whole()
	case name == "unsigned":
		if v.Unsigned {
			return v.widened()
		}
		return value{sql: v.bits(), class: integerClass, traits: traits{Unsigned: true}}
	case name == "decimal":
		scale := orDefault(to.Scale, 0)
		return decimal(cast(exactNumber(v),
			call("numeric", strconv.Itoa(orDefault(to.Length, 10)), strconv.Itoa(scale))), scale, scale)
	case name == "double", name == "real":
		return v.double()
	case name == "date":
		return v.date()
	case name == "datetime":
		return value{
			sql: cast(v.datetime().sql, call("timestamp", strconv.Itoa(length))), class: datetimeClass, scale: length,
		}
	case name == "time":
		return value{sql: cast(v.time().sql, call("interval", strconv.Itoa(length))), class: timeClass, scale: length}
	case name == "json":
		return v.document()
	}
	return refuse("a cast to %s", strings.ToUpper(sqlparser.String(to)))
}

// exact returns v as an integer or a decimal.
func (v value) exact() value {
	if n := v.number(); n.class != doubleClass {
		return n
	}
	return decimal(exactNumber(v), anyScale, 0)
}

// exactNumber returns v as a numeric with every digit that it shows.
func exactNumber(v value) string {
	if v.class == jsonClass {
		v = v.jsonNumeral(false)
	}
	if v.class == textClass && v.Members == nil {
		return v.leading(decimalDigits, "numeric")
	}
	if v = v.number(); v.class == doubleClass {
		return cast(cast(v.double().sql, "text"), "numeric")
	}
	return cast(v.sql, "numeric")
}

func (s *scope) castToText(v value, to *sqlparser.ConvertType) value {
	collation := collationFor(to.Charset.Name, "", s.collation)
	refuseIf(to.Charset.Binary || !strings.HasPrefix(collation, "utf8"),
		"converting to a character set other than UTF-8")
	if v.class == binaryClass {
		v = textOf(call("convert_from", v.sql, "'UTF8'"))
	}
	sql := v.text().sql
	if to.Length != nil {
		sql = call("left", sql, strconv.Itoa(*to.Length))
	}
	return value{sql: sql, class: textClass, traits: traits{Collation: collation}, firmness: ofColumn}
}
