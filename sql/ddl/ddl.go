// Package ddl runs the statements that change definitions.
//
// Every such statement takes one path. The binder hands it over unresolved, as a bind.Definition.
// Run picks its function in commands.go. That function resolves names with a bind.Resolver, checks
// the role, locks what it changes, and writes to the transaction, step by step. Whatever must
// read or write rows is a plan that the Host runs as an ordinary job.
package ddl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/access"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/constraint"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/txn"
)

// Host is what a statement needs of the session that runs it, besides the transaction.
type Host interface {
	access.Host
	constraint.Runner
	// BeginWrite fails if the transaction may not run a command that writes.
	BeginWrite(command string) error
	// CheckDeferred makes the checks of constraints that have been put off.
	CheckDeferred() error
	// PrepareSchema checks that a new object may go in its schema, and makes that if it is the temporary one.
	PrepareSchema(catalog.Name) error
	// Load is Fill as the statement's own job, which its client can watch.
	Load(catalog.ID, *plan.Query) (int64, error)
	// Fill adds a query's rows to a table, and returns their number.
	Fill(catalog.ID, *plan.Query) (int64, error)
	// Restricted runs another role's stored code, whose changes to settings end with it.
	Restricted(run func() error) error
	// ListRemote lists a schema of a server, through the current role's user mapping.
	ListRemote(server catalog.ID, schema string) ([]remote.Listed, error)
	// TruncateRemote empties the foreign ones among some tables, on their servers.
	TruncateRemote(tables []*catalog.Table, restartIdentity, cascade bool) error

	// OutsideBlock fails inside a transaction block.
	OutsideBlock(command string) error
	CreateDatabase(name string) error
	DropDatabase(name string) error
}

// definer runs one statement.
type definer struct {
	*bind.Resolver
	// ctx has a catalog that shows each change as soon as txn has made it.
	ctx    *bind.Context
	source parse.Statement
	// rows is the query of CREATE TABLE AS.
	rows *plan.Query
	// waits ends the statement's waits for locks.
	waits context.Context
	txn   *txn.Txn
	host  Host
	admin *access.Admin
	// tag, if set, replaces the command's name as its tag.
	tag string
}

func newDefiner(ctx context.Context, st *bind.Definition, txn *txn.Txn, host Host) *definer {
	d := &definer{
		Resolver: bind.NewResolver(st.Context, st.Source), ctx: st.Context, source: st.Source, rows: st.Query,
		waits: ctx, txn: txn, host: host,
	}
	d.admin = access.New(st, txn, host, objects{d})
	return d
}

// superuserCommands would let a role reach other hosts from the server. All others check each object that they touch.
var superuserCommands = []string{"CREATE EXTENSION", "DROP EXTENSION", "CREATE SERVER"}

// Run runs a statement in a transaction, and returns its command tag.
func Run(ctx context.Context, st *bind.Definition, txn *txn.Txn, host Host) (tag string, err error) {
	d := newDefiner(ctx, st, txn, host)
	command, run := d.command()
	switch {
	case run == nil:
		return "", sqlerr.Unsupported("%s", d.statementName())
	case slices.Contains(superuserCommands, command) && !d.ctx.Rights.Superuser:
		return "", sqlerr.Denied("must be superuser to run this statement")
	}
	if err := host.BeginWrite(command); err != nil {
		return "", err
	}
	// Checks that wait know tables as they are now.
	if strings.HasPrefix(command, "ALTER") || command == "CREATE INDEX" || command == "DROP OWNED" {
		if err := host.CheckDeferred(); err != nil {
			return "", err
		}
	}
	err = run()
	return cmp.Or(d.tag, command), err
}

// lock keeps other transactions from changing a table. If one has done so since
// the snapshot, the statement is stale and must begin again.
func (d *definer) lock(id catalog.ID) error {
	return d.txn.Locks.LockUnchanged(d.waits, id, lock.Exclusive)
}

// inform sends a notice that tells of no fault.
func (d *definer) inform(format string, args ...any) {
	d.host.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, format, args...))
}

// skip tells the client why IF EXISTS or IF NOT EXISTS did nothing.
func (d *definer) skip(reason *sqlerr.Error) {
	d.host.Notice(sqlerr.New(reason.Code, "%s, skipping", reason.Message))
}

// excuse returns the error, or only tells of it if the statement allows for it.
func (d *definer) excuse(allowed bool, err *sqlerr.Error) error {
	if !allowed {
		return err
	}
	if strings.HasSuffix(err.Message, "does not exist") {
		err.Code = sqlerr.SuccessfulCompletion
	}
	d.skip(err)
	return nil
}
