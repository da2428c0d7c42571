package link

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// NewReader returns one consuming player's end of the link.
func (l *Link) NewReader() flow.Source { return &reader{link: l, window: column.NewBatch(l.Types)} }

type reader struct {
	link   *Link
	window *column.Batch
	routed bool
	loader
}

func (r *reader) Claim() (piece int, ok bool, err error) {
	l := r.link
	if l.Method == physical.Sampled && !r.routed {
		if err := l.routeSampled(); err != nil {
			return 0, false, err
		}
		r.routed = true
	}
	l.mu.Lock()
	for l.isReadElsewhere(l.claimed) {
		l.claimed++
	}
	piece = l.claimed
	l.claimed++
	l.mu.Unlock()
	if l.Method == physical.Same {
		ok, err = l.produced(piece)
		return piece, ok, err
	}
	return piece, piece < l.Pieces(), nil
}

func (r *reader) Read(piece int, push func(*column.Batch) error) error {
	switch r.link.Method {
	case physical.CollectOrdered:
		return r.eachProduced(func(piece int) error { return r.readQueue(piece, push) })
	case physical.CollectSortMerge:
		return r.merge(push)
	default:
		return r.readQueue(piece, push)
	}
}

func (r *reader) eachProduced(f func(piece int) error) error {
	for piece := 0; ; piece++ {
		if ok, err := r.link.produced(piece); !ok || err != nil {
			return err
		}
		if err := f(piece); err != nil {
			return err
		}
	}
}

// cursor returns a function that gives a queue's batches, through window.
func (r *reader) cursor(queue int, window *column.Batch) order.Source {
	var (
		current      parcel
		rows, loaded *column.Batch
		at           int
	)
	return func() (_ *column.Batch, err error) {
		if at == current.to {
			current, err = r.link.receive(queue, current)
			if current.to == 0 {
				at = 0
				return nil, err
			}
			rows, at = current.batch, current.from
			if rows == nil {
				if loaded == nil {
					loaded = column.NewBatch(r.link.Types)
				}
				if err := r.load(r.link, current, loaded); err != nil {
					return nil, err
				}
				rows = loaded
			}
		}
		end := min(current.to, at+r.link.BatchRows)
		window.View(rows, at, end)
		at = end
		return window, nil
	}
}

// readQueue pushes all the batches of one queue.
func (r *reader) readQueue(queue int, push func(*column.Batch) error) error {
	next := r.cursor(queue, r.window)
	for {
		b, err := next()
		if b == nil || err != nil {
			return err
		}
		if err := push(b); err != nil {
			return err
		}
	}
}

func (r *reader) merge(push func(*column.Batch) error) error {
	var cursors []order.Source
	l := r.link
	if err := r.eachProduced(func(piece int) error {
		cursors = append(cursors, r.cursor(piece, column.NewBatch(l.Types)))
		return nil
	}); err != nil {
		return err
	}
	return order.Merge(cursors, l.Types, flow.SortKeys(l.Columns, l.Order), l.BatchRows, push)
}
