package ddl

import (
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

// finishDrop removes a column whose dependents have gone.
func (d tableAlterer) finishDrop(ref catalog.Ref) error {
	if err := d.lock(ref.Object); err != nil {
		return err
	}
	table := d.txn.Catalog.TableByID(ref.Object)
	return d.removeColumn(table.Clone(), table.Position(ref.Column))
}

// removeColumn takes out a column that nothing names. It rewrites the rows only if their layout or key has it.
func (d tableAlterer) removeColumn(table *catalog.Table, position int) error {
	before := slices.Clone(table.Columns)
	kept := slices.Delete(xslices.Positions(len(table.Columns)), position, position+1)
	move := func(old int) int { return slices.Index(kept, old) }
	layout, inPlace := table.Declared.Renumbered(kept)
	if table.PrimaryKey != nil && !slices.ContainsFunc(table.Indexes, func(x catalog.Index) bool { return x.Primary }) {
		table.PrimaryKey, table.KeyName, inPlace = nil, "", false
	}
	renumber(table, move)
	table.Columns, table.Declared = xslices.Pick(before, kept), layout
	if inPlace {
		return d.txn.Catalog.Reshape(*table, kept, nil)
	}
	table.Declared = withoutLostKeys(layout)
	return d.rewrite(table, -1, nil)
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
