package storage

import (
	"errors"
	"slices"

	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/catalog/record"
	"github.com/tutti-sql/tutti/storage/keys"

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
		set.abandon()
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
	}
	return next, err
}

// outcome returns what committing the workspace on top of head would make.
func (w workspace) outcome(store *Store, head *snapshot) (*snapshot, error) {
	next, err := w.rebase(store, head)
	return next.view, err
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
	for _, d := range immutable.Diff(old.tables, next.tables) {
		changes = append(changes, tableChange{d.Key, d.Old, d.New, sharedLayers(d.Old, d.New)})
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
	added := c.changed(c.next)
	for i, l := range added {
		b.set(keys.Segment(c.id, c.shared+i), recordOf(l))
	}
	for i := len(added); i < len(c.changed(c.old)); i++ {
		b.delete(keys.Segment(c.id, c.shared+i))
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
	for _, w := range t.stored {
		w.disown(kept)
	}
	synced, err = s.startRecords(func(b *recordBatch) {
		writeDefinitions(b, old, next)
		for _, c := range changes {
			c.write(b)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	s.head = next
	s.retire(next.version, removed, kept, t.replaced)
	entered()
	return next, synced, nil
}

// syncLogs makes small row groups durable. Those on disk 0 share the catalog's log.
// For groups in the bucket it makes sure that the bucket is still this store's.
func (t *Txn) syncLogs() error {
	var disks []*disk
	inBucket := false
	for _, w := range t.stored {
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
	for _, c := range next.definitions.Changes(old.definitions) {
		if c.New == nil {
			b.delete(keys.Definition(c.ID))
			continue
		}
		value, err := record.Encode(next.definitions, c.ID)
		b.err = errors.Join(b.err, err)
		b.setEncoded(keys.Definition(c.ID), value)
	}
	for _, d := range immutable.Diff(old.meta, next.meta) {
		if d.New == "" {
			b.delete(keys.Meta(d.Key))
		} else {
			b.set(keys.Meta(d.Key), []byte(d.New))
		}
	}
}
