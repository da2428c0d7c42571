package txn

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/segment"
)

// These changes to a table's definition go along with a change to its rows, or rely on them.

// CreateTable adds an empty table. It numbers the columns, gives the table an ID if it has
// none, and completes it as Table.Complete does.
func (c Catalog) CreateTable(table catalog.Table) (*catalog.Table, error) {
	if table.ID == 0 {
		table.ID = c.NewID()
	}
	table.Columns = catalog.Numbered(table.Columns)
	table.LastColumn = catalog.ColumnID(len(table.Columns))
	definition, err := completed(table)
	if err == nil {
		err = c.edit(put(definition), func(w *workspace) {
			w.replace(segment.NewDataSet(c.txn.store.groups, definition))
		})
	}
	if err != nil {
		return nil, err
	}
	return c.TableByID(table.ID), nil
}

// definitionOf returns a table as the catalog holds it: with an ID for each column, and without Contents.
func definitionOf(table catalog.Table) (*catalog.Table, error) {
	table.Contents = catalog.Contents{}
	return &table, table.NumberColumns()
}

func completed(table catalog.Table) (*catalog.Table, error) {
	if err := table.Complete(); err != nil {
		return nil, err
	}
	return definitionOf(table)
}

// Redefine changes a table's definition and keeps its rows. The types of the
// columns, the primary key and the layout must stay as they are.
func (c Catalog) Redefine(table catalog.Table) error {
	definition, err := definitionOf(table)
	if err != nil {
		return err
	}
	return c.Put(definition)
}

// Reshape drops and adds columns without rewriting a row. The new columns are the
// kept ones, followed by one for each of the values, which all rows then have.
// The primary key and the declared layout must keep their columns.
func (c Catalog) Reshape(table catalog.Table, kept []int, values []column.Value) error {
	old, err := c.txn.current.Load().dataSet(table.ID)
	if err != nil {
		return err
	}
	definition, err := definitionOf(table)
	if err != nil {
		return err
	}
	return c.edit(put(definition), func(w *workspace) {
		w.readAll(table.ID)
		w.replace(old.Reshaped(definition, kept, values))
	})
}

// Rebuild gives a table any new definition and empties it. It returns a transient
// table that has the old definition and rows, from which to fill it again.
func (c Catalog) Rebuild(table catalog.Table) (*catalog.Table, error) {
	old, err := c.txn.current.Load().dataSet(table.ID)
	if err != nil {
		return nil, err
	}
	definition, err := completed(table)
	if err != nil {
		return nil, err
	}
	return c.txn.transientCopy(old, old.Deleted()), c.edit(put(definition), func(w *workspace) {
		w.readAll(table.ID)
		w.replace(segment.NewDataSet(c.txn.store.groups, definition))
	})
}

// Truncate removes all rows of a table.
func (c Catalog) Truncate(id catalog.ID) error {
	return c.editRows(id, func(w *workspace) {
		w.replace(segment.NewDataSet(c.txn.store.groups, w.view.definitions.Get(id).(*catalog.Table)))
	})
}

// HoldRows makes the commit fail if another transaction has changed the table's rows by
// then. It is for a transaction that has checked every row.
func (c Catalog) HoldRows(id catalog.ID) error {
	return c.editRows(id, func(w *workspace) { w.readAll(id) })
}

func (c Catalog) editRows(id catalog.ID, rows func(*workspace)) error {
	return c.edit(func(s *catalog.Snapshot) (*catalog.Snapshot, error) {
		_, err := c.txn.workspace.view.dataSet(id)
		return s, err
	}, rows)
}

// readAll notes that the transaction relies on all of a table's rows. It need not, if they are its own.
func (w *workspace) readAll(id catalog.ID) {
	if set := w.writes.Get(id); set.replacement == nil && !set.readAll {
		set.readAll, set.edits = true, w.base.tables.Get(id).Edits()
		w.writes = w.writes.With(id, set)
	}
}

// replace puts d in the place of its table's rows, and so forgets the earlier writes to them.
func (w *workspace) replace(d *segment.DataSet) {
	id := d.Table().ID
	old := w.writes.Get(id)
	w.writes = w.writes.With(id, writeSet{replacement: d, readAll: old.readAll, edits: old.edits})
	w.view = w.view.with(d)
}

// NewTransient returns an empty table that has an ID but no place in the catalog.
// It can be written and read until the transaction ends.
func (c Catalog) NewTransient(name string, columns []catalog.Column) *catalog.Table {
	t := c.txn
	table := &catalog.Table{ID: t.store.newID(), Name: catalog.Name{Name: name}, Columns: columns}
	d := segment.NewDataSet(t.store.groups, table)
	t.transients.Store(table.ID, d)
	return d.Table()
}
