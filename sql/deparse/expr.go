package deparse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

func (p *printer) expr(node *pg.Node) {
	switch n := p.plain(node).GetNode().(type) {
	case *pg.Node_AConst:
		p.literal(n.AConst, p.types[node])
	case *pg.Node_ColumnRef:
		p.columnRef(n.ColumnRef, p.qualify)
	case *pg.Node_TypeCast:
		p.cast(n.TypeCast.Arg, p.writtenType(n.TypeCast.TypeName))
	case *pg.Node_AExpr:
		p.operation(n.AExpr)
	case *pg.Node_BoolExpr:
		p.bracket(!p.Pretty, func() { p.logic(n.BoolExpr) })
	case *pg.Node_NullTest:
		p.postfix(n.NullTest.Arg, parse.SQLWords(n.NullTest.Nulltesttype.String(), ""))
	case *pg.Node_BooleanTest:
		p.postfix(n.BooleanTest.Arg, parse.SQLWords(n.BooleanTest.Booltesttype.String(), ""))
	case *pg.Node_FuncCall:
		p.call(n.FuncCall)
	case *pg.Node_CaseExpr:
		p.caseExpr(n.CaseExpr, p.types[node].Bare())
	case *pg.Node_CoalesceExpr:
		p.list("COALESCE(", n.CoalesceExpr.Args, p.types[node].Bare(), ")")
	case *pg.Node_MinMaxExpr:
		p.list(parse.SQLWords(n.MinMaxExpr.Op.String(), "IS_")+"(", n.MinMaxExpr.Args, p.types[node].Bare(), ")")
	case *pg.Node_AArrayExpr:
		p.array(n.AArrayExpr.Elements, p.types[node].Element().Bare())
	case *pg.Node_GroupingFunc:
		p.list("GROUPING(", n.GroupingFunc.Args, untyped, ")")
	case *pg.Node_SubLink:
		p.subLink(n.SubLink)
	case *pg.Node_RowExpr:
		p.items("ROW(", n.RowExpr.Args, ", ")
	case *pg.Node_ParamRef:
		p.parameter(int(n.ParamRef.Number))
	case *pg.Node_AIndirection:
		p.indirection(n.AIndirection)
	case *pg.Node_CollateClause:
		p.bracket(true, func() {
			p.operand(n.CollateClause.Arg, untyped, nil)
			p.write(" COLLATE ", format.Identifier(parse.LastName(n.CollateClause.Collname)))
		})
	case *pg.Node_SqlvalueFunction:
		word, hasDigits := strings.CutSuffix(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_"), "_N")
		p.write(word, optional(hasDigits, fmt.Sprintf("(%d)", n.SqlvalueFunction.Typmod)))
	case *pg.Node_JsonIsPredicate:
		shape := strings.TrimSuffix(" "+parse.SQLWords(n.JsonIsPredicate.ItemType.String(), "JS_TYPE_"), " ANY")
		p.postfix(n.JsonIsPredicate.Expr, "IS JSON"+shape+optional(n.JsonIsPredicate.UniqueKeys, " WITH UNIQUE KEYS"))
	default:
		panic(errNoSyntax(node))
	}
}

var untyped, boolType, textType = column.Unknown.Type(), column.Bool.Type(), column.Text.Type()

// errNoSyntax is for a kind of node that the binder has learned and the printer has not.
func errNoSyntax(node *pg.Node) error {
	return sqlerr.New(sqlerr.InternalError, "cannot print a %s", parse.InnerNode(node).Name())
}

// plain returns the comparisons that BETWEEN, IS NOT DISTINCT FROM or IN with one item
// stands for. It leaves anything else.
func (p *printer) plain(node *pg.Node) *pg.Node {
	n := node.GetAExpr()
	items := n.GetRexpr().GetList().GetItems()
	compare := func(op string, with *pg.Node) *pg.Node {
		return pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, []*pg.Node{pg.MakeStrNode(op)}, n.Lexpr, with,
			parse.NoLocation)
	}
	connect := func(op pg.BoolExprType, args ...*pg.Node) *pg.Node {
		return pg.MakeBoolExprNode(op, args, parse.NoLocation)
	}
	inside := func(low, high *pg.Node) *pg.Node {
		return connect(pg.BoolExprType_AND_EXPR, compare(">=", low), compare("<=", high))
	}
	outside := func(low, high *pg.Node) *pg.Node {
		return connect(pg.BoolExprType_OR_EXPR, compare("<", low), compare(">", high))
	}
	switch kind := n.GetKind(); {
	case kind == pg.A_Expr_Kind_AEXPR_BETWEEN:
		return inside(items[0], items[1])
	case kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		return outside(items[0], items[1])
	case kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM:
		return connect(pg.BoolExprType_OR_EXPR, inside(items[0], items[1]), inside(items[1], items[0]))
	case kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return connect(pg.BoolExprType_AND_EXPR, outside(items[0], items[1]), outside(items[1], items[0]))
	case kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		distinct := pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_DISTINCT, n.Name, n.Lexpr, n.Rexpr, parse.NoLocation)
		return connect(pg.BoolExprType_NOT_EXPR, distinct)
	case kind == pg.A_Expr_Kind_AEXPR_IN && len(items) == 1:
		return compare(parse.LastName(n.Name), items[0])
	}
	return node
}

// columnName returns a reference's qualifier and column, as they are called now. A whole row has no column.
func (p *printer) columnName(n *pg.ColumnRef) (qualifier, name string) {
	parts := parse.Identifiers(n.Fields)
	name = parts[len(parts)-1]
	switch r := p.ranges[parts[0]]; {
	case r != nil && len(parts) == 1:
		return r.name, ""
	case r != nil:
		return r.name, r.columns[name]
	case len(parts) > 1:
		return parts[len(parts)-2], name
	}
	return "", name
}

func (p *printer) columnRef(n *pg.ColumnRef, qualify bool) {
	qualifier, name := p.columnName(n)
	p.write(optional(qualifier != "" && (qualify || name == ""), format.Identifier(qualifier)+"."))
	p.write(cmp.Or(optional(name == "", "*"), format.Identifier(name)))
}

// items prints a list of values in which a star would stand for several.
func (p *printer) items(opening string, list []*pg.Node, separator string) {
	p.write(opening)
	for i, value := range list {
		p.write(optional(i > 0, separator))
		p.item(value)
	}
	p.write(")")
}

// item prints a value in such a list, where a whole row cannot be written as name.*.
func (p *printer) item(value *pg.Node) {
	row := p.ranges[parse.PlainName(value)]
	if row == nil {
		p.expr(value)
		return
	}
	for _, r := range p.ranges {
		if slices.Contains(slices.Collect(maps.Values(r.columns)), row.name) {
			p.write("COALESCE(", format.Identifier(row.name), ".*)")
			return
		}
	}
	p.write(format.Identifier(row.name))
}

func (p *printer) parameter(number int) {
	name := p.function.Parameters[number-1].Name
	if name == "" {
		p.write("$", strconv.Itoa(number))
		return
	}
	p.write(optional(p.inQuery, format.Identifier(p.function.Name.Name)+"."), format.Identifier(name))
}

func (p *printer) indirection(n *pg.A_Indirection) {
	isColumn := n.Arg.GetColumnRef() != nil && n.Indirection[0].GetAIndices() != nil
	p.bracket(!isColumn, func() { p.expr(n.Arg) })
	for _, step := range n.Indirection {
		indices := step.GetAIndices()
		if indices == nil {
			p.write(".", cmp.Or(optional(step.GetAStar() != nil, "*"), format.Identifier(step.GetString_().GetSval())))
			continue
		}
		p.write("[")
		if indices.Lidx != nil {
			p.expr(indices.Lidx)
		}
		p.write(optional(indices.IsSlice, ":"))
		if indices.Uidx != nil {
			p.expr(indices.Uidx)
		}
		p.write("]")
	}
}

func isUntyped(node *pg.Node) bool {
	return node.GetAConst().GetSval() != nil || node.GetAConst().GetIsnull()
}

// literal prints a constant so that it reads back as the type.
func (p *printer) literal(n *pg.A_Const, t column.Type) {
	text, isString := p.literalText(n, t), n.GetSval() != nil
	isWord := t.HasStyle() && !strings.ContainsAny(text, "0123456789") // such as 'now', which has no fixed value
	if (isString || n.GetFval() != nil) && t != untyped && !t.Element().Kind.IsReference() && !isWord {
		read := t.Bare()
		if t.Kind == column.Interval { // its fields decide what a number counts
			read = t
		}
		if v, err := format.ParseValueIn(read, p.Context.Style, text); err == nil {
			text = format.ValueTextIn(read, p.Context.Style, v)
		}
	}
	isDigits := strings.Trim(text, "0123456789") == ""
	switch {
	case n.Isnull:
		p.write("NULL")
	case t == boolType:
		p.write(strconv.FormatBool(text[0] == 't'))
		return
	case t == untyped && !isString:
		p.bracket(text[0] == '-', func() { p.write(text) })
	case t == column.Int4.Type() && isDigits,
		t == column.Numeric.Type() && !isDigits && '0' <= text[0] && text[0] <= '9':
		p.write(text)
		return
	default:
		p.write(format.Quoted(text, '\''))
	}
	if t != untyped {
		p.write("::", p.typeName(t))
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
	return known && to != untyped && !to.IsGeneric() && to.Element().Kind != column.Record &&
		from.Bare() != to.Bare() && !isUntyped(node)
}

// as prints an expression and its conversion to a type.
func (p *printer) as(node *pg.Node, to column.Type) {
	if p.converts(node, to) {
		p.cast(node, to.Bare())
	} else {
		p.literalAs(node, to)
	}
}

func (p *printer) cast(arg *pg.Node, to column.Type) {
	switch elements := arg.GetAArrayExpr().GetElements(); {
	case isUntyped(arg):
		p.literal(arg.GetAConst(), to)
	case arg.GetAArrayExpr() != nil && to.IsArray():
		p.array(elements, to.Element())
		p.write(optional(len(elements) > 0 && to != to.Bare(), "::"+p.typeName(to)))
	case p.types[arg] == to:
		p.bracket(p.Pretty && !p.isPrimary(arg), func() { p.expr(arg) })
	default:
		p.withCast(arg, to)
	}
}

func (p *printer) withCast(arg *pg.Node, to column.Type) {
	p.bracket(!p.Pretty || !p.isPrimary(arg), func() { p.expr(arg) })
	p.write("::", p.typeName(to))
}

// uncast returns an expression without the casts around it that change nothing, and so are not printed.
func (p *printer) uncast(node *pg.Node) *pg.Node {
	for cast := node.GetTypeCast(); cast != nil &&
		p.types[cast.Arg] == p.writtenType(cast.TypeName); cast = node.GetTypeCast() {
		node = cast.Arg
	}
	return node
}

// array prints ARRAY[...]. Its items are elements, or else all rows of a multidimensional array.
func (p *printer) array(items []*pg.Node, element column.Type) {
	isRow := func(item *pg.Node) bool { return item.GetAArrayExpr() != nil || p.types[item].IsArray() }
	itemType := element
	if element != untyped && slices.ContainsFunc(items, isRow) {
		itemType = column.ArrayOf(element)
	}
	p.write("ARRAY[")
	for i, item := range items {
		p.separate(i)
		if row := item.GetAArrayExpr(); row != nil {
			p.array(row.Elements, element)
		} else {
			p.as(item, itemType)
		}
	}
	p.write("]", optional(len(items) == 0 && element != untyped, "::"+p.typeName(element)+"[]"))
}

// isPrimary reports whether an expression needs no brackets as an operand.
func (p *printer) isPrimary(node *pg.Node) bool {
	switch n := node.GetNode().(type) {
	case *pg.Node_AExpr:
		return n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF
	case *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_SubLink, *pg.Node_JsonIsPredicate:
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
	p.indent += itemIndent
	if n.Arg != nil {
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
	p.line(0, "ELSE ")
	if n.Defresult != nil {
		p.as(n.Defresult, result)
	} else {
		p.literal(&pg.A_Const{Isnull: true}, result)
	}
	p.indent -= itemIndent
	p.line(0, "END")
}

func (p *printer) subLink(n *pg.SubLink) {
	subquery := func() { p.subquery(n.Subselect, false) }
	switch n.SubLinkType {
	case pg.SubLinkType_EXPR_SUBLINK:
		subquery()
	case pg.SubLinkType_ARRAY_SUBLINK:
		p.write("ARRAY")
		subquery()
	case pg.SubLinkType_EXISTS_SUBLINK:
		p.write("(EXISTS ")
		subquery()
		p.write(")")
	default:
		words := "IN"
		if len(n.OperName) > 0 {
			words = parse.LastName(n.OperName) + " " + strings.TrimSuffix(n.SubLinkType.String(), "_SUBLINK")
		}
		p.write("(")
		p.operand(n.Testexpr, untyped, nil)
		p.write(" ", cmp.Or(optional(words == "= ANY", "IN"), words), " ")
		subquery()
		p.write(")")
	}
}
