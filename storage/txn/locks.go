package txn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/rowset"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Locks takes a transaction's locks, which last until it ends. Writers and Deleters take their own.
//
// A transaction reads a snapshot, so a lock may come too late: what it guards may have changed
// before it was granted. The statement then fails as stale, and can run again on a newer snapshot.
type Locks struct{ txn *Txn }

// SetLockTimeout bounds each wait for a lock. 0 means no bound.
func (l Locks) SetLockTimeout(timeout time.Duration) { l.txn.owner.SetTimeout(timeout) }

// ActFor lets the transaction pass the locks of another, which can so hold them across several.
func (l Locks) ActFor(principal *Txn) { l.txn.owner.ActFor(&principal.owner) }

// Lock locks a table.
func (l Locks) Lock(ctx context.Context, id catalog.ID, mode lock.Mode, policy lock.WaitPolicy) error {
	l.txn.mu.Lock()
	defer l.txn.mu.Unlock()
	return l.lock(ctx, id, mode, policy)
}

// lock needs txn.mu, as do the other unexported methods.
func (l Locks) lock(ctx context.Context, id catalog.ID, mode lock.Mode, policy lock.WaitPolicy) error {
	t := l.txn
	if t.ended {
		return errTxnEnded
	}
	err := t.owner.Lock(ctx, id, mode, policy)
	if errors.Is(err, lock.ErrNotAvailable) {
		return sqlerr.New(sqlerr.LockNotAvailable, `could not obtain lock on relation "%s"`,
			t.workspace.view.nameOf(id))
	}
	return err
}

// LockRole locks a role in all databases. Afterwards the caller must look at the latest roles and definitions.
func (l Locks) LockRole(ctx context.Context, role catalog.ID, mode lock.Mode) error {
	l.txn.mu.Lock()
	defer l.txn.mu.Unlock()
	if l.txn.ended {
		return errTxnEnded
	}
	return l.txn.owner.LockRole(ctx, role, mode)
}

// LockUnchanged is Lock for a statement that goes on to rely on what it reads. It fails as
// stale if the snapshot lacks the work of a transaction that held a conflicting mode.
func (l Locks) LockUnchanged(ctx context.Context, id catalog.ID, mode lock.Mode) error {
	t := l.txn
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := l.lock(ctx, id, mode, lock.Wait); err != nil {
		return err
	}
	if t.owner.ConflictSince(id, mode, t.workspace.base.version) {
		return t.owner.FailStale(catalog.ErrConcurrentUpdate)
	}
	return nil
}

// LockDefinition is Lock that fails as stale if, since the snapshot, the table has been dropped
// or altered in a way that concerns writers.
func (l Locks) LockDefinition(ctx context.Context, id catalog.ID, mode lock.Mode) error {
	l.txn.mu.Lock()
	defer l.txn.mu.Unlock()
	return l.lockDefinition(ctx, id, mode)
}

func (l Locks) lockDefinition(ctx context.Context, id catalog.ID, mode lock.Mode) error {
	t := l.txn
	if err := l.lock(ctx, id, mode, lock.Wait); err != nil {
		return err
	}
	if !t.store.latest().definitions.SameForWriters(t.workspace.base.definitions, id) {
		return t.owner.FailStale(catalog.ErrConcurrentUpdate)
	}
	return nil
}

// LockChanges takes the locks that the changes to definitions call for, since it was last called:
// on each new name, on each object that was altered or dropped, and on each that has gained a
// dependent. It fails as stale if the changes conflict with what others have committed by then.
//
// Until the commit nobody else sees a change, so it is safe to lock after making it. That is what
// lets one call at the end of each statement serve for all DDL.
func (l Locks) LockChanges(ctx context.Context) error {
	t := l.txn
	t.mu.Lock()
	defer t.mu.Unlock()
	base, mine := t.workspace.base.definitions, t.workspace.view.definitions
	if t.ended || mine == t.locked {
		return nil
	}
	if err := mine.Check(t.locked); err != nil {
		return err
	}
	names, modes := locksFor(mine.Changes(t.locked), mine)
	if err := t.owner.LockNames(ctx, names); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(modes)) {
		if base.Get(id) == nil {
			continue // it is the transaction's own
		}
		if err := l.lock(ctx, id, modes[id], lock.Wait); err != nil {
			return err
		}
	}
	if _, err := mine.Rebase(base, t.store.latest().definitions); err != nil {
		return t.owner.FailStale(err)
	}
	t.locked = mine
	return nil
}

// locksFor returns the names to lock for some changes, and the strongest mode that each object needs.
func locksFor(
	changes []catalog.Change, after *catalog.Snapshot,
) (names []catalog.NameKey, modes map[catalog.ID]lock.Mode) {
	modes = map[catalog.ID]lock.Mode{}
	// Each of these modes conflicts with all that a lesser one does.
	need := func(id catalog.ID, mode lock.Mode) { modes[id] = max(modes[id], mode) }
	for _, c := range changes {
		names = append(names, c.NewNames()...)
		for _, ref := range c.NewRefs() {
			need(after.Owner(ref.Object), lock.RowShare)
		}
		switch {
		case c.New == nil:
			need(c.ID, lock.AccessExclusive)
		case c.OnlyAnnotates():
			need(c.ID, lock.ShareUpdateExclusive)
		default:
			need(c.ID, lock.Exclusive)
		}
	}
	return names, modes
}

// lockRows locks rows of the table as the transaction sees it.
func (l Locks) lockRows(ctx context.Context, d *segment.DataSet, wanted lock.Rows, policy lock.WaitPolicy) error {
	t, table := l.txn, d.Table()
	if t.workspace.writes.Get(table.ID).replacement != nil {
		return nil
	}
	wanted.Epoch = d.Epoch()
	err := t.owner.LockRows(ctx, table.ID, wanted, policy, t.store.latestRows)
	if errors.Is(err, lock.ErrNotAvailable) {
		return sqlerr.New(sqlerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, table.Name.Name)
	}
	return err
}

// locksKeys reports whether the segments that the transaction adds to a table are locked for their keys.
func (l Locks) locksKeys(table *catalog.Table) bool {
	return len(table.PrimaryKey) > 0 && l.txn.workspace.writes.Get(table.ID).replacement == nil
}

// lockKeys locks the primary keys of a segment that is to be added to d. It fails as stale if one
// has been committed since the snapshot.
func (l Locks) lockKeys(ctx context.Context, d *segment.DataSet, s *segment.Segment) error {
	if !l.locksKeys(d.Table()) {
		return nil
	}
	t, id := l.txn, d.Table().ID
	return t.owner.LockKeys(ctx, id, s, lock.KeyCheck{
		Latest:    t.store.latestRows,
		Committed: func(latest *segment.DataSet) error { return l.checkUnseenKeys(ctx, latest, s) },
		Overlaps: func(others []*segment.Segment) (bool, error) {
			err := d.CheckKeys(ctx, s, others, nil)
			if isDuplicate(err) {
				return true, nil
			}
			return false, err
		},
	})
}

// checkUnseenKeys checks a segment's keys against the segments that were committed since the snapshot.
func (l Locks) checkUnseenKeys(ctx context.Context, latest *segment.DataSet, s *segment.Segment) error {
	t := l.txn
	if latest == nil {
		return t.owner.FailStale(catalog.ErrConcurrentUpdate)
	}
	id := latest.Table().ID
	unseen := latest.SegmentsSince(t.workspace.base.tables.Get(id))
	if len(unseen) == 0 {
		return nil
	}
	set, _ := t.workspace.writes.Get(id).in(latest.Epoch())
	err := latest.CheckKeys(ctx, s, unseen, latest.Deleted().Union(set.deleted))
	if isDuplicate(err) {
		return t.owner.FailStale(err)
	}
	return err
}

func isDuplicate(err error) bool {
	return err != nil && sqlerr.From(err).Code == sqlerr.UniqueViolation
}

// SkipLocked returns a transient table that has a table's rows, under the
// same row IDs, less those that others have locked in a way that conflicts.
func (l Locks) SkipLocked(id catalog.ID, shared bool) (*catalog.Table, error) {
	t := l.txn
	d, err := t.current.Load().dataSet(id)
	if err != nil {
		return nil, err
	}
	return t.transientCopy(d, d.Deleted().Union(t.owner.LockedByOthers(id, d.Epoch(), shared))), nil
}

// Reconsider is for a statement that has found a constraint violated by a table's rows. Other
// transactions may be deleting the rows that are in its way, and then the outcome is theirs to
// decide. check repeats the test on a transient table that lacks such rows.
//
// If the test still fails, Reconsider returns that error. Otherwise it waits for the deleters,
// and fails as stale once one of them has committed.
func (l Locks) Reconsider(ctx context.Context, id catalog.ID, violation error, check func(*catalog.Table) error) error {
	t := l.txn
	t.mu.Lock()
	w := t.workspace
	t.mu.Unlock() // check runs a job, which may need it
	d, err := w.view.dataSet(id)
	if err != nil {
		return err
	}
	return w.reconsider(ctx, t, id, violation, func(deleted rowset.Set) error {
		return check(t.transientCopy(d, deleted))
	})
}

// reconsider passes check the rows of a table that are deleted, or will be if others commit.
func (w workspace) reconsider(
	ctx context.Context, t *Txn, id catalog.ID, violation error, check func(rowset.Set) error,
) error {
	base := w.base.tables.Get(id)
	if base == nil || w.writes.Get(id).replacement != nil {
		return violation
	}
	for {
		latest, deletions := t.owner.Deletions(id, t.store.latestRows)
		if latest == nil || latest.Epoch() != base.Epoch() {
			// The rows have moved, so only a new snapshot can tell.
			return t.owner.FailStale(violation)
		}
		deleted := w.view.tables.Get(id).Deleted()
		if latest != base {
			deleted = deleted.Union(latest.Deleted())
			if check(deleted) == nil {
				return t.owner.FailStale(catalog.ErrConcurrentUpdate)
			}
		}
		// The deleter that clears the last violation is one whose end must be awaited.
		decisive := slices.IndexFunc(deletions, func(d lock.Deletion) bool {
			deleted = deleted.Union(d.Rows)
			return check(deleted) == nil
		})
		if decisive < 0 {
			return violation
		}
		if err := t.owner.AwaitDeletion(ctx, deletions[decisive]); err != nil {
			return err
		}
	}
}
