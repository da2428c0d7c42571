package bind

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
)

func (p *printer) expr(node *pg.Node) {
	switch n := p.plain(node).GetNode().(type) {
	case *pg.Node_AConst:
		p.literal(n.AConst, p.types[node])
	case *pg.Node_ColumnRef:
		p.columnRef(node, p.qualify)
	case *pg.Node_TypeCast:
		p.cast(n.TypeCast.Arg, p.types[node], node)
	case *pg.Node_AExpr:
		p.operation(n.AExpr, node)
	case *pg.Node_BoolExpr:
		p.bracket(!p.Pretty, func() { p.logic(n.BoolExpr) })
	case *pg.Node_NullTest:
		p.postfix(n.NullTest.Arg, parse.SQLWords(n.NullTest.Nulltesttype.String(), ""))
	case *pg.Node_BooleanTest:
		p.postfix(n.BooleanTest.Arg, parse.SQLWords(n.BooleanTest.Booltesttype.String(), ""))
	case *pg.Node_FuncCall:
		p.call(n.FuncCall, node)
	case *pg.Node_CaseExpr:
		p.caseExpr(n.CaseExpr, p.types[node].Bare())
	case *pg.Node_CoalesceExpr:
		p.list("COALESCE(", n.CoalesceExpr.Args, p.types[node].Bare(), ")")
	case *pg.Node_MinMaxExpr:
		p.list(strings.ToUpper(minMaxName(n.MinMaxExpr))+"(", n.MinMaxExpr.Args, p.types[node].Bare(), ")")
	case *pg.Node_AArrayExpr:
		p.list("ARRAY[", n.AArrayExpr.Elements, p.types[node].Element().Bare(), "]")
	case *pg.Node_GroupingFunc:
		p.list("GROUPING(", n.GroupingFunc.Args, untyped, ")")
	case *pg.Node_SubLink:
		p.subLink(n.SubLink, node)
	default:
		p.asWritten(node)
	}
}

// asWritten prints an expression without its conversions.
func (p *printer) asWritten(node *pg.Node) {
	text, err := parse.Text(parse.SelectValue(node))
	p.failed = p.failed || err != nil
	if text = strings.TrimPrefix(text, SelectPrefix); node.GetSqlvalueFunction() != nil {
		text = strings.ToUpper(text)
	}
	p.bracket(node.GetCollateClause() != nil || node.GetAExpr() != nil || node.GetSubLink() != nil || node.GetJsonIsPredicate() != nil, func() { p.write(text) })
}

// plain returns the comparisons that BETWEEN, or IN with one item, stands for. It leaves anything else.
func (p *printer) plain(node *pg.Node) *pg.Node {
	n := node.GetAExpr()
	items := n.GetRexpr().GetList().GetItems()
	compare := func(op string, with *pg.Node) *pg.Node {
		return pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, []*pg.Node{pg.MakeStrNode(op)}, n.Lexpr, with, noLocation)
	}
	switch kind := n.GetKind(); {
	case kind == pg.A_Expr_Kind_AEXPR_BETWEEN:
		return pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, []*pg.Node{compare(">=", items[0]), compare("<=", items[1])}, noLocation)
	case kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		return pg.MakeBoolExprNode(pg.BoolExprType_OR_EXPR, []*pg.Node{compare("<", items[0]), compare(">", items[1])}, noLocation)
	case kind == pg.A_Expr_Kind_AEXPR_IN && len(items) == 1:
		return compare(parse.LastName(n.Name), items[0])
	}
	return node
}

func (p *printer) columnRef(node *pg.Node, qualify bool) {
	fields := node.GetColumnRef().Fields
	owner, known := p.ranges[node]
	switch {
	case !known:
		p.asWritten(node)
	case qualify && owner != "":
		p.write(format.Identifier(owner), ".", format.Identifier(parse.LastName(fields)))
	default:
		p.write(format.Identifier(parse.LastName(fields)))
	}
}

func isUntyped(node *pg.Node) bool {
	return node.GetAConst().GetSval() != nil || node.GetAConst().GetIsnull()
}

// literal prints a constant so that it reads back as the type.
func (p *printer) literal(n *pg.A_Const, t column.Type) {
	text := parse.ConstantText(n)
	if (n.GetSval() != nil || n.GetFval() != nil) && t != untyped && (!t.HasStyle() || strings.ToLower(text) == strings.ToUpper(text)) { // 'now' stays
		if e, err := p.seen.parseLiteral(text, t.Bare(), noLocation); err == nil {
			text = format.ValueTextIn(t.Bare(), p.Context.Style, e.Value)
		}
	}
	isDigits := strings.Trim(text, "0123456789") == ""
	switch {
	case n.Isnull:
		p.write("NULL")
	case t == boolType:
		p.write(strconv.FormatBool(text[0] == 't'))
		return
	case t == integerType && isDigits, t == column.Numeric.Type() && !isDigits && '0' <= text[0] && text[0] <= '9':
		p.write(text)
		return
	default:
		p.write(QuoteLiteral(text))
	}
	if t != untyped {
		p.write("::", p.TypeName(t))
	}
}

// literalAs prints an expression whose conversion to a type is not shown, unless it is a literal's.
func (p *printer) literalAs(node *pg.Node, to column.Type) {
	if isUntyped(node) {
		p.literal(node.GetAConst(), to.Bare())
	} else {
		p.expr(node)
	}
}

func (p *printer) converts(node *pg.Node, to column.Type) bool {
	from, known := p.types[node]
	return known && to != untyped && !to.IsGeneric() && from.Bare() != to.Bare() && !isUntyped(node)
}

// as prints an expression and its conversion to a type.
func (p *printer) as(node *pg.Node, to column.Type) {
	if p.converts(node, to) {
		p.cast(node, to.Bare(), nil)
	} else {
		p.literalAs(node, to)
	}
}

func (p *printer) cast(arg *pg.Node, to column.Type, written *pg.Node) {
	switch name := written.GetTypeCast().GetTypeName(); {
	case written != nil && (to == untyped || to.Element().Kind == column.Interval && len(name.Typmods) > 0):
		p.asWritten(written)
	case isUntyped(arg):
		p.literal(arg.GetAConst(), to)
	case arg.GetAArrayExpr() != nil && to.IsArray():
		if p.list("ARRAY[", arg.GetAArrayExpr().Elements, to.Element(), "]"); len(arg.GetAArrayExpr().Elements) == 0 || to != to.Bare() {
			p.write("::", p.TypeName(to))
		}
	case p.types[arg] == to:
		p.bracket(p.Pretty && !p.isPrimary(arg), func() { p.expr(arg) })
	default:
		p.bracket(!p.Pretty || !p.isPrimary(arg), func() { p.expr(arg) })
		p.write("::", p.TypeName(to))
	}
}

// isPrimary reports whether an expression needs no brackets as an operand.
func (p *printer) isPrimary(node *pg.Node) bool {
	switch n := node.GetNode().(type) {
	case *pg.Node_AExpr:
		return n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF
	case *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_SubLink:
		return false
	}
	return true
}

func (p *printer) list(opening string, items []*pg.Node, to column.Type, closing string) {
	p.write(opening)
	for i, item := range items {
		p.separate(i)
		p.as(item, to)
	}
	p.write(closing)
}

func (p *printer) caseExpr(n *pg.CaseExpr, result column.Type) {
	p.line(0, "CASE")
	if p.indent += itemIndent; n.Arg != nil {
		p.write(" ")
		p.expr(n.Arg)
	}
	for _, node := range n.Args {
		when, compared := node.GetCaseWhen(), boolType
		if n.Arg != nil {
			compared = p.parameters("=", n.Arg, when.Expr)[1]
		}
		p.line(0, "WHEN ")
		p.literalAs(when.Expr, compared)
		p.write(" THEN ")
		p.as(when.Result, result)
	}
	if p.line(0, "ELSE "); n.Defresult != nil {
		p.as(n.Defresult, result)
	} else {
		p.literal(&pg.A_Const{Isnull: true}, result)
	}
	p.indent -= itemIndent
	p.line(0, "END")
}

func (p *printer) subLink(n *pg.SubLink, node *pg.Node) {
	subquery := func() { p.subquery(n.Subselect, false) }
	switch {
	case n.SubLinkType == pg.SubLinkType_EXPR_SUBLINK:
		subquery()
	case n.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK:
		p.write("ARRAY")
		subquery()
	case n.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK:
		p.write("(EXISTS ")
		subquery()
		p.write(")")
	case n.SubLinkType == pg.SubLinkType_ANY_SUBLINK && len(n.OperName) == 0:
		p.write("(")
		p.operand(n.Testexpr, untyped, nil)
		p.write(" IN ")
		subquery()
		p.write(")")
	default:
		p.asWritten(node)
	}
}
