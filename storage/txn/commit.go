package txn

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/segment"
)

// The commit pipeline.
//
// By the time of a commit its rows are already stored, in row groups that no record lists. The
// commit only writes records, all in one Pebble batch. It has these steps:
//
//  1. Sync the row groups that the catalog's own log does not cover.
//  2. Under commitMu, rebase the workspace onto head, which is the last snapshot in the log. This
//     is where a conflict that no lock has prevented fails the commit. Put the difference between
//     head and the result in the log, without waiting for the disk, and make the result head.
//     The same batch has the commit's number, and its entry in the change log if anyone subscribes.
//  3. Wait for the log to be synced. This is the commit point. Other commits pass step 2
//     meanwhile, and share the next sync (group commit).
//  4. Make the result current, so that new statements see it.
//  5. Release the locks.
//
// The invariants are these:
//
//   - The log has the commits in the order of their versions, and each builds on the one before.
//     A sync covers all that precede it, so any durable snapshot has only durable ancestors.
//   - current is durable, and only moves forward. Nobody reads a commit that a crash could undo.
//   - Step 4 comes before step 5. Whoever is granted a lock thus finds its last holder's work in current.
//   - A row group belongs to its transaction until step 2, and to the catalog from then on. Start-up
//     deletes the groups that no record lists, so a crash at any step leaves no garbage.

// Rollback ends the transaction and undoes its changes. After Commit it does nothing.
func (t *Txn) Rollback() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.end(0)
	}
}

// end gives up the locks and the snapshot. committed is the version that it has made, or 0.
func (t *Txn) end(committed uint64) {
	t.ended = true
	t.unprepare()
	exists := func(id catalog.ID) bool { return t.store.latest().definitions.Get(id) != nil }
	t.owner.Release(committed, exists, t.abandon)
	t.store.release(t.workspace.base.version)
	if t.held != nil {
		t.store.release(t.held.version)
	}
}

// abandon deletes the row groups that the transaction wrote and still owns.
func (t *Txn) abandon() {
	for _, set := range t.stored {
		set.Abandon()
	}
}

// Commit ends the transaction, and makes all its changes durable or, with an error, none.
func (t *Txn) Commit() error {
	next, err := t.commit()
	if next == nil {
		return err
	}
	for id, set := range t.workspace.writes.All() {
		if set.changesRows() {
			t.store.afterWrite(next.tables.Get(id))
		}
	}
	return nil
}

// commit returns the snapshot that it made, if any.
func (t *Txn) commit() (next *snapshot, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return nil, errTxnEnded
	}
	err = t.workspace.view.definitions.Check(t.locked)
	if err == nil && t.workspace.hasChanges() {
		err = untilAdmitted(func() (err error) {
			next, err = t.publish(t.admissibleOutcome, func() {})
			return err
		})
	}
	if next == nil {
		t.end(0)
	} else {
		t.end(next.version)
		t.committed = next.commit
	}
	return next, err
}

// outcome returns the workspace as it would be committed on top of head.
func (w workspace) outcome(store *Manager, head *snapshot) (_ workspace, err error) {
	if head != w.base {
		if w, err = w.rebase(store, head); err != nil {
			return w, err
		}
	}
	w.view = new(*w.view)
	w.view.commit = head.commit + 1
	for id, set := range w.writes.All() {
		if set.changesRows() {
			w.view.tables = w.view.tables.With(id, w.view.tables.Get(id).After(head.tables.Get(id)))
		}
	}
	return w, nil
}

// derivation makes the workspace to commit from the last snapshot in the log.
type derivation func(head *snapshot) (workspace, error)

// publish takes steps 1 to 4, and returns the new snapshot. It calls entered at the end of step 2.
func (t *Txn) publish(derive derivation, entered func()) (_ *snapshot, err error) {
	defer sqlerr.Recover(&err)
	if err := t.syncLogs(); err != nil {
		return nil, err
	}
	next, synced, err := t.enter(derive, entered)
	if err == nil {
		err = synced()
	}
	if err != nil {
		return nil, err
	}
	t.store.makeCurrent(next)
	return next, nil
}

// makeCurrent shows a durable snapshot to new statements, unless a later one has overtaken it.
func (s *Manager) makeCurrent(next *snapshot) {
	s.mu.Lock()
	if next.version > s.current.version {
		s.current = next
	}
	s.mu.Unlock()
	s.log.Publish(next.commit)
}

// enter takes step 2.
func (t *Txn) enter(derive derivation, entered func()) (next *snapshot, synced func() error, err error) {
	s := t.store
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	w, err := derive(s.head)
	if err != nil {
		return nil, nil, err
	}
	next = w.view
	next.version = s.head.version + 1
	deltas, removed, kept := compareTables(s.head, next)
	// A write that fails may still have reached the disk, so from here on only
	// the next start can tell whether these groups are dead.
	for _, set := range t.stored {
		set.Disown(kept)
	}
	lastID := s.lastID.Load()
	synced, err = s.disk().Start(func(b *disk.Batch) {
		writeDefinitions(b, s.head, next)
		for _, delta := range deltas {
			delta.Write(b)
		}
		if lastID != s.storedID {
			b.SetJSON(keys.LastID, lastID)
		}
		if next.commit != s.head.commit {
			b.SetJSON(keys.LastCommit, next.commit)
			if s.log.Active() {
				s.log.Append(b, next.commit, w.logEntry(), s.head.definitions, next.definitions)
			}
		}
	})
	if err != nil {
		return nil, nil, err
	}
	s.head, s.storedID = next, lastID
	s.retire(next, removed, kept, t.replaced)
	entered()
	return next, synced, nil
}

// compareTables returns how the tables differ, with the row groups of the segments that have gone
// and of those that are new. The latter are by ID, as a group with other columns is another value.
func compareTables(
	old, next *snapshot,
) (deltas []segment.Delta, removed []*segment.RowGroup, kept map[uint64]*segment.RowGroup) {
	kept = map[uint64]*segment.RowGroup{}
	for _, d := range immutable.Diff(old.tables, next.tables) {
		delta := segment.NewDelta(d.Key, d.Old, d.New)
		before, after := delta.Groups()
		deltas, removed = append(deltas, delta), append(removed, before...)
		for _, g := range after {
			kept[g.ID()] = g
		}
	}
	return deltas, removed, kept
}

// syncLogs makes the row groups that the transaction has written as durable as its commit will be.
func (t *Txn) syncLogs() error { return t.store.groups.SyncOwned(t.stored) }

func writeDefinitions(b *disk.Batch, old, next *snapshot) {
	for _, c := range next.definitions.Changes(old.definitions) {
		if c.New == nil {
			b.Delete(keys.Definition(c.ID))
			continue
		}
		value, err := record.Encode(next.definitions, c.ID)
		b.Fail(err)
		b.Set(keys.Definition(c.ID), value)
	}
	for _, d := range immutable.Diff(old.meta, next.meta) {
		if d.New == "" {
			b.Delete(keys.Meta(d.Key))
		} else {
			b.SetJSON(keys.Meta(d.Key), []byte(d.New))
		}
	}
}
