package catalog

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
)

// Constraint is what all constraints have.
type Constraint struct {
	ID      ID
	Name    string
	Comment string
	// NotValid says that the rows from before the constraint have not been checked.
	NotValid bool
}

// Index is recorded but stores nothing. A unique one is enforced.
// It is a relation in its table's schema.
type Index struct {
	ID      ID
	Name    string
	Comment string
	Method  string
	Keys    []IndexKey
	Include []int
	// Where is a partial index's condition.
	Where            *Expr
	Unique           bool
	NullsNotDistinct bool
	Primary          bool
	// Constraint is set for a PRIMARY KEY or UNIQUE constraint, which has the index's name.
	Constraint *Constraint
}

// IndexKey is an expression or, without one, a column.
type IndexKey struct {
	Column     int
	Expression *Expr
	column.Direction
}

// Columns returns the keys of an index that covers every row and has no expression, or else nil.
func (x *Index) Columns() (columns []int) {
	for _, key := range x.Keys {
		if key.Expression != nil || x.Where != nil {
			return nil
		}
		columns = append(columns, key.Column)
	}
	return columns
}

// IsKey reports whether the index makes exactly the columns unique, in any order.
func (x *Index) IsKey(columns []int) bool {
	return x.Unique && len(columns) > 0 &&
		slices.Equal(slices.Sorted(slices.Values(x.Columns())), slices.Sorted(slices.Values(columns)))
}

// Check is a CHECK constraint.
type Check struct {
	Constraint
	// Expression reads Columns.
	Expression *Expr
	Columns    []int
}

// Action is what a foreign key does when the key that it refers to goes, by pg_constraint's letters.
type Action byte

// The actions.
const (
	NoAction   Action = 'a'
	Restrict   Action = 'r'
	Cascade    Action = 'c'
	SetNull    Action = 'n'
	SetDefault Action = 'd'
)

// ForeignKey requires Columns to have a null or to equal ParentColumns in some row of Parent.
type ForeignKey struct {
	Constraint
	Columns       []int
	Parent        ID
	ParentColumns []ColumnID
	// ParentIndex is the index that makes ParentColumns unique.
	ParentIndex        ID
	OnDelete, OnUpdate Action
	// ClearedColumns, if any, are the only ones that ON DELETE SET NULL or SET DEFAULT sets.
	ClearedColumns []int
	// MatchFull forbids a key that is partly null.
	MatchFull bool
	// Deferrable lets SET CONSTRAINTS put the check off until commit, and Deferred makes that the default.
	Deferrable, Deferred bool
}
