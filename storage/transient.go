package storage

import "github.com/tutti-sql/tutti/catalog"

// NewTransient returns an empty table that has an ID but no place in the catalog.
// It can be written and read until the transaction ends.
func (t *Txn) NewTransient(name string, columns []catalog.Column) *catalog.Table {
	d := emptyDataSet(t.store, catalog.Table{ID: t.store.newID(), Name: catalog.Name{Name: name}, Columns: columns})
	t.transients.Store(d.table.ID, d)
	return d.table
}

func (t *Txn) addTransient(work task, d *DataSet, s *segment) error {
	d, err := d.extended([]*segment{s}, nil)
	if err == nil {
		d, _, err = d.foldOwn(work, 0)
	}
	if err == nil {
		t.transients.Store(d.table.ID, d)
	}
	return err
}

// transientWithout returns a transient table that has d's rows, under the same row IDs, less the deleted ones.
func (t *Txn) transientWithout(d *DataSet, deleted rowSet) *catalog.Table {
	rest := d.withDeleted(deleted)
	rest.table.ID = t.store.newID()
	t.transients.Store(rest.table.ID, rest)
	return rest.table
}
