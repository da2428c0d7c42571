package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// appendColumn adds the position of a table's column to a list that must not have it yet.
func appendColumn(list []int, table *catalog.Table, name string) ([]int, error) {
	position, err := catalog.FindColumn(table, name)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(list, position):
		return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
	}
	return append(list, position), nil
}

// ColumnsOf returns a copy of the columns of a table or view.
func ColumnsOf(r Relation) []catalog.Column {
	switch {
	case r.Table != nil:
		return slices.Clone(r.Table.Columns)
	case r.View != nil:
		return slices.Clone(r.View.Columns)
	}
	return nil
}
