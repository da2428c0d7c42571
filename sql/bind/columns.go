package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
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
	position, err := findColumn(table, name)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(list, position):
		return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
	}
	return append(list, position), nil
}

func columnNames(columns []catalog.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

func namesAt(table *catalog.Table, positions []int) []string {
	return columnNames(pick(table.Columns, positions))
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

// namesAndTypes returns columns without their defaults, constraints and comments.
func namesAndTypes(columns []catalog.Column) (plain []catalog.Column) {
	for _, c := range columns {
		plain = append(plain, catalog.Column{Name: c.Name, Type: c.Type})
	}
	return plain
}
