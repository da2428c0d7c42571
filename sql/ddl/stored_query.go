package ddl

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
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
	for _, v := range d.txn.Views() {
		if slices.Contains(v.Reads, id) {
			readers = append(readers, storedQuery{v.ID, catalog.ViewKind, v.Name, v.Query, len(v.Columns), func(text string) error {
				view := *v
				view.Query = text
				return d.txn.Put(&view)
			}})
		}
	}
	for _, t := range d.txn.Tables() {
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

// readersOfColumn returns the stored queries that use a table's column.
func (d *definer) readersOfColumn(id catalog.ID, position int) (readers []storedQuery, err error) {
	for _, r := range d.readersOf(id) {
		_, seen, err := bind.Examine(d.ctx, r.text)
		if err != nil {
			return nil, err
		}
		if seen.Uses(id, position) {
			readers = append(readers, r)
		}
	}
	return readers, nil
}

func (d *definer) columnsChanged(table *catalog.Table, before []catalog.Column, sources []int) error {
	return d.updateReaders(table.ID, relationChange{table.Name, table.Name, before, table.Columns, sources})
}

// retargetReaders edits the stored queries that read a relation after it has changed, and returns them.
func (d *definer) retargetReaders(id catalog.ID, change relationChange) ([]storedQuery, error) {
	readers := d.readersOf(id)
	for i, r := range readers {
		text, err := change.retarget(r.text)
		if err == nil && text != r.text {
			readers[i].text, err = text, r.store(text)
		}
		if err != nil {
			return nil, err
		}
	}
	return readers, nil
}

// updateReaders keeps the stored queries that read a relation working after it has changed.
func (d *definer) updateReaders(id catalog.ID, change relationChange) error {
	readers, err := d.retargetReaders(id, change)
	if err != nil {
		return err
	}
	for _, r := range readers {
		query, _, err := bind.Examine(d.ctx, r.text)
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
