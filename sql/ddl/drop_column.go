package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
)

func (d tableAlterer) dropColumn(t *tableBuilder, position int, step *pg.AlterTableCmd) error {
	column := catalog.Ref{Object: t.table.ID, Column: t.table.Columns[position].ID}
	return d.removeRefs([]catalog.Ref{column}, step.Behavior == pg.DropBehavior_DROP_CASCADE)
}

// finishDrop removes a column whose dependents have gone, along with the sequences that it owns.
func (d tableAlterer) finishDrop(ref catalog.Ref, cascade bool) error {
	if err := d.lock(ref.Object); err != nil {
		return err
	}
	table := d.txn.TableByID(ref.Object)
	position := table.Position(ref.Column)
	var owned []catalog.ID
	for _, q := range d.sequenceDDL().sequencesOf(table.ID) {
		if q.Column == position {
			owned = append(owned, q.ID)
		}
	}
	if err := d.remove(owned, cascade); err != nil {
		return blame(err, "column "+table.Columns[position].Name+" of table "+table.Name.Name)
	}
	return d.removeColumn(d.txn.TableByID(table.ID).Clone(), position)
}

// removeColumn takes out a column that nothing names. It rewrites the rows only if their layout or key has it.
func (d tableAlterer) removeColumn(table *catalog.Table, position int) (err error) {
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
	for _, q := range d.sequenceDDL().sequencesOf(table.ID) {
		q.Column = move(q.Column)
		err = cmp.Or(err, d.sequenceDDL().storeSequence(q))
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
	return err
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
