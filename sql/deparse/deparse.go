// Package deparse prints stored expressions as SQL, with the names that objects have now.
//
// It lays them out as PostgreSQL's pg_get_expr and pg_get_viewdef do: with conversions written out,
// and with schemas where the search path needs them. What it prints reads back, under the same search
// path, as an expression that means the same, which pg_dump relies on.
package deparse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// Deparser prints for one session.
type Deparser struct {
	Context *bind.Context
	// Pretty leaves out most brackets that are not needed.
	Pretty bool
}

// printer lays out one tree.
type printer struct {
	Deparser
	// names looks names up as the session would.
	names *bind.Resolver
	types map[*pg.Node]column.Type
	// ranges has what the relations in FROM are called, by their labels.
	ranges map[string]*rangeNames
	// withQueries are the names of the tree's WITH queries, which hide tables.
	withQueries []string
	// function is set in a function's body.
	function *catalog.Function

	out    []byte
	indent int
	// qualify says that columns are written with their ranges.
	qualify bool
	// inQuery says that some FROM is in sight, whose columns could hide a function's parameters.
	inQuery bool
}

// printerOf returns the printer of an Expr, and its tree. The table is nil for a query. An Expr that is
// still text is resolved first. If that fails, so does printerOf.
func (d Deparser) printerOf(e *catalog.Expr, table *catalog.Table, f *catalog.Function) (*printer, *pg.Node, bool) {
	p := &printer{Deparser: d, names: bind.NewResolver(d.Context, parse.Statement{}), function: f}
	tree, err := resolved.Tree(e, table == nil)
	if err == nil && e.Tree == "" && table == nil {
		var query bind.ResolvedQuery
		if query, err = p.names.ResolveQuery(tree); err == nil {
			return d.printerOf(query.Expr, nil, f)
		}
	}
	if err != nil || e.Tree == "" {
		return nil, nil, false
	}
	p.types = bind.TypesOf(d.Context, tree, table, f)
	p.nameRanges(tree, table)
	return p, tree, true
}

// Expression prints an expression over a row of a table, which may be nil. A bare literal is shown as the type to.
func (d Deparser) Expression(e *catalog.Expr, table *catalog.Table, to column.Type) string {
	p, tree, ok := d.printerOf(e, cmp.Or(table, &catalog.Table{}), nil)
	if !ok {
		return e.Source
	}
	p.literalAs(tree, to)
	return string(p.out)
}

// IndexKey prints a key of an index. An expression is in brackets unless it is a call.
func (d Deparser) IndexKey(key catalog.IndexKey, table *catalog.Table) string {
	if key.Expression == nil {
		return format.Identifier(table.Columns[key.Column].Name)
	}
	p, tree, ok := d.printerOf(key.Expression, table, nil)
	if !ok {
		return "(" + key.Expression.Source + ")"
	}
	p.expr(tree)
	isCall := tree.GetFuncCall() != nil || tree.GetCoalesceExpr() != nil || tree.GetMinMaxExpr() != nil ||
		tree.GetAExpr().GetKind() == pg.A_Expr_Kind_AEXPR_NULLIF
	if isCall && p.out[0] != '(' {
		return string(p.out)
	}
	return "(" + string(p.out) + ")"
}

// Query prints the query of a view that has the columns.
func (d Deparser) Query(e *catalog.Expr, columns []catalog.Column) string {
	names := catalog.ColumnNames(columns)
	p, tree, ok := d.printerOf(e, nil, nil)
	text := ""
	switch first := parse.FirstSelect(cmp.Or(tree.GetSelectStmt(), &pg.SelectStmt{})); {
	case !ok:
		text = e.Source
	case first.ValuesLists == nil && !slices.ContainsFunc(first.TargetList, isStar), hasDefaultNames(first, names):
		p.query(tree.GetSelectStmt(), names, false)
		return string(p.out)
	default:
		p.query(tree.GetSelectStmt(), nil, true)
		text = string(p.out)
	}
	list := format.Join(names, ", ", format.Identifier)
	return " SELECT " + list + "\n   FROM (" + text + "\n) query(" + list + ")"
}

// hasDefaultNames reports whether the query is VALUES, and gives its columns the names.
func hasDefaultNames(n *pg.SelectStmt, names []string) bool {
	for i, name := range names {
		if name != "column"+strconv.Itoa(i+1) {
			return false
		}
	}
	return n.ValuesLists != nil
}

// Body prints a function's body in the standard's syntax.
func (d Deparser) Body(f *catalog.Function) string {
	p, tree, ok := d.printerOf(f.SQLBody, nil, f)
	if !ok {
		return ""
	}
	if returned := tree.GetReturnStmt(); returned != nil {
		p.write("RETURN ")
		p.literalAs(returned.Returnval, f.Results[0].Type)
		return string(p.out)
	}
	p.write("BEGIN ATOMIC\n")
	p.indent, p.qualify = 1, true
	p.query(tree.GetSelectStmt(), nil, false)
	return string(p.out) + ";\nEND"
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

// separate comes before item i of a list.
func (p *printer) separate(i int) {
	if i > 0 {
		p.write(", ")
	}
}

// The steps by which PostgreSQL indents.
const (
	queryIndent = 8
	itemIndent  = 4
)

// line starts a line that is indented by more than the present depth.
func (p *printer) line(more int, text string) {
	for len(p.out) > 0 && p.out[len(p.out)-1] == ' ' {
		p.out = p.out[:len(p.out)-1]
	}
	p.write("\n", strings.Repeat(" ", max(p.indent, 0)+more), text)
}

// clause starts a line at the depth of the SELECT that is being printed.
func (p *printer) clause(more int, text string) {
	p.indent -= queryIndent
	p.line(more, text)
	p.indent += queryIndent
}

// bracket puts what inside writes in brackets, if they are wanted.
func (p *printer) bracket(wanted bool, inside func()) {
	if wanted {
		p.write("(")
		defer p.write(")")
	}
	inside()
}

// optional returns words that are written only if a condition holds.
func optional(present bool, words string) string {
	if present {
		return words
	}
	return ""
}
