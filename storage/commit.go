package storage

import (
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Rollback ends the transaction and undoes its changes. After Commit it does nothing.
func (t *Txn) Rollback() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.end(0)
	}
}

// end gives up the locks and the snapshot.
func (t *Txn) end(committed uint64) {
	t.ended = true
	t.unprepare()
	if t.unlock(committed) {
		t.abandon()
	}
	t.store.release(t.base.version)
	if t.held != nil {
		t.store.release(t.held.version)
	}
}

// abandon deletes the row groups that the transaction wrote and still owns.
func (t *Txn) abandon() {
	for _, w := range t.writes {
		w.abandon()
	}
}

// Commit ends the transaction, and makes all its changes durable or, with an error, none.
func (t *Txn) Commit() error {
	next, err := t.commit()
	if next == nil {
		return err
	}
	for id, k := range t.stakes {
		if d := next.tables[id]; d != nil && (k.writes() || k.private) {
			t.store.afterWrite(d)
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
	if t.hasWritten() {
		err = untilAdmitted(func() (err error) {
			next, err = t.publish(t.admissibleOutcome, func() {})
			return err
		})
	}
	if next == nil {
		t.end(0)
	} else {
		t.end(next.version)
	}
	return next, err
}

func (t *Txn) hasWritten() bool {
	for _, k := range t.stakes {
		if k.writes() {
			return true
		}
	}
	return len(t.changes) > 0
}

// outcome returns what committing on top of head would make.
func (t *Txn) outcome(head *snapshot) (*snapshot, error) {
	next, _, err := t.rebase(head)
	for id, k := range t.stakes {
		if err == nil && k.writes() {
			next.tables[id].edits++
		}
	}
	return next, err
}

// rebase returns latest with the transaction's changes, and the stakes as they are there.
func (t *Txn) rebase(latest *snapshot) (*snapshot, map[catalog.ID]stake, error) {
	if len(t.changes) == 0 && t.stakes == nil {
		return latest, nil, nil
	}
	next, stakes := latest.with(), maps.Clone(t.stakes)
	if len(t.changes) > 0 {
		next = latest.clone()
	}
	for _, c := range t.changes {
		if err := c(next); err != nil {
			return nil, nil, err
		}
	}
	for id, k := range t.stakes {
		if !k.writes() {
			continue
		}
		d := next.tables[id]
		if d == nil {
			return nil, nil, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, t.view.Load().nameOf(id))
		}
		if was, is := t.base.tables[id], latest.tables[id]; was != nil && is != nil && was.revision != is.revision {
			return nil, nil, errConcurrentUpdate
		}
		k, complete := k.in(d.era)
		if !complete || d.deleted.meets(k.deleted) {
			return nil, nil, errConcurrentUpdate
		}
		var err error
		if next.tables[id], err = d.extended(k.added, k.deleted); err != nil {
			return nil, nil, err
		}
		stakes[id] = k
	}
	return next, stakes, nil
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
	var was, is rowSet
	if c.old != nil {
		was = c.old.deleted
	}
	if c.next != nil {
		is = c.next.deleted
	}
	b.setDeleted(c.id, was, is)
}

// publish commits what derive makes of the last commit, and returns it. Commits take turns
// only to enter the log, when entered is called, so that many can wait for one sync.
func (t *Txn) publish(derive func(head *snapshot) (*snapshot, error), entered func()) (_ *snapshot, err error) {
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
	s := t.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if next.version > s.current.version {
		s.current = next
	}
	return next, nil
}

func (t *Txn) enter(derive func(head *snapshot) (*snapshot, error), entered func()) (next *snapshot, synced func() error, err error) {
	s := t.store
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	old := s.head
	if next, err = derive(old); err != nil {
		return nil, nil, err
	}
	next.version = old.version + 1
	changes := tableChanges(old, next)
	var removed []*RowGroup
	// A group that was given other columns is another value with the same ID.
	kept := map[uint64]*RowGroup{}
	for _, c := range changes {
		removed = append(removed, groupsIn(c.changed(c.old))...)
		for _, g := range groupsIn(c.changed(c.next)) {
			kept[g.record.ID] = g
		}
	}
	// A write that fails may still have reached the disk, so from here on only
	// the next start can tell whether these groups are dead.
	for _, w := range t.writes {
		w.disown(kept)
	}
	synced, err = s.startRecords(func(b *recordBatch) {
		if len(t.changes) > 0 {
			writeDefinitions(b, old, next)
		}
		for _, c := range changes {
			c.write(b)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	s.head = next
	s.retire(next.version, removed, kept, len(t.changes) > 0)
	entered()
	return next, synced, nil
}

// syncLogs makes small row groups durable. Those on disk 0 share the catalog's log.
// For groups in the bucket it makes sure that the bucket is still this store's.
func (t *Txn) syncLogs() error {
	var disks []*disk
	inBucket := false
	for _, w := range t.writes {
		for g := range w.owned {
			inBucket = inBucket || g.record.Object != nil
			if !g.record.Ingested && g.record.Disk != 0 && !slices.Contains(disks, g.disk()) {
				disks = append(disks, g.disk())
			}
		}
	}
	for _, d := range disks {
		if err := d.sync(); err != nil {
			return err
		}
	}
	if inBucket {
		return t.store.remote.keeper.outdateCopies()
	}
	return nil
}

func writeDefinitions(b *recordBatch, old, next *snapshot) {
	setChanged(b, old.schemas, next.schemas, func(name string) []byte { return nameKey(prefixSchema, name) }, equal)
	setChanged(b, old.views, next.views, func(id catalog.ID) []byte { return idKey(prefixView, id) }, equal)
	setChanged(b, old.sequences, next.sequences, func(id catalog.ID) []byte { return idKey(prefixSequence, id) }, equal)
	setChanged(b, old.about, next.about, func(id catalog.ID) []byte { return idKey(prefixAbout, id) }, catalog.About.Equal)
	setChanged(b, old.meta, next.meta, func(key string) []byte { return nameKey(prefixMeta, key) }, slices.Equal)
}

func equal[T comparable](a, b T) bool { return a == b }
