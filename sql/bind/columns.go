package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// columnPosition returns where a column is in a list, or -1.
func columnPosition(columns []catalog.Column, name string) int {
	return slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == name })
}

func findColumn(table *catalog.Table, name string) (int, error) {
	if position := columnPosition(table.Columns, name); position >= 0 {
		return position, nil
	}
	return 0, errNoColumn(table.Name.Name, name)
}

// appendColumn adds the position of a table's column to a list that must not have it yet.
func appendColumn(list []int, table *catalog.Table, name string) ([]int, error) {
	position := columnPosition(table.Columns, name)
	switch {
	case position < 0:
		return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name.Name)
	case slices.Contains(list, position):
		return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
	}
	return append(list, position), nil
}

func columnNames(table *catalog.Table) []string {
	names := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		names[i] = c.Name
	}
	return names
}

func namesAt(table *catalog.Table, positions []int) []string {
	names := make([]string, len(positions))
	for i, position := range positions {
		names[i] = table.Columns[position].Name
	}
	return names
}

// columnsOf returns a copy of the columns of a table or view.
func columnsOf(r Relation) []catalog.Column {
	switch {
	case r.Table != nil:
		return slices.Clone(r.Table.Columns)
	case r.View != nil:
		return slices.Clone(r.View.Columns)
	}
	return nil
}
