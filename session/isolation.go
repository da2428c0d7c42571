package session

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
)

// refresh lets a statement see what others have committed, if the isolation level allows.
func (s *Session) refresh() error {
	t := s.txn
	if s.settings.RepeatableRead && t.ranJob || !t.Behind() {
		return nil
	}
	if t.release == nil && (t.pending > 0 || len(s.cursors) > 0) {
		t.release = t.Hold()
	}
	t.writes++ // a portal that is waiting must be bound again
	return t.Refresh()
}

// runWithRetries runs a statement. Under READ COMMITTED, one that finds its rows changed by a
// transaction that it could not see is undone and run again, as often as it takes.
func (c *command) runWithRetries(ctx context.Context, statement bind.Statement) (string, error) {
	t := c.txn
	if _, controls := statement.(*bind.Transaction); controls || t == nil {
		return c.dispatch(ctx, statement)
	}
	if c.status == Failed {
		return "", errFailedTransaction
	}
	if st, ok := statement.(*bind.Select); ok && len(st.Query.Changes()) == 0 {
		return c.dispatch(ctx, statement)
	}
	t.Locks.SetLockTimeout(c.settings.LockTimeout)
	client := &repeatedClient{Client: c.client}
	// A statement that this one starts, such as a cursor's query, is not the one that rebind gives.
	rebind := c.rebind
	c.client, c.rebind = client, nil
	for start, sent := t.Savepoint(), c.remotes.Writes(); ; {
		tag, err := c.lockAndDispatch(ctx, statement)
		switch {
		case err == nil || !t.Stale() || ctx.Err() != nil:
			return tag, err
		case c.settings.RepeatableRead && t.ranJob:
			return "", asSerializationFailure(statement, err)
		case client.committed || rebind == nil || c.remotes.Writes() != sent:
			return "", err
		}
		if t.release == nil && (t.pending > 1 || len(c.cursors) > 0) {
			t.release = t.Hold()
		}
		if err := t.Retry(start); err != nil {
			return "", err
		}
		t.writes++
		if statement, err = rebind(); err != nil {
			return "", err
		}
	}
}

// asSerializationFailure keeps an upsert from reporting the duplicate that it was meant to handle.
func asSerializationFailure(statement bind.Statement, err error) error {
	st, ok := statement.(*bind.Change)
	if ok && st.Command == "INSERT" &&
		slices.ContainsFunc(st.Query.Changes(), func(c plan.Change) bool { return c.FreeKeys }) {
		return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update")
	}
	return err
}
