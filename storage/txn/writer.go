package txn

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/rowset"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Writer adds rows to a table, as one segment. Players write through Parts of their
// own; once they have all stopped, one goroutine calls Finish or Abort.
type Writer struct {
	// FreeKeys promises that no row that the table had when the writer began, and
	// still has, shares its primary key with a new one.
	FreeKeys bool

	txn     *Txn
	target  *segment.DataSet
	set     *segment.GroupSet
	builder *segment.Builder
	ended   atomic.Bool
}

// NewWriter starts to add rows to a table. arrives is the layout that they are
// thought to have: a table without a declared one records it, if they do (R11).
func (t *Txn) NewWriter(id catalog.ID, arrives catalog.Layout) (*Writer, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return nil, errTxnEnded
	}
	d, err := t.DataSet(id)
	if err != nil {
		return nil, err
	}
	set := t.newGroupSet()
	return &Writer{txn: t, target: d, set: set, builder: d.NewBuilder(set, arrives)}, nil
}

// NewPart returns a Part for one goroutine. Goroutines may call it at once.
func (w *Writer) NewPart() *segment.Part { return w.builder.NewPart() }

// end reports whether the writer had not ended before.
func (w *Writer) end() bool { return !w.ended.Swap(true) }

// Abort deletes what was written. After Finish it does nothing.
func (w *Writer) Abort() {
	if w.end() {
		w.set.Abandon()
	}
}

// Finish puts the rows in order, enforces the primary key and adds them to the
// transaction, using up to workers goroutines. After an error it has added none.
func (w *Writer) Finish(ctx context.Context, workers int) (rows int64, err error) {
	if !w.end() {
		return 0, errors.New("the writer has ended")
	}
	shown := false // other transactions may be reading the keys
	defer func() {
		if err != nil && !shown {
			w.set.Abandon()
		}
	}()
	defer sqlerr.Recover(&err)
	s, err := w.builder.Build(ctx, workers)
	if s == nil {
		return 0, err
	}
	shown = true
	if err := w.addSegment(ctx, s, workers); err != nil {
		return 0, err
	}
	return s.Rows(), nil
}

// rivals returns the segments of the table as it is now that could have a new row's key.
func (w *Writer) rivals(now *segment.DataSet) []*segment.Segment {
	segments := now.Segments()
	if !w.FreeKeys {
		return segments
	}
	seen := w.target.Segments()
	return slices.DeleteFunc(segments, func(s *segment.Segment) bool { return slices.Contains(seen, s) })
}

// beginWrite locks a table for a change to its rows, and returns it as t sees it. It needs t.mu.
func (t *Txn) beginWrite(ctx context.Context, id catalog.ID) (*segment.DataSet, error) {
	if err := t.Locks.lockDefinition(ctx, id, lock.RowExclusive); err != nil {
		return nil, err
	}
	return t.workspace.view.dataSet(id)
}

// addSegment checks a segment's keys and adds it to the table.
func (w *Writer) addSegment(ctx context.Context, s *segment.Segment, workers int) error {
	t, id := w.txn, w.target.Table().ID
	t.mu.Lock()
	defer t.mu.Unlock()
	if d, ok := t.transients.Load(id); ok {
		return w.addTransient(ctx, d.(*segment.DataSet), s, workers)
	}
	d, err := t.beginWrite(ctx, id)
	if err != nil {
		return err
	}
	checkKeys := func(deleted rowset.Set) error { return d.CheckKeys(ctx, s, w.rivals(d), deleted) }
	if err := checkKeys(d.Deleted()); isDuplicate(err) {
		return t.workspace.reconsider(ctx, t, id, err, checkKeys)
	} else if err != nil {
		return err
	}
	next, err := d.Extended([]*segment.Segment{s}, nil)
	if err == nil {
		err = t.Locks.lockKeys(ctx, d, s)
	}
	if err != nil {
		return err
	}
	set := t.workspace.writes.Get(id)
	set.added = append(slices.Clip(set.added), s)
	t.setRows(next, set)
	if t.deleters.Load() == 0 {
		t.compactAdded(ctx, next, set, workers)
	}
	return nil
}

func (w *Writer) addTransient(ctx context.Context, d *segment.DataSet, s *segment.Segment, workers int) error {
	d, err := d.Extended([]*segment.Segment{s}, nil)
	if err == nil {
		d, _, err = d.CompactOwn(ctx, w.set, workers, 0)
	}
	if err == nil {
		w.txn.transients.Store(d.Table().ID, d)
	}
	return err
}

// compactAdded joins the segments that a write set has added to d, if they are many. The committed
// ones may be others by the time of the commit, so it leaves those. If it fails, nothing changes.
func (t *Txn) compactAdded(ctx context.Context, d *segment.DataSet, set writeSet, workers int) {
	committed := d.SegmentCount() - len(set.added)
	if d.PickMinor(committed) == d.SegmentCount() {
		return
	}
	d, f, err := d.CompactOwn(ctx, t.newGroupSet(), workers, committed)
	if err != nil || f == nil {
		return
	}
	if t.Locks.locksKeys(d.Table()) {
		// A segment that has lost rows stays locked, since a savepoint may bring them back.
		intact := slices.DeleteFunc(slices.Clone(f.Old), func(s *segment.Segment) bool { return s.HasAny(set.deleted) })
		t.owner.ReplaceKeys(d.Table().ID, intact, f.Next)
	}
	set.added = d.Segments()[committed:]
	set.deleted, _ = f.Moves.Apply(set.deleted)
	t.setRows(d, set)
}
