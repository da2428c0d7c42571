package deparse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
)

// arithmeticRank is 2 for *, / and %, 1 for + and -, and else 0.
func arithmeticRank(n *pg.A_Expr) int {
	if n.GetKind() != pg.A_Expr_Kind_AEXPR_OP || n.Lexpr == nil {
		return 0
	}
	return map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}[parse.LastName(n.Name)]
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
		quantified := kind == pg.A_Expr_Kind_AEXPR_IN || kind == pg.A_Expr_Kind_AEXPR_OP_ANY ||
			kind == pg.A_Expr_Kind_AEXPR_OP_ALL
		p.bracket(p.Pretty && (looser || quantified), func() { p.literalAs(arg, boolType) })
	}
}

// mixes reports whether PostgreSQL has operators between two types, which need no conversion.
func mixes(a, b column.Type) bool {
	family := func(t column.Type) int {
		return slices.Index([]bool{t.IsArray(), t.Kind.IsInteger(), t.Kind.IsFloat(),
			t.Kind == column.Name || t.Kind == column.Text,
			t.Kind == column.Date || t.Kind == column.Timestamp || t.Kind == column.TimestampTZ}, true)
	}
	return family(a) > 0 && family(a) == family(b)
}

func (p *printer) operation(n *pg.A_Expr) {
	op := parse.LastName(n.Name)
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE, pg.A_Expr_Kind_AEXPR_SIMILAR:
		p.infix(n, op)
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		p.infix(n, "IS DISTINCT FROM")
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		p.write("NULLIF")
		p.arguments([]*pg.Node{n.Lexpr, n.Rexpr}, p.parameters(op, n.Lexpr, n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_IN:
		p.inList(n, op)
	default:
		p.bracket(!p.Pretty, func() {
			p.operand(n.Lexpr, untyped, nil)
			p.write(" ", op, " ", strings.TrimPrefix(n.Kind.String(), "AEXPR_OP_"), " ")
			array := untyped
			if element := p.parameters(op, n.Lexpr, n.Rexpr)[1]; element != untyped {
				array = column.ArrayOf(element)
			}
			// Without its cast, a subquery that gives an array would be compared row by row.
			if query := p.uncast(n.Rexpr); query.GetSubLink().GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
				p.bracket(true, func() { p.withCast(query, p.types[n.Rexpr]) })
				return
			}
			p.bracket(true, func() { p.literalAs(n.Rexpr, array) })
		})
	}
}

func (p *printer) infix(n *pg.A_Expr, words string) {
	sides := slices.DeleteFunc([]*pg.Node{n.Lexpr, n.Rexpr}, func(side *pg.Node) bool { return side == nil })
	parameters := p.parameters(parse.LastName(n.Name), sides...)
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
func (p *printer) inList(n *pg.A_Expr, op string) {
	items, types := n.Rexpr.GetList().GetItems(), []column.Type{p.types[n.Lexpr]}
	for _, item := range items {
		types = append(types, p.types[item])
	}
	element, err := function.CommonType("IN", types)
	if _, known := p.types[n.Lexpr]; err != nil || !known || element.IsArray() || element.Kind == column.Record {
		p.bracket(true, func() {
			p.operand(n.Lexpr, untyped, nil)
			p.list(optional(op != "=", " NOT")+" IN (", items, untyped, ")")
		})
		return
	}
	widened := element.Kind == column.Varchar
	p.bracket(!p.Pretty, func() {
		wanted := untyped
		if widened {
			wanted = textType
		}
		p.operand(n.Lexpr, wanted, nil)
		p.write(" ", op, map[string]string{"=": " ANY (", "<>": " ALL ("}[op])
		p.bracket(widened && !p.Pretty, func() { p.list("ARRAY[", items, element.Bare(), "]") })
		if widened {
			p.write("::text[]")
		}
		p.write(")")
	})
}
