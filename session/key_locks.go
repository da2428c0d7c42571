package session

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/catalog"
)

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
	lock := func(needed bool, table catalog.ID, mode storage.LockMode) {
		if needed && err == nil {
			err = c.txn.LockUnchanged(ctx, table, mode)
		}
	}
	for _, k := range c.txn.TableByID(o.Table).ForeignKeys {
		lock(slices.Contains(o.ForeignKeys, k.ID), k.Parent, storage.KeepKeys)
	}
	lock(len(o.Indexes) > 0, o.Table, storage.AddKeys)
	lock(len(o.Referrers) > 0, o.Table, storage.RemoveKeys)
	return err
}
