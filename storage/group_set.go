package storage

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

const (
	// minIngestedBytes is the size from which a row group is a file of its own.
	minIngestedBytes = 64 << 10
	// maxSyncs bounds the files that a write has open while they are synced, or uploaded.
	maxSyncs = 16
)

// groupSet stores new row groups and owns them until they are committed or deleted.
type groupSet struct {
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

func newGroupSet(store *Store) *groupSet { return &groupSet{store: store, owned: map[*RowGroup]bool{}} }

// put stores a group's values, and completes its record. The group can be read
// after settle.
func (w *groupSet) put(g *RowGroup, values [][]byte) error {
	r := &g.record
	r.ID = w.store.lastGroup.Add(1)
	if remote := w.store.remote; remote != nil && (r.suitsBucket() || remote.keeper == nil) {
		data := remote.place(g, values)
		w.own(g)
		return ioError(w.await(g, func() error { return remote.bucket.Put(context.Background(), r.Object.Key, data) }))
	}
	d := w.store.targets[r.ID%uint64(len(w.store.targets))]
	r.Disk, r.Ingested = d.number, r.Bytes >= minIngestedBytes
	if err := d.checkSpace(r.Bytes); err != nil {
		return err
	}
	w.own(g)
	if r.Ingested {
		return ioError(w.stage(g, values))
	}
	return d.write(pebble.NoSync, func(b *pebble.Batch) (err error) {
		for i, value := range values {
			err = errors.Join(err, b.Set(g.key(i), value, nil))
		}
		return err
	})
}

func (w *groupSet) own(g *RowGroup) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.owned[g] = true
}

// stage writes a group's file.
func (w *groupSet) stage(g *RowGroup, values [][]byte) error {
	f, err := g.disk().stage(g.record.ID, values)
	if err != nil {
		return err
	}
	return w.await(g, func() error { return errors.Join(f.Sync(), f.Close()) })
}

// await makes a group durable in the background, while encoding goes on.
func (w *groupSet) await(g *RowGroup, makeDurable func() error) error {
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

// settle hands the staged files to Pebble. No put may be under way.
func (w *groupSet) settle() error {
	paths := map[*disk][]string{}
	for _, f := range w.staged {
		if err := f.synced(); err != nil {
			return ioError(err)
		}
		if f.group.record.Ingested {
			d := f.group.disk()
			paths[d] = append(paths[d], d.stagingPath(f.group.record.ID))
		}
	}
	for d, files := range paths {
		if err := d.ingest(files); err != nil {
			return err
		}
	}
	w.staged = nil
	return nil
}

// discard deletes those of the groups that w owns, which no snapshot has seen.
func (w *groupSet) discard(groups []*RowGroup) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var dead []*RowGroup
	for _, g := range groups {
		if w.owned[g] {
			delete(w.owned, g)
			dead = append(dead, g)
		}
	}
	w.store.reaper.add(dead)
}

// disown leaves the groups to the catalog.
func (w *groupSet) disown(groups map[uint64]*RowGroup) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.owned, func(g *RowGroup, _ bool) bool { return groups[g.record.ID] != nil })
}

// abandon deletes all that w still owns.
func (w *groupSet) abandon() {
	w.mu.Lock()
	staged, owned := w.staged, slices.Collect(maps.Keys(w.owned))
	w.staged = nil
	w.mu.Unlock()
	for _, f := range staged {
		_ = f.synced() // only to have the file closed
		if !f.group.record.Ingested {
			continue
		}
		d := f.group.disk()
		if err := d.files.Remove(d.stagingPath(f.group.record.ID)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			slog.Warn("could not remove a staged file; the next start will", "error", err)
		}
	}
	w.discard(owned)
}
