package plan

import "github.com/tutti-sql/tutti/catalog"

// Source is what a Scan reads. It is the part of source.Source that a logical plan needs,
// as DataFusion's TableSource is of its TableProvider.
type Source interface {
	Describe() SourceInfo
}

// SourceInfo is what is known of a source before a scan of it is planned. Only Name is required.
type SourceInfo struct {
	Name string
	// Rows estimates the size of the whole source. It is 0 if there is no cheap way to tell.
	Rows float64
	// Table is set if the rows are stored in this database. Storage then vouches for the table's
	// keys, nulls and layout, each row has an ID, and reading twice gives the same rows.
	Table *catalog.Table
	// Remote says that each request costs a round trip, and that asking for some keys
	// may be far cheaper than reading every row.
	Remote bool
}

// Table returns the stored table that the scan reads, or nil if it reads another kind of source.
func (n *Scan) Table() *catalog.Table { return n.Source.Describe().Table }

// DelegatedChange is the part of a Change that a source carries out by itself, outside this database's
// storage. An UPDATE or DELETE is all there, and has no rows in its Input. It never changes once built.
type DelegatedChange struct {
	// Target is a source.Writable.
	Target Source
	// Stored names the table's columns in the expressions, and Proposed those of an upsert's new row.
	Stored, Proposed []ColumnID
	// Set, if the statement has one, has an entry for each of the table's columns: nil for one that it leaves.
	Set   []*Expr
	Where []*Expr
	// OnConflict marks an upsert. Key has the positions of the columns that it names.
	OnConflict bool
	Key        []int
}
