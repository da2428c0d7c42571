package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/function"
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
		p.postfix(n.NullTest.Arg, sqlWords(n.NullTest.Nulltesttype.String(), ""))
	case *pg.Node_BooleanTest:
		p.postfix(n.BooleanTest.Arg, sqlWords(n.BooleanTest.Booltesttype.String(), ""))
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
	text, err := parse.Text(selectValue(node))
	p.failed = p.failed || err != nil
	if text = strings.TrimPrefix(text, selectPrefix); node.GetSqlvalueFunction() != nil {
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
		return compare(lastName(n.Name), items[0])
	}
	return node
}

func lastName(names []*pg.Node) string { return names[len(names)-1].GetString_().GetSval() }

func (p *printer) columnRef(node *pg.Node, qualify bool) {
	fields := node.GetColumnRef().Fields
	owner, known := p.ranges[node]
	switch {
	case !known:
		p.asWritten(node)
	case qualify && owner != "":
		p.write(spellName(owner), ".", spellName(lastName(fields)))
	default:
		p.write(spellName(lastName(fields)))
	}
}

func isUntyped(node *pg.Node) bool {
	return node.GetAConst().GetSval() != nil || node.GetAConst().GetIsnull()
}

// literal prints a constant so that it reads back as the type.
func (p *printer) literal(n *pg.A_Const, t column.Type) {
	text := constantText(n)
	if (n.GetSval() != nil || n.GetFval() != nil) && t != untyped && (!t.HasStyle() || strings.ToLower(text) == strings.ToUpper(text)) { // 'now' stays
		if e, err := p.seen.parseLiteral(text, t.Bare(), noLocation); err == nil {
			text = format.ValueText(t.Bare().In(p.Context.Style), e.Value)
		}
	}
	isDigits := strings.Trim(text, "0123456789") == ""
	switch {
	case n.Isnull:
		p.write("NULL")
	case t == boolType:
		p.write(either(text[0] == 't', "true", "false"))
		return
	case t == column.Int4.Type() && isDigits, t == column.Numeric.Type() && !isDigits && '0' <= text[0] && text[0] <= '9':
		p.write(text)
		return
	default:
		p.write(quoteLiteral(text))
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
	case written != nil && (to == untyped || to.Kind == column.Interval && len(name.Typmods) > 0):
		p.asWritten(written)
	case isUntyped(arg):
		p.literal(arg.GetAConst(), to)
	case arg.GetAArrayExpr() != nil && to.Array:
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

// arithmeticRank is 2 for *, / and %, 1 for + and -, and else 0.
func arithmeticRank(n *pg.A_Expr) int {
	if n.GetKind() != pg.A_Expr_Kind_AEXPR_OP || n.Lexpr == nil {
		return 0
	}
	return map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}[lastName(n.Name)]
}

// operand prints one side of an operator.
func (p *printer) operand(node *pg.Node, to column.Type, of *pg.A_Expr) {
	own, outer := arithmeticRank(node.GetAExpr()), arithmeticRank(of)
	binds := outer > 0 && (own > outer || own == outer && node == of.Lexpr)
	p.bracket(p.Pretty && !p.isPrimary(node) && !binds && !p.converts(node, to), func() { p.as(node, to) })
}

func (p *printer) postfix(arg *pg.Node, words string) {
	p.bracket(!p.Pretty, func() {
		p.operand(arg, untyped, nil)
		p.write(" ", words)
	})
}

func (p *printer) logic(n *pg.BoolExpr) {
	word := strings.TrimSuffix(n.Boolop.String(), "_EXPR")
	for i, arg := range n.Args {
		if i > 0 {
			p.write(" ", word, " ")
		} else if word == "NOT" {
			p.write("NOT ")
		}
		inner, kind := p.plain(arg).GetBoolExpr(), p.plain(arg).GetAExpr().GetKind()
		looser := inner != nil && (word == "NOT" || inner.Boolop == pg.BoolExprType_OR_EXPR && word == "AND")
		quantified := kind == pg.A_Expr_Kind_AEXPR_IN || kind == pg.A_Expr_Kind_AEXPR_OP_ANY || kind == pg.A_Expr_Kind_AEXPR_OP_ALL
		p.bracket(p.Pretty && (looser || quantified), func() { p.literalAs(arg, boolType) })
	}
}

// parameters returns the types that a built-in function takes its arguments as. Any that is unknown is untyped.
func (p *printer) parameters(name string, args ...*pg.Node) []column.Type {
	types := make([]column.Type, len(args))
	for i, arg := range args {
		var known bool
		if types[i], known = p.types[arg]; !known {
			return make([]column.Type, len(args))
		}
	}
	parameters, ok := builtinSignature(name, types)
	if !ok || len(parameters) != len(args) {
		return make([]column.Type, len(args))
	}
	if function.IsOperator(name) && len(args) == 2 && mixes(types[0], types[1]) {
		return types
	}
	return parameters
}

// mixes reports whether PostgreSQL has operators between two types, which need no conversion.
func mixes(a, b column.Type) bool {
	family := func(t column.Type) int {
		return slices.Index([]bool{t.Array, t.Kind.IsInteger(), t.Kind.IsFloat(), t.Kind == column.Name || t.Kind == column.Text,
			t.Kind == column.Date || t.Kind == column.Timestamp || t.Kind == column.TimestampTZ}, true)
	}
	return family(a) > 0 && family(a) == family(b)
}

func (p *printer) operation(n *pg.A_Expr, node *pg.Node) {
	op := lastName(n.Name)
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE:
		p.infix(n, op)
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		p.infix(n, "IS DISTINCT FROM")
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		p.write("NULLIF")
		p.arguments([]*pg.Node{n.Lexpr, n.Rexpr}, p.parameters(op, n.Lexpr, n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_IN:
		p.inList(n, op, node)
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		p.bracket(!p.Pretty, func() {
			p.operand(n.Lexpr, untyped, nil)
			p.write(" ", op, " ", strings.TrimPrefix(n.Kind.String(), "AEXPR_OP_"), " ")
			array := untyped
			if element := p.parameters(op, n.Lexpr, n.Rexpr)[1]; element != untyped {
				array = column.ArrayOf(element)
			}
			p.bracket(true, func() { p.literalAs(n.Rexpr, array) })
		})
	default:
		p.asWritten(node)
	}
}

func (p *printer) infix(n *pg.A_Expr, words string) {
	sides := slices.DeleteFunc([]*pg.Node{n.Lexpr, n.Rexpr}, func(side *pg.Node) bool { return side == nil })
	parameters := p.parameters(lastName(n.Name), sides...)
	p.bracket(!p.Pretty, func() {
		if len(sides) == 2 {
			p.operand(n.Lexpr, parameters[0], n)
			p.write(" ")
		}
		p.write(words, " ")
		p.operand(n.Rexpr, parameters[len(sides)-1], n)
	})
}

// inList prints IN as a comparison with an array.
func (p *printer) inList(n *pg.A_Expr, op string, node *pg.Node) {
	items, types := n.Rexpr.GetList().GetItems(), []column.Type{p.types[n.Lexpr]}
	for _, item := range items {
		types = append(types, p.types[item])
	}
	element, err := function.CommonType("IN", types)
	if _, known := p.types[n.Lexpr]; err != nil || !known || element.Array || element.Kind == column.Record {
		p.asWritten(node)
		return
	}
	widened := element.Kind == column.Varchar
	p.bracket(!p.Pretty, func() {
		p.operand(n.Lexpr, either(widened, textType, untyped), nil)
		p.write(" ", op, map[string]string{"=": " ANY (", "<>": " ALL ("}[op])
		p.bracket(widened && !p.Pretty, func() { p.list("ARRAY[", items, element.Bare(), "]") })
		if widened {
			p.write("::text[]")
		}
		p.write(")")
	})
}

func (p *printer) list(opening string, items []*pg.Node, to column.Type, closing string) {
	p.write(opening)
	for i, item := range items {
		p.separate(i)
		p.as(item, to)
	}
	p.write(closing)
}

func (p *printer) arguments(args []*pg.Node, parameters []column.Type) {
	p.bracket(true, func() { p.each(args, parameters) })
}

func (p *printer) each(args []*pg.Node, parameters []column.Type) {
	for i, arg := range args {
		p.separate(i)
		p.as(arg, parameters[i])
	}
}

func (p *printer) call(n *pg.FuncCall, node *pg.Node) {
	name, parameters := p.functionName(n)
	args := slices.Clone(n.Args)
	switch {
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX && name == `"extract"` && isUntyped(args[0]) && lowerCaseWord.MatchString(constantText(args[0].GetAConst())):
		p.write("EXTRACT(", constantText(args[0].GetAConst()), " FROM ")
		p.expr(args[1])
		p.write(")")
		return
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX && name == "timezone" && len(args) == 2:
		p.bracket(true, func() {
			p.operand(args[1], parameters[1], nil)
			p.write(" AT TIME ZONE ")
			p.operand(args[0], parameters[0], nil)
		})
		return
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX && slices.Contains([]string{"timezone", `"overlaps"`, "is_normalized"}, name):
		p.bracket(true, func() { p.asWritten(node) }) // they are written as operators
		return
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX, n.AggWithinGroup, n.FuncVariadic, n.Over != nil && !isPlainWindow(n.Over),
		slices.ContainsFunc(args, func(arg *pg.Node) bool { return arg.GetNamedArgExpr() != nil }):
		p.asWritten(node)
		return
	case name == "nextval" || name == "currval" || name == "setval":
		if cast := args[0].GetTypeCast(); cast != nil && lastName(cast.TypeName.Names) == "regclass" {
			args[0] = cast.Arg
		}
		parameters[0] = column.RegClass.Type()
	}
	p.write(name, "(", either(n.AggDistinct, "DISTINCT ", ""), either(n.AggStar, "*", ""))
	p.each(args, parameters)
	p.sortList(" ORDER BY ", n.AggOrder, p.expr)
	if p.write(")"); n.AggFilter != nil {
		p.write(" FILTER (WHERE ")
		p.expr(n.AggFilter)
		p.write(")")
	}
	if w := n.Over; w != nil {
		p.write(" OVER (")
		if len(w.PartitionClause) > 0 {
			p.list("PARTITION BY ", w.PartitionClause, untyped, either(len(w.OrderClause) > 0, " ", ""))
		}
		p.sortList("ORDER BY ", w.OrderClause, p.expr)
		p.write(")")
	}
}

func isPlainWindow(w *pg.WindowDef) bool {
	const frameIsWritten = 1
	return w.Name == "" && w.Refname == "" && w.FrameOptions&frameIsWritten == 0
}

// functionName also returns the types of the parameters, as far as they are known.
func (p *printer) functionName(n *pg.FuncCall) (string, []column.Type) {
	name := dottedName(n.Funcname)
	overloads, _ := p.bound.visibleFunctions(name) // it has been bound
	if len(overloads) == 0 {
		if name.Schemaname == "" || name.Schemaname == systemSchema {
			return spellName(name.Relname), p.parameters(name.Relname, n.Args...)
		}
		return spellName(name.Schemaname) + "." + spellName(name.Relname), make([]column.Type, len(n.Args))
	}
	parameters, f := make([]column.Type, len(n.Args)), overloads[0]
	builtin := slices.ContainsFunc(p.parameters(name.Relname, n.Args...), func(t column.Type) bool { return t != untyped })
	if len(overloads) == 1 && !builtin {
		copy(parameters, f.Types())
	}
	seen, _ := p.seen.visibleFunctions(&pg.RangeVar{Relname: name.Relname})
	if name.Schemaname == "" && builtin || !builtin && len(seen) == len(overloads) && seen[0].Schema == f.Schema {
		return spellName(name.Relname), parameters
	}
	return spellName(f.Schema) + "." + spellName(name.Relname), parameters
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
