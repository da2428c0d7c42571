package link

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// NewWriter returns one producing player's end of the link. What it spills is
// added to counts.
func (l *Link) NewWriter(partition int, counts *physical.Counts) flow.Consumer {
	if l.Method == physical.Sampled {
		return &sampler{link: l, counts: counts, staged: column.NewBatch(l.Types)}
	}
	if l.Method.Keyed() {
		return newPartitioner(l, counts)
	}
	return &streamer{framer: framer{link: l, counts: counts}, turn: partition, pending: column.NewBatch(l.Types)}
}

// streamer sends whole batches as they fill.
type streamer struct {
	flow.Sink
	framer
	piece, turn int
	pending     *column.Batch
}

// keepsPieces reports whether each piece has a queue of its own.
func (l *Link) keepsPieces() bool {
	return l.Method == physical.Same || l.Method == physical.CollectOrdered || l.Method == physical.CollectSortMerge
}

func (s *streamer) Begin(piece int) error {
	s.piece = piece
	return nil
}

func (s *streamer) Push(b *column.Batch) error {
	s.pending.Append(b)
	if 2*s.pending.Rows < s.link.BatchRows {
		return nil
	}
	return s.flush()
}

func (s *streamer) End() error {
	if s.pending.Rows > 0 {
		if err := s.flush(); err != nil {
			return err
		}
	}
	if s.link.keepsPieces() {
		return s.closeQueue(s.piece)
	}
	return nil
}

func (*streamer) Finish() error { return nil }

func (s *streamer) closeQueue(queue int) error {
	if s.link.Send != nil {
		return s.send(queue, nil)
	}
	s.link.closeQueue(queue)
	return nil
}

func (s *streamer) flush() (err error) {
	l, b := s.link, s.pending
	if l.Send != nil {
		defer b.Clear()
		return s.send(s.destination(), b)
	}
	if l.Buffered && !l.hold(bufferedSize(b)) {
		p, err := l.spill(b, s.counts)
		b.Clear()
		if err == nil {
			_, err = l.send(s.destination(), p)
		}
		return err
	}
	s.pending, err = l.send(s.destination(), parcel{batch: b, to: b.Rows})
	if s.pending == nil {
		s.pending = column.NewBatch(l.Types)
	}
	return err
}

func (s *streamer) destination() int {
	switch s.link.Method {
	case physical.RoundRobin:
		s.turn++
		return s.turn % s.link.Consumers
	case physical.CollectAny:
		return 0
	default:
		return s.piece
	}
}
