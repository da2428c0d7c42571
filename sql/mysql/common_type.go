package mysql

import (
	"slices"
	"strconv"
)

// commonType returns the type of a result that may be any of the values, as of CASE or UNION.
func commonType(values ...value) value {
	values = each(slices.DeleteFunc(slices.Clone(values), func(v value) bool { return v.class == nullClass }),
		value.plain)
	if len(values) == 0 {
		return value{}
	}
	common := values[0].computed("")
	common.padding = 0
	for _, v := range values[1:] {
		switch {
		case v.class == common.class, v.class.isNumber() && common.class.isNumber(),
			v.class.isCalendar() && common.class.isCalendar():
			common.class = max(common.class, v.class)
		case v.class == binaryClass || common.class == binaryClass:
			common.class = binaryClass
		default:
			common.class = textClass
		}
		common.scale, common.held = widerScale(common.scale, v.scale), max(common.held, v.held)
		common.wide, common.single, common.Unsigned = common.wide ||
			v.wide, common.single && v.single, common.Unsigned && v.Unsigned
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

// as converts v to the type that commonType found.
func (v value) as(common value) value {
	switch {
	case v.class == nullClass && common.class != foreignClass:
		return common.typedNull()
	case common.class == decimalClass && v.held == 0 && common.scale != anyScale &&
		(v.class != decimalClass || v.scale != common.scale || v.padding != 0):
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

// unify converts values to their common type, and returns their SQL and the type.
func unify(values ...value) ([]string, value) {
	common := commonType(values...)
	return each(values, func(v value) string { return v.as(common).sql }), common
}
