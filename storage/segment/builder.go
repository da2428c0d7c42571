package segment

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/chunk"
)

// Builder makes one segment of new rows for a table. Players write through Parts of their own.
// Once they have all stopped, one goroutine calls Build.
type Builder struct {
	target *DataSet
	set    *GroupSet
	shape  *shape
	// sharers counts the feeds that share the memory for sorting.
	sharers atomic.Int64

	mu    sync.Mutex
	parts []*Part
}

// NewBuilder starts a segment whose row groups the set will own. arrives is the layout that the
// rows are thought to have: a table without a declared one records it, if they do (R11).
func (d *DataSet) NewBuilder(set *GroupSet, arrives catalog.Layout) *Builder {
	if len(d.layers) > 0 {
		arrives = d.layers[len(d.layers)-1].layout
	} else if arrives.Check(d.table.Columns) != nil {
		arrives = catalog.Layout{}
	}
	return &Builder{target: d, set: set, shape: d.rows.claiming(arrives)}
}

// Part is one player's share of a Builder.
type Part struct {
	builder     *Builder
	rows, index *feed
	keys        column.Batch
	counters    []chunk.Counter
	// adopted stands in for the counters if a guest wrote the rows.
	adopted []chunk.Sketch
}

// NewPart returns a Part for one goroutine. Goroutines may call it at once.
func (w *Builder) NewPart() *Part {
	p := &Part{builder: w, rows: w.newFeed(w.shape), counters: make([]chunk.Counter, len(w.shape.types))}
	p.rows.out.counters = p.counters
	if w.target.index != nil {
		p.index = w.newFeed(w.target.index)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.parts = append(w.parts, p)
	return p
}

func (w *Builder) newFeed(s *shape) *feed {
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
	w := p.builder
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

func (w *Builder) feeds() (rows, keys []*feed) {
	for _, p := range w.parts {
		rows, keys = append(rows, p.rows), append(keys, p.index)
	}
	return rows, keys
}

func (w *Builder) sketches() []chunk.Sketch {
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

// Build puts the rows in order, using up to workers goroutines, and fails if two have the same
// primary key. It returns nil if there are no rows.
func (w *Builder) Build(ctx context.Context, workers int) (*Segment, error) {
	t := newTask(ctx, w.set, workers)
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
