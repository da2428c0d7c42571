package bind

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Statement is a bound statement: a pointer to a struct such as Select or Definition.
//
// A query makes its own changes (see plan.Effects). Storage enforces NOT NULL and the key.
type Statement interface{ statement() }

// Select returns a query's rows.
type Select struct {
	Query *plan.Query
	// Origins, if set, has one for each column of the result.
	Origins []Origin
}

// Change is INSERT, UPDATE, DELETE or MERGE. Its query's root is a plan.Effects.
type Change struct {
	Command string
	Query   *plan.Query
	// Returns says that the query gives the rows of a RETURNING.
	Returns bool
}

// CopyFrom loads a table. Its query writes the Columns of a stdin.Source, or of a file set.
type CopyFrom struct {
	Table *catalog.Table
	// Columns are the fields of each record, in order.
	Columns []catalog.Column
	Query   *plan.Query
	// File is empty for STDIN.
	File   string
	Format delimited.Format
	CopyFile
}

// CopyTo writes out a query's rows.
type CopyTo struct {
	// Table is nil unless the statement names one.
	Table *catalog.Table
	Query *plan.Query
	// File is empty for STDOUT.
	File   string
	Format delimited.Format
	CopyFile
}

// Analyze is ANALYZE or VACUUM. Without tables it means all of them.
type Analyze struct {
	Tables []*catalog.Table
	Vacuum bool
}

// ExplainFormat is the form of EXPLAIN's result.
type ExplainFormat string

// The formats.
const (
	ExplainText    ExplainFormat = "text"
	ExplainTree    ExplainFormat = "tree"
	ExplainJSON    ExplainFormat = "json"
	ExplainDOT     ExplainFormat = "dot"
	ExplainMermaid ExplainFormat = "mermaid"
)

// Explain shows the score of a *Select, *Change or a *Definition that has a Query.
type Explain struct {
	Statement       Statement
	Analyze, Timing bool
	Format          ExplainFormat
}

// Set is SET or RESET. Special forms such as SET TIME ZONE come under their setting's name.
type Set struct {
	// Name is in lower case, and empty for RESET ALL.
	Name string
	// Values are the items of the list as text, unquoted. RESET and DEFAULT have none.
	Values []string
	Local  bool
	// Reset says that the statement was spelled RESET.
	Reset bool
}

// Show is SHOW. Name is in lower case, and "all" for SHOW ALL.
type Show struct{ Name string }

// TransactionAction is what a Transaction does.
type TransactionAction uint8

// The actions.
const (
	Begin TransactionAction = iota
	StartTransaction
	Commit
	Rollback
	// SetModes is SET TRANSACTION, and SetDefaultModes is SET SESSION CHARACTERISTICS.
	SetModes
	SetDefaultModes
	Savepoint
	Release
	RollbackTo
)

// String returns the action's command tag.
func (a TransactionAction) String() string {
	return [...]string{
		"BEGIN", "START TRANSACTION", "COMMIT", "ROLLBACK", "SET", "SET", "SAVEPOINT", "RELEASE", "ROLLBACK",
	}[a]
}

// Transaction begins or ends a transaction block, or sets its modes.
type Transaction struct {
	Action TransactionAction
	// Isolation is the level asked for, in lower case, if any.
	Isolation string
	// ReadOnly and ReadWrite are both false if neither was asked for.
	ReadOnly, ReadWrite bool
	// Savepoint is the name of one, and Chain is AND CHAIN.
	Savepoint string
	Chain     bool
}

// Discard is DISCARD. Target is ALL, PLANS, SEQUENCES or TEMP.
type Discard struct{ Target string }

// Unlisten is UNLISTEN, which pools send. It has nothing to do, as there is no LISTEN.
type Unlisten struct{}

// Deallocate forgets a prepared statement, or all of them if Name is empty.
type Deallocate struct{ Name string }

// LockTables is LOCK TABLE.
type LockTables struct {
	Tables []*catalog.Table
	// Mode is PostgreSQL's number: 1 for ACCESS SHARE, up to 8 for ACCESS EXCLUSIVE.
	Mode   int
	NoWait bool
}

// Backup is CALL tutti.backup().
type Backup struct{}

// SetConstraints is SET CONSTRAINTS. Without names it means all of them.
type SetConstraints struct {
	Names    []string
	Deferred bool
}

func (*Select) statement()         {}
func (*Change) statement()         {}
func (*CopyFrom) statement()       {}
func (*CopyTo) statement()         {}
func (*Analyze) statement()        {}
func (*Explain) statement()        {}
func (*Set) statement()            {}
func (*Show) statement()           {}
func (*Transaction) statement()    {}
func (*Unlisten) statement()       {}
func (*Discard) statement()        {}
func (*Deallocate) statement()     {}
func (*LockTables) statement()     {}
func (*Backup) statement()         {}
func (*SetConstraints) statement() {}
