package segment

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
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
	return t.NullViolation(col, rows.Columns, row)
}
