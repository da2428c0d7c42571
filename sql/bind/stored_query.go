package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// storedQuery is a view or a materialized view.
type storedQuery struct {
	id    catalog.ID
	kind  catalog.Kind
	name  catalog.Name
	text  string
	width int
	store func(text string) error
}

// readersOf returns the stored queries that name a relation.
func (d *definer) readersOf(id catalog.ID) (readers []storedQuery) {
	for _, v := range d.editor.Views() {
		if slices.Contains(v.Reads, id) {
			readers = append(readers, storedQuery{v.ID, catalog.ViewKind, v.Name, v.Query, len(v.Columns), func(text string) error {
				view := *v
				view.Query = text
				return d.editor.RedefineView(view)
			}})
		}
	}
	for _, t := range d.editor.Tables() {
		if m := t.Materialized; m != nil && slices.Contains(m.Reads, id) {
			readers = append(readers, storedQuery{t.ID, t.Kind(), t.Name, m.Query, len(t.Columns), func(text string) error {
				return d.edit(t.ID, func(t *catalog.Table) error {
					t.Materialized.Query = text
					return nil
				})
			}})
		}
	}
	return readers
}

// examine binds a stored query only to see what it reads.
func (d *definer) examine(text string) (*plan.Query, *viewDefinition, error) {
	s, err := parseOne(text)
	if err != nil {
		return nil, nil, err
	}
	b := newBinder(d.ctx.asSystem(), s)
	b.definition = newViewDefinition()
	b.examining = true
	query, err := b.query(s.Tree.GetSelectStmt())
	return query, b.definition, unplaced(err)
}

// readersOfColumn returns the stored queries that use a table's column.
func (d *definer) readersOfColumn(id catalog.ID, position int) (readers []storedQuery, err error) {
	for _, r := range d.readersOf(id) {
		_, seen, err := d.examine(r.text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(seen.tables[id], func(columns []plan.ColumnID) bool { return seen.used.Has(columns[position]) }) {
			readers = append(readers, r)
		}
	}
	return readers, nil
}

func (d *definer) columnsChanged(table *catalog.Table, before []catalog.Column, sources []int) error {
	return d.updateReaders(table.ID, relationChange{table.Name, table.Name, before, table.Columns, sources})
}

// updateReaders keeps the stored queries that read a relation working after it has changed.
func (d *definer) updateReaders(id catalog.ID, change relationChange) error {
	readers := d.readersOf(id)
	for i, r := range readers {
		text, err := change.retarget(r.text)
		if err == nil && text != r.text {
			readers[i].text, err = text, r.store(text)
		}
		if err != nil {
			return err
		}
	}
	for _, r := range readers {
		query, _, err := d.examine(r.text)
		if err == nil && len(query.Output) != r.width {
			err = fmt.Errorf("it would have %d columns instead of %d", len(query.Output), r.width)
		}
		if err != nil {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot alter "%s" because %s %s depends on it`, change.from.Name, r.kind, r.name.Name).
				WithDetail("The query would stop working: %v.", err)
		}
	}
	return nil
}

func (d *definer) createMaterialized(n *pg.CreateTableAsStmt) error {
	d.definition, d.examining = newViewDefinition(), true
	bound, err := d.tableFromQuery(n.Into, n.Query.GetSelectStmt(), n.IfNotExists)
	if err != nil {
		return err
	}
	if d.definition.temporary {
		return sqlerr.New(sqlerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
	}
	create := &bound.(*CreateTableAs).CreateTable
	create.Table.Materialized = &catalog.Materialized{}
	create.Table.Materialized.Query, create.Table.Materialized.Reads = d.storedForm()
	table, err := d.editor.Create(create)
	if table == nil || n.Into.SkipData {
		return err
	}
	rows, err := d.populate(table.Clone(), true)
	d.tag = fmt.Sprint("SELECT ", rows)
	return err
}

// refresh takes CONCURRENTLY as given: readers never wait.
func (d *definer) refresh(n *pg.RefreshMatViewStmt) error {
	found, err := d.find(n.Relation, "", false)
	switch {
	case err != nil:
		return err
	case found.kind != catalog.MaterializedKind:
		return sqlerr.New(sqlerr.FeatureNotSupported, `"%s" is not a materialized view`, found.name.Name)
	case n.Concurrent && n.SkipData:
		return sqlerr.New(sqlerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	}
	_, err = d.populate(found.Table.Clone(), !n.SkipData)
	return err
}

// populate replaces a materialized view's rows by those of its query, or by none.
func (d *definer) populate(table *catalog.Table, withData bool) (int64, error) {
	table.Materialized.Populated = withData
	if _, err := d.editor.Rebuild(*table); err != nil || !withData {
		return 0, err
	}
	query, err := bindQuery(d.ctx.asOwner(table.Owner), table.Materialized.Query)
	if err != nil {
		return 0, err
	}
	rows, err := d.editor.Fill(table.ID, query)
	if err != nil {
		return 0, err
	}
	return rows, d.validate(table.ID, func(catalog.ID, []int) bool { return true })
}

// bindQuery binds a query that is not the client's text.
func bindQuery(ctx *Context, text string) (*plan.Query, error) {
	s, err := parseOne(text)
	if err != nil {
		return nil, unplaced(err)
	}
	query, err := newBinder(ctx, s).query(s.Tree.GetSelectStmt())
	return query, unplaced(err)
}

// checkReadable refuses an index, what the role may not read, and a materialized view that has no rows to give.
func (b *binder) checkReadable(r Relation, at int32) error {
	switch denial := b.needOnRows(catalog.Select, r.object()); {
	case r.Index != nil:
		return b.errorAt(at, sqlerr.WrongObjectType, `cannot open relation "%s"`, r.Index.Name).WithDetail("This operation is not supported for indexes.")
	case denial != nil:
		return denial
	case r.Table == nil || r.Table.Materialized == nil || r.Table.Materialized.Populated || b.examining || b.ctx.Describe:
		return nil
	case b.actor.reader != nil && b.actor.reader.Role == 0: // the system checks a new index
		return nil
	}
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, r.Table.Name.Name).
		WithHint("Use the REFRESH MATERIALIZED VIEW command.")
}
