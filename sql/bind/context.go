// Package bind turns a parsed statement into a typed logical plan, by PostgreSQL's rules. A command
// that needs no plan becomes a plain description.
//
// It only reads the catalog, and changes nothing. A command such as SET becomes a plain description for the
// session to run, and DDL becomes a Definition for package ddl.
//
// It checks every field of each parse node that it accepts, and refuses what the
// engine cannot do with SQLSTATE 0A000. It never changes a parse tree.
package bind

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/function"
)

// Catalog finds the objects that a statement names.
type Catalog interface {
	Relation(schema, name string) (Relation, bool)
	HasSchema(name string) bool
	Enum(name catalog.Name) (column.Type, bool)
}

// Relation is what a name in FROM can stand for. Exactly one field is set, apart
// from Indexed, which is the table of Index.
type Relation struct {
	Table    *catalog.Table
	View     *catalog.View
	Virtual  *Virtual
	Sequence *catalog.Sequence
	Index    *catalog.Index
	Indexed  *catalog.Table
}

// Virtual is a relation whose rows are computed when a statement that reads it is bound.
type Virtual struct {
	Columns []catalog.Column
	Rows    func() [][]column.Value
	// Vectors stands in for Rows in a table of pg_catalog. It has the Columns and then tableoid.
	Vectors function.Rows
}

// Context is all that a statement's meaning depends on, apart from its text.
type Context struct {
	Catalog
	Security
	// Objects finds what stored expressions name by ID.
	Objects catalog.Reader
	// System may be nil.
	System System
	Named  Named
	// Server returns the server of a foreign table.
	Server func(catalog.ID) *catalog.Server
	// SearchPath lists schemas, which need not exist. "$user" stands for User, and
	// pg_catalog comes first unless it is listed.
	SearchPath []string
	// Style has the session's time zone and forms of dates, and when the transaction began.
	Style *datetime.Style
	// Session is what functions such as setseed and pg_sleep work on. It may be nil.
	Session        *function.Session
	User, Database string
	// TemporarySchema is what pg_temp stands for. It need not exist yet.
	TemporarySchema string
	Sequences       Sequences
	// SkipLocked returns a table without the rows that other transactions have locked.
	SkipLocked func(id catalog.ID, shared bool) (*catalog.Table, error)
	// Files may be nil.
	Files Files
	// Setting returns a setting as SHOW prints it. version() reads "server_version".
	Setting func(name string) (string, bool)

	// ParamTypes are the types of $1, $2 and so on. With Describe, Bind infers those
	// that are Unknown or missing.
	ParamTypes []column.Type
	// ParamValues are those of the execution. The binder looks only at the ones that shape the plan.
	ParamValues []column.Value
	// Describe says that there are no values yet, and that the plan will not run.
	Describe bool
}
