package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
)

// Speller prints the catalog's stored SQL as PostgreSQL's pg_get_expr and pg_get_viewdef do:
// with the conversions written out, and with schemas where the search path needs them.
// Text that it cannot lay out is given as it is stored, which means the same.
type Speller struct {
	Context *Context
	// Pretty leaves out most brackets that are not needed.
	Pretty   bool
	TypeName func(column.Type) string
}

// notes is what binding some text has told of its expressions.
type notes struct {
	types map[*pg.Node]column.Type
	// ranges has the qualifier that finds a column from where it is named, if one does.
	ranges map[*pg.Node]string
	// last is the column that was read last.
	last field
}

// note records an expression. It does nothing if n is nil.
func (n *notes) note(s *scope, node *pg.Node, t term) {
	if n == nil || t.Expr == nil {
		return
	}
	if n.types[node] = t.Type; node.GetColumnRef() != nil && t.Column == n.last.id && n.last.owner != nil {
		owner := n.last.owner
		_, found, err := s.findRange([]string{owner.name}, noLocation)
		if same, count := findField(owner.fields, n.last.name); err == nil && found == owner && count == 1 && same.id == n.last.id {
			n.ranges[node] = owner.name
		}
	}
}

// printer lays out one piece of stored text.
type printer struct {
	Speller
	*notes
	// bound has bound the text, and seen looks names up as the session would.
	bound, seen *binder

	out    []byte
	indent int
	// qualify says that columns are written with their ranges.
	qualify bool
	// hiding are the names of WITH queries, which hide tables.
	hiding []string
	failed bool
}

// printerOf returns nil if the text is not one query. Names that the text leaves
// unqualified are also looked for in the schemas.
func (s Speller) printerOf(text string, schemas ...string) (*printer, *pg.SelectStmt) {
	statement, err := parseQuery(text)
	if err != nil {
		return nil, nil
	}
	ctx := s.Context.forInspection()
	ctx.SearchPath = slices.Concat(ctx.SearchPath, schemas)
	p := &printer{Speller: s, bound: newBinder(ctx, statement), seen: newBinder(s.Context, statement)}
	p.notes = &notes{types: map[*pg.Node]column.Type{}, ranges: map[*pg.Node]string{}}
	p.bound.notes, p.bound.examining = p.notes, true
	return p, statement.Tree.GetSelectStmt()
}

// forInspection returns a context for binding stored text that will not run.
func (c *Context) forInspection() *Context {
	inspecting := *c
	inspecting.ParamTypes, inspecting.ParamValues, inspecting.Describe = nil, nil, true
	return &inspecting
}

// Expression spells one or more expressions over a table, which may be nil. A literal is shown as the type to.
func (s Speller) Expression(text string, table *catalog.Table, to column.Type) string {
	if table == nil {
		table = &catalog.Table{}
	}
	p, query := s.printerOf(SelectPrefix+text, table.Schema, "public")
	if p == nil {
		return text
	}
	ids := p.bound.newColumns(table.Columns).ids
	for i, target := range query.TargetList {
		node := target.GetResTarget().Val
		if _, err := p.bound.rowExpr(node, table, ids, InCheck); err != nil {
			return text
		}
		p.separate(i)
		p.literalAs(node, to)
	}
	if p.failed {
		return text
	}
	return string(p.out)
}

// IndexKey spells an index's expression, in brackets unless it is a call.
func (s Speller) IndexKey(text string, table *catalog.Table) string {
	spelled := s.Expression(text, table, untyped)
	if statement, err := parse.One(SelectPrefix + spelled); err == nil && spelled[0] != '(' {
		node := parse.FirstTarget(statement.Tree.GetSelectStmt())
		if node.GetFuncCall() != nil || node.GetCoalesceExpr() != nil || node.GetMinMaxExpr() != nil {
			return spelled
		}
	}
	return "(" + spelled + ")"
}

// Query spells the query of a view in a schema, which gives the columns.
func (s Speller) Query(text, schema string, columns []catalog.Column) string {
	names := catalog.ColumnNames(columns)
	if p, query := s.printerOf(text, schema, "public"); p != nil {
		bound, err := p.bound.query(query)
		if err == nil {
			if p.query(query, names, false); !p.failed {
				return string(p.out)
			}
		}
		if err != nil || slices.Equal(bound.Names, names) {
			return " " + text
		}
	}
	list := format.Join(names, ", ", format.Identifier)
	return " SELECT " + list + "\n   FROM (" + text + ") query(" + list + ")"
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
