package storage

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/chunk"
)

// Writer adds rows to a table, as one segment. Players write through Parts of their
// own; once they have all stopped, one goroutine calls Finish or Abort.
type Writer struct {
	// FreeKeys promises that no row that the table had when the writer began, and
	// still has, shares its primary key with a new one.
	FreeKeys bool

	txn    *Txn
	target *DataSet
	set    *groupSet
	shape  *shape
	// sharers counts the feeds that share the memory for sorting.
	sharers atomic.Int64

	mu    sync.Mutex
	parts []*Part
	ended bool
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
	if len(d.layers) > 0 {
		arrives = d.layers[len(d.layers)-1].layout
	} else if arrives.Check(d.table.Columns) != nil {
		arrives = catalog.Layout{}
	}
	return &Writer{txn: t, target: d, set: t.newGroupSet(), shape: d.rows.claiming(arrives)}, nil
}

// Part is one player's share of a Writer.
type Part struct {
	writer      *Writer
	rows, index *feed
	keys        column.Batch
	counters    []chunk.Counter
	// adopted stands in for the counters if a guest wrote the rows.
	adopted []chunk.Sketch
}

// NewPart returns a Part for one goroutine. Goroutines may call it at once.
func (w *Writer) NewPart() *Part {
	p := &Part{writer: w, rows: w.newFeed(w.shape), counters: make([]chunk.Counter, len(w.shape.types))}
	p.rows.out.counters = p.counters
	if w.target.index != nil {
		p.index = w.newFeed(w.target.index)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.parts = append(w.parts, p)
	return p
}

func (w *Writer) newFeed(s *shape) *feed {
	return &feed{out: newGroupWriter(w.set, s, int(w.sharers.Add(1)))}
}

// Begin starts a piece. Pieces may come in any order, and their numbers may have gaps.
// A table without a declared layout keeps them in the order of their numbers.
func (p *Part) Begin(piece int) {
	p.rows.out.piece = piece
	if p.index != nil {
		p.index.out.piece = piece
	}
}

// Append adds rows to the piece. They have the table's columns, in vectors of any form.
func (p *Part) Append(rows *column.Batch) error {
	w := p.writer
	if err := checkNotNull(w.target.table, rows); err != nil {
		return err
	}
	feeds := int(w.sharers.Load())
	return p.rows.out.inParts(rows, func(rows *column.Batch) error {
		if err := p.rows.add(rows, feeds); err != nil || p.index == nil {
			return err
		}
		p.keys.Rows, p.keys.Columns = rows.Rows, p.keys.Columns[:0]
		for _, col := range w.target.table.PrimaryKey {
			p.keys.Columns = append(p.keys.Columns, rows.Columns[col])
		}
		return p.index.add(&p.keys, feeds)
	})
}

// End ends the piece.
func (p *Part) End() error {
	if err := p.rows.endPiece(); err != nil || p.index == nil {
		return err
	}
	return p.index.endPiece()
}

// end reports whether the writer had not ended before.
func (w *Writer) end() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	first := !w.ended
	w.ended = true
	return first
}

// Abort deletes what was written. After Finish it does nothing.
func (w *Writer) Abort() {
	if w.end() {
		w.set.abandon()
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
			w.set.abandon()
		}
	}()
	defer sqlerr.Recover(&err)
	t := task{groupSet: w.set, ctx: ctx, workers: max(workers, 1)}
	s, err := w.segment(t)
	if s == nil {
		return 0, err
	}
	shown = true
	if err := w.addSegment(t, s); err != nil {
		return 0, err
	}
	return s.totals.rows, nil
}

// rivals returns the segments of the table as it is now that could have a new row's key.
func (w *Writer) rivals(now *DataSet) []*segment {
	segments := segmentsOf(now.layers)
	if !w.FreeKeys {
		return segments
	}
	seen := segmentsOf(w.target.layers)
	return slices.DeleteFunc(segments, func(s *segment) bool { return slices.Contains(seen, s) })
}

// segment returns nil if there are no rows.
func (w *Writer) segment(t task) (*segment, error) {
	rows, keys := w.feeds()
	var index run
	if w.target.index != nil {
		var err error
		if index, _, err = t.assemble(w.target.index, keys); err != nil {
			return nil, err
		}
	}
	groups, layout, err := t.assemble(w.shape, rows)
	if err != nil || len(groups) == 0 {
		return nil, err
	}
	return newSegment(groups, index, layout, w.sketches()), nil
}

func (w *Writer) feeds() (rows, keys []*feed) {
	for _, p := range w.parts {
		rows, keys = append(rows, p.rows), append(keys, p.index)
	}
	return rows, keys
}

func (w *Writer) sketches() []chunk.Sketch {
	sketches := make([]chunk.Sketch, len(w.shape.types))
	for _, p := range w.parts {
		for i := range sketches {
			sketches[i] = sketches[i].Union(p.counters[i].Sketch())
		}
		for i, sketch := range p.adopted {
			sketches[i] = sketches[i].Union(sketch)
		}
	}
	return sketches
}

// beginWrite locks a table for a change to its rows, and returns it as t sees it. It needs t.mu.
func (t *Txn) beginWrite(ctx context.Context, id catalog.ID) (*DataSet, error) {
	if err := t.lockDefinition(ctx, id, RowExclusive); err != nil {
		return nil, err
	}
	return t.workspace.view.dataSet(id)
}

// addSegment checks a segment's keys and adds it to the table.
func (w *Writer) addSegment(work task, s *segment) error {
	t, id := w.txn, w.target.table.ID
	t.mu.Lock()
	defer t.mu.Unlock()
	if d, ok := t.transients.Load(id); ok {
		return t.addTransient(work, d.(*DataSet), s)
	}
	d, err := t.beginWrite(work.ctx, id)
	if err != nil {
		return err
	}
	checkKeys := func(deleted rowSet) error { return d.checkKeys(work.ctx, s, w.rivals(d), deleted) }
	if err := checkKeys(d.deleted); isDuplicate(err) {
		return t.workspace.reconsider(work.ctx, t, id, err, checkKeys)
	} else if err != nil {
		return err
	}
	next, err := d.extended([]*segment{s}, nil)
	if err == nil {
		err = t.lockKeys(work.ctx, d, s)
	}
	if err != nil {
		return err
	}
	set := t.workspace.writes.Get(id)
	set.added = append(slices.Clip(set.added), s)
	t.setRows(next, set)
	if t.deleters.Load() == 0 {
		t.compactAdded(work, next, set)
	}
	return nil
}

func (t *Txn) addTransient(work task, d *DataSet, s *segment) error {
	d, err := d.extended([]*segment{s}, nil)
	if err == nil {
		d, _, err = d.foldOwn(work, 0)
	}
	if err == nil {
		t.transients.Store(d.table.ID, d)
	}
	return err
}

// foldOwn folds the small segments, if there are many, after the first frozen ones.
func (d *DataSet) foldOwn(work task, frozen int) (*DataSet, *folding, error) {
	from := d.foldFrom(frozen)
	if from == len(d.layers) {
		return d, nil, nil
	}
	f, err := d.fold(work, segmentsOf(d.layers[from:]), tolerableWear)
	if err == nil {
		d, err = d.folded(f)
	}
	return d, f, err
}

// compactAdded joins the segments that a write set has added to d, if they are many. The committed
// ones may be others by the time of the commit, so it leaves those. If it fails, nothing changes.
func (t *Txn) compactAdded(work task, d *DataSet, set writeSet) {
	committed := len(d.layers) - len(set.added)
	work.groupSet = t.newGroupSet()
	d, f, err := d.foldOwn(work, committed)
	if err != nil || f == nil {
		return
	}
	if t.locksKeys(d.table) {
		// A segment that has lost rows stays locked, since a savepoint may bring them back.
		intact := slices.DeleteFunc(slices.Clone(f.old), func(s *segment) bool { return set.deleted.countIn(s.groups) > 0 })
		t.owner.ReplaceKeys(d.table.ID, intact, f.next)
	}
	set.added = segmentsOf(d.layers[committed:])
	set.deleted, _ = f.moves.apply(set.deleted)
	t.setRows(d, set)
}
