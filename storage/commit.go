package storage

import (
	"context"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Rollback ends the transaction and undoes its changes. After Commit it does nothing.
func (t *Txn) Rollback() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.end()
	}
}

// end deletes the row groups that the transaction wrote and still owns.
func (t *Txn) end() {
	t.ended = true
	for _, b := range t.writes {
		b.abandon()
	}
	t.store.release(t.base.version)
}

// Commit ends the transaction, and makes all its changes durable or, with an error, none.
func (t *Txn) Commit() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return errTxnEnded
	}
	defer t.end()
	if len(t.changes) == 0 && len(t.added) == 0 {
		return nil
	}
	s := t.store
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	defer sqlerr.Recover(&err)
	next, err := t.rebase(s.current)
	if err != nil {
		return err
	}
	return t.publish(s.current, next)
}

// rebase returns latest with the transaction's changes.
func (t *Txn) rebase(latest *snapshot) (*snapshot, error) {
	next := latest.clone()
	next.version++
	for id := range t.added {
		if was, is := t.base.tables[id], latest.tables[id]; was != nil && is != nil && was.revision != is.revision {
			return nil, errConcurrentUpdate
		}
	}
	for _, c := range t.changes {
		if err := c(next); err != nil {
			return nil, err
		}
	}
	w := task{writeSet: t.newWriteSet(), ctx: context.Background(), workers: 1}
	for _, id := range slices.Sorted(maps.Keys(t.added)) {
		d := next.tables[id]
		if d == nil {
			return nil, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, t.TableByID(id).Name.Name)
		}
		unseen := d.layers[sharedLayers(t.base.tables[id], d):]
		var err error
		if next.tables[id], err = d.add(w, t.added[id], unseen, 0); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// sharedLayers returns how many leading layers two versions of a table have in
// common. Either version may be nil.
func sharedLayers(a, b *DataSet) (n int) {
	if a == nil || b == nil {
		return 0
	}
	for n < min(len(a.layers), len(b.layers)) && a.layers[n] == b.layers[n] {
		n++
	}
	return n
}

// tableChange is how one table differs between two snapshots.
type tableChange struct {
	id        catalog.ID
	old, next *DataSet // nil if there is no such table
	shared    int
}

func tableChanges(old, next *snapshot) (changes []tableChange) {
	for id, d := range old.tables {
		if next.tables[id] == nil {
			changes = append(changes, tableChange{id: id, old: d})
		}
	}
	for id, d := range next.tables {
		if was := old.tables[id]; was != d {
			changes = append(changes, tableChange{id, was, d, sharedLayers(was, d)})
		}
	}
	return changes
}

// changed returns the layers that only d, one of the two versions, has.
func (c tableChange) changed(d *DataSet) []*layer {
	if d == nil {
		return nil
	}
	return d.layers[c.shared:]
}

func (c tableChange) write(b *recordBatch) {
	if c.next == nil {
		b.delete(idKey(prefixTable, c.id))
	} else if c.old == nil || c.old.rows != c.next.rows {
		b.set(idKey(prefixTable, c.id), c.next.definition())
	}
	added := c.changed(c.next)
	for i, l := range added {
		b.set(segmentKey(c.id, c.shared+i), recordOf(l))
	}
	for i := len(added); i < len(c.changed(c.old)); i++ {
		b.delete(segmentKey(c.id, c.shared+i))
	}
}

// publish makes next durable, and then current.
func (t *Txn) publish(old, next *snapshot) error {
	s, changes := t.store, tableChanges(old, next)
	var removed []*RowGroup
	// A group that was given other columns is another value with the same ID.
	kept := map[uint64]*RowGroup{}
	for _, c := range changes {
		removed = append(removed, groupsIn(c.changed(c.old))...)
		for _, g := range groupsIn(c.changed(c.next)) {
			kept[g.record.ID] = g
		}
	}
	if err := syncLogs(kept); err != nil {
		return err
	}
	// A write that fails may still have reached the disk, so from here on only
	// the next start can tell whether these groups are dead.
	for _, w := range t.writes {
		w.disown(kept)
	}
	if err := s.writeRecords(func(b *recordBatch) { writeChanges(b, old, next, changes) }); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = next
	if removed = slices.DeleteFunc(removed, func(g *RowGroup) bool { return kept[g.record.ID] != nil }); len(removed) > 0 {
		s.retired = append(s.retired, retirement{next.version, removed})
	}
	return nil
}

// syncLogs makes small row groups durable. Those on disk 0 share the catalog's log.
func syncLogs(groups map[uint64]*RowGroup) error {
	synced := map[int]bool{0: true}
	for _, g := range groups {
		if !g.record.Ingested && !synced[g.record.Disk] {
			synced[g.record.Disk] = true
			if err := g.disk().sync(); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeChanges(b *recordBatch, old, next *snapshot, tables []tableChange) {
	setChanged(b, old.schemas, next.schemas, func(name string) []byte { return nameKey(prefixSchema, name) }, equal)
	setChanged(b, old.views, next.views, func(id catalog.ID) []byte { return idKey(prefixView, id) }, equal)
	setChanged(b, old.sequences, next.sequences, func(id catalog.ID) []byte { return idKey(prefixSequence, id) }, equal)
	setChanged(b, old.about, next.about, func(id catalog.ID) []byte { return idKey(prefixAbout, id) }, equal)
	setChanged(b, old.meta, next.meta, func(key string) []byte { return nameKey(prefixMeta, key) }, slices.Equal)
	for _, c := range tables {
		c.write(b)
	}
}

func equal[T comparable](a, b T) bool { return a == b }
