package mysql

import "strconv"

var numberFunctions = map[string]builtin{
	"abs": unary(func(v value) value {
		v = v.widened()
		return v.with(call("abs", v.sql))
	}),
	"round":    {1, 2, func(args []value) value { return rounded("round", "mysql_round", args) }},
	"truncate": {2, 2, func(args []value) value { return rounded("trunc", "mysql_truncate", args) }},
	"floor":    unary(func(v value) value { return nearestWhole("floor", v) }),
	"ceil":     unary(func(v value) value { return nearestWhole("ceil", v) }),
	"log": {1, 2, func(args []value) value {
		if len(args) == 1 {
			return logarithm("ln", args[0])
		}
		return double(infix(logarithm("ln", args[1]).sql, "/", call("nullif", logarithm("ln", args[0]).sql, "0")))
	}},
	"ln":    unary(func(v value) value { return logarithm("ln", v) }),
	"log10": unary(func(v value) value { return logarithm("log10", v) }),
	"log2":  unary(func(v value) value { return logarithm("mysql_log2", v) }),
	"format": {2, 2, func(args []value) value {
		places := max(0, min(args[1].constant("a number of places"), maxScale))
		v := args[0].widened()
		if v.class == doubleClass {
			v = rounded("round", "mysql_round", []value{v, args[1]})
		}
		return textOf(call("mysql_thousands", cast(call("round", exactNumber(v), strconv.Itoa(places)), "text")))
	}},
	"sign":    template("f", "CAST(sign($1) AS integer)", integerClass),
	"sqrt":    template("f", "CASE WHEN $1 >= 0 THEN sqrt($1) END", doubleClass),
	"pow":     template("ff", "power($1, $2)", doubleClass),
	"exp":     template("f", "exp($1)", doubleClass),
	"sin":     template("f", "sin($1)", doubleClass),
	"cos":     template("f", "cos($1)", doubleClass),
	"tan":     template("f", "tan($1)", doubleClass),
	"asin":    template("f", "CASE WHEN abs($1) <= 1 THEN asin($1) END", doubleClass),
	"acos":    template("f", "CASE WHEN abs($1) <= 1 THEN acos($1) END", doubleClass),
	"atan":    template("f", "atan($1)", doubleClass),
	"atan2":   template("ff", "atan2($1, $2)", doubleClass),
	"degrees": template("f", "degrees($1)", doubleClass),
	"radians": template("f", "radians($1)", doubleClass),
	"pi": {
		0, 0, func([]value) value { return value{sql: "pi()", class: doubleClass, traits: traits{Rounded: true}} },
	},
}

func logarithm(function string, v value) value {
	if v.strict {
		return double(call(function, v.double().sql))
	}
	return double(expand("CASE WHEN $1 > 0 THEN $2($1) END", v.double().sql, function))
}

// rounded is ROUND or TRUNCATE, given the functions that do it for a numeric and for a double.
func rounded(function, ofDouble string, args []value) value {
	v, places := args[0].widened(), numberOf("0")
	if len(args) > 1 {
		places = args[1]
	}
	if v.class == doubleClass {
		return double(call(ofDouble, v.sql, places.whole().sql))
	}
	digits := max(-2*maxScale, min(places.constant("a number of places"), maxScale))
	if v.scale != anyScale {
		digits = min(digits, v.scale)
	}
	sql := call(function, cast(v.sql, "numeric"), strconv.Itoa(digits))
	if v.class == integerClass {
		return v.with(cast(sql, v.typeName()))
	}
	return decimal(sql, max(digits, 0), max(digits, 0))
}

// nearestWhole is FLOOR or CEIL.
func nearestWhole(function string, v value) value {
	v = v.widened()
	switch v.class {
	case doubleClass:
		return double(call(function, v.sql))
	case decimalClass:
		return value{sql: call(function, v.sql), class: integerClass, wide: true}
	}
	return v
}
