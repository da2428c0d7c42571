package plan

import (
	"github.com/tutti-sql/tutti/catalog"
)

// Obligations is what must be checked, or done, once a change to a table has been made.
//
// The binder only describes the transient tables, which the plan's changes point to as well.
// Whoever runs the plan creates them, and fills them in.
type Obligations struct {
	Table catalog.ID
	// Indexes and ForeignKeys are those of the table that the new rows might break.
	Indexes, ForeignKeys []catalog.ID
	// Added is a transient table that takes the new rows' values in the columns that those
	// read. It is nil if the table was empty, so that all its rows are new.
	Added *catalog.Table

	// Referrers are the foreign keys to the table whose parents the change may take away.
	Referrers []catalog.ID
	// Removed is a transient table that takes the old and new keys of those parents.
	Removed *catalog.Table
}
