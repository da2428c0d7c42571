package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// createTable takes UNLOGGED as it would a hint: the table is durable anyway.
func (b *binder) createTable(n *pg.CreateStmt) (Statement, error) {
	if err := refuse(
		feature{n.Partbound != nil, "PARTITION OF"},
		feature{n.Partspec != nil, "PARTITION BY"},
		feature{len(n.InhRelations) > 0, "INHERITS"},
		feature{n.OfTypename != nil, "CREATE TABLE ... OF"},
	); err != nil {
		return nil, err
	}
	table, err := b.newTable(n.Relation, n.Oncommit, n.Tablespacename, n.AccessMethod)
	if err != nil {
		return nil, err
	}
	t := b.newTableBuilder(&table)
	if err := t.addElements(n.TableElts); err != nil {
		return nil, err
	}
	for _, c := range table.Constraints() {
		c.NotValid = false // there are no rows yet
	}
	table.Declared, err = b.layout(&table, n.Options)
	return &CreateTable{Table: table, Sequences: t.sequences, IfNotExists: n.IfNotExists}, err
}

var commitActions = map[pg.OnCommitAction]catalog.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: catalog.DeleteRows,
	pg.OnCommitAction_ONCOMMIT_DROP:        catalog.DropTable,
}

// newTable returns a table that has no columns yet.
func (b *binder) newTable(v *pg.RangeVar, onCommit pg.OnCommitAction, tablespace, method string) (table catalog.Table, err error) {
	table = catalog.Table{ID: b.ctx.NewID(), About: catalog.About{Owner: b.ctx.Rights.Role}, OnCommit: commitActions[onCommit]}
	if table.Name, err = b.newName(v); err != nil {
		return table, err
	}
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && !table.IsTemporary() {
		return table, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	return table, refuse(feature{tablespace != "", "TABLESPACE"}, feature{method != "", "a table access method"})
}

func (t *tableBuilder) addElements(elements []*pg.Node) (err error) {
	var copies []func() error
	for _, element := range elements {
		switch n := element.GetNode().(type) {
		case *pg.Node_ColumnDef:
			err = t.addColumn(n.ColumnDef)
		case *pg.Node_Constraint:
			t.postpone(n.Constraint, "")
		case *pg.Node_TableLikeClause:
			var finish func() error
			finish, err = t.like(n.TableLikeClause)
			copies = append(copies, finish)
		}
		if err != nil {
			return err
		}
	}
	if err := cmp.Or(checkColumns(t.table.Columns), t.addPending(pg.ConstrType_CONSTR_UNIQUE)); err != nil {
		return err
	}
	for _, finish := range copies {
		if err := finish(); err != nil {
			return err
		}
	}
	return t.addPending(pg.ConstrType_CONSTR_FOREIGN)
}

// columnType returns the type of a column that is being defined.
func (t *tableBuilder) columnType(n *pg.ColumnDef) (column.Type, error) {
	columnType, fields, err := t.typeName(n.TypeName)
	if err == nil {
		columnType, err = t.collatedType(columnType, n.CollClause)
	}
	if err != nil {
		return columnType, err
	}
	if err := refuse(
		feature{fields != allFields, "an interval column with fields"},
		feature{columnType.Kind.IsReference(), unstorable(columnType)},
		feature{n.Compression != "", "COMPRESSION"},
		feature{n.StorageName != "", "STORAGE"},
		feature{len(n.Fdwoptions) > 0 && t.table.Foreign == nil, "OPTIONS on a column"},
	); err != nil {
		return columnType, t.locate(n.Location, err)
	}
	return columnType, nil
}

func checkColumns(columns []catalog.Column) error {
	if len(columns) > maxTableColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", maxTableColumns)
	}
	for i, c := range columns {
		if columnPosition(columns[:i], c.Name) >= 0 {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, c.Name)
		}
	}
	return nil
}

// resultColumns returns the columns of a table or view that holds a query's result.
// The aliases rename the first ones.
func resultColumns(query *plan.Query, aliases []*pg.Node) ([]catalog.Column, error) {
	copy(query.Names, identifiers(aliases))
	columns := make([]catalog.Column, len(query.Output))
	for i, t := range query.Types() {
		if t.Collation == column.ConflictingCollation {
			return nil, function.ErrConflictingCollation.WithDetail(`No collation was derived for column "%s".`, query.Names[i])
		}
		columns[i] = catalog.Column{Name: query.Names[i], Type: t}
	}
	return columns, checkColumns(columns)
}

func (b *binder) createTableAs(n *pg.CreateTableAsStmt) (Statement, error) {
	if n.Query.GetSelectStmt() == nil {
		return nil, sqlerr.Unsupported("CREATE TABLE AS EXECUTE")
	}
	return b.tableFromQuery(n.Into, n.Query.GetSelectStmt(), n.IfNotExists)
}

func (b *binder) tableFromQuery(into *pg.IntoClause, n *pg.SelectStmt, ifNotExists bool) (Statement, error) {
	query, err := b.query(n)
	if err != nil {
		return nil, err
	}
	table, err := b.newTable(into.Rel, into.OnCommit, into.TableSpaceName, into.AccessMethod)
	if err != nil {
		return nil, err
	}
	if len(into.ColNames) > len(query.Output) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	if table.Columns, err = resultColumns(query, into.ColNames); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Type.Kind == column.Record }); i >= 0 {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type record`, table.Columns[i].Name)
	}
	if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Type.Kind.IsReference() }); i >= 0 {
		return nil, sqlerr.Unsupported("%s", unstorable(table.Columns[i].Type))
	}
	table.Declared, err = b.layout(&table, into.Options)
	return &CreateTableAs{CreateTable{Table: table, IfNotExists: ifNotExists}, query, into.SkipData}, err
}

// splitInto returns the INTO clause of a statement's first SELECT, if there is one, and
// a copy of the statement without it.
func splitInto(n *pg.SelectStmt) (*pg.IntoClause, *pg.SelectStmt) {
	into := firstSelect(n).IntoClause
	if into != nil {
		n = proto.Clone(n).(*pg.SelectStmt)
		firstSelect(n).IntoClause = nil
	}
	return into, n
}

// unstorable names a column whose values carry names, which would not follow a renaming.
func unstorable(t column.Type) string { return "a table's column of type " + t.String() }
