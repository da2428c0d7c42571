package session

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/catalog"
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

// settle runs a statement. Under READ COMMITTED, one that finds its rows changed by a
// transaction that it could not see is undone and run again, as often as it takes.
func (c *command) settle(ctx context.Context, statement bind.Statement) (string, error) {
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
	t.SetLockTimeout(c.settings.LockTimeout)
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
	if ok && st.Command == "INSERT" && slices.ContainsFunc(st.Query.Changes(), func(c plan.Change) bool { return c.FreeKeys }) {
		return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update")
	}
	return err
}

// lockAndDispatch first takes the locks that a statement cannot leave until its end.
func (c *command) lockAndDispatch(ctx context.Context, statement bind.Statement) (string, error) {
	var ids []catalog.ID
	mode := storage.AccessExclusive
	switch st := statement.(type) {
	case *bind.CopyFrom:
		ids, mode = tableIDs(st.Table), storage.RowExclusive
	case *bind.Truncate:
		ids = tableIDs(st.Tables...)
	case *bind.Drop:
		for _, object := range st.Objects {
			if c.txn.TableByID(object.ID) != nil {
				ids = append(ids, object.ID)
			}
		}
	}
	for i := 0; i < len(ids) && !c.settings.ReadOnly; i++ {
		if err := c.txn.LockDefinition(ctx, ids[i], mode); err != nil {
			return "", err
		}
	}
	return c.dispatch(ctx, statement)
}

func tableIDs(tables ...*catalog.Table) (ids []catalog.ID) {
	for _, table := range tables {
		ids = append(ids, table.ID)
	}
	return ids
}

// lockTables runs LOCK TABLE. PostgreSQL's modes are numbered as storage's bits are.
func (c *command) lockTables(ctx context.Context, st *bind.LockTables) error {
	if !c.inBlock() {
		return sqlerr.New(sqlerr.NoActiveTransaction, "LOCK TABLE can only be used in transaction blocks")
	}
	patience := storage.Wait
	if st.NoWait {
		patience = storage.NoWait
	}
	for _, table := range st.Tables {
		if err := c.txn.Lock(ctx, table.ID, storage.AccessShare<<(st.Mode-1), patience); err != nil {
			return err
		}
	}
	return nil
}

// vacuum compacts the tables that are named, or else all.
func (c *command) vacuum(ctx context.Context, st *bind.Analyze) error {
	if err := c.outsideBlock("VACUUM"); err != nil {
		return err
	}
	tables := st.Tables
	if len(tables) == 0 {
		tables = c.txn.Tables()
	}
	for _, table := range c.maintained(tables) {
		if err := c.txn.Vacuum(ctx, table.ID, len(c.engine.working)); err != nil {
			return err
		}
	}
	return nil
}
