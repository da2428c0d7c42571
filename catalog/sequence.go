package catalog

import "github.com/tutti-sql/tutti/column"

// Sequence is the definition of a counter. Its position is outside transactions.
type Sequence struct {
	ID ID
	Name
	About
	Kind                              column.Kind
	Start, Increment, Min, Max, Cache int64
	Cycle                             bool
	// Table, if set, owns the sequence through its Column, and takes it along when it goes.
	Table  ID
	Column ColumnID
	// Counter names the stored position, which is Initial until the sequence is used.
	// Restarting takes a new counter, so that a rollback finds the old one as it was.
	Counter ID
	Initial Position
}

// Position is how far a sequence has come.
type Position struct {
	Last int64
	// Called says that Last has been given out.
	Called bool
}
