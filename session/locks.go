package session

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/lock"
)

// lockTables runs LOCK TABLE. PostgreSQL's modes are numbered as storage's bits are.
func (c *command) lockTables(ctx context.Context, st *bind.LockTables) error {
	if !c.inBlock() {
		return errNeedsBlock("LOCK TABLE")
	}
	patience := lock.Wait
	if st.NoWait {
		patience = lock.NoWait
	}
	for _, table := range st.Tables {
		if err := c.txn.Locks.Lock(ctx, table.ID, lock.AccessShare<<(st.Mode-1), patience); err != nil {
			return err
		}
	}
	return nil
}

// lockAndDispatch first takes the locks that a statement cannot leave until its end,
// and afterwards those that its changes to definitions call for.
func (c *command) lockAndDispatch(ctx context.Context, statement bind.Statement) (string, error) {
	if st, copies := statement.(*bind.CopyFrom); copies && !c.settings.ReadOnly {
		if err := c.txn.Locks.LockDefinition(ctx, st.Table.ID, lock.RowExclusive); err != nil {
			return "", err
		}
	}
	t := c.txn
	before := t.Catalog.Definitions()
	tag, err := c.dispatch(ctx, statement)
	if err != nil || t.Catalog.Definitions() == before {
		return tag, err
	}
	if err := t.Locks.LockChanges(ctx); err != nil {
		return tag, err
	}
	return tag, c.lockNamedRoles(ctx, t.Catalog.Definitions().Changes(before))
}

// lockObligations takes the locks for the jobs that have been planned since it was last called.
func (c *command) lockObligations(ctx context.Context) error {
	for ; c.locked < len(c.obligations); c.locked++ {
		if err := c.lockKeys(ctx, c.obligations[c.locked]); err != nil {
			return err
		}
	}
	return nil
}

// lockKeys takes the locks under which the checks of a change stay true until the
// transaction ends. The statement is stale if it has missed what their holders did.
func (c *command) lockKeys(ctx context.Context, o *plan.Obligations) (err error) {
	take := func(needed bool, table catalog.ID, mode lock.Mode) {
		if needed && err == nil {
			err = c.txn.Locks.LockUnchanged(ctx, table, mode)
		}
	}
	for _, k := range c.txn.Catalog.TableByID(o.Table).ForeignKeys {
		take(slices.Contains(o.ForeignKeys, k.ID), k.Parent, lock.KeepKeys)
	}
	take(len(o.Indexes) > 0, o.Table, lock.AddKeys)
	take(len(o.Referrers) > 0, o.Table, lock.RemoveKeys)
	return err
}
