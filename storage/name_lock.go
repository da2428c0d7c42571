package storage

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
)

// objectName is a name that only one object can have. One of its fields is set.
type objectName struct {
	relation catalog.Name
	schema   string
	// meta is the key of a type, or of the functions that share a name.
	meta string
}

// namesAdded lists the names that next has and old lacks.
func namesAdded(old, next *snapshot) (names []objectName) {
	for name := range next.names {
		if old.names[name] == 0 {
			names = append(names, objectName{relation: name})
		}
	}
	for name := range next.schemas {
		if old.schemas[name] == 0 {
			names = append(names, objectName{schema: name})
		}
	}
	for key := range next.meta {
		if old.meta[key] == nil {
			names = append(names, objectName{meta: key})
		}
	}
	return names
}

// LockNames reserves the names that the transaction has created, until it ends. It waits for
// any other that has created one of them, and fails as stale if that one has committed.
func (t *Txn) LockNames(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended || t.namedChanges == len(t.changes) {
		return nil
	}
	names := namesAdded(t.base, t.view.Load())
	if err := t.lockNames(ctx, names); err != nil {
		return err
	}
	t.namedChanges = len(t.changes)
	if latest := t.store.latest(); len(names) > 0 && latest != t.base {
		if _, _, err := t.rebase(latest); err != nil {
			return t.outdated(err)
		}
	}
	return nil
}

func (t *Txn) lockNames(ctx context.Context, names []objectName) error {
	ctx, cancel := t.limited(ctx)
	defer cancel()
	l := &t.store.locks
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.names == nil {
		l.names = map[objectName]*Txn{}
	}
	// All are taken at once, so that two statements that create the same names cannot deadlock.
	for i := 0; i < len(names); i++ {
		if owner := l.names[names[i]]; owner != nil && owner != t {
			if err := t.await(ctx, []holder{owner.asHolder()}); err != nil {
				return err
			}
			i = -1
		}
	}
	for _, name := range names {
		if l.names[name] == nil {
			l.names[name], t.names = t, append(t.names, name)
		}
	}
	return nil
}

// unlockNames gives up all but the first names. It needs both locks.
func (t *Txn) unlockNames(kept int) {
	for _, name := range t.names[kept:] {
		delete(t.store.locks.names, name)
	}
	t.names = t.names[:kept]
}
