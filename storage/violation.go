package storage

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
)

// Reconsider is for a statement that has found a constraint violated by a table's rows. Other
// transactions may be deleting the rows that are in its way, and then the outcome is theirs to
// decide. check repeats the test on a transient table that lacks such rows.
//
// If the test still fails, Reconsider returns that error. Otherwise it waits for the deleters,
// and fails as stale once one of them has committed.
func (t *Txn) Reconsider(ctx context.Context, id catalog.ID, violation error, check func(*catalog.Table) error) error {
	d, err := t.view.Load().dataSet(id)
	if err != nil {
		return err
	}
	return t.reconsider(ctx, d, violation, func(deleted rowSet) error {
		return check(t.transientWithout(d, deleted))
	})
}

// reconsider passes check the rows of d that are deleted, or will be if others commit.
func (t *Txn) reconsider(ctx context.Context, d *DataSet, violation error, check func(deleted rowSet) error) error {
	id, base := d.table.ID, t.base.tables[d.table.ID]
	if t.stakes[id].private || base == nil {
		return violation
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	for {
		latest, deleters, pending := t.deletions(id)
		if latest == nil || latest.era != base.era {
			// The rows have moved, so only a new snapshot can tell.
			return t.outdated(violation)
		}
		deleted := d.deleted
		if latest != base {
			if deleted = deleted.union(latest.deleted); check(deleted) == nil {
				return t.outdated(errConcurrentUpdate)
			}
		}
		// The deleter that clears the last violation is one whose end must be awaited.
		decisive := -1
		for i := 0; i < len(deleters) && decisive < 0; i++ {
			if deleted = deleted.union(pending[i]); check(deleted) == nil {
				decisive = i
			}
		}
		if decisive < 0 {
			return violation
		}
		t.store.locks.mu.Lock()
		err := t.await(ctx, deleters[decisive:decisive+1])
		t.store.locks.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

// deletions returns a table as last committed, the other open transactions that have
// deleted rows of it, and each one's rows.
func (t *Txn) deletions(id catalog.ID) (latest *DataSet, deleters []holder, rows []rowSet) {
	l := &t.store.locks
	l.mu.Lock()
	defer l.mu.Unlock()
	if latest = t.store.latest().tables[id]; latest == nil {
		return nil, nil, nil
	}
	table := l.table(id)
	table.advance(latest.era)
	deleters = t.rivals(table, func(_ *Txn, k stake) bool { return len(k.deleted) > 0 })
	for _, h := range deleters {
		rows = append(rows, table.stakes[h.txn].deleted)
	}
	return latest, deleters, rows
}
