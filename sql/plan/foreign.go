package plan

import "github.com/tutti-sql/tutti/catalog"

// Foreign is a foreign table, and the role whose user mapping reaches it.
type Foreign struct {
	Table *catalog.Table
	Role  catalog.ID
}

// ForeignChange is the part of a Change that another database carries out. An UPDATE or
// DELETE is all there, and has no rows in its Input. It never changes once built.
type ForeignChange struct {
	Foreign
	// Stored names the table's columns in the expressions, and Proposed those of an upsert's new row.
	Stored, Proposed []ColumnID
	// Set, if the statement has one, has an entry for each of the table's columns: nil for one that it leaves.
	Set   []*Expr
	Where []*Expr
	// OnConflict marks an upsert. Key has the positions of the columns that it names.
	OnConflict bool
	Key        []int
}
