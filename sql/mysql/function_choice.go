package mysql

import (
	"slices"
	"strconv"
	"strings"
)

var choiceFunctions = map[string]builtin{
	"if":     {3, 3, func(args []value) value { return choice([]string{args[0].branchCondition()}, args[1:]) }},
	"isnull": unary(func(v value) value { return boolean("(" + v.sql + " IS NULL)") }),
	"coalesce": {1, unlimited, func(args []value) value {
		converted, common := unify(args...)
		return common.with(call("coalesce", converted...))
	}},
	"nullif": {2, 2, func(args []value) value {
		v := args[0].plain()
		unless := "CASE WHEN " + compare(v, "=", args[1]) + " THEN NULL ELSE "
		result := v.computed(unless + v.sql + " END")
		if v.ownScale != "" {
			result.ownScale = unless + v.ownScale + " END"
		}
		return result
	}},
	"greatest": {2, unlimited, func(args []value) value { return extreme("greatest", args) }},
	"least":    {2, unlimited, func(args []value) value { return extreme("least", args) }},
	"field": {2, unlimited, func(args []value) value {
		sql := "CASE"
		for i, arg := range args[1:] {
			mixed := comparedAs(args[0], arg) != comparedAs(args[0], args[1]) ||
				args[0].class == jsonClass && arg.class.isNumber() != args[1].class.isNumber()
			refuseIf(mixed, "FIELD of both strings and numbers")
			sql += " WHEN " + matches(args[0], arg) + " THEN " + strconv.Itoa(i+1)
		}
		return integer(sql + " ELSE 0 END")
	}},
	"elt": {2, unlimited, func(args []value) value {
		texts := each(args[1:], value.text)
		return textOf("(ARRAY["+commaList(texts, sqlOf)+"])["+cast(args[0].whole().sql, "integer")+"]", texts...)
	}},
}

// extreme is NULL if any argument is, where PostgreSQL's functions leave those out.
func extreme(function string, args []value) value {
	if slices.ContainsFunc(args, func(v value) bool { return v.class.isCalendar() }) {
		args = each(args, value.calendar)
	}
	converted, common := unify(args...)
	sql := call(function, converted...)
	if common.class == textClass {
		refuseIf(slices.ContainsFunc(args, func(v value) bool { return v.class != textClass && v.class != nullClass }),
			strings.ToUpper(function)+" of both strings and other values")
		sql = unranked(call(function, each(converted, func(arg string) string { return common.with(arg).ranked() })...))
	}
	refuseIf(common.class == jsonClass, "comparing JSON by order")
	return common.with("CASE WHEN " + call("num_nulls", converted...) + " = 0 THEN " + sql + " END")
}
