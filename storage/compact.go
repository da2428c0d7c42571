package storage

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

const (
	// tolerableWear is the share of a group's rows that may be deleted before it is rewritten.
	tolerableWear = 1.0 / 8
	// A table may have this many segments before they are joined in the background.
	tolerableSegments = 3 * foldWidth
	// After a compaction the compactor rests this many times as long as it worked.
	restFactor = 2
	// A table is quiet once it has not been written for this many pauses.
	quietPauses = 8
)

// errOvertaken ends a compaction whose segments a transaction has replaced.
var errOvertaken = errors.New("the segments are gone")

// compactor keeps tables in order and free of deleted rows. Its commits change
// no row that a transaction can see, so they take no locks and conflict with none.
type compactor struct {
	// turn is held during a compaction that may use the memory of a load.
	turn chan struct{}
	stop func()

	mu sync.Mutex
	// busy has the segments that are being folded.
	busy map[*segment]bool
	// written has the last write of each table that may need compaction.
	written map[catalog.ID]time.Time
}

func (s *Store) startCompactor() {
	c := &s.compactor
	for id := range s.current.tables.All() {
		c.written[id] = time.Now()
	}
	if s.options.CompactionPause == 0 {
		return
	}
	c.stop = inBackground(func(ctx context.Context) {
		for pause := s.options.CompactionPause; ; {
			select {
			case <-ctx.Done():
				return
			case start := <-time.After(pause):
				s.compactWritten(ctx)
				pause = max(s.options.CompactionPause, restFactor*time.Since(start))
			}
		}
	})
}

// compactWritten compacts the tables that need it.
func (s *Store) compactWritten(ctx context.Context) {
	c, quiet := &s.compactor, map[catalog.ID]bool{}
	c.mu.Lock()
	for id, at := range c.written {
		if quiet[id] = time.Since(at) > quietPauses*s.options.CompactionPause; quiet[id] {
			delete(c.written, id)
		}
	}
	c.mu.Unlock()
	for id, quiet := range quiet {
		err := s.compact(ctx, id, 1, tolerableWear, func(d *DataSet) int { return d.compactFrom(quiet, tolerableWear) })
		if err != nil && ctx.Err() == nil {
			slog.Warn("could not compact a table", "table", id, "error", err)
		}
	}
}

// compactFrom returns the first of the layers that compaction should make into one, or
// else their number. While a table is being written, a few strays do not justify
// rewriting the groups that they fall in.
func (d *DataSet) compactFrom(quiet bool, wear float64) int {
	n := len(d.layers)
	if strays := d.strays(); strays > 0 && (quiet || strays > d.strayLimit()/2) || quiet && n > 1 {
		return 0
	}
	for i, l := range d.layers {
		// Small segments are soon folded anyway.
		if (quiet || l.segment.totals.rows > maxFoldRows/2) &&
			slices.ContainsFunc(l.segment.groups, func(g *RowGroup) bool { return d.deleted.wears(g, wear) }) {
			return i
		}
	}
	if n > tolerableSegments {
		return 1
	}
	return n
}

// Vacuum makes a table one sorted segment without deleted rows, using up to workers goroutines.
func (s *Store) Vacuum(ctx context.Context, id catalog.ID, workers int) error {
	return s.compact(ctx, id, workers, 0, func(d *DataSet) int { return d.compactFrom(true, 0) })
}

// Vacuum is the store's. It is no part of the transaction, which does not see its effect.
func (t *Txn) Vacuum(ctx context.Context, id catalog.ID, workers int) error {
	return t.store.Vacuum(ctx, id, workers)
}

// compact folds a table's layers from the one that choose returns, in as many passes as
// memory demands.
func (s *Store) compact(ctx context.Context, id catalog.ID, workers int, wear float64, choose func(*DataSet) int) error {
	select {
	case s.compactor.turn <- struct{}{}:
		defer func() { <-s.compactor.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for {
		if d := s.latestRows(id); d == nil || choose(d) == len(d.layers) {
			return nil
		}
		release, err := s.options.ReserveLoad(ctx)
		if err != nil {
			return err
		}
		done, err := s.foldTable(ctx, id, workers, wear, func(d *DataSet, frozen int) int {
			if frozen > 0 {
				return -1
			}
			return choose(d)
		})
		if release(); done || err != nil {
			return err
		}
		time.Sleep(time.Millisecond) // a write may be folding the last segments
	}
}

// afterWrite folds a table's small segments, if it has many.
func (s *Store) afterWrite(d *DataSet) {
	c, id := &s.compactor, d.table.ID
	c.mu.Lock()
	c.written[id] = time.Now()
	c.mu.Unlock()
	if d.foldFrom(0) == len(d.layers) {
		return
	}
	if _, err := s.foldTable(context.Background(), id, 1, tolerableWear, (*DataSet).foldFrom); err != nil && !errors.Is(err, errClosed) {
		slog.Warn("could not fold a table's segments", "table", id, "error", err)
	}
}

// foldTable folds the layers from the one that choose returns, which is told how many
// are frozen by other folds and may return -1 for "not now". It reports whether it
// left nothing to do.
func (s *Store) foldTable(ctx context.Context, id catalog.ID, workers int, wear float64, choose func(d *DataSet, frozen int) int) (done bool, err error) {
	defer sqlerr.Recover(&err)
	c := &s.compactor
	// The snapshot is taken under the lock, so that it lacks no fold that has ended.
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
	f, err := d.fold(task{groupSet: t.newGroupSet(), ctx: ctx, workers: max(workers, 1)}, segments, wear)
	if err == nil {
		err = t.commitFolding(id, f)
	}
	if errors.Is(err, errOvertaken) {
		return false, nil
	}
	return err == nil && len(f.old) == len(segments), err
}

func (c *compactor) reserve(d *DataSet, choose func(d *DataSet, frozen int) int) (_ []*segment, ok bool) {
	if d == nil {
		return nil, true
	}
	frozen := len(d.layers)
	for frozen > 0 && !c.busy[d.layers[frozen-1].segment] {
		frozen--
	}
	from := choose(d, frozen)
	if from < 0 {
		return nil, false
	}
	segments := segmentsOf(d.layers[from:])
	for _, s := range segments {
		c.busy[s] = true
	}
	return segments, true
}

func (c *compactor) unreserve(segments []*segment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range segments {
		delete(c.busy, s)
	}
}

// commitFolding puts a folding into the latest version of its table. Rows that were
// deleted in the meantime are deleted in their new places.
func (t *Txn) commitFolding(id catalog.ID, f *folding) error {
	var was, is *DataSet
	_, err := t.publish(func(head *snapshot) (_ *snapshot, err error) {
		if was = head.tables.Get(id); was == nil {
			return nil, errOvertaken
		}
		if is, err = was.folded(f); is == nil {
			return nil, cmp.Or(err, errOvertaken)
		}
		is.era = new(era)
		return head.with(is), nil
	}, func() { was.era.end(f.moves, is.era) })
	return err
}
