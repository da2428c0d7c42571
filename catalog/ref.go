package catalog

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// ColumnID identifies a column within its relation, whatever its name or position becomes.
// IDs start at 1 and are never reused, so an ID is also the column's pg_attribute.attnum.
type ColumnID uint16

// Ref names an object, or one of its columns.
type Ref struct {
	Object ID
	// Column is 0 for the whole object.
	Column ColumnID
}

// NewColumnID returns the ID for a column that is being added.
func (t *Table) NewColumnID() ColumnID {
	t.LastColumn++
	return t.LastColumn
}

// NumberColumns gives an ID to each column that has none. It does not edit the old list.
func (t *Table) NumberColumns() error {
	t.Columns = slices.Clone(t.Columns)
	for i, c := range t.Columns {
		if c.ID == 0 {
			t.Columns[i].ID = t.NewColumnID()
		}
	}
	if t.LastColumn > math.MaxInt16 { // attnum is a smallint
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns, dropped ones included",
			math.MaxInt16)
	}
	return nil
}

// RefsTo names whole objects.
func RefsTo(ids []ID) []Ref {
	refs := make([]Ref, len(ids))
	for i, id := range ids {
		refs[i].Object = id
	}
	return refs
}

// Position returns the position of the column that has the ID, or -1.
func (t *Table) Position(id ColumnID) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
}

// Positions returns the positions of the columns that have the IDs.
func (t *Table) Positions(ids []ColumnID) []int {
	positions := make([]int, len(ids))
	for i, id := range ids {
		positions[i] = t.Position(id)
	}
	return positions
}

// ColumnIDs returns the IDs of the columns at some positions.
func (t *Table) ColumnIDs(positions []int) []ColumnID {
	ids := make([]ColumnID, len(positions))
	for i, position := range positions {
		ids[i] = t.Columns[position].ID
	}
	return ids
}

// Column returns the column that has the ID, which must exist.
func (t *Table) Column(id ColumnID) *Column { return &t.Columns[t.Position(id)] }

// Numbered returns the columns of a new relation: each one's ID is its position plus 1.
func Numbered(columns []Column) []Column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].ID = ColumnID(i + 1)
	}
	return columns
}
