package session

import (
	"context"
	"errors"
	"strconv"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/ddl"
	"github.com/tutti-sql/tutti/sql/plan"
)

// command is one execution of a statement.
type command struct {
	*Session
	// client is nil for the work that a commit adds.
	client Client
	text   string
	// cancel stops the statement. It is nil for the work that a commit adds.
	cancel context.CancelCauseFunc
	// inScript says that other statements share the transaction, though there may be no BEGIN.
	inScript bool
	// rebind, if set, binds the statement again so that it can be run on a later snapshot.
	rebind func() (bind.Statement, error)
	// obligations are those of the jobs that have been planned. enforcing says that they are being met.
	obligations []*plan.Obligations
	enforcing   bool
	// locked counts the obligations whose locks are held.
	locked int
	// isRestricted is set while restricted runs.
	isRestricted bool
	// editedRoles is the statement's own copy of the roles.
	editedRoles *roleSet
	reached     reached
	// recordChecks are for the one file set of a COPY.
	recordChecks *bind.RecordChecks
}

// run carries a statement out and returns its command tag.
func (c *command) run(ctx context.Context, statement bind.Statement) (tag string, err error) {
	defer sqlerr.Recover(&err)
	ctx, c.cancel = context.WithCancelCause(ctx)
	defer c.cancel(nil)
	c.reached = reached{ctx: ctx}
	if err = ctx.Err(); err == nil {
		tag, err = c.runWithRetries(ctx, statement)
	}
	return tag, c.withoutHiddenValues(withCause(ctx, err))
}

func (c *command) dispatch(ctx context.Context, statement bind.Statement) (string, error) {
	c.obligations, c.locked = nil, 0 // those of an attempt that failed
	switch st := statement.(type) {
	case *bind.Select:
		return c.query(ctx, st)
	case *bind.Change:
		return c.change(ctx, st)
	case *bind.CopyFrom:
		rows, err := c.copyFrom(ctx, st)
		return countTag("COPY", rows), err
	case *bind.CopyTo:
		rows, err := c.copyTo(ctx, st)
		return countTag("COPY", rows), err
	case *bind.Explain:
		return "EXPLAIN", c.explain(ctx, st)
	case *bind.Definition:
		return ddl.Run(ctx, st, c.txn.Txn, c.editor(ctx))
	case *bind.SetConstraints:
		return "SET CONSTRAINTS", c.setConstraints(ctx, st)
	case *bind.Analyze:
		// Statistics are gathered as tables are written.
		if st.Vacuum {
			return "VACUUM", c.vacuum(ctx, st)
		}
		return "ANALYZE", nil
	case *bind.LockTables:
		return "LOCK TABLE", c.lockTables(ctx, st)
	case *bind.Backup:
		return "CALL", c.backup(ctx)
	case *bind.Set:
		return c.set(st)
	case *bind.Show:
		return "SHOW", c.show(st)
	case *bind.Transaction:
		return c.controlTransaction(st)
	case *bind.Unlisten:
		return "UNLISTEN", nil
	case *bind.Discard:
		return "DISCARD " + st.Target, c.discard(st)
	case *bind.DeclareCursor:
		return "DECLARE CURSOR", c.declare(ctx, st)
	case *bind.Fetch:
		return c.fetch(ctx, st)
	case *bind.CloseCursor:
		return c.closeCursor(st)
	case *bind.Prepare:
		return "PREPARE", c.prepare(st)
	case *bind.Deallocate:
		return c.deallocate(st)
	}
	return "", sqlerr.New(sqlerr.InternalError, "no way to run a %T", statement)
}

func countTag(verb string, rows int64) string { return verb + " " + strconv.FormatInt(rows, 10) }

func (c *command) notify(severity Severity, notice *sqlerr.Error) {
	if severity == Notice && c.settings.HideNotices || c.settings.HideWarnings || c.client == nil {
		return
	}
	c.client.Notice(severity, notice)
}

// inform sends a notice that tells of no fault.
func (c *command) inform(format string, args ...any) {
	c.notify(Notice, sqlerr.New(sqlerr.SuccessfulCompletion, format, args...))
}

func errNeedsBlock(action string) *sqlerr.Error {
	return sqlerr.New(sqlerr.NoActiveTransaction, "%s can only be used in transaction blocks", action)
}

func (c *command) inBlock() bool { return c.status != Idle || c.inScript }

func (c *command) outsideBlock(action string) error {
	if c.inBlock() {
		return sqlerr.New(sqlerr.ActiveTransaction, "%s cannot run inside a transaction block", action)
	}
	return nil
}

// withCause replaces a context's bare error with the reason why it ended.
func withCause(ctx context.Context, err error) error {
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		return context.Cause(ctx)
	}
	return err
}
