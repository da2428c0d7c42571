// Package catalog knows a database's objects.
//
// A Snapshot holds their definitions at one moment, with the dependency graph between them. A
// Reader finds them by name or ID. A definition that either hands out is shared, and never changes.
// docs/storage.md describes the design.
package catalog

import (
	"github.com/tutti-sql/tutti/column"
)

// ID identifies an object, whatever its name becomes, for as long as the store lives.
type ID uint32

// FirstID is the least ID that a store gives. Those below are the system's, as in PostgreSQL.
const FirstID ID = 16384

// Name is a relation's full name.
type Name struct{ Schema, Name string }

// RowID is the position from which a scan reads the ID of each row, a bigint.
const RowID = -1

// RowLock is how a query locks the rows that it returns.
type RowLock struct {
	Shared, NoWait, SkipLocked bool
	// OnlyWaits locks nothing. It waits for transactions that have updated or deleted the rows.
	OnlyWaits bool
}

// Column is a table's column.
type Column struct {
	// ID is 0 until the column is added to a relation.
	ID      ColumnID
	Name    string
	Type    column.Type
	NotNull bool
	// NotNullName is set if that constraint was given a name.
	NotNullName string
	// Default is nil if there is none.
	Default *Expr
	// Identity is set if Default takes the next value of the column's own sequence.
	Identity Identity
	// Generated, if set, computes the column from the others of its row.
	Generated *Expr
	Comment   string
	// MySQL is what a column's MySQL definition says beyond Type, such as its collation.
	// Only that dialect reads it.
	MySQL string
	// Options are for a column of a foreign table.
	Options Options
}

// Identity says whether a column is an identity column, by pg_attribute's letters.
type Identity byte

// The kinds of identity column.
const (
	Always    Identity = 'a'
	ByDefault Identity = 'd'
)

// About is what any object may have besides its definition.
type About struct {
	Owner   ID
	ACL     ACL
	Comment string
}

// Schema is a namespace of relations.
type Schema struct {
	ID   ID
	Name string
	About
}

// Table is a Data Set: its definition, and what is known of its rows.
// Its own keys and constraints name its columns by position. Other objects name them by ID.
type Table struct {
	ID ID
	Name
	About
	Columns []Column
	// LastColumn is the highest ID that a column has had.
	LastColumn ColumnID
	// PrimaryKey is enforced. KeyName is its constraint's name. Both repeat what
	// the primary one of Indexes says.
	PrimaryKey []int
	KeyName    string
	// Indexes include those of the PRIMARY KEY and UNIQUE constraints.
	Indexes     []Index
	Checks      []Check
	ForeignKeys []ForeignKey
	// Materialized is set if the table is a materialized view.
	Materialized *Materialized
	// Foreign is set if the rows are in another database. None is stored here then.
	Foreign *Foreign
	// OnCommit is for a temporary table.
	OnCommit OnCommit
	// Declared is the layout that the user asked for, and that every write keeps.
	// Its order is the primary key unless the user chose another.
	Declared Layout

	// Contents is no part of the definition. It is zero in a Snapshot, and a Reader fills it in.
	Contents Contents
}

// Method is a way to divide a table's rows into partitions.
type Method uint8

// The methods. Methods are stored: add new ones at the end.
const (
	// Ranges cuts the rows wherever a job likes: at values of the first sort key
	// if there is one. It is the default, and suits any number of nodes.
	Ranges Method = iota
	// Hash puts a row in the bucket that column.Bucket gives for the hash of its keys.
	Hash
	// Modulus puts a row in the bucket that column.Modulus gives for its one integer key.
	Modulus
)

// Layout is how rows are partitioned and ordered.
type Layout struct {
	Method Method
	// Keys and Buckets, a power of two, are set for Hash and Modulus.
	Keys    []int
	Buckets int
	// Order is the order of each segment.
	Order []column.SortKey
}

// Contents is what storage knows of a table's rows. All but the estimates in
// Stats is exact, so the optimizer may rely on it.
type Contents struct {
	Rows, Bytes int64
	Segments    int
	// Layout is the one that the rows have: the declared one, or else one that
	// the writes happened to keep.
	Layout Layout
	// Sorted says that segments overlap little or not at all, so that a scan can give each piece in
	// Layout.Order. Under Ranges the pieces then follow each other in that order too.
	Sorted bool
	// Stats has an entry for each column.
	Stats []Stats
}

// Stats describes one column's values. Deleted rows may still count, so Nulls, Min
// and Max are only bounds.
type Stats struct {
	Nulls int64
	// Min and Max are set for an ordinal type that has a value other than null.
	Min, Max int64
	// Distinct estimates the number of different values, and Width their mean bytes.
	Distinct, Width float64
}
