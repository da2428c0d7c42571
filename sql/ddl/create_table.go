package ddl

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/txn"
)

// tableCreator makes tables and materialized views.
type tableCreator struct{ *definer }

func (d *definer) creation() tableCreator { return tableCreator{d} }

// createTable takes UNLOGGED as it would a hint: the table is durable anyway.
func (d tableCreator) createTable(n *pg.CreateStmt) error {
	if err := cmp.Or(
		sqlerr.UnsupportedIf(n.Partbound != nil, "PARTITION OF"),
		sqlerr.UnsupportedIf(n.Partspec != nil, "PARTITION BY"),
		sqlerr.UnsupportedIf(len(n.InhRelations) > 0, "INHERITS"),
		sqlerr.UnsupportedIf(n.OfTypename != nil, "CREATE TABLE ... OF"),
	); err != nil {
		return err
	}
	table, err := d.newTable(n.Relation, n.Oncommit, n.Tablespacename, n.AccessMethod)
	if err != nil {
		return err
	}
	t := d.newTableBuilder(&table)
	if err := t.addElements(n.TableElts); err != nil {
		return err
	}
	for _, c := range table.Constraints() {
		c.NotValid = false // there are no rows yet
	}
	if table.Declared, err = d.layout(&table, n.Options); err != nil {
		return err
	}
	created, err := d.storeTable(table, t.sequences, n.IfNotExists)
	if created == nil {
		return err
	}
	return d.holdParents(created)
}

// storeTable adds a table and the sequences that it owns. It returns nil if IF NOT EXISTS skipped it.
func (d tableCreator) storeTable(
	table catalog.Table, sequences []catalog.Sequence, ifNotExists bool,
) (*catalog.Table, error) {
	if err := d.host.PrepareSchema(table.Name); err != nil {
		return nil, err
	}
	if ifNotExists && d.txn.Catalog.RelationID(table.Name) != 0 {
		d.skip(errRelationExists(table.Name.Name))
		return nil, nil
	}
	for _, q := range sequences {
		if err := d.sequenceDDL().storeSequence(q); err != nil {
			return nil, err
		}
	}
	d.own(&table.About, catalog.TableKind, table.Schema)
	return d.txn.Catalog.CreateTable(table)
}

// holdParents tells the writers of the tables to which a new one refers that they have a
// child. Those that are open are awaited, and those that were bound without it become stale.
func (d tableCreator) holdParents(child *catalog.Table) error {
	for _, k := range child.ForeignKeys {
		if k.Parent == child.ID {
			continue
		}
		if err := d.txn.Locks.LockUnchanged(d.waits, k.Parent, lock.ShareRowExclusive); err != nil {
			return err
		}
	}
	return nil
}

var commitActions = map[pg.OnCommitAction]catalog.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: catalog.DeleteRows,
	pg.OnCommitAction_ONCOMMIT_DROP:        catalog.DropTable,
}

// newTable returns a table that has no columns yet.
func (d tableCreator) newTable(
	v *pg.RangeVar, onCommit pg.OnCommitAction, tablespace, method string,
) (table catalog.Table, err error) {
	table = catalog.Table{
		ID: d.txn.Catalog.NewID(), About: catalog.About{Owner: d.ctx.Rights.Role}, OnCommit: commitActions[onCommit],
	}
	if table.Name, err = d.NewName(v); err != nil {
		return table, err
	}
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && !table.IsTemporary() {
		return table, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	return table, cmp.Or(sqlerr.UnsupportedIf(tablespace != "", "TABLESPACE"),
		sqlerr.UnsupportedIf(method != "", "a table access method"))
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
	columnType, err := t.TypeName(n.TypeName)
	if err == nil {
		columnType, err = t.CollatedType(columnType, n.CollClause)
	}
	if err != nil {
		return columnType, err
	}
	if err := cmp.Or(
		sqlerr.UnsupportedIf(columnType.Element().Kind.IsReference(), unstorable(columnType)),
		sqlerr.UnsupportedIf(n.Compression != "", "COMPRESSION"),
		sqlerr.UnsupportedIf(n.StorageName != "", "STORAGE"),
		sqlerr.UnsupportedIf(len(n.Fdwoptions) > 0 && t.table.Foreign == nil, "OPTIONS on a column"),
	); err != nil {
		return columnType, t.source.Locate(n.Location, err)
	}
	return columnType, nil
}

func checkColumns(columns []catalog.Column) error {
	if len(columns) > bind.MaxTableColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", bind.MaxTableColumns)
	}
	for i, c := range columns {
		if catalog.ColumnPosition(columns[:i], c.Name) >= 0 {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, c.Name)
		}
	}
	return nil
}

// resultColumns returns the columns of a table or view that holds a query's result.
// The aliases rename the first ones.
func resultColumns(query *plan.Query, aliases []*pg.Node) ([]catalog.Column, error) {
	copy(query.Names, parse.Identifiers(aliases))
	columns := make([]catalog.Column, len(query.Output))
	for i, t := range query.Types() {
		if t.Collation == column.ConflictingCollation {
			return nil, function.ErrConflictingCollation.WithDetail(`No collation was derived for column "%s".`,
				query.Names[i])
		}
		columns[i] = catalog.Column{Name: query.Names[i], Type: t}
	}
	return columns, checkColumns(columns)
}

func (d tableCreator) createTableAs() error {
	table, err := d.createTarget()
	if table == nil || d.into().SkipData {
		return err
	}
	// The name is locked first, so that the job does not run in vain.
	if err := d.txn.Locks.LockChanges(d.waits); err != nil {
		return err
	}
	rows, err := d.host.Load(table.ID, d.rows)
	d.tag = fmt.Sprint("SELECT ", rows)
	return err
}

// into returns the clause that describes the table of CREATE TABLE AS or SELECT INTO.
func (d tableCreator) into() *pg.IntoClause {
	if n := d.source.Tree.GetSelectStmt(); n != nil {
		return parse.FirstSelect(n).IntoClause
	}
	return d.source.Tree.GetCreateTableAsStmt().Into
}

func (d tableCreator) createTarget() (*catalog.Table, error) {
	if d.rows == nil {
		return nil, sqlerr.Unsupported("CREATE TABLE AS EXECUTE")
	}
	table, err := d.tableFor(d.rows, d.into())
	if err != nil {
		return nil, err
	}
	return d.storeTable(table, nil, d.source.Tree.GetCreateTableAsStmt().GetIfNotExists())
}

// CreateTarget makes the empty table of CREATE TABLE AS, for EXPLAIN to plan the job that would fill it.
// It returns nil if IF NOT EXISTS skipped the table.
func CreateTarget(
	ctx context.Context, st *bind.Definition, txn *txn.Txn, host Host,
) (table *catalog.Table, withData bool, err error) {
	d := newDefiner(ctx, st, txn, host)
	table, err = d.creation().createTarget()
	return table, !d.creation().into().SkipData, err
}

// tableFor returns the definition of a table that holds the result of a query.
func (d tableCreator) tableFor(query *plan.Query, into *pg.IntoClause) (catalog.Table, error) {
	table, err := d.newTable(into.Rel, into.OnCommit, into.TableSpaceName, into.AccessMethod)
	if err != nil {
		return table, err
	}
	if len(into.ColNames) > len(query.Output) {
		return table, sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	if table.Columns, err = resultColumns(query, into.ColNames); err != nil {
		return table, err
	}
	if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool {
		return c.Type.Element().Kind == column.Record
	}); i >= 0 {
		return table, sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type record`,
			table.Columns[i].Name)
	}
	if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool {
		return c.Type.Element().Kind.IsReference()
	}); i >= 0 {
		return table, sqlerr.Unsupported("%s", unstorable(table.Columns[i].Type))
	}
	table.Declared, err = d.layout(&table, into.Options)
	return table, err
}

// unstorable names a column whose values carry names, which would not follow a renaming.
func unstorable(t column.Type) string { return "a table's column of type " + t.String() }
