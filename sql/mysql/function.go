package mysql

import (
	"math"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"
)

// builtin translates the calls of one of MySQL's functions.
type builtin struct {
	least, most int
	translate   func(args []value) value
}

const unlimited = math.MaxInt

// conversions are the letters by which a template names its parameters.
var conversions = map[rune]func(value) value{
	's': value.text, 'b': value.binary, 'f': value.double, 'i': value.whole,
	'n': func(v value) value { return integer(cast(v.whole().sql, "integer")) },
	'd': value.date, 'm': value.datetime, 't': value.time,
}

// template is a function that converts each argument by a letter of its parameters, and
// puts them into SQL. The defaults are those of its last parameters.
func template(parameters, sql string, result class, defaults ...string) builtin {
	return builtin{len(parameters) - len(defaults), len(parameters), func(args []value) value {
		converted := make([]value, len(args))
		for i, arg := range args {
			converted[i] = conversions[rune(parameters[i])](arg)
		}
		sql := "(" + expand(sql,
			append(each(converted, sqlOf), defaults[len(defaults)-(len(parameters)-len(args)):]...)...) + ")"
		if result == textClass {
			return textOf(sql, converted[:min(1, len(args))]...)
		}
		return value{sql: sql, class: result}
	}}
}

func unary(translate func(value) value) builtin {
	return builtin{1, 1, func(args []value) value { return translate(args[0]) }}
}

var synonyms = map[string]string{
	"ucase": "upper", "lcase": "lower", "character_length": "char_length", "octet_length": "length", "mid": "substring",
	"substr": "substring", "ceiling": "ceil", "power": "pow", "ifnull": "coalesce", "schema": "database",
	"dayofmonth": "day", "current_date": "curdate", "current_time": "curtime",
	"current_timestamp": "now", "localtime": "now", "localtimestamp": "now",
}

func findBuiltin(name string) (builtin, bool) {
	if other, ok := synonyms[name]; ok {
		name = other
	}
	for _, family := range []map[string]builtin{choiceFunctions, numberFunctions, stringFunctions, dateFunctions} {
		if f, ok := family[name]; ok {
			return f, true
		}
	}
	return builtin{}, false
}

func apply(name string, args ...value) value {
	f, ok := findBuiltin(name)
	if !ok {
		return refuse("the MySQL function %s", strings.ToUpper(name))
	}
	if len(args) < f.least || len(args) > f.most {
		return refuse("%s with %d arguments", strings.ToUpper(name), len(args))
	}
	return f.translate(args)
}

// function translates a call. The parser has a node of its own for many functions.
func (s *scope) function(e sqlparser.Expr) value {
	switch n := e.(type) {
	case *sqlparser.FuncExpr:
		return s.namedFunction(n)
	case *sqlparser.CurTimeFuncExpr:
		digits := numberOf(strconv.Itoa(n.Fsp))
		if n.Name.Lowered() == "sysdate" {
			return s.volatile(n, now(cast("clock_timestamp()", "timestamp"), []value{digits}))
		}
		return apply(n.Name.Lowered(), digits)
	case *sqlparser.SubstrExpr:
		return apply("substring", s.present(n.Name, n.From, n.To)...)
	case *sqlparser.LocateExpr:
		return apply("locate", s.present(n.SubStr, n.Str, n.Pos)...)
	case *sqlparser.TrimFuncExpr:
		return s.trim(n)
	case *sqlparser.RegexpLikeExpr:
		refuseIf(n.MatchType != nil, "REGEXP_LIKE with a match type")
		return matchRegexp(s.expr(n.Expr), s.expr(n.Pattern))
	case *sqlparser.IntervalDateExpr:
		return s.addInterval(n)
	case *sqlparser.TimestampDiffExpr:
		return difference(n.Unit, s.expr(n.Expr1).datetime(), s.expr(n.Expr2).datetime())
	case *sqlparser.ExtractFuncExpr:
		return extract(strings.ToLower(n.IntervalType.ToString()), s.expr(n.Expr))
	}
	return s.jsonFunction(e)
}

func (s *scope) namedFunction(n *sqlparser.FuncExpr) value {
	refuseIf(n.Qualifier.NotEmpty(), "a stored function")
	args := s.exprs(n.Exprs...)
	if n.Name.Lowered() == "mod" && len(args) == 2 {
		return remainder(args[0].number(), s.divisor(args[1]))
	}
	if n.Name.Lowered() == "rand" && len(args) == 0 {
		return s.random(n)
	}
	v := apply(n.Name.Lowered(), args...)
	if v.class == textClass && v.firmness == ofNumber {
		v.Collation = s.collation
	}
	return v
}
