package ddl

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
)

func (d *definer) dropColumn(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	return d.dropColumnNamed(t.table.ID, t.table.Columns[position].Name, step.Behavior == pg.DropBehavior_DROP_CASCADE)
}

func (d *definer) dropColumnNamed(id catalog.ID, name string, cascade bool) error {
	table := d.txn.TableByID(id)
	if err := d.dropColumnDependents(table, catalog.ColumnPosition(table.Columns, name), cascade); err != nil {
		return err
	}
	table = d.txn.TableByID(id)
	position := catalog.ColumnPosition(table.Columns, name)
	if err := d.dropColumnParts(table.Clone(), position, cascade); err != nil {
		return blame(err, "column "+name+" of table "+table.Name.Name)
	}
	return d.removeColumn(d.txn.TableByID(id).Clone(), position)
}

// dropColumnDependents drops the views and generated columns that read a column.
func (d *definer) dropColumnDependents(table *catalog.Table, position int, cascade bool) error {
	readers, err := d.readersOfColumn(table.ID, position)
	if err != nil {
		return err
	}
	var dependents []string
	var ids []catalog.ID
	generated := generatedFrom(table, position)
	for _, name := range generated {
		dependents = append(dependents, fmt.Sprintf("column %s of table %s", name, table.Name.Name))
	}
	for _, r := range readers {
		dependents, ids = append(dependents, fmt.Sprintf("%s %s", r.kind, r.name.Name)), append(ids, r.id)
	}
	object := fmt.Sprintf("column %s of table %s", table.Columns[position].Name, table.Name.Name)
	if len(dependents) > 0 && !cascade {
		return errDependedOnBy(object, dependents)
	}
	d.noticeCascade(dependents)
	err = d.remove(ids, true)
	for _, name := range generated {
		err = cmp.Or(err, d.dropColumnNamed(table.ID, name, true))
	}
	return err
}

// dropColumnParts drops the constraints, indexes and sequences that a column is part of.
func (d *definer) dropColumnParts(table *catalog.Table, position int, cascade bool) error {
	table.Checks = slices.DeleteFunc(table.Checks, func(c catalog.Check) bool { return slices.Contains(c.Columns, position) })
	table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, position) })
	table.Columns[position].Default, table.Columns[position].Reads = "", nil
	var ids []catalog.ID
	for _, x := range table.Indexes {
		if slices.Contains(bind.IndexReads(table, &x), position) || slices.Contains(x.Include, position) {
			ids = append(ids, x.ID)
		}
	}
	for _, q := range d.sequencesOf(table.ID) {
		if q.Column == position {
			ids = append(ids, q.ID)
		}
	}
	return cmp.Or(d.txn.Redefine(*table), d.remove(ids, cascade))
}

// removeColumn takes out a column that nothing names. It rewrites the rows only if their layout or key has it.
func (d *definer) removeColumn(table *catalog.Table, position int) (err error) {
	before, kept := slices.Clone(table.Columns), slices.Delete(xslices.Positions(len(table.Columns)), position, position+1)
	move := func(old int) int { return slices.Index(kept, old) }
	layout, inPlace := table.Declared.Renumbered(kept)
	if table.PrimaryKey != nil && !slices.ContainsFunc(table.Indexes, func(x catalog.Index) bool { return x.Primary }) {
		table.PrimaryKey, table.KeyName, inPlace = nil, "", false
	}
	renumber(table, move)
	table.Columns, table.Declared = xslices.Pick(before, kept), layout
	if inPlace {
		err = d.txn.Reshape(*table, kept, nil)
	} else {
		table.Declared = withoutLostKeys(layout)
		err = d.rewrite(table, -1, nil)
	}
	for _, q := range d.sequencesOf(table.ID) {
		q.Column = move(q.Column)
		err = cmp.Or(err, d.storeSequence(q))
	}
	for _, child := range d.txn.Children(table.ID) {
		err = cmp.Or(err, d.edit(child.ID, func(child *catalog.Table) error {
			for i, k := range child.ForeignKeys {
				if k.Parent == table.ID {
					child.ForeignKeys[i].ParentColumns = xslices.Moved(k.ParentColumns, move)
				}
			}
			return nil
		}))
	}
	if err != nil {
		return err
	}
	return d.columnsChanged(table, before, kept)
}

// withoutLostKeys returns what is left of a layout in which -1 stands for a dropped column.
func withoutLostKeys(layout catalog.Layout) catalog.Layout {
	order := slices.DeleteFunc(layout.Order, func(key column.SortKey) bool { return key.Column < 0 })
	if slices.Contains(layout.Keys, -1) {
		layout = catalog.Layout{}
	}
	layout.Order = order
	return layout
}
