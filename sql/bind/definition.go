package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Definition is a statement that the binder leaves to package ddl. Each step of such a statement
// depends on what the steps before it did, so its names are resolved as it runs.
type Definition struct {
	Context *Context
	Source  parse.Statement
	// Query gives the rows of CREATE TABLE AS or SELECT INTO. It is nil for any other statement.
	Query *plan.Query
}

func (*Definition) statement() {}

func (b *binder) definitionOf(node *pg.Node, rows *pg.SelectStmt) (_ Statement, err error) {
	d := &Definition{Context: b.ctx, Source: b.source}
	d.Source.Tree = node
	if rows != nil {
		d.Query, err = b.query(rows)
	}
	return d, err
}

func (rs *Resolver) binder() *binder { return newBinder(rs.ctx, rs.source) }

// CheckDefault binds a column's default.
func (rs *Resolver) CheckDefault(node *pg.Node, c catalog.Column) error {
	_, err := rs.binder().defaultExpr(node, c)
	return err
}

// CheckParameterDefault binds the default of a function's parameter.
func (rs *Resolver) CheckParameterDefault(p catalog.Column) error {
	_, err := rs.binder().defaultArgument(p)
	return err
}

// StoredQuery is the query of a view.
type StoredQuery struct {
	Plan      *plan.Query
	Text      string
	Reads     []catalog.ID
	Temporary bool
}

// ResolveQuery binds the query of a view.
func (rs *Resolver) ResolveQuery(n *pg.SelectStmt) (q StoredQuery, err error) {
	b := rs.binder()
	b.definition, b.examining = newViewDefinition(), true
	if q.Plan, err = b.query(n); err == nil {
		q.Text, q.Reads = b.storedForm()
	}
	q.Temporary = b.definition.temporary
	return q, err
}

// Uses reports whether the query names a column.
func (d *viewDefinition) Uses(id catalog.ID, position int) bool {
	return slices.ContainsFunc(d.tables[id], func(columns []plan.ColumnID) bool { return d.used.Has(columns[position]) })
}

// Enums lists the query's enum constants.
func (d *viewDefinition) Enums() []enumLiteral { return d.enums }

// definedExpr checks an expression of a table's definition, and returns the text to store.
func (rs *Resolver) DefinedExpr(table *catalog.Table, node *pg.Node, written Tokens, c clause) (string, error) {
	t := rs.binder()
	value, err := t.rowExpr(node, table, t.newColumns(table.Columns).ids, c)
	immutable := err == nil && isImmutable(node, value.Expr) && !t.readsSystem(value.Expr)
	switch {
	case err != nil:
	case c == InCheck:
		_, err = t.argument(value, boolType, "CHECK")
	case c == InGenerated && !immutable:
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, "generation expression is not immutable")
	case !immutable:
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, "functions in %s must be marked IMMUTABLE", strings.TrimSuffix(string(c), "s"))
	case c == InIndexWhere:
		_, err = t.argument(value, boolType, "WHERE")
	}
	if err != nil {
		return "", err
	}
	return MapColumns(written.Text(t.source), func(name string) string { return name })
}

// qualifyBody makes a body that is not a string independent of the caller's search path, as a view is.
func (rs *Resolver) QualifyBody(f *catalog.Function, n *pg.CreateFunctionStmt) error {
	b := rs.binder()
	if n.SqlBody == nil {
		return nil
	}
	view, err := parse.One("CREATE VIEW body AS " + f.Body)
	if err != nil {
		return err
	}
	own := newBinder(b.ctx, view)
	own.definition, own.examining = newViewDefinition(), true
	home, _ := own.openFunction(f, make([]*plan.Expr, len(f.Parameters)))
	if _, err := home.subselect(view.Tree.GetViewStmt().Query.GetSelectStmt()); err != nil {
		return parse.Unplaced(err)
	}
	f.Body, _ = own.storedForm()
	return nil
}

func (rs *Resolver) CheckBody(f *catalog.Function, _ *pg.CreateFunctionStmt) error {
	b := rs.binder()
	if b.setting("check_function_bodies") == "off" {
		return nil
	}
	b.examining = true
	_, _, err := b.functionBody(f, make([]*plan.Expr, len(f.Parameters)))
	return err
}

// Examine binds a stored query only to see what it reads.
func Examine(ctx *Context, text string) (*plan.Query, *viewDefinition, error) {
	s, err := parse.One(text)
	if err != nil {
		return nil, nil, err
	}
	b := newBinder(ctx.asSystem(), s)
	b.definition = newViewDefinition()
	b.examining = true
	query, err := b.query(s.Tree.GetSelectStmt())
	return query, b.definition, parse.Unplaced(err)
}
