package txn

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/storage/lock"
)

// Savepoint is the state of a transaction at some moment. Taking one copies nothing.
type Savepoint struct {
	workspace workspace
	locked    *catalog.Snapshot
	locks     lock.Mark
}

// Savepoint returns the state that the transaction is in.
func (t *Txn) Savepoint() Savepoint {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Savepoint{t.workspace, t.locked, t.owner.Mark()}
}

// RollbackTo undoes the changes, and gives up the locks, that came after a savepoint.
func (t *Txn) RollbackTo(p Savepoint) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.restore(p, false)
}

// Stale reports whether the statement failed only because others have committed since
// the snapshot, so that it may succeed after Retry.
func (t *Txn) Stale() bool { return t.owner.Stale() }

// Retry prepares to run a stale statement again, on the latest snapshot. It undoes
// what came after the savepoint, but keeps the locks on objects.
func (t *Txn) Retry(p Savepoint) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.restore(p, true); err != nil {
		return err
	}
	return t.refresh()
}

func (t *Txn) restore(p Savepoint, retrying bool) error {
	if t.ended {
		return errTxnEnded
	}
	t.owner.ClearStale()
	t.owner.ReleaseTo(p.locks, retrying)
	return t.moveTo(t.workspace.base, p.workspace, p.locked)
}

// Behind reports whether others have committed since the snapshot.
func (t *Txn) Behind() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.store.latest() != t.workspace.base
}

// Refresh lets the transaction see what others have committed since its snapshot.
// Data sets from before may be read afterwards only if they were kept with Hold.
func (t *Txn) Refresh() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return errTxnEnded
	}
	return t.refresh()
}

func (t *Txn) refresh() error {
	t.owner.ClearStale()
	old := t.workspace.base
	if t.store.latest() == old {
		return nil
	}
	latest := t.store.acquire()
	if err := t.moveTo(latest, t.workspace, t.locked); err != nil {
		t.store.release(latest.version)
		return err
	}
	// A replacement may consist of the old snapshot's row groups, and so may one that a savepoint has.
	if t.held == nil && t.replaced {
		t.held = old
	} else {
		t.store.release(old.version)
	}
	return nil
}

// moveTo gives the transaction the changes of a workspace, on top of a snapshot.
func (t *Txn) moveTo(base *snapshot, w workspace, locked *catalog.Snapshot) error {
	if w.base != base {
		allLocked := locked == w.view.definitions
		var err error
		if w, err = w.rebase(t.store, base); err != nil {
			return err
		}
		locked = base.definitions
		if allLocked {
			locked = w.view.definitions
		}
	}
	t.setWorkspace(w)
	t.locked = locked
	return nil
}

// Hold keeps the data sets that the transaction now sees readable until release is
// called, whatever snapshots it goes on to.
func (t *Txn) Hold() (release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, version := t.store, t.workspace.base.version
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers[version]++
	return func() { s.release(version) }
}
