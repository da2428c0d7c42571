package link

import (
	"math/rand/v2"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// NewWriter returns one producing player's end of the link.
func (l *Link) NewWriter(partition int) flow.Consumer {
	if l.Method.Keyed() {
		return newPartitioner(l)
	}
	return &streamer{link: l, partition: partition, turn: partition, pending: column.NewBatch(l.Types)}
}

// streamer sends whole batches as they fill.
type streamer struct {
	flow.Sink
	link                   *Link
	partition, piece, turn int
	pending                *column.Batch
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
		s.link.closeQueue(s.piece)
	}
	return nil
}

func (s *streamer) Finish() error {
	if s.link.Method == physical.CollectRoundRobin {
		s.link.closeQueue(s.partition)
	}
	return nil
}

func (s *streamer) flush() (err error) {
	s.pending, err = s.link.send(s.destination(), s.pending)
	return err
}

func (s *streamer) destination() int {
	switch s.link.Method {
	case physical.RoundRobin:
		s.turn++
		return s.turn % s.link.Consumers
	case physical.Random:
		return rand.IntN(s.link.Consumers)
	case physical.CollectRoundRobin:
		return s.partition
	case physical.CollectAny:
		return 0
	default:
		return s.piece
	}
}
