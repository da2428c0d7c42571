package storage

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// retirement is row groups that only snapshots before a version can see.
type retirement struct {
	version uint64
	groups  []*RowGroup
}

// retire notes that a version has none of the removed groups but the kept ones. With
// revives, some of those may be groups that a compaction retired while a transaction
// was giving their table a new definition.
func (s *Store) retire(version uint64, removed []*RowGroup, kept map[uint64]*RowGroup, revives bool) {
	isKept := func(g *RowGroup) bool { return kept[g.record.ID] != nil }
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; revives && len(kept) > 0 && i < len(s.retired); i++ {
		s.retired[i].groups = slices.DeleteFunc(s.retired[i].groups, isKept)
	}
	if removed = slices.DeleteFunc(removed, isKept); len(removed) > 0 {
		s.retired = append(s.retired, retirement{version, removed})
	}
}

// release ends a transaction's hold on its snapshot.
func (s *Store) release(version uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.readers[version]--; s.readers[version] > 0 {
		return
	}
	delete(s.readers, version)
	oldest := s.current.version
	for v := range s.readers {
		oldest = min(oldest, v)
	}
	for len(s.retired) > 0 && s.retired[0].version <= oldest {
		s.reaper.add(s.retired[0].groups)
		s.retired[0], s.retired = retirement{}, s.retired[1:]
	}
}

// reaper deletes dead row groups in the background, so that no statement waits for that.
type reaper struct {
	mu      sync.Mutex
	idle    sync.Cond
	queue   []*RowGroup
	running bool
}

func newReaper() *reaper {
	r := new(reaper)
	r.idle.L = &r.mu
	return r
}

func (r *reaper) add(groups []*RowGroup) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = append(r.queue, groups...)
	if !r.running && len(r.queue) > 0 {
		r.running = true
		go r.run()
	}
}

func (r *reaper) run() {
	for groups := r.take(); len(groups) > 0; groups = r.take() {
		if err := deleteGroups(groups); err != nil && !errors.Is(err, errClosed) {
			slog.Warn("could not delete unused chunks; the next start will", "error", err)
		}
	}
}

func (r *reaper) take() (groups []*RowGroup) {
	r.mu.Lock()
	defer r.mu.Unlock()
	groups, r.queue = r.queue, nil
	if len(groups) == 0 {
		r.running = false
		r.idle.Broadcast()
	}
	return groups
}

func (r *reaper) wait() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.running {
		r.idle.Wait()
	}
}

func deleteGroups(groups []*RowGroup) (err error) {
	defer sqlerr.Recover(&err)
	var objects []string
	var stored []*RowGroup
	for _, g := range groups {
		if g.store.cache.forget(g); g.record.Object != nil {
			objects = append(objects, g.record.Object.Key)
		} else {
			stored = append(stored, g)
		}
	}
	if len(objects) > 0 {
		err = groups[0].store.remote.remove(objects)
	}
	if len(stored) > 0 {
		err = errors.Join(err, deleteFromDisks(stored))
	}
	return err
}

func deleteFromDisks(groups []*RowGroup) (err error) {
	slices.SortFunc(groups, func(a, b *RowGroup) int { return cmp.Compare(a.record.ID, b.record.ID) })
	keys, filesOn := map[*disk][][]byte{}, map[*disk]bool{}
	first := groups[0].record.ID
	for i, g := range groups {
		if g.record.Ingested {
			filesOn[g.disk()] = true
		} else {
			for value := range g.valueCount() {
				keys[g.disk()] = append(keys[g.disk()], g.key(value))
			}
		}
		// The files of a stretch of consecutive numbers go in one step.
		if end := g.record.ID + 1; i+1 == len(groups) || groups[i+1].record.ID != end {
			for d := range filesOn {
				err = errors.Join(err, d.excise(first, end))
			}
			clear(filesOn)
			first = groups[min(i+1, len(groups)-1)].record.ID
		}
	}
	for d, dead := range keys {
		err = errors.Join(err, d.deleteKeys(pebble.NoSync, dead))
	}
	return err
}
