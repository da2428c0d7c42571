package storage

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Deleter deletes rows of a table, or only locks them. Players name the rows through
// parts of their own; once they have all stopped, one goroutine calls Finish, Lock or Abort.
//
// A statement makes its Deleters before it finishes any Writer, and finishes them
// first, so that it may add the keys that it deletes.
type Deleter struct {
	txn    *Txn
	target *DataSet

	mu    sync.Mutex
	parts []*DeleterPart
	ended bool
	// all says that the parts name every row, and every entry of the indexes too.
	all bool
}

// DeleterPart is one player's share of a Deleter.
type DeleterPart struct {
	rows  rowSet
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
	p := &DeleterPart{rows: rowSet{}}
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
	p.rows.addIDs(words)
}

// end returns the rows that were named, and how many IDs were given.
func (d *Deleter) end() (rows rowSet, given int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return nil, 0, errors.New("the deleter has ended")
	}
	d.ended = true
	d.txn.deleters.Add(-1)
	for _, p := range d.parts {
		rows, given = rows.union(p.rows), given+p.given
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
	t, id := d.txn, d.target.table.ID
	t.mu.Lock()
	defer t.mu.Unlock()
	current, err := t.beginWrite(ctx, id)
	if err != nil {
		return 0, false, err
	}
	doomed := named
	if !d.all {
		doomed, err = d.target.withIndexRows(ctx, named)
	}
	if err == nil {
		err = t.lockRows(ctx, d.target, RowLocks{Deleted: doomed}, Wait)
	}
	if err != nil {
		return 0, false, err
	}
	next := current.withDeleted(current.deleted.union(doomed))
	set, _ := t.workspace.writes.Get(id).in(current.Epoch())
	set.deleted = set.deleted.union(doomed)
	t.setRows(next, set)
	rows = current.table.Contents.Rows - next.table.Contents.Rows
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
	t, wanted := d.txn, RowLocks{Exclusive: named}
	policy := Wait
	if how.NoWait {
		policy = NoWait
	} else if how.SkipLocked {
		policy = Skip
	}
	if how.Shared {
		wanted = RowLocks{Shared: named}
	} else if how.OnlyWaits {
		wanted = RowLocks{Watched: named}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.lock(ctx, d.target.table.ID, RowShare, Wait); err != nil {
		return err
	}
	return t.lockRows(ctx, d.target, wanted, policy)
}

// withIndexRows adds to some rows their entries in the segments' indexes.
func (d *DataSet) withIndexRows(ctx context.Context, rows rowSet) (rowSet, error) {
	if d.index == nil {
		return rows, nil
	}
	entries := rowSet{}
	for _, l := range d.layers {
		index := pieceOf(l.segment.index)
		for _, g := range l.segment.groups {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			if err := d.findEntries(g, rows[g.record.ID].list(), index, entries); err != nil {
				return nil, err
			}
		}
	}
	return rows.union(entries), nil
}

func (d *DataSet) findEntries(g *RowGroup, rows []int32, index Piece, entries rowSet) error {
	if len(rows) == 0 {
		return nil
	}
	keys := column.NewBatch(d.index.keyTypes)
	for i, col := range d.table.PrimaryKey {
		c, err := g.Chunk(col)
		if err != nil {
			return err
		}
		c.ReadRows(0, rows, keys.Columns[i])
	}
	keys.Rows = len(rows)
	stored, ids := d.index.keyReader(), make([]int64, len(rows))
	for row := range rows {
		at, err := index.search(stored.reaches(keys, row, 0))
		if err != nil {
			return err
		}
		ids[row] = index[at.extent].Group.FirstID() + int64(at.row)
	}
	slices.Sort(ids)
	entries.addIDs(ids)
	return nil
}

// NameAll names every row of the data set, without reading any.
func (d *Deleter) NameAll() {
	p := d.NewPart()
	p.given, d.all = int(d.target.table.Contents.Rows), true
	for _, l := range d.target.layers {
		for _, g := range slices.Concat(l.segment.groups, l.segment.index) {
			if live := d.target.deleted[g.record.ID].complement(g.Rows()); live.count > 0 {
				p.rows[g.record.ID] = live
			}
		}
	}
}

// Repeated is Abort that reports whether a row was named twice.
func (d *Deleter) Repeated() bool {
	rows, given, _ := d.end()
	for _, b := range rows {
		given -= b.count
	}
	return given > 0
}
