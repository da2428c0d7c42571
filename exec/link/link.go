// Package link carries rows between operators. Its links are the virtual data sets of a score, with
// their partitioners and collectors.
package link

import (
	"context"
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/scratch"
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
	// Memory and Scratch serve a link that holds all its rows: a keyed or buffered one.
	Memory  *memory.Account
	Scratch *scratch.Area
	// Send is set if the consumers are in other processes, and Inlet if the producers are.
	Send  func(queue int, frame []byte) error
	Inlet *Inlet
}

// parcel is some rows of a batch that the link owns, or else all of an encoded or spilled one.
// The zero parcel is the end of a queue.
type parcel struct {
	batch    *column.Batch
	encoded  []byte
	spilled  scratch.Spilled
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
	held                 int // bytes
	free                 []*column.Batch
	blocks               []*column.Batch // that keyed parcels lie in
	sampling             sampling
}

// New returns a link that fails once ctx has ended.
func New(ctx context.Context, config Config) *Link {
	l := &Link{Config: config, ctx: ctx, producers: config.Producers, consumers: config.Consumers}
	if config.Inlet != nil {
		l.producers, l.consumers = 1, config.Inlet.Consumers
	}
	l.hasRows.L, l.hasRoom.L = &l.mu, &l.mu
	context.AfterFunc(ctx, func() { l.change(func() {}) })
	return l
}

// Pieces returns the number of pieces that the consumers get, or UnknownPieces.
func (c *Config) Pieces() int {
	switch c.Method {
	case physical.Same:
		return c.ProducedPieces
	case physical.Hash, physical.Modulus, physical.Sampled:
		return c.Buckets
	case physical.Range:
		return len(c.Cuts) + 1
	case physical.RoundRobin:
		return c.Consumers
	default:
		return 1
	}
}

// ProducerLeft must be called when a producing player ends, however it ends.
func (l *Link) ProducerLeft() { l.change(func() { l.producers-- }) }

// ConsumerLeft must be called when a consuming player ends, however it ends.
func (l *Link) ConsumerLeft() {
	l.change(func() {
		l.consumers--
		if l.consumers == 0 {
			flow.Recycle(l.blocks)
			l.queues, l.free, l.blocks = nil, nil, nil
			l.Memory.Hold(0)
		}
	})
}

// own notes a block whose producer has done with it.
func (l *Link) own(block *column.Batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.consumers > 0 {
		l.blocks = append(l.blocks, block)
	}
}

// hold reports whether the link may keep that many more bytes in memory.
func (l *Link) hold(bytes int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.consumers == 0 || !l.Memory.Hold(l.held+bytes) {
		return l.consumers == 0
	}
	l.held += bytes
	return true
}

// spill returns a parcel of a batch's rows, written to the scratch disks.
func (l *Link) spill(b *column.Batch, counts *physical.Counts) (parcel, error) {
	at, err := l.Scratch.Put(b)
	counts.Spilled += int64(at.Bytes)
	return parcel{spilled: at, to: b.Rows}, err
}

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

// send queues a parcel, and returns an empty batch if it has one to spare.
func (l *Link) send(to int, p parcel) (spare *column.Batch, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.full() && l.refusal() == nil {
		l.hasRoom.Wait()
	}
	if err := l.refusal(); err != nil {
		return nil, err
	}
	q := l.queue(to)
	q.parcels = append(q.parcels, p)
	l.queued++
	l.hasRows.Broadcast()
	if n := len(l.free); n > 0 {
		spare, l.free = l.free[n-1], l.free[:n-1]
	}
	return spare, nil
}

// deal adds a parcel to each queue that has one. It wakes nobody, since a keyed
// piece is of no use until it is whole.
func (l *Link) deal(parcels []parcel) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, p := range parcels {
		if q := l.queue(i); p.to > p.from {
			q.parcels = append(q.parcels, p)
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

// receive returns a queue's next parcel, or the zero one at its end. The
// parcel that the caller has finished with may be reused.
func (l *Link) receive(from int, finished parcel) (parcel, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if finished.encoded != nil && !l.Method.Keyed() {
		l.held -= frameHeader + len(finished.encoded)
		l.Memory.Hold(l.held)
	}
	if b := finished.batch; b != nil && !l.Method.Keyed() {
		if l.Buffered {
			l.held -= bufferedSize(b)
			l.Memory.Hold(l.held)
		}
		if len(l.free) < parcelsPerPlayer {
			b.Clear()
			l.free = append(l.free, b)
		}
	}
	err := l.await(func() bool { q := l.queue(from); return q.closed || len(q.parcels) > 0 && !l.Method.Keyed() })
	q := l.queue(from)
	if err != nil || len(q.parcels) == 0 {
		return parcel{}, err
	}
	p := q.parcels[0]
	q.parcels[0], q.parcels = parcel{}, q.parcels[1:]
	l.queued--
	if l.queued == parcelsPerPlayer*l.Producers/2 {
		l.hasRoom.Broadcast()
	}
	return p, nil
}

// bufferedSize allows for the spare room of a batch that was filled by appending.
func bufferedSize(b *column.Batch) int { return 2*b.Size() + 256 }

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
