package mysql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// class is a family of MySQL types that behave alike in expressions.
type class uint8

// The comments give the types that each has in PostgreSQL's SQL.
const (
	nullClass     class = iota // the literal NULL
	booleanClass               // a condition, which is an integer wherever else it is used
	integerClass               // an integer type, or numeric if wide
	decimalClass               // numeric
	doubleClass                // double precision, or real if single
	textClass                  // text or varchar
	binaryClass                // bytea
	dateClass                  // date
	datetimeClass              // timestamp
	timeClass                  // interval, since a time may be negative or over a day
	jsonClass                  // jsonb
	foreignClass               // a type that MySQL lacks, which can only be passed on
)

var classNames = [...]string{
	"NULL", "a condition", "an integer", "a decimal", "a double", "a string", "a binary string",
	"a date", "a datetime", "a time", "JSON", "a value of a type that MySQL lacks",
}

func (c class) String() string   { return classNames[c] }
func (c class) isNumber() bool   { return booleanClass <= c && c <= doubleClass }
func (c class) isCalendar() bool { return c == dateClass || c == datetimeClass }

const (
	maxScale = 30
	// anyScale is that of a numeric column without a declared one, which MySQL cannot have.
	anyScale = -1
)

// value is a translated expression, and what MySQL would know of its type.
type value struct {
	// sql can be the operand of any operator.
	sql   string
	class class
	traits
	// scale counts the digits after the point of a decimal, or of a time's seconds.
	scale int
	// held, if not 0, counts those that a decimal has until it is shown: a quotient has more than its scale.
	held int
	// padding counts the last digits of a decimal's scale that its SQL lacks, which are zeros.
	padding int
	// ownScale, if set, is SQL for a decimal with the digits that it was given, which MySQL
	// shows in place of its type's.
	ownScale string
	// instant, if set, is the timestamptz of a TIMESTAMP column, of which sql is the time in the session's zone.
	instant string
	// truth is set on an integer that is TRUE, FALSE or a condition, and so is a Boolean in JSON.
	truth bool
	// wide is set on an integer that may exceed bigint, and single on a FLOAT.
	wide, single bool
	firmness     firmness
	// strict is set in a statement that changes rows: see strict.go.
	strict bool
	// literal is set if the expression is one.
	literal *literal
}

// firmness says whose collation wins: MySQL's coercibility, the other way round.
type firmness uint8

const (
	ofNumber firmness = iota
	ofLiteral
	ofColumn
	ofClause
)

var null = value{sql: "NULL", literal: &literal{}}

func boolean(sql string) value { return value{sql: sql, class: booleanClass} }
func integer(sql string) value { return value{sql: sql, class: integerClass} }
func double(sql string) value  { return value{sql: sql, class: doubleClass} }

// with returns a value of v's type that has other SQL.
func (v value) with(sql string) value {
	v.sql, v.literal, v.ownScale, v.instant, v.truth = sql, nil, "", "", false
	return v
}

// carried returns the SQL that takes v from a query to its reader, with nothing lost.
func (v value) carried() string { return cmp.Or(v.instant, v.sql) }

// carriedBy is like with, for SQL that gives what carried does.
func (v value) carriedBy(sql string) value {
	if v.instant == "" {
		return v.with(sql)
	}
	v = v.with(cast(sql, "timestamp"))
	v.instant = sql
	return v
}

// computed is like with, for a result that no longer has a column's peculiarities.
func (v value) computed(sql string) value {
	v.traits = traits{Collation: v.Collation, Unsigned: v.Unsigned, Rounded: v.Rounded, Bits: v.Bits}
	return v.with(sql)
}

func sqlOf(v value) string { return v.sql }

// typeName spells the PostgreSQL type that holds any value like v.
func (v value) typeName() string {
	if v.wide {
		return "numeric"
	}
	return [...]string{
		"text", "boolean", "bigint", "numeric", "double precision", "text", "bytea", "date", "timestamp",
		"interval", "jsonb", "",
	}[v.class]
}

// plain turns a condition into the integer that MySQL has for it.
func (v value) plain() value {
	if v.class == booleanClass {
		return value{sql: cast(v.sql, "integer"), class: integerClass, truth: true}
	}
	return v
}

// settled returns v as it is shown or stored.
func (v value) settled() value {
	if v.held != 0 || v.padding != 0 {
		v.sql, v.held, v.padding = call("round", v.sql, strconv.Itoa(v.scale)), 0, 0
	}
	return v.plain()
}

// shown returns SQL for v with the digits that MySQL writes.
func (v value) shown() string { return cmp.Or(v.ownScale, v.settled().sql) }

// key returns SQL whose equality and order in PostgreSQL are v's in MySQL.
func (v value) key() string {
	if v.class != textClass {
		return v.plain().carried()
	}
	return call("mysql_key", v.sql, v.collationName())
}

// groupKey is key for GROUP BY and the like, where a bare literal would mean a position.
func (v value) groupKey() string {
	if v.literal != nil && v.class != textClass {
		return cast(v.sql, v.typeName())
	}
	return v.settled().key()
}

// orderKey is groupKey for sorting, which goes by an ENUM's or SET's number.
func (v value) orderKey() string {
	refuseIf(v.class == jsonClass, "sorting JSON")
	if v.Members != nil {
		return v.number().sql
	}
	return v.groupKey()
}

func (v value) collationName() string {
	if v.Collation == "" {
		failWith(sqlerr.CollationMismatch, "illegal mix of collations")
	}
	return quote(v.Collation)
}

// textOf returns a string that is computed from others, and so has the firmest of their collations.
// Where two conflict it has none, and cannot be compared.
func textOf(sql string, sources ...value) value {
	result, first := value{sql: sql, class: textClass, traits: traits{Collation: defaultCollation}}, true
	for _, v := range sources {
		switch {
		case v.class != textClass:
		case first, v.firmness > result.firmness:
			result.Collation, result.firmness, first = v.Collation, v.firmness, false
		case v.firmness == result.firmness:
			result.Collation = commonCollation(result.Collation, v.Collation)
		}
	}
	return result
}

func commonCollation(a, b string) string {
	breadth := func(collation string) int {
		return slices.Index([]string{"ascii", "latin1", "utf8mb3", "utf8mb4"}, characterSetOf(collation))
	}
	switch {
	case a == b:
		return a
	case a == "" || b == "":
	case characterSetOf(a) == characterSetOf(b):
		if strings.HasSuffix(a, "_bin") {
			return a
		} else if strings.HasSuffix(b, "_bin") {
			return b
		}
	case breadth(a) < 0 || breadth(b) < 0:
	case breadth(a) > breadth(b):
		return a
	default:
		return b
	}
	return ""
}

func characterSetOf(collation string) string {
	name, _, _ := strings.Cut(collation, "_")
	return name
}
