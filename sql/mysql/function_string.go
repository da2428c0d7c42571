package mysql

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

var stringFunctions = map[string]builtin{
	"concat": {1, unlimited, func(args []value) value {
		if slices.ContainsFunc(args, func(v value) bool { return v.class == binaryClass }) {
			return value{sql: chain(each(args, value.binary), "||", sqlOf), class: binaryClass}
		}
		return concatenated(args)
	}},
	"concat_ws": {2, unlimited, func(args []value) value {
		texts := each(args, value.text)
		return textOf(call("concat_ws", each(texts, sqlOf)...), texts...)
	}},
	"locate": {
		2, 3, func(args []value) value { return locate(args[0], args[1], append(args[2:], integer("1"))[0]) },
	},
	"instr":       {2, 2, func(args []value) value { return locate(args[1], args[0], integer("1")) }},
	"find_in_set": {2, 2, func(args []value) value { return findInSet(args[0].text(), args[1].text()) }},
	"strcmp": {2, 2, func(args []value) value {
		a, b := comparands(args[0].text(), args[1].text())
		return integer(expand("(CAST($1 > $2 AS integer) - CAST($1 < $2 AS integer))", a, b))
	}},
	"hex": unary(func(v value) value {
		if v.class.isNumber() {
			refuseIf(v.class == doubleClass, "HEX of a double")
			return textOf(call("upper", call("to_hex", v.whole().sql)))
		}
		return textOf(call("upper", call("encode", v.binary().sql, "'hex'")))
	}),
	"sha2": {2, 2, func(args []value) value {
		bits := args[1].constant("a hash length")
		if !slices.Contains([]int{224, 256, 384, 512}, bits) {
			failWith(sqlerr.InvalidParameterValue, "incorrect hash length for SHA2: %d", bits)
		}
		return textOf(call("encode", call("sha"+strconv.Itoa(bits), args[0].binary().sql), "'hex'"))
	}},
	"upper":           template("s", "upper($1)", textClass),
	"lower":           template("s", "lower($1)", textClass),
	"length":          template("b", "length($1)", integerClass),
	"char_length":     template("s", "length($1)", integerClass),
	"substring":       template("sii", "mysql_substring($1, $2, $3)", textClass, strconv.Itoa(math.MaxInt32)),
	"substring_index": template("ssi", "mysql_substring_index($1, $2, $3)", textClass),
	"left":            template("si", "mysql_substring($1, 1, $2)", textClass),
	"right":           template("si", "reverse(mysql_substring(reverse($1), 1, $2))", textClass),
	"replace":         template("sss", "replace($1, $2, $3)", textClass),
	"reverse":         template("s", "reverse($1)", textClass),
	"repeat":          template("sn", "repeat($1, $2)", textClass),
	"space":           template("n", "repeat(' ', $1)", textClass),
	"lpad": template("sns",
		"CASE WHEN $3 = '' AND $2 > length($1) THEN '' WHEN $2 >= 0 THEN lpad($1, $2, $3) END", textClass),
	"rpad": template("sns",
		"CASE WHEN $3 = '' AND $2 > length($1) THEN '' WHEN $2 >= 0 THEN rpad($1, $2, $3) END", textClass),
	"ascii":    template("b", `get_byte($1 || CAST('\x00' AS bytea), 0)`, integerClass),
	"md5":      template("b", "md5($1)", textClass),
	"crc32":    template("b", "crc32($1)", integerClass),
	"database": template("", "CAST(current_schema() AS text)", textClass),
}

func concatenated(args []value) value {
	texts := each(args, value.text)
	return textOf(chain(texts, "||", sqlOf), texts...)
}

// findInSet gives a literal's place in the definition of a SET, and not in its value.
func findInSet(wanted, list value) value {
	find := func(in string) string {
		return call("mysql_find_in_set", wanted.sql, in, textOf("", wanted, list).collationName())
	}
	if list.IsSet && wanted.literal != nil {
		return integer(infix(cast(find(list.sql)+" > 0", "integer"), "*", find(quote(strings.Join(list.Members, ",")))))
	}
	return integer(find(list.sql))
}

func locate(wanted, text, from value) value {
	wanted, text = wanted.text(), text.text()
	return integer(call("mysql_locate", wanted.sql, text.sql, from.whole().sql, text.collationName()))
}

func (s *scope) trim(n *sqlparser.TrimFuncExpr) value {
	v, removed := s.expr(n.StringArg).text(), "' '"
	if n.TrimArg != nil {
		removed = s.expr(n.TrimArg).text().sql
	}
	prefix, suffix := removed, removed
	if n.TrimFuncType == sqlparser.LTrimType || n.Type == sqlparser.LeadingTrimType {
		suffix = "''"
	} else if n.TrimFuncType == sqlparser.RTrimType || n.Type == sqlparser.TrailingTrimType {
		prefix = "''"
	}
	return textOf(call("mysql_trim", v.sql, prefix, suffix), v)
}
