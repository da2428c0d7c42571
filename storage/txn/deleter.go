package txn

import (
	"context"
	"errors"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/rowset"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Deleter deletes rows of a table, or only locks them. Players name the rows through
// parts of their own; once they have all stopped, one goroutine calls Finish, Lock or Abort.
//
// A statement makes its Deleters before it finishes any Writer, and finishes them
// first, so that it may add the keys that it deletes.
type Deleter struct {
	txn    *Txn
	target *segment.DataSet

	mu    sync.Mutex
	parts []*DeleterPart
	ended bool
	// all says that the parts name every row, and every entry of the indexes too.
	all bool
}

// DeleterPart is one player's share of a Deleter.
type DeleterPart struct {
	rows  rowset.Set
	given int
	flat  column.Vector
	ids   []int64
}

// NewDeleter starts to delete rows whose IDs come from the table's data set as it is now.
func (t *Txn) NewDeleter(id catalog.ID) (*Deleter, error) {
	d, err := t.current.Load().dataSet(id)
	if err != nil {
		return nil, err
	}
	t.deleters.Add(1)
	return &Deleter{txn: t, target: d}, nil
}

// NewPart returns a part for one goroutine. Goroutines may call it at once.
func (d *Deleter) NewPart() *DeleterPart {
	p := &DeleterPart{rows: rowset.Set{}}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.parts = append(d.parts, p)
	return p
}

// Delete takes row IDs, in a vector of any form. It ignores nulls.
func (p *DeleterPart) Delete(ids *column.Vector) {
	ids = ids.Flat(&p.flat)
	words := ids.Words
	if ids.Nulls != nil {
		p.ids = p.ids[:0]
		for i, id := range words {
			if !ids.Nulls[i] {
				p.ids = append(p.ids, id)
			}
		}
		words = p.ids
	}
	p.given += len(words)
	p.rows.AddIDs(words)
}

// end returns the rows that were named, and how many IDs were given.
func (d *Deleter) end() (rows rowset.Set, given int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return nil, 0, errors.New("the deleter has ended")
	}
	d.ended = true
	d.txn.deleters.Add(-1)
	for _, p := range d.parts {
		rows, given = rows.Union(p.rows), given+p.given
	}
	return rows, given, nil
}

// Given counts the IDs that the parts have taken, repeats included.
func (d *Deleter) Given() (ids int64) {
	for _, p := range d.parts {
		ids += int64(p.given)
	}
	return ids
}

// Abort forgets the rows. After Finish it does nothing.
func (d *Deleter) Abort() { _, _, _ = d.end() }

// Finish deletes the rows, waiting for any transaction that has locked one. It
// returns how many different ones there were, and whether any was named twice, here
// or to another Deleter of the statement. After an error it has deleted none.
func (d *Deleter) Finish(ctx context.Context) (rows int64, repeated bool, err error) {
	defer sqlerr.Recover(&err)
	named, given, err := d.end()
	if err != nil {
		return 0, false, err
	}
	t, id := d.txn, d.target.Table().ID
	t.mu.Lock()
	defer t.mu.Unlock()
	current, err := t.beginWrite(ctx, id)
	if err != nil {
		return 0, false, err
	}
	doomed := named
	if !d.all {
		doomed, err = d.target.WithIndexRows(ctx, named)
	}
	if err == nil {
		err = t.Locks.lockRows(ctx, d.target, lock.Rows{Deleted: doomed}, lock.Wait)
	}
	if err != nil {
		return 0, false, err
	}
	next := current.WithDeleted(current.Deleted().Union(doomed))
	set, _ := t.workspace.writes.Get(id).in(current.Epoch())
	set.deleted = set.deleted.Union(doomed)
	t.setRows(next, set)
	rows = current.Table().Contents.Rows - next.Table().Contents.Rows
	return rows, rows < int64(given), nil
}

// Lock is Finish for a statement that only keeps others from changing the rows and,
// unless both share them, from locking them.
func (d *Deleter) Lock(ctx context.Context, how catalog.RowLock) (err error) {
	defer sqlerr.Recover(&err)
	named, given, err := d.end()
	if err != nil || given == 0 && how.OnlyWaits {
		return err
	}
	t, wanted := d.txn, lock.Rows{Exclusive: named}
	policy := lock.Wait
	if how.NoWait {
		policy = lock.NoWait
	} else if how.SkipLocked {
		policy = lock.Skip
	}
	if how.Shared {
		wanted = lock.Rows{Shared: named}
	} else if how.OnlyWaits {
		wanted = lock.Rows{Watched: named}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.Locks.lock(ctx, d.target.Table().ID, lock.RowShare, lock.Wait); err != nil {
		return err
	}
	return t.Locks.lockRows(ctx, d.target, wanted, policy)
}

// NameAll names every row of the data set, without reading any.
func (d *Deleter) NameAll() {
	p := d.NewPart()
	p.given, d.all = int(d.target.Table().Contents.Rows), true
	p.rows = d.target.LiveRows()
}

// Repeated is Abort that reports whether a row was named twice.
func (d *Deleter) Repeated() bool {
	rows, given, _ := d.end()
	for _, b := range rows {
		given -= b.Count()
	}
	return given > 0
}
