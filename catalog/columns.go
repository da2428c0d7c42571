package catalog

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ColumnPosition returns where a column is in a list, or -1.
func ColumnPosition(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}

// FindColumn returns the position of a column that must exist.
func FindColumn(table *Table, name string) (int, error) {
	if position := ColumnPosition(table.Columns, name); position >= 0 {
		return position, nil
	}
	return 0, ErrNoColumn(table.Name.Name, name)
}

// ColumnNames lists the names of some columns.
func ColumnNames(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// NamesAndTypes returns columns without their defaults, constraints and comments.
func NamesAndTypes(columns []Column) (plain []Column) {
	for _, c := range columns {
		plain = append(plain, Column{Name: c.Name, Type: c.Type})
	}
	return plain
}

// ErrNoColumn reports a column that a relation lacks.
func ErrNoColumn(relation, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, relation)
}

// ErrNoConstraint reports a constraint that a table lacks.
func ErrNoConstraint(table *Table, name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, table.Name.Name)
}

// ErrWrongKind reports a relation that is not of the kind that a statement needs.
func ErrWrongKind(name string, kind Kind) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not %s`, name, WithArticle(kind))
}

// WithArticle spells a kind after "a" or "an".
func WithArticle(kind Kind) string {
	if kind == IndexKind {
		return "an index"
	}
	return "a " + string(kind)
}

// Plural spells a kind in the plural.
func Plural(kind Kind) string {
	if kind == IndexKind {
		return "indexes"
	}
	return string(kind) + "s"
}

// ConstraintNamed returns a table's constraint, or nil.
func ConstraintNamed(table *Table, name string) *Constraint {
	for _, c := range table.Constraints() {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// NamesAt returns the names of a table's columns at some positions.
func NamesAt(table *Table, positions []int) []string {
	names := make([]string, len(positions))
	for i, position := range positions {
		names[i] = table.Columns[position].Name
	}
	return names
}
