package txn

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/internal/background"
	"github.com/tutti-sql/tutti/storage/segment"
)

const (
	// After a compaction the compactor rests this many times as long as it worked.
	restFactor = 2
	// A table is quiet once it has not been written for this many pauses.
	quietPauses = 8
)

// errOvertaken ends a compaction whose segments a transaction has replaced.
var errOvertaken = errors.New("the segments are gone")

// compactor keeps tables in order, in few segments, and free of deleted rows.
//
// A minor compaction joins a table's small last segments. The writer that made them too many runs
// it, just after its commit. A major compaction may rewrite a whole table. It runs in the
// background or for VACUUM, one at a time. Package segment picks the segments and merges them.
//
// The invariant is that a compaction changes where rows are, but never which rows there are. So it
// takes no locks, and makes no transaction fail:
//
//   - It reads a snapshot, and marks its segments as busy so that no other compaction takes them.
//   - It commits by swapping those segments in the latest version of the table. Segments that were
//     added meanwhile stay after them. If a TRUNCATE or ALTER has replaced them, it gives up.
//   - It records where each row went, and ends the table's row-ID epoch. Deletes and row locks that
//     were made before or during the compaction follow those moves.
type compactor struct {
	// turn is held during a compaction that may use the memory of a load.
	turn chan struct{}
	stop func()

	mu sync.Mutex
	// busy has the segments that are being compacted.
	busy map[*segment.Segment]bool
	// written has the last write of each table that may need compaction.
	written map[catalog.ID]time.Time
}

// StartCompactor starts the major compactions in the background, unless the pause between them is 0.
func (s *Manager) StartCompactor() {
	c := &s.compactor
	for id := range s.current.tables.All() {
		c.written[id] = time.Now()
	}
	if s.config.CompactionPause == 0 {
		return
	}
	c.stop = background.Start(func(ctx context.Context) {
		for pause := s.config.CompactionPause; ; {
			select {
			case <-ctx.Done():
				return
			case start := <-time.After(pause):
				s.compactWritten(ctx)
				pause = max(s.config.CompactionPause, restFactor*time.Since(start))
			}
		}
	})
}

// compactWritten compacts the tables that need it.
func (s *Manager) compactWritten(ctx context.Context) {
	c, quiet := &s.compactor, map[catalog.ID]bool{}
	c.mu.Lock()
	for id, at := range c.written {
		quiet[id] = time.Since(at) > quietPauses*s.config.CompactionPause
		if quiet[id] {
			delete(c.written, id)
		}
	}
	c.mu.Unlock()
	for id, quiet := range quiet {
		err := s.compactFully(ctx, id, 1, segment.TolerableDeleted, func(d *segment.DataSet) int {
			return d.PickMajor(quiet, segment.TolerableDeleted)
		})
		if err != nil && ctx.Err() == nil {
			slog.Warn("could not compact a table", "table", id, "error", err)
		}
	}
}

// Vacuum makes a table one sorted segment without deleted rows, using up to workers goroutines.
func (s *Manager) Vacuum(ctx context.Context, id catalog.ID, workers int) error {
	return s.compactFully(ctx, id, workers, 0, func(d *segment.DataSet) int { return d.PickMajor(true, 0) })
}

// Vacuum is the store's. It is no part of the transaction, which does not see its effect.
func (t *Txn) Vacuum(ctx context.Context, id catalog.ID, workers int) error {
	return t.store.Vacuum(ctx, id, workers)
}

// compactFully compacts a table's segments from the one that choose returns, in as many passes as
// memory demands.
func (s *Manager) compactFully(
	ctx context.Context, id catalog.ID, workers int, maxDeleted float64, choose func(*segment.DataSet) int,
) error {
	select {
	case s.compactor.turn <- struct{}{}:
		defer func() { <-s.compactor.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for {
		if d := s.latestRows(id); d == nil || choose(d) == d.SegmentCount() {
			return nil
		}
		release, err := s.config.ReserveLoad(ctx)
		if err != nil {
			return err
		}
		done, err := s.compactTable(ctx, id, workers, maxDeleted, func(d *segment.DataSet, frozen int) int {
			if frozen > 0 {
				return -1
			}
			return choose(d)
		})
		release()
		if done || err != nil {
			return err
		}
		time.Sleep(time.Millisecond) // a write may be compacting the last segments
	}
}

// afterWrite compacts a table's small segments, if it has many.
func (s *Manager) afterWrite(d *segment.DataSet) {
	c, id := &s.compactor, d.Table().ID
	c.mu.Lock()
	c.written[id] = time.Now()
	c.mu.Unlock()
	if d.PickMinor(0) == d.SegmentCount() {
		return
	}
	_, err := s.compactTable(context.Background(), id, 1, segment.TolerableDeleted, (*segment.DataSet).PickMinor)
	if err != nil && !errors.Is(err, disk.ErrClosed) {
		slog.Warn("could not compact a table's segments", "table", id, "error", err)
	}
}

// compactTable compacts the segments from the one that choose returns, which is told how many
// are frozen by other compactions and may return -1 for "not now". It reports whether it
// left nothing to do.
func (s *Manager) compactTable(
	ctx context.Context, id catalog.ID, workers int, maxDeleted float64,
	choose func(d *segment.DataSet, frozen int) int,
) (done bool, err error) {
	defer sqlerr.Recover(&err)
	c := &s.compactor
	// The snapshot is taken under the lock, so that it lacks no compaction that has ended.
	c.mu.Lock()
	t := s.Begin()
	defer t.Rollback()
	d := t.workspace.base.tables.Get(id)
	segments, ok := c.reserve(d, choose)
	c.mu.Unlock()
	if len(segments) == 0 {
		return ok, nil
	}
	defer c.unreserve(segments)
	f, err := d.Compact(ctx, t.newGroupSet(), workers, segments, maxDeleted)
	if err == nil {
		err = t.commitCompaction(id, f)
	}
	if errors.Is(err, errOvertaken) {
		return false, nil
	}
	return err == nil && len(f.Old) == len(segments), err
}

func (c *compactor) reserve(
	d *segment.DataSet, choose func(d *segment.DataSet, frozen int) int,
) (_ []*segment.Segment, ok bool) {
	if d == nil {
		return nil, true
	}
	all := d.Segments()
	frozen := len(all)
	for frozen > 0 && !c.busy[all[frozen-1]] {
		frozen--
	}
	from := choose(d, frozen)
	if from < 0 {
		return nil, false
	}
	segments := all[from:]
	for _, s := range segments {
		c.busy[s] = true
	}
	return segments, true
}

func (c *compactor) unreserve(segments []*segment.Segment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range segments {
		delete(c.busy, s)
	}
}

// commitCompaction puts a compaction's result into the latest version of its table.
func (t *Txn) commitCompaction(id catalog.ID, f *segment.Compaction) error {
	var link func()
	_, err := t.publish(func(head *snapshot) (w workspace, err error) {
		d := head.tables.Get(id)
		if d != nil {
			d, link, err = d.NextEpoch(f)
		}
		if d == nil {
			return w, cmp.Or(err, errOvertaken)
		}
		return workspace{base: head, view: head.with(d)}, nil
	}, func() { link() })
	return err
}
