// Package remote describes, as plain data, the dealings of a job with another PostgreSQL database.
// Nothing here holds a password or a connection: those belong to package postgres, which only a
// session links.
package remote

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
)

// Login names a server, and the role whose user mapping reaches it.
type Login struct{ Server, Role catalog.ID }

// Catalog answers the optimizer's questions.
type Catalog interface {
	// Describe finds out what a foreign table stands for.
	Describe(table *catalog.Table, role catalog.ID) (*Table, error)
	// Estimate asks the database's own planner about a query.
	Estimate(*Query) (Estimate, error)
}

// Databases carries out one job's requests. Its players may share it, and pass their own context.
type Databases interface {
	// Read returns the rows of a query, for at most so many readers.
	Read(ctx context.Context, q *Query, readers int) (connector.Source, error)
	// Seek lends to emit the rows of a query whose one parameter is an array of the keys.
	Seek(ctx context.Context, q *Query, keys *column.Vector, batchRows int, emit func(*column.Batch) error) error
	// Write sends what rows pushes, and returns the number of rows that were changed.
	// It is called once the players have ended, so that no read sees what its own job writes.
	Write(w *Write, rows func(push func(*column.Batch) error) error) (int64, error)
}

// Relation is a foreign table and the relation that it stands for.
type Relation struct {
	Login
	// Local is the foreign table's name, and Quoted the relation's full one, as SQL.
	ServerName, Local, Quoted string
}

// Table is what a database says of the relation behind a foreign table.
type Table struct {
	Relation
	// Columns has an entry for each of the foreign table's.
	Columns []Column
	// Pages is the size of a table that several readers can share now, and else 0.
	Pages int64
	// UTF8 says that the database can hold any text, and orders it as Tutti does under COLLATE "C".
	UTF8 bool
	// TakesCopy says that COPY does to the relation just what INSERT does.
	TakesCopy bool
}

// Column is a column of a foreign table.
type Column struct {
	// Name is the local name, and Quoted the remote one, as SQL.
	Name, Quoted string
	Type         column.Type
	// Same says that every remote value is one of Type as it is. It then travels in binary form,
	// and the database can judge it. Any other is converted by way of its text.
	Same bool
	// Loose says that its collation makes different strings equal.
	Loose bool
	// Distinct counts the different values, and Width is their mean bytes. Both may be unknown, and 0.
	Distinct, Width float64
}

// Estimate is what a database expects of a query.
type Estimate struct {
	// Cost is in PostgreSQL's units, in which a page that is read in sequence is 1.
	Rows, Cost float64
	// ReadsAll says that no index is of use.
	ReadsAll bool
}

// Listed is a relation of a remote schema.
type Listed struct {
	Name        string
	IsPartition bool
	Columns     []ListedColumn
}

// ListedColumn is a column of a Listed. A domain is given as its base type.
type ListedColumn struct {
	Name     string
	OID      uint32
	Modifier int32
	// Type names the type, or that of the elements if it is an Array.
	Type           catalog.Name
	Array, NotNull bool
	// Collation is empty for the database's own. Default and Generated are SQL.
	Collation, Default, Generated string
}
