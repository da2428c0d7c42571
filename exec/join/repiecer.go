package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
)

// repiecer takes results as one piece and gives them as the left input's pieces.
// Without row numbers to go by, all go in the first.
type repiecer struct {
	flow.Sink
	next   flow.Consumer
	pieces []leftPiece
	number int // the row number's position, or -1
	own    *flow.Picker
	window *column.Batch
}

func (r *repiecer) Begin(int) error {
	if len(r.pieces) == 0 {
		return nil
	}
	return r.next.Begin(r.pieces[0].piece)
}

func (r *repiecer) advance() error {
	r.pieces = r.pieces[1:]
	if err := r.next.End(); err != nil {
		return err
	}
	return r.Begin(0)
}

func (r *repiecer) Push(b *column.Batch) error {
	for from := 0; ; {
		to := b.Rows
		if len(r.pieces) > 1 && r.number >= 0 {
			to = flow.CountUpTo(b.Columns[r.number].Words, r.pieces[0].end-1)
		}
		if to > from {
			r.window.View(r.own.Pick(b), from, to)
			if err := r.next.Push(r.window); err != nil || to == b.Rows {
				return err
			}
		}
		if err := r.advance(); err != nil {
			return err
		}
		from = to
	}
}

func (r *repiecer) End() error {
	for len(r.pieces) > 0 {
		if err := r.advance(); err != nil {
			return err
		}
	}
	return nil
}
