package catalog

import (
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// NullViolation is the error for a row of the table's columns that is null at a position.
func (t *Table) NullViolation(position int, columns []*column.Vector, row int) error {
	name := t.Columns[position].Name
	err := t.rowViolation(sqlerr.New(sqlerr.NotNullViolation,
		`null value in column "%s" of relation "%s" violates not-null constraint`, name, t.Name.Name), columns, row)
	err.Column = name
	return err
}

// CheckViolation is the error for a row of the table's columns that fails a CHECK constraint.
func (t *Table) CheckViolation(constraint string, columns []*column.Vector, row int) error {
	err := t.rowViolation(sqlerr.New(sqlerr.CheckViolation,
		`new row for relation "%s" violates check constraint "%s"`, t.Name.Name, constraint), columns, row)
	err.Constraint = constraint
	return err
}

func (t *Table) rowViolation(err *sqlerr.Error, columns []*column.Vector, row int) *sqlerr.Error {
	const shownBytes = 64
	var values []string
	for i, v := range columns {
		values = append(values, format.Excerpt(format.DetailText(t.Columns[i].Type, v.Value(row)), shownBytes))
	}
	err.Schema, err.Table = t.Schema, t.Name.Name
	return err.WithDetail("Failing row contains (%s).", strings.Join(values, ", "))
}
