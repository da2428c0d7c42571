package storage

import (
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// Savepoint is the state of a transaction at some moment.
type Savepoint struct {
	base, view *snapshot
	changes    int
	names      int
	stakes     map[catalog.ID]stake
}

// Savepoint returns the state that the transaction is in.
func (t *Txn) Savepoint() Savepoint {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Savepoint{base: t.base, view: t.view.Load(), changes: len(t.changes), names: len(t.names), stakes: maps.Clone(t.stakes)}
}

// RollbackTo undoes the changes, and gives up the locks, that came after a savepoint.
func (t *Txn) RollbackTo(p Savepoint) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.restore(p, false)
}

// Retry prepares to run a stale statement again, on the latest snapshot. It undoes
// what came after the savepoint but keeps the locks on tables.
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
	t.stale.Store(false)
	t.changes = slices.Clip(t.changes[:p.changes])
	t.namedChanges = min(t.namedChanges, p.changes)
	l := &t.store.locks
	l.mu.Lock()
	t.unlockNames(p.names)
	for id, now := range t.stakes {
		k := p.stakes[id]
		if retrying {
			k.modes = now.modes
		}
		t.register(id, k)
	}
	if !retrying {
		t.endFavour()
	}
	t.wake()
	l.mu.Unlock()
	if p.base == t.base {
		t.view.Store(p.view)
		return nil
	}
	return t.moveTo(t.base)
}

// Behind reports whether others have committed since the snapshot.
func (t *Txn) Behind() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.store.latest() != t.base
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
	t.stale.Store(false)
	if t.store.latest() == t.base {
		return nil
	}
	old, latest := t.base, t.store.acquire()
	if err := t.moveTo(latest); err != nil {
		t.store.release(latest.version)
		return err
	}
	// A change may have made a table from the row groups of the old snapshot.
	if len(t.changes) > 0 && t.held == nil {
		t.held = old
	} else {
		t.store.release(old.version)
	}
	return nil
}

func (t *Txn) moveTo(base *snapshot) error {
	view, stakes, err := t.rebase(base)
	if err == nil {
		t.base, t.stakes = base, stakes
		t.view.Store(view)
	}
	return err
}

// Hold keeps the data sets that the transaction now sees readable until release is
// called, whatever snapshots it goes on to.
func (t *Txn) Hold() (release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, version := t.store, t.base.version
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers[version]++
	return func() { s.release(version) }
}
