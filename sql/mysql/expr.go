package mysql

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"
)

func (s *scope) exprs(list ...sqlparser.Expr) []value { return each(list, s.expr) }

// present translates those of some optional arguments that were given.
func (s *scope) present(list ...sqlparser.Expr) []value {
	return s.exprs(slices.DeleteFunc(list, func(e sqlparser.Expr) bool { return e == nil })...)
}

func (s *scope) expr(e sqlparser.Expr) value {
	defer s.enter()()
	v, grouped := s.groupedValue(e)
	if !grouped {
		volatiles := s.volatiles
		v = s.translate(e)
		if s.volatiles > volatiles && hasQuery(e) {
			v.sql = s.once(e, v.sql)
		}
		s.spend(len(v.sql) + len(v.ownScale))
	}
	v.strict = s.storing
	return v
}

func (s *scope) translate(e sqlparser.Expr) value {
	switch n := e.(type) {
	case *sqlparser.ColName:
		return s.column(n)
	case *sqlparser.Literal:
		return s.literal(n)
	case *sqlparser.NullVal:
		return null
	case sqlparser.BoolVal:
		v := numberOf(digitFor(bool(n)))
		v.truth = true
		return v
	case *sqlparser.IntroducerExpr:
		return s.introduced(n)
	case *sqlparser.Variable:
		return s.variable(n)
	case *sqlparser.AndExpr, *sqlparser.OrExpr:
		return s.connected(e)
	case *sqlparser.XorExpr:
		return boolean(infix(s.expr(n.Left).condition(), "<>", s.expr(n.Right).condition()))
	case *sqlparser.NotExpr:
		return negatedIf(true, s.expr(n.Expr).condition())
	case *sqlparser.IsExpr:
		v := s.expr(n.Left)
		if n.Right != sqlparser.IsNullOp && n.Right != sqlparser.IsNotNullOp {
			v.sql = v.condition()
		}
		return boolean("(" + v.sql + " " + n.Right.ToString() + ")")
	case *sqlparser.ComparisonExpr:
		return s.comparison(n)
	case *sqlparser.BetweenExpr:
		return s.between(n)
	case *sqlparser.BinaryExpr:
		return s.binary(n)
	case *sqlparser.UnaryExpr:
		return s.unary(n)
	case *sqlparser.CaseExpr:
		return s.caseExpr(n)
	case *sqlparser.ExistsExpr:
		return boolean("(EXISTS (" + s.query(n.Subquery.Select).sql() + "))")
	case *sqlparser.Subquery:
		q := s.query(n.Select)
		refuseIf(len(q.fields) != 1, "a subquery of several columns, other than after IN,")
		v := q.fields[0].computed("(" + q.selecting([]string{q.fields[0].sql}) + ")")
		v.truth = q.fields[0].truth
		return v
	case *sqlparser.CastExpr:
		return s.cast(s.expr(n.Expr), n.Type)
	case *sqlparser.ConvertExpr:
		return s.cast(s.expr(n.Expr), n.Type)
	case *sqlparser.ConvertUsingExpr:
		return s.cast(s.expr(n.Expr),
			&sqlparser.ConvertType{Type: "char", Charset: sqlparser.ColumnCharset{Name: n.Type}})
	case *sqlparser.CollateExpr:
		v := s.expr(n.Expr).text()
		v = v.computed(v.sql)
		v.Collation, v.firmness = collationFor("", n.Collation, ""), ofClause
		return v
	case *sqlparser.ValuesFuncExpr:
		return s.insertedValue(n.Name)
	case *sqlparser.Argument:
		return refuse("a parameter in the MySQL dialect")
	case *sqlparser.AnyValue:
		if s.groups == nil {
			v := s.expr(n.Arg)
			return v.computed(v.sql)
		}
		v := s.ungrouped().expr(n.Arg)
		return v.computed(call("any_value", v.sql))
	case sqlparser.AggrFunc:
		return s.aggregate(n)
	case sqlparser.WindowFunc:
		return s.windowFunction(n)
	}
	return s.function(e)
}

func (s *scope) literal(n *sqlparser.Literal) value {
	l, valid := literal{numberLiteral, n.Val}, true
	switch n.Type {
	case sqlparser.StrVal:
		l.kind = stringLiteral
	case sqlparser.HexNum:
		l, valid = hexLiteral(n.Val[len("0x"):])
	case sqlparser.HexVal:
		l, valid = hexLiteral(n.Val)
	case sqlparser.BitNum:
		l, valid = bitLiteral(n.Val[len("0b"):])
	case sqlparser.DateVal, sqlparser.TimestampVal:
		return momentValue(n.Val)
	case sqlparser.TimeVal:
		return timeValue(n.Val)
	}
	if !valid {
		refuseNode(n)
	}
	return l.value(s.collation)
}

// introduced translates a literal that names its character set, as in _utf8mb4'text'.
func (s *scope) introduced(n *sqlparser.IntroducerExpr) value {
	written, ok := n.Expr.(*sqlparser.Literal)
	if !ok {
		return refuseNode(n)
	}
	text, name := written.Val, strings.ToLower(strings.Trim(n.CharacterSet, "_ "))
	if written.Type != sqlparser.StrVal {
		text = s.literal(written).binary().literal.text
	}
	if name == "binary" {
		return literal{binaryLiteral, text}.value("")
	}
	refuseIf(!strings.HasPrefix(name, "utf8") && !isASCII(text), "a literal in a character set other than UTF-8")
	return literal{stringLiteral, text}.value(collationFor(name, "", ""))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 })
}

// connected translates a chain of AND, or of OR, without going a level deeper for each link.
func (s *scope) connected(e sqlparser.Expr) value {
	_, isAnd := e.(*sqlparser.AndExpr)
	var terms []sqlparser.Expr
	for {
		if n, ok := e.(*sqlparser.AndExpr); ok && isAnd {
			terms, e = append(terms, n.Right), n.Left
		} else if n, ok := e.(*sqlparser.OrExpr); ok && !isAnd {
			terms, e = append(terms, n.Right), n.Left
		} else {
			break
		}
	}
	terms = append(terms, e)
	slices.Reverse(terms)
	operator := "OR"
	if isAnd {
		operator = "AND"
	}
	return boolean(chain(s.exprs(terms...), operator, value.condition))
}

func (s *scope) caseExpr(n *sqlparser.CaseExpr) value {
	var conditions []string
	var results []value
	subject := s.present(n.Expr)
	for _, when := range n.Whens {
		if test := s.expr(when.Cond); n.Expr == nil {
			conditions = append(conditions, test.branchCondition())
		} else {
			conditions = append(conditions, matches(subject[0], test))
		}
		results = append(results, s.expr(when.Val))
	}
	return choice(conditions, append(results, s.present(n.Else)...))
}

// choice is the result of the first condition that holds. One more result is for when none does.
func choice(conditions []string, results []value) value {
	spell := func(results []string) string {
		var sql strings.Builder
		for i, condition := range conditions {
			sql.WriteString(" WHEN " + condition + " THEN " + results[i])
		}
		return "CASE" + sql.String() + clause("ELSE", results[len(conditions):]...) + " END"
	}
	converted, common := unify(results...)
	v := common.with(spell(converted))
	differs := func(r value) bool { return r.class != nullClass && (r.scale != v.scale || r.ownScale != "") }
	if v.class == decimalClass && slices.ContainsFunc(results, differs) {
		v.ownScale = spell(each(results, func(r value) string { return cast(r.shown(), "numeric") }))
	}
	return v
}

func orDefault(n *int, absent int) int {
	if n == nil {
		return absent
	}
	return *n
}
