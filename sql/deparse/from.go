package deparse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

func (p *printer) fromItem(node *pg.Node) {
	switch n := node.GetNode().(type) {
	case *pg.Node_RangeVar:
		p.relation(n.RangeVar)
	case *pg.Node_RangeTableSample:
		p.fromItem(n.RangeTableSample.Relation)
		p.list(" TABLESAMPLE "+format.Identifier(parse.LastName(n.RangeTableSample.Method))+" (",
			n.RangeTableSample.Args, untyped, ")")
		if seed := n.RangeTableSample.Repeatable; seed != nil {
			p.list(" REPEATABLE (", []*pg.Node{seed}, untyped, ")")
		}
	case *pg.Node_RangeSubselect:
		p.write(optional(n.RangeSubselect.Lateral, "LATERAL "))
		p.subquery(n.RangeSubselect.Subquery, true)
		p.alias(n.RangeSubselect.Alias)
	case *pg.Node_JoinExpr:
		p.bracket(!p.Pretty || n.JoinExpr.Alias != nil, func() { p.join(n.JoinExpr) })
		p.alias(n.JoinExpr.Alias)
	case *pg.Node_RangeFunction:
		p.rangeFunction(n.RangeFunction)
	default:
		panic(errNoSyntax(node))
	}
}

func (p *printer) relation(v *pg.RangeVar) {
	p.write(optional(!v.Inh, "ONLY "))
	stored, ok := resolved.RangeOf(v)
	switch {
	case !ok && v.Schemaname == "":
		p.write(format.Identifier(v.Relname))
		p.alias(v.Alias)
		return
	case !ok:
		p.write(p.relationName(catalog.Name{Schema: v.Schemaname, Name: v.Relname}))
		p.alias(v.Alias)
		return
	}
	r := p.ranges[stored.Label()]
	if r.only != nil {
		p.write("( SELECT ", format.Join(r.only, ", ", format.Identifier), " FROM ", p.relationName(r.relation), ")")
	} else {
		p.write(p.relationName(r.relation))
	}
	if stored.Alias != "" || r.name != r.relation.Name || r.aliases != nil || r.only != nil {
		p.write(" ", format.Identifier(r.name), nameList(r.aliases))
	}
}

func (p *printer) alias(n *pg.Alias) {
	if n != nil {
		p.write(" ", format.Identifier(n.Aliasname), nameList(parse.Identifiers(n.Colnames)))
	}
}

func nameList(names []string) string {
	return optional(len(names) > 0, "("+format.Join(names, ", ", format.Identifier)+")")
}

func (p *printer) rangeFunction(n *pg.RangeFunction) {
	p.write(optional(n.Lateral, "LATERAL "), optional(n.IsRowsfrom, "ROWS FROM("))
	for i, f := range n.Functions {
		parts := f.GetList().GetItems()
		p.separate(i)
		if cast := parts[0].GetTypeCast(); cast != nil { // FROM does not take the other syntax
			p.list("CAST(", []*pg.Node{cast.Arg}, untyped, " AS "+p.typeName(p.writtenType(cast.TypeName))+")")
		} else {
			p.expr(parts[0])
		}
		p.columnDefinitions(" AS ", parts[1].GetList().GetItems())
	}
	p.write(optional(n.IsRowsfrom, ")"), optional(n.Ordinality, " WITH ORDINALITY"))
	p.alias(n.Alias)
	p.columnDefinitions(optional(n.Alias == nil, " AS "), n.Coldeflist)
}

func (p *printer) columnDefinitions(before string, definitions []*pg.Node) {
	if len(definitions) == 0 {
		return
	}
	p.write(before, "(", format.Join(definitions, ", ", func(node *pg.Node) string {
		c := node.GetColumnDef()
		return format.Identifier(c.Colname) + " " + p.typeName(p.writtenType(c.TypeName))
	}), ")")
}

func (p *printer) join(n *pg.JoinExpr) {
	words := " " + strings.TrimPrefix(n.Jointype.String(), "JOIN_") + " JOIN "
	if n.Jointype == pg.JoinType_JOIN_INNER {
		words = optional(n.Quals == nil && len(n.UsingClause) == 0, " CROSS") + " JOIN "
	}
	p.fromItem(n.Larg)
	p.clause(itemIndent, words)
	p.bracket(p.Pretty && n.Rarg.GetJoinExpr() != nil && n.Rarg.GetJoinExpr().Alias == nil, func() {
		p.fromItem(n.Rarg)
	})
	if len(n.UsingClause) > 0 {
		p.write(" USING ", nameList(parse.Identifiers(n.UsingClause)))
		p.write(optional(n.JoinUsingAlias != nil, " AS "+format.Identifier(n.JoinUsingAlias.GetAliasname())))
	} else if n.Quals != nil {
		p.write(" ON ")
		p.bracket(!p.Pretty, func() { p.literalAs(n.Quals, boolType) })
	}
}
