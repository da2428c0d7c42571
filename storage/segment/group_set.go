package segment

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/disk"
)

const (
	// minIngestedBytes is the size from which a row group is a file of its own.
	minIngestedBytes = 64 << 10
	// maxSyncs bounds the files that a write has open while they are synced, or uploaded.
	maxSyncs = 16
)

// GroupSet stores new row groups and owns them until they are committed or deleted.
type GroupSet struct {
	store *Store

	mu     sync.Mutex
	owned  map[*RowGroup]bool
	staged []stagedFile
}

// stagedFile is a row group's file that Pebble does not have yet, or an object on its way to the bucket.
type stagedFile struct {
	group *RowGroup
	// synced waits until the file is on the disk.
	synced func() error
}

// NewGroupSet returns an empty set.
func NewGroupSet(store *Store) *GroupSet {
	return &GroupSet{store: store, owned: map[*RowGroup]bool{}}
}

// put stores a group's values, and completes its record. The group can be read
// after ingestStaged.
func (w *GroupSet) put(g *RowGroup, values [][]byte) error {
	r := &g.record
	r.ID = w.store.lastGroup.Add(1)
	if remote := w.store.Remote; remote != nil && (r.suitsBucket() || remote.Keeper == nil) {
		data := g.place(values)
		w.own(g)
		return w.await(g, func() error { return remote.Upload(r.Object, data) })
	}
	d := w.store.Targets[r.ID%uint64(len(w.store.Targets))]
	r.Disk, r.Ingested = d.Number(), r.Bytes >= minIngestedBytes
	if err := d.CheckSpace(r.Bytes); err != nil {
		return err
	}
	w.own(g)
	if r.Ingested {
		return disk.Error(w.stage(g, values))
	}
	return d.Write(func(b *disk.Batch) {
		for i, value := range values {
			b.Set(g.key(i), value)
		}
	})
}

func (w *GroupSet) own(g *RowGroup) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.owned[g] = true
}

// stage writes a group's file.
func (w *GroupSet) stage(g *RowGroup, values [][]byte) error {
	f, err := g.disk().Stage(g.record.ID, values)
	if err != nil {
		return err
	}
	return w.await(g, func() error { return errors.Join(f.Sync(), f.Close()) })
}

// await makes a group durable in the background, while encoding goes on.
func (w *GroupSet) await(g *RowGroup, makeDurable func() error) error {
	synced := sync.OnceValue(func() (err error) {
		defer sqlerr.Recover(&err)
		return makeDurable()
	})
	go func() { _ = synced() }() // whoever waits gets the error
	w.mu.Lock()
	w.staged = append(w.staged, stagedFile{g, synced})
	behind := w.staged[:max(len(w.staged)-maxSyncs, 0)]
	w.mu.Unlock()
	if len(behind) > 0 {
		return behind[len(behind)-1].synced()
	}
	return nil
}

// ingestStaged hands the staged files to Pebble. No put may be under way.
func (w *GroupSet) ingestStaged() error {
	files := map[*disk.Disk][]uint64{}
	for _, f := range w.staged {
		if err := f.synced(); err != nil {
			return disk.Error(err)
		}
		if f.group.record.Ingested {
			d := f.group.disk()
			files[d] = append(files[d], f.group.record.ID)
		}
	}
	for d, groups := range files {
		if err := d.Ingest(groups...); err != nil {
			return err
		}
	}
	w.staged = nil
	return nil
}

// discard deletes those of the groups that w owns, which no snapshot has seen.
func (w *GroupSet) discard(groups []*RowGroup) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var dead []*RowGroup
	for _, g := range groups {
		if w.owned[g] {
			delete(w.owned, g)
			dead = append(dead, g)
		}
	}
	w.store.cleaner.add(dead)
}

// Disown leaves the groups to the catalog.
func (w *GroupSet) Disown(groups map[uint64]*RowGroup) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.owned, func(g *RowGroup, _ bool) bool { return groups[g.record.ID] != nil })
}

// Abandon deletes all that w still owns.
func (w *GroupSet) Abandon() {
	w.mu.Lock()
	staged, owned := w.staged, slices.Collect(maps.Keys(w.owned))
	w.staged = nil
	w.mu.Unlock()
	for _, f := range staged {
		_ = f.synced() // only to have the file closed
		if !f.group.record.Ingested {
			continue
		}
		if err := f.group.disk().RemoveStaged(f.group.record.ID); err != nil {
			slog.Warn("could not remove a staged file; the next start will", "error", err)
		}
	}
	w.discard(owned)
}

// SyncOwned comes before a commit that lists the sets' groups. It syncs the logs of the disks that
// have small ones, apart from disk 0, whose log the commit itself syncs. For groups in the
// bucket it makes sure that the bucket is still this store's.
func (s *Store) SyncOwned(sets []*GroupSet) error {
	var disks []*disk.Disk
	inBucket := false
	for _, set := range sets {
		for g := range set.owned {
			inBucket = inBucket || g.record.Object != nil
			if !g.record.Ingested && g.record.Disk != 0 && !slices.Contains(disks, g.disk()) {
				disks = append(disks, g.disk())
			}
		}
	}
	for _, d := range disks {
		if err := d.Sync(); err != nil {
			return err
		}
	}
	if inBucket {
		return s.Remote.Keeper.OutdateCopies()
	}
	return nil
}
