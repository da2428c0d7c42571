package mysql

import (
	"regexp"
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

var plainNumber = regexp.MustCompile(`^-?\d{1,18}$`)

// comparedAs returns the class in which MySQL compares two values.
func comparedAs(a, b value) class {
	has := func(c class) bool { return a.class == c || b.class == c }
	isExact := func(v value) bool {
		return v.class.isNumber() && v.class != doubleClass || v.Members != nil ||
			v.literal != nil &&
				(v.literal.kind == bitsLiteral || v.class == textClass && plainNumber.MatchString(v.literal.text))
	}
	switch {
	case has(nullClass):
		return max(a.plain().class, b.plain().class)
	case has(foreignClass), has(jsonClass), has(timeClass):
		return max(a.class, b.class)
	case a.class.isCalendar() || b.class.isCalendar():
		return datetimeClass
	case !a.class.isNumber() && !b.class.isNumber():
		return max(a.class, b.class)
	case has(textClass) && a.literal != nil && b.literal != nil:
		// MySQL converts a string to a column's type, but compares two constants as doubles.
	case isExact(a) && isExact(b):
		return decimalClass
	}
	return doubleClass
}

// comparands returns SQL for two values that PostgreSQL compares as MySQL compares the values.
func comparands(a, b value) (left, right string) {
	isShortYear := func(year, v value) bool {
		return year.IsYear && v.literal != nil && v.class != nullClass && len(v.literal.text) <= 2 && v.sql != "(0)"
	}
	refuseIf(isShortYear(a, b) || isShortYear(b, a), "comparing a YEAR with a year of two digits")
	c := comparedAs(a, b)
	if c == textClass {
		common := textOf("", a, b)
		return common.with(a.text().sql).key(), common.with(b.text().sql).key()
	}
	return a.comparedIn(c), b.comparedIn(c)
}

func (v value) comparedIn(c class) string {
	switch {
	case v.class == nullClass:
	case c == decimalClass && v.class == textClass && v.literal != nil:
		return numberValue(v.literal.text).sql
	case c == decimalClass, c == integerClass:
		return v.number().sql
	case c == doubleClass:
		return v.double().sql
	case c == binaryClass:
		return v.binary().sql
	case c == datetimeClass && v.literal != nil && !parseMoment(v.literal.text).Valid():
		failWith(sqlerr.InvalidDatetimeFormat, "incorrect date value: %q", v.literal.text)
	case c == datetimeClass:
		refuseIf(v.class.isNumber() && v.literal == nil, "comparing a date with a number")
		return v.calendar().sql
	case c == timeClass:
		refuseIf(v.class.isCalendar(), "comparing a date with a time")
		return v.time().sql
	case c == jsonClass:
		return v.json().sql
	case c == foreignClass && v.literal != nil:
		return quote(v.literal.text)
	}
	return v.sql
}

func compare(a value, operator string, b value) string {
	refuseOrderOfJSON(operator, a, b)
	left, right := comparands(a, b)
	return infix(left, operator, right)
}

func refuseOrderOfJSON(operator string, operands ...value) {
	if strings.ContainsAny(operator, "<>") && !strings.HasPrefix(operator, "<>") {
		refuseIf(slices.ContainsFunc(operands, func(v value) bool { return v.class == jsonClass }),
			"comparing JSON by order")
	}
}

// matches is the equality of CASE and FIELD, which take JSON as a number or as its text.
func matches(a, b value) string {
	asNumber := a.class.isNumber() || b.class.isNumber()
	operands := each([]value{a, b}, func(v value) value {
		switch {
		case v.class != jsonClass:
			return v
		case asNumber:
			return v.number()
		}
		return v.text()
	})
	return compare(operands[0], "=", operands[1])
}

var comparisons = map[sqlparser.ComparisonExprOperator]string{
	sqlparser.EqualOp: "=", sqlparser.NotEqualOp: "<>", sqlparser.NullSafeEqualOp: "IS NOT DISTINCT FROM",
	sqlparser.LessThanOp: "<", sqlparser.LessEqualOp: "<=", sqlparser.GreaterThanOp: ">",
	sqlparser.GreaterEqualOp: ">=",
}

func (s *scope) comparison(n *sqlparser.ComparisonExpr) value {
	switch n.Operator {
	case sqlparser.InOp, sqlparser.NotInOp:
		return negatedIf(n.Operator == sqlparser.NotInOp, s.in(n))
	case sqlparser.LikeOp, sqlparser.NotLikeOp:
		return negatedIf(n.Operator == sqlparser.NotLikeOp, s.like(n))
	case sqlparser.RegexpOp, sqlparser.NotRegexpOp:
		return negatedIf(n.Operator == sqlparser.NotRegexpOp, matchRegexp(s.expr(n.Left), s.expr(n.Right)).sql)
	}
	operator := comparisons[n.Operator]
	sub, ofSubquery := n.Right.(*sqlparser.Subquery)
	switch left := s.row(n.Left); {
	case ofSubquery && n.Modifier == sqlparser.Any:
		return boolean(s.quantified(left, operator+" ANY", sub))
	case ofSubquery && n.Modifier == sqlparser.All:
		return boolean(s.quantified(left, operator+" ALL", sub))
	case len(left) == 1:
		return boolean(compare(left[0], operator, s.expr(n.Right)))
	default:
		right := s.row(n.Right)
		refuseOrderOfJSON(operator, slices.Concat(left, right)...)
		a, b := rowComparands(left, right)
		return boolean(infix(rowOf(a), operator, rowOf(b)))
	}
}

func negatedIf(negated bool, condition string) value {
	if negated {
		condition = "(NOT " + condition + ")"
	}
	return boolean(condition)
}

// row translates a list in brackets, or one expression.
func (s *scope) row(e sqlparser.Expr) []value {
	if tuple, ok := e.(sqlparser.ValTuple); ok {
		return s.exprs(tuple...)
	}
	return s.exprs(e)
}

func rowComparands(a, b []value) (left, right []string) {
	if len(a) != len(b) {
		failWith(sqlerr.SyntaxError, "operand should contain %d column(s)", len(a))
	}
	left, right = make([]string, len(a)), make([]string, len(a))
	for i := range a {
		left[i], right[i] = comparands(a[i], b[i])
	}
	return left, right
}

func (s *scope) quantified(left []value, operator string, sub *sqlparser.Subquery) string {
	q := s.query(sub.Select).asTable(nil)
	refuseIf(slices.ContainsFunc(q.values(), func(v value) bool { return v.class == jsonClass }),
		"comparing with a subquery of JSON")
	refuseOrderOfJSON(operator, left...)
	a, b := rowComparands(left, q.values())
	return infix(rowOf(a), operator, "("+q.selecting(b)+")")
}

// in keeps the members that are compared in the same way in one list.
func (s *scope) in(n *sqlparser.ComparisonExpr) string {
	left := s.row(n.Left)
	if sub, ok := n.Right.(*sqlparser.Subquery); ok {
		return s.quantified(left, "IN", sub)
	}
	members, ok := n.Right.(sqlparser.ValTuple)
	if !ok {
		refuseNode(n)
	}
	var operands []string
	lists := map[string][]string{}
	var hasText, hasNumber bool
	for _, member := range members {
		right := s.row(member)
		a, b := rowComparands(left, right)
		hasText, hasNumber = hasText || right[0].class == textClass, hasNumber || right[0].class.isNumber()
		refuseIf(left[0].class.isCalendar() && hasText && hasNumber, "a date IN a list of both strings and numbers")
		operand := rowOf(a)
		if lists[operand] == nil {
			operands = append(operands, operand)
		}
		lists[operand] = append(lists[operand], rowOf(b))
		s.spend(len(operand))
	}
	return chain(operands, "OR", func(operand string) string { return operand + " IN " + rowOf(lists[operand]) })
}

func (s *scope) between(n *sqlparser.BetweenExpr) value {
	v, from, to := s.expr(n.Left), s.expr(n.From), s.expr(n.To)
	if v.class == textClass && from.class.isNumber() != to.class.isNumber() && from.class != nullClass &&
		to.class != nullClass {
		v = v.double() // all three are compared in one way
	}
	return negatedIf(!n.IsBetween, infix(compare(v, ">=", from), "AND", compare(v, "<=", to)))
}

func (s *scope) like(n *sqlparser.ComparisonExpr) string {
	v, pattern, escape := s.expr(n.Left), s.expr(n.Right), `\`
	if n.Escape != nil {
		escape = s.expr(n.Escape).constantText("ESCAPE")
		refuseIf(len(escape) != 1 || escape == "%" || escape == "_",
			"an ESCAPE that is a wildcard, or not one ASCII character,")
	}
	if v.class == binaryClass || pattern.class == binaryClass {
		return call("mysql_like", v.binary().sql, pattern.binary().sql, quote(escape), "'binary'")
	}
	v, pattern = v.text(), pattern.text()
	return call("mysql_like", v.sql, pattern.sql, quote(escape), textOf("", v, pattern).collationName())
}

func matchRegexp(v, pattern value) value {
	v, pattern = v.text(), pattern.text()
	if strings.HasSuffix(textOf("", v, pattern).collationName(), "_ci'") {
		pattern.sql = infix("'(?i)'", "||", pattern.sql)
	}
	return boolean(call("mysql_regexp", v.sql, pattern.sql))
}

// ranked returns a string whose order in PostgreSQL is v's in MySQL, and from which unranked gets v back.
func (v value) ranked() string { return call("mysql_ranked", v.sql, v.collationName()) }

func unranked(sql string) string { return call("mysql_unranked", sql, "''") }
