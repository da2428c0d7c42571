package mysql

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"
)

// A translation may write an operand several times, as that of BETWEEN does, but a volatile
// one must be computed once. So each expression that may be volatile is written after a mark
// with its number. When the statement is whole, a mark that occurs more than once becomes a
// call of mysql_once, whose repeats the binder gives one value, and the others are dropped.

// markByte is in no name or string: see checkedText.
const markByte = "\x00"

// once marks the SQL of an expression, which is the same wherever it has the same identity.
func (t *translation) once(identity any, sql string) string {
	number, known := t.marks[identity]
	if !known {
		number = len(t.marks)
		t.marks[identity] = number
	}
	return markByte + strconv.Itoa(number) + markByte + sql + ")"
}

// resolveMarks returns a whole statement without its marks.
func resolveMarks(sql string) string {
	if !strings.Contains(sql, markByte) {
		return sql
	}
	parts, uses := strings.Split(sql, markByte), map[string]int{}
	for i := 1; i < len(parts); i += 2 {
		uses[parts[i]]++
	}
	for i := 1; i < len(parts); i += 2 {
		if uses[parts[i]] > 1 {
			parts[i] = "mysql_once(" + quote(parts[i]) + ", "
		} else {
			parts[i] = "("
		}
	}
	return strings.Join(parts, "")
}

// volatile returns the result of a function that may differ from call to call.
func (s *scope) volatile(call sqlparser.Expr, v value) value {
	s.volatiles++
	return v.with(s.once(call, v.sql))
}

func (s *scope) random(call sqlparser.Expr) value {
	if s.oneRow {
		return double(cast(quote(strconv.FormatFloat(rand.Float64(), 'g', -1, 64)), "double precision"))
	}
	return s.volatile(call, double("random()"))
}

// hasQuery reports whether an expression's own operand is a query.
func hasQuery(e sqlparser.Expr) bool {
	switch n := e.(type) {
	case *sqlparser.Subquery, *sqlparser.ExistsExpr:
		return true
	case *sqlparser.ComparisonExpr:
		return hasQuery(n.Right)
	}
	return false
}
