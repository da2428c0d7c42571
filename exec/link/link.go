// Package link carries rows between operators: the virtual data sets of a score,
// with their partitioners and collectors.
package link

import (
	"context"
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// UnknownPieces is the piece count of a source that finds its end as it reads.
const UnknownPieces = -1

// parcelsPerPlayer is how far a producer may run ahead of its consumers.
const parcelsPerPlayer = 16

// Config describes a link's two ends.
type Config struct {
	physical.Link
	Columns              []plan.ColumnID
	Types                []column.Type
	Producers, Consumers int
	// ProducedPieces is the number of pieces that the producers give, or UnknownPieces.
	ProducedPieces int
	// Cuts are the values at which Range cuts, of type CutType.
	Cuts    []column.Value
	CutType column.Type
	// Buffered lets the producers run ahead without limit.
	Buffered  bool
	BatchRows int
}

// parcel is some rows of a batch that the link owns.
type parcel struct {
	batch    *column.Batch
	from, to int
}

type queue struct {
	parcels []parcel
	closed  bool
}

// Link is a set of queues. Which rows go to which queue, and how queues make up
// the consumers' pieces, depends on the method.
//
// Producers wait when the link is full, but never while a consumer waits for rows:
// that consumer may need a piece that lies behind those queued. So no job whose
// stages form a tree can deadlock.
type Link struct {
	Config
	ctx context.Context

	mu                   sync.Mutex
	hasRows, hasRoom     sync.Cond
	queues               []queue
	queued, starving     int
	producers, consumers int // those that have not left
	claimed              int
	free                 []*column.Batch
}

// New returns a link that fails once ctx has ended.
func New(ctx context.Context, config Config) *Link {
	l := &Link{Config: config, ctx: ctx, producers: config.Producers, consumers: config.Consumers}
	l.hasRows.L, l.hasRoom.L = &l.mu, &l.mu
	context.AfterFunc(ctx, func() { l.change(func() {}) })
	return l
}

// Pieces returns the number of pieces that the consumers get, or UnknownPieces.
func (l *Link) Pieces() int {
	switch l.Method {
	case physical.Same:
		return l.ProducedPieces
	case physical.Hash, physical.Modulus:
		return l.Buckets
	case physical.Range:
		return len(l.Cuts) + 1
	case physical.RoundRobin, physical.Random:
		return l.Consumers
	default:
		return 1
	}
}

// ProducerLeft must be called when a producing player ends, however it ends.
func (l *Link) ProducerLeft() { l.change(func() { l.producers-- }) }

// ConsumerLeft must be called when a consuming player ends, however it ends.
func (l *Link) ConsumerLeft() { l.change(func() { l.consumers-- }) }

func (l *Link) change(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
	l.hasRows.Broadcast()
	l.hasRoom.Broadcast()
}

// queue returns a queue, which is valid while the lock is held.
func (l *Link) queue(i int) *queue {
	for len(l.queues) <= i {
		l.queues = append(l.queues, queue{})
	}
	return &l.queues[i]
}

func (l *Link) closeQueue(i int) { l.change(func() { l.queue(i).closed = true }) }

func (l *Link) full() bool {
	return !l.Buffered && l.starving == 0 && l.queued >= parcelsPerPlayer*l.Producers
}

// refusal says why the link takes no more rows, if it does not.
func (l *Link) refusal() error {
	if l.consumers == 0 {
		return flow.ErrEnough
	}
	return l.ctx.Err()
}

// send queues a batch and returns an empty one in its place.
func (l *Link) send(to int, b *column.Batch) (*column.Batch, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.full() && l.refusal() == nil {
		l.hasRoom.Wait()
	}
	if err := l.refusal(); err != nil {
		return b, err
	}
	q := l.queue(to)
	q.parcels = append(q.parcels, parcel{b, 0, b.Rows})
	l.queued++
	l.hasRows.Broadcast()
	if n := len(l.free); n > 0 {
		b, l.free = l.free[n-1], l.free[:n-1]
		return b, nil
	}
	return column.NewBatch(l.Types), nil
}

// deal queues a block whose rows before ends[0] go to queue 0, and so on. It wakes
// nobody, since a keyed piece is of no use until it is whole.
func (l *Link) deal(block *column.Batch, ends []int32) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	from := 0
	for i, end := range ends {
		if q, to := l.queue(i), int(end); to > from {
			q.parcels = append(q.parcels, parcel{block, from, to})
			from = to
		}
	}
	return l.refusal()
}

// await waits, with the lock held, until ready or until the producers have left.
func (l *Link) await(ready func() bool) error {
	for !ready() && l.producers > 0 && l.ctx.Err() == nil {
		l.starving++
		l.hasRoom.Broadcast()
		l.hasRows.Wait()
		l.starving--
	}
	return l.ctx.Err()
}

// receive returns a queue's next parcel, or one without a batch at its end. The
// parcel that the caller has finished with may be reused.
func (l *Link) receive(from int, finished parcel) (parcel, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if finished.batch != nil && !l.Method.Keyed() && len(l.free) < parcelsPerPlayer {
		finished.batch.Clear()
		l.free = append(l.free, finished.batch)
	}
	err := l.await(func() bool { q := l.queue(from); return q.closed || len(q.parcels) > 0 && !l.Method.Keyed() })
	q := l.queue(from)
	if err != nil || len(q.parcels) == 0 {
		return parcel{}, err
	}
	p := q.parcels[0]
	q.parcels[0], q.parcels = parcel{}, q.parcels[1:]
	if l.queued--; l.queued == parcelsPerPlayer*l.Producers/2 {
		l.hasRoom.Broadcast()
	}
	return p, nil
}

// produced reports whether the producers give a piece of that number.
func (l *Link) produced(piece int) (bool, error) {
	if l.ProducedPieces != UnknownPieces {
		return piece < l.ProducedPieces, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	begun := func() bool {
		for i := len(l.queues) - 1; i >= piece; i-- {
			if l.queues[i].closed || len(l.queues[i].parcels) > 0 {
				return true
			}
		}
		return false
	}
	err := l.await(begun)
	return begun(), err
}
