package ddl

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
)

// computation gives a column its value from a row as it was before a rewrite.
type computation func(b bind.Builder, old *catalog.Table, ids []plan.ColumnID) (*plan.Expr, error)

// rewrite writes a table's rows again under a new definition. The column at computed,
// unless that is -1, comes from compute, and the others from those of the same name.
func (d tableAlterer) rewrite(table *catalog.Table, computed int, compute computation) error {
	old, err := d.txn.Catalog.Rebuild(*table)
	if err != nil {
		return err
	}
	b := d.builder()
	scan, before := b.Scan(old)
	names, values := catalog.ColumnNames(table.Columns), make([]*plan.Expr, len(table.Columns))
	for i, name := range names {
		if i != computed {
			values[i] = b.Columns().Ref(before[catalog.ColumnPosition(old.Columns, name)])
		} else if values[i], err = compute(b, old, before); err != nil {
			return err
		}
	}
	rows, after := b.Project(scan, names, values)
	_, err = d.host.Fill(table.ID, b.Query(rows, after, names))
	if err != nil && sqlerr.From(err).Code == sqlerr.NotNullViolation {
		return errHasNulls(table, sqlerr.From(err).Column)
	}
	return asIndexFailure(err)
}

func generation(c catalog.Column) computation {
	return func(b bind.Builder, old *catalog.Table, ids []plan.ColumnID) (*plan.Expr, error) {
		return b.RowValue(c.Generated, old, ids, c)
	}
}

// recompute rewrites one column, and checks the constraints that it is part of.
func (d tableAlterer) recompute(table *catalog.Table, position int, compute computation) error {
	if err := d.rewrite(table, position, compute); err != nil {
		return err
	}
	if err := d.validate(table.ID, func(_ catalog.ID, columns []int) bool {
		return slices.Contains(columns, position)
	}); err != nil {
		return err
	}
	for _, child := range d.txn.Catalog.Children(table.ID) {
		for _, k := range child.ForeignKeys {
			if k.Parent != table.ID || !slices.Contains(k.ParentColumns, table.Columns[position].ID) {
				continue
			}
			if err := checkForeignKey(child, &k, table); err != nil {
				return err
			}
			if err := d.validate(child.ID, func(id catalog.ID, _ []int) bool { return id == k.ID }); err != nil {
				return err
			}
		}
	}
	return nil
}

func errHasNulls(table *catalog.Table, column string) error {
	err := sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column,
		table.Name.Name)
	err.Schema, err.Table, err.Column = table.Schema, table.Name.Name, column
	return err
}

func (d *definer) builder() bind.Builder { return bind.NewBuilder(d.ctx, d.source) }
