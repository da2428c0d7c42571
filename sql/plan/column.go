// Package plan is the bound, typed logical plan: what a query means, with nothing
// yet said of how it runs.
package plan

import "github.com/tutti-sql/tutti/column"

// ColumnID names a column within one query. Exactly one node defines each; 0 is none.
type ColumnID int32

// Column describes a ColumnID. The name is for people to read.
type Column struct {
	Name string
	Type column.Type
}

// Columns hands out a query's column ids. Its zero value is ready to use.
type Columns struct{ List []Column }

// Add defines a column.
func (c *Columns) Add(name string, t column.Type) ColumnID {
	c.List = append(c.List, Column{name, t})
	return ColumnID(len(c.List))
}

// Name returns a column's name.
func (c *Columns) Name(id ColumnID) string { return c.List[id-1].Name }

// Type returns a column's type.
func (c *Columns) Type(id ColumnID) column.Type { return c.List[id-1].Type }

// Types returns the types of several columns.
func (c *Columns) Types(ids []ColumnID) []column.Type {
	types := make([]column.Type, len(ids))
	for i, id := range ids {
		types[i] = c.Type(id)
	}
	return types
}

// Ref returns an expression that reads a column.
func (c *Columns) Ref(id ColumnID) *Expr { return &Expr{Op: Ref, Type: c.Type(id), Column: id} }

// SortKey orders rows by a column.
type SortKey struct {
	Column ColumnID
	column.Direction
}
