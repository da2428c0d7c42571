package storage

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// checkNotNull reports the first row that has a null where none may be.
func checkNotNull(t *catalog.Table, rows *column.Batch) error {
	row, col := rows.Rows, -1
	for i, v := range rows.Columns {
		if t.Columns[i].NotNull && v.Nulls != nil {
			if at := slices.Index(v.Nulls[:row], true); at >= 0 {
				row, col = at, i
			}
		}
	}
	if col < 0 {
		return nil
	}
	const shownBytes = 64
	var values []string
	for i, v := range rows.Columns {
		values = append(values, format.Excerpt(format.DetailText(t.Columns[i].Type, v.Value(row)), shownBytes))
	}
	err := sqlerr.New(sqlerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`,
		t.Columns[col].Name, t.Name.Name).WithDetail("Failing row contains (%s).", strings.Join(values, ", "))
	err.Schema, err.Table, err.Column = t.Schema, t.Name.Name, t.Columns[col].Name
	return err
}
