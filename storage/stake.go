package storage

import (
	"context"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// stake is what a transaction has locked and changed in a table. A copy never changes.
type stake struct {
	modes LockMode
	// private says that the transaction made, emptied or replaced the table, so that
	// its rows are none of those that others see.
	private bool

	// The rows that it deleted, and that it only locked, are named as in era.
	era                        *era
	deleted, exclusive, shared rowSet
	// watched rows are only wanted, never held: the claim waits for their deleters and locks nothing.
	watched rowSet

	// added follow the table's committed segments. folded were among them, and keep
	// their keys from others because a savepoint may bring them back.
	added, folded []*segment
}

func (k stake) writes() bool { return len(k.added) > 0 || len(k.deleted) > 0 }

// in names the rows as in a later era, and reports whether all the deleted ones exist.
func (k stake) in(e *era) (_ stake, complete bool) {
	if k.private {
		return k, true
	}
	k.exclusive, _ = k.era.forward(k.exclusive, e)
	k.shared, _ = k.era.forward(k.shared, e)
	k.watched, _ = k.era.forward(k.watched, e)
	k.deleted, complete = k.era.forward(k.deleted, e)
	k.era = e
	return k, complete
}

// meets reports whether two stakes, of one era, have a row that they cannot share.
func (k stake) meets(other stake) bool {
	mine, theirs := [...]rowSet{k.shared, k.deleted, k.exclusive}, [...]rowSet{other.shared, other.deleted, other.exclusive}
	for i, a := range mine {
		for j, b := range theirs {
			if i+j > 0 && a.meets(b) {
				return true
			}
		}
	}
	return k.deleted.meets(other.watched)
}

func (t *Txn) setStake(id catalog.ID, k stake) {
	if t.stakes == nil {
		t.stakes = map[catalog.ID]stake{}
	}
	t.stakes[id] = k
}

// Stale reports whether the statement failed only because others have committed since
// the snapshot, so that it may succeed after Retry.
func (t *Txn) Stale() bool { return t.stale.Load() }

func (t *Txn) outdated(err error) error {
	t.stale.Store(true)
	return err
}

// LockDefinition is Lock that fails as stale if the table has been altered or dropped
// since the snapshot.
func (t *Txn) LockDefinition(ctx context.Context, id catalog.ID, mode LockMode) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lockDefinition(ctx, id, mode)
}

func (t *Txn) lockDefinition(ctx context.Context, id catalog.ID, mode LockMode) error {
	if err := t.lock(ctx, id, mode, Wait); err != nil {
		return err
	}
	if was, is := t.base.tables[id], t.store.latest().tables[id]; was != nil && (is == nil || is.revision != was.revision) {
		return t.outdated(errConcurrentUpdate)
	}
	return nil
}

// beginWrite locks a table for a change to its rows, and returns it as t sees it.
func (t *Txn) beginWrite(ctx context.Context, id catalog.ID) (*DataSet, error) {
	if err := t.lockDefinition(ctx, id, RowExclusive); err != nil {
		return nil, err
	}
	return t.view.Load().dataSet(id)
}

// line orders the transactions that waited for one's rows. Each lets the one before
// it finish before it runs its statement again, or else all but one would do so in vain.
type line struct{ last *Txn }

// joinLine returns the transaction that t comes after, if any.
func (t *Txn) joinLine(id catalog.ID, first *Txn) (before *Txn) {
	l := first.lines[id]
	if l == nil {
		l = new(line)
	}
	for _, member := range []*Txn{t, first} {
		if member.lines == nil {
			member.lines = map[catalog.ID]*line{}
		}
		member.lines[id] = l
	}
	before, l.last = l.last, t
	return before
}

// claimRows adds rows of d to t's stake, once nobody else has them. It fails as stale
// if any has been deleted since the snapshot.
func (t *Txn) claimRows(ctx context.Context, d *DataSet, wanted stake, patience Patience) error {
	id, l := d.table.ID, &t.store.locks
	ctx, cancel := t.limited(ctx)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	k := t.stakes[id]
	if wanted.era = d.era; !k.private {
		if err := t.awaitRows(ctx, d.table, wanted, patience); err != nil {
			return err
		}
	}
	k, _ = k.in(d.era)
	k.deleted, k.exclusive, k.shared = k.deleted.union(wanted.deleted), k.exclusive.union(wanted.exclusive), k.shared.union(wanted.shared)
	t.register(id, k)
	if t.favoured == l.table(id) {
		t.endFavour()
	}
	t.losses = 0
	return nil
}

func (t *Txn) awaitRows(ctx context.Context, definition *catalog.Table, wanted stake, patience Patience) error {
	table := t.store.locks.table(definition.ID)
	rows := wanted.deleted.union(wanted.exclusive).union(wanted.shared).union(wanted.watched)
	var before *Txn
	for waited := false; len(rows) > 0; waited = true {
		latest := t.store.latest().tables[definition.ID]
		if latest == nil {
			return t.outdated(errConcurrentUpdate)
		}
		var complete bool
		if rows, complete = wanted.era.forward(rows, latest.era); !complete || rows.meets(latest.deleted) {
			return t.lose(ctx, table, before)
		}
		wanted, _ = wanted.in(latest.era)
		table.advance(latest.era)
		holders := t.rivals(table, func(_ *Txn, other stake) bool { return other.meets(wanted) })
		switch {
		case len(holders) == 0:
			return nil
		case patience == Skip:
			return t.outdated(errConcurrentUpdate)
		case patience == NoWait:
			return sqlerr.New(sqlerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, definition.Name.Name)
		case !waited:
			before = t.joinLine(definition.ID, holders[0].txn)
		}
		if err := t.await(ctx, holders); err != nil {
			return err
		}
	}
	return nil
}

// advance names the rows of every stake as in the latest era.
func (table *tableLock) advance(latest *era) {
	for t, k := range table.stakes {
		if k.era != latest {
			table.stakes[t], _ = k.in(latest)
		}
	}
}

// lose fails a statement whose rows another transaction changed first. One that keeps
// losing, as a long one does among short ones, is favoured until it has won.
func (t *Txn) lose(ctx context.Context, table *tableLock, before *Txn) error {
	const patientLosses = 4
	if t.losses++; t.losses >= patientLosses {
		t.askFavour(table)
	} else if before != nil && before != t && !before.gone {
		if err := t.pause(ctx, before.asHolder(), time.After(courtesy)); err != nil {
			return err
		}
	}
	return t.outdated(errConcurrentUpdate)
}

// SkipLocked returns a transient table that has a table's rows, under the
// same row IDs, less those that others have locked in a way that conflicts.
func (t *Txn) SkipLocked(id catalog.ID, shared bool) (*catalog.Table, error) {
	d, err := t.view.Load().dataSet(id)
	if err != nil {
		return nil, err
	}
	l, hidden := &t.store.locks, d.deleted
	l.mu.Lock()
	for other, k := range l.table(id).stakes {
		if k, _ = k.in(d.era); other != t {
			if hidden = hidden.union(k.deleted).union(k.exclusive); !shared {
				hidden = hidden.union(k.shared)
			}
		}
	}
	l.mu.Unlock()
	return t.transientWithout(d, hidden), nil
}
