package segment

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/disk"
)

// cleaner deletes dead row groups in the background, so that no statement waits for that.
type cleaner struct {
	mu      sync.Mutex
	idle    sync.Cond
	queue   []*RowGroup
	running bool
}

func newCleaner() *cleaner {
	r := new(cleaner)
	r.idle.L = &r.mu
	return r
}

func (r *cleaner) add(groups []*RowGroup) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = append(r.queue, groups...)
	if !r.running && len(r.queue) > 0 {
		r.running = true
		go r.run()
	}
}

func (r *cleaner) run() {
	for groups := r.take(); len(groups) > 0; groups = r.take() {
		if err := deleteGroups(groups); err != nil && !errors.Is(err, disk.ErrClosed) {
			slog.Warn("could not delete unused chunks; the next start will", "error", err)
		}
	}
}

func (r *cleaner) take() (groups []*RowGroup) {
	r.mu.Lock()
	defer r.mu.Unlock()
	groups, r.queue = r.queue, nil
	if len(groups) == 0 {
		r.running = false
		r.idle.Broadcast()
	}
	return groups
}

func (r *cleaner) wait() {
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
		g.store.cache.forget(g)
		if g.record.Object != nil {
			objects = append(objects, g.record.Object.Key)
		} else {
			stored = append(stored, g)
		}
	}
	if len(objects) > 0 {
		err = groups[0].store.Remote.Remove(objects)
	}
	if len(stored) > 0 {
		err = errors.Join(err, deleteFromDisks(stored))
	}
	return err
}

func deleteFromDisks(groups []*RowGroup) (err error) {
	slices.SortFunc(groups, func(a, b *RowGroup) int { return cmp.Compare(a.record.ID, b.record.ID) })
	logged, filesOn := map[*disk.Disk][][]byte{}, map[*disk.Disk]bool{}
	first := groups[0].record.ID
	for i, g := range groups {
		if g.record.Ingested {
			filesOn[g.disk()] = true
		} else {
			for value := range g.valueCount() {
				logged[g.disk()] = append(logged[g.disk()], g.key(value))
			}
		}
		// The files of a stretch of consecutive numbers go in one step.
		if end := g.record.ID + 1; i+1 == len(groups) || groups[i+1].record.ID != end {
			for d := range filesOn {
				err = errors.Join(err, d.Excise(first, end))
			}
			clear(filesOn)
			first = groups[min(i+1, len(groups)-1)].record.ID
		}
	}
	for d, dead := range logged {
		err = errors.Join(err, d.Write(deleting(dead)))
	}
	return err
}
