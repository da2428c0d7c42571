package mysql

import (
	"regexp"
	"strconv"

	"vitess.io/vitess/go/vt/sqlparser"
)

func jsonValue(sql string) value { return value{sql: sql, class: jsonClass} }

// jsonText is a string that comes out of JSON, which MySQL compares by its bytes.
func jsonText(sql string) value {
	return value{sql: sql, class: textClass, traits: traits{Collation: "utf8mb4_bin"}, firmness: ofColumn}
}

// json returns the JSON scalar that v is.
func (v value) json() value {
	switch {
	case v.class == jsonClass:
		return v
	case v.class == nullClass:
		return jsonValue("").typedNull()
	case v.class == booleanClass:
	case v.truth:
		v.sql = v.condition()
	case v.class == doubleClass:
		return textOf(expand("regexp_replace(CAST($1 AS text), '^[^e]*$', '\\&e0')", v.double().sql)).document()
	case v.class == textClass, v.class.isNumber():
		v.sql = v.shown()
	default:
		v.cannotBe(jsonClass)
	}
	return jsonValue(call("to_jsonb", v.sql))
}

// document is like json, but parses a string.
func (v value) document() value {
	if v.class == textClass {
		return jsonValue(cast(call("mysql_json_numbers", v.sql), "jsonb"))
	}
	return v.json()
}

// jsonNumeral returns the string from which the number is read that JSON stands for.
func (v value) jsonNumeral(whole bool) value {
	text := jsonText(call("mysql_json_numeral", v.sql, strconv.FormatBool(whole), strconv.FormatBool(v.strict)))
	text.strict = v.strict
	return text
}

func (s *scope) jsonFunction(e sqlparser.Expr) value {
	switch n := e.(type) {
	case *sqlparser.JSONExtractExpr:
		refuseIf(len(n.PathList) != 1, "JSON_EXTRACT with several paths")
		return s.extract(n.JSONDoc, n.PathList[0])
	case *sqlparser.JSONUnquoteExpr:
		v := s.expr(n.JSONValue)
		refuseIf(v.class != jsonClass, "JSON_UNQUOTE of a string")
		return jsonText(expand("CASE jsonb_typeof($1) WHEN 'string' THEN $1 #>> '{}' ELSE mysql_json_text($1) END",
			v.sql))
	case *sqlparser.JSONAttributesExpr:
		if n.Type == sqlparser.ValidAttributeType {
			return boolean(call("mysql_json_valid", s.expr(n.JSONDoc).text().sql))
		}
		if n.Type == sqlparser.LengthAttributeType {
			const sql = "CASE jsonb_typeof($1) WHEN 'array' THEN jsonb_array_length($1)" +
				" WHEN 'object' THEN jsonb_array_length(jsonb_path_query_array($1, " +
				"'strict $.*')) ELSE CAST(nullif($1 IS NOT NULL, false) AS integer) END"
			return integer(expand(sql, s.extract(n.JSONDoc, n.Path).sql))
		}
	}
	return refuseNode(e)
}

var pathStep = regexp.MustCompile(`^(?:\.([A-Za-z_$[:^ascii:]][\w$[:^ascii:]]*)|\."([^"\\]+)"|\[(\d{1,9})\])`)

// extract follows a path of members and indexes, which may be nil.
func (s *scope) extract(document, path sqlparser.Expr) value {
	v := s.expr(document).document()
	if path == nil {
		return v
	}
	written := s.expr(path).constantText("a JSON path")
	refuseIf(written == "" || written[0] != '$' || len(written) > maxNesting,
		"a JSON path that is very long, or does not start with $,")
	for rest := written[1:]; rest != ""; {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			return refuse("the JSON path %q", written)
		}
		rest = rest[len(step[0]):]
		if step[3] == "" {
			v = jsonValue(infix(v.sql, "->", quote(step[1]+step[2])))
		} else {
			v = jsonValue(call("jsonb_path_query_first", v.sql, quote("lax $["+step[3]+"]")))
		}
	}
	return v
}
