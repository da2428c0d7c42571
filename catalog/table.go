package catalog

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// Materialized is the query whose rows a table holds.
type Materialized struct {
	Query *Expr
	// Populated is false after WITH NO DATA, and the table may not be read then.
	Populated bool
}

// OnCommit is what happens to a temporary table at the end of each transaction.
type OnCommit uint8

// The choices.
const (
	PreserveRows OnCommit = iota
	DeleteRows
	DropTable
)

// TemporaryPrefix starts the name of each session's schema of temporary relations.
const TemporaryPrefix = "pg_temp_"

// IsTemporary reports whether the relation lasts no longer than its session.
func (n Name) IsTemporary() bool { return strings.HasPrefix(n.Schema, TemporaryPrefix) }

// Kind is a kind of object, as messages spell it.
type Kind string

// The kinds.
const (
	SchemaKind       Kind = "schema"
	TableKind        Kind = "table"
	ViewKind         Kind = "view"
	MaterializedKind Kind = "materialized view"
	SequenceKind     Kind = "sequence"
	IndexKind        Kind = "index"
)

// Kind tells a table from a materialized view and a foreign table.
func (t *Table) Kind() Kind {
	switch {
	case t.Materialized != nil:
		return MaterializedKind
	case t.Foreign != nil:
		return ForeignKind
	}
	return TableKind
}

// Index returns the table's index that has the ID, or nil.
func (t *Table) Index(id ID) *Index {
	if i := slices.IndexFunc(t.Indexes, func(x Index) bool { return x.ID == id }); i >= 0 {
		return &t.Indexes[i]
	}
	return nil
}

// Constraints lists the table's constraints of every kind, apart from NOT NULL.
func (t *Table) Constraints() (all []*Constraint) {
	for _, x := range t.Indexes {
		if x.Constraint != nil {
			all = append(all, x.Constraint)
		}
	}
	for i := range t.Checks {
		all = append(all, &t.Checks[i].Constraint)
	}
	for i := range t.ForeignKeys {
		all = append(all, &t.ForeignKeys[i].Constraint)
	}
	return all
}

// Clone returns a copy whose definition may be changed. Lists of positions and of IDs
// are still shared: they may be replaced but not edited.
func (t *Table) Clone() *Table {
	c := *t
	c.Columns, c.Indexes = slices.Clone(t.Columns), slices.Clone(t.Indexes)
	c.Checks, c.ForeignKeys = slices.Clone(t.Checks), slices.Clone(t.ForeignKeys)
	for i, x := range c.Indexes {
		c.Indexes[i].Keys = slices.Clone(x.Keys)
		if x.Constraint != nil {
			c.Indexes[i].Constraint = new(*x.Constraint)
		}
	}
	if t.Materialized != nil {
		c.Materialized = new(*t.Materialized)
	}
	return &c
}

// KeyOrder returns the ascending order of the primary key.
func (t *Table) KeyOrder() (order []column.SortKey) {
	for _, position := range t.PrimaryKey {
		order = append(order, column.SortKey{Column: position})
	}
	return order
}

// Renumbered returns the layout of a table that keeps only some columns. It reports
// false if the layout needs another.
func (l Layout) Renumbered(kept []int) (Layout, bool) {
	ok := true
	l.Keys, l.Order = slices.Clone(l.Keys), slices.Clone(l.Order)
	for i, position := range l.Keys {
		l.Keys[i] = slices.Index(kept, position)
		ok = ok && l.Keys[i] >= 0
	}
	for i, key := range l.Order {
		l.Order[i].Column = slices.Index(kept, key.Column)
		ok = ok && l.Order[i].Column >= 0
	}
	return l, ok
}

// RangeKey returns the position of the column by which the rows can be cut into
// ranges and sought in, if there is one.
func (t *Table) RangeKey() (position int, ok bool) {
	layout := t.Contents.Layout
	if layout.Method != Ranges || len(layout.Order) == 0 {
		return 0, false
	}
	return layout.Order[0].Column, layout.Order[0].Direction == column.Direction{}
}
