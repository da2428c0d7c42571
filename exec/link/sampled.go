package link

import (
	"math/rand/v2"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

const (
	// batchesPerBlock is about how many batches a sampler sets aside at a time.
	batchesPerBlock = 16
	// samplesPerBlock is enough for pieces within a fifth or so of their share.
	samplesPerBlock = 64
	// routeBits is the size of the table that takes a key to about its piece.
	routeBits = 12
)

// sampling is the state of a Sampled link. Its producers only set rows aside and
// sample their keys. Once they have left, the consumers choose the cuts and share the
// work of routing, so no producer ever waits for another.
type sampling struct {
	blocks  []parcel
	sample  []uint64
	cuts    *cutTable
	routing int // consumers that are at it
}

// sampler is a producer's end of a Sampled link.
type sampler struct {
	flow.Sink
	link   *Link
	counts *physical.Counts
	staged *column.Batch
}

func (s *sampler) Push(b *column.Batch) error {
	s.staged.Append(b)
	if s.staged.Rows < batchesPerBlock*s.link.BatchRows && s.staged.Size() < maxBlockBytes {
		return nil
	}
	return s.Finish()
}

// Finish sets the staged rows aside.
func (s *sampler) Finish() (err error) {
	l, block := s.link, s.staged
	if block.Rows == 0 {
		return nil
	}
	rows := make([]int32, min(samplesPerBlock, block.Rows))
	for i := range rows {
		rows[i] = rand.Int32N(int32(block.Rows))
	}
	var picked, scratch column.Vector
	picked.Gather(block.Columns[flow.Position(l.Columns, l.Order[0].Column)], rows)
	sample := order.Abbreviate(nil, column.Key(&picked, &scratch), l.Order[0].Direction)

	aside := parcel{batch: block, to: block.Rows}
	if l.hold(block.Size()) {
		s.staged = column.NewBatch(l.Types)
		for i, v := range s.staged.Columns {
			v.Reserve(block.Rows+l.BatchRows, len(block.Columns[i].Data))
		}
	} else if aside, err = l.spill(block, s.counts); err != nil {
		return err
	}
	s.staged.Clear()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sampling.blocks, l.sampling.sample = append(l.sampling.blocks, aside), append(l.sampling.sample, sample...)
	return l.refusal()
}

// routeSampled helps to route the rows that were set aside, and returns once all are.
func (l *Link) routeSampled() error {
	s := &l.sampling
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.await(func() bool { return false }); err != nil {
		return err
	}
	if s.cuts == nil {
		s.cuts = newCutTable(s.sample, l.Buckets)
	}
	var counts physical.Counts
	p := newPartitioner(l, &counts)
	for len(s.blocks) > 0 {
		block := s.blocks[0]
		s.blocks[0], s.blocks = parcel{}, s.blocks[1:]
		if err := l.routeBlock(p, block); err != nil {
			return err
		}
	}
	for s.routing > 0 && l.ctx.Err() == nil {
		l.hasRows.Wait()
	}
	return l.ctx.Err()
}

// routeBlock is called with the lock held, and gives it up while it works. If it
// fails the block stays counted, so that no consumer reads a piece that lacks rows.
func (l *Link) routeBlock(p *partitioner, block parcel) (err error) {
	l.sampling.routing++
	if block.batch != nil {
		l.held -= block.batch.Size()
	}
	l.mu.Unlock()
	routed := false
	defer func() {
		l.mu.Lock()
		if routed {
			l.sampling.routing--
			l.hasRows.Broadcast()
		}
	}()
	p.staged = block.batch
	if p.staged == nil {
		p.staged = column.NewBatch(l.Types)
		if err := new(loader).load(l, block, p.staged); err != nil {
			return err
		}
	}
	p.pieces = column.Resize(p.pieces, p.staged.Rows)
	p.route(p.keys.Pick(p.staged), p.pieces)
	err = p.Finish()
	routed = err == nil
	return err
}

// cutTable gives the piece of an abbreviated key: the number of cuts that it is above.
type cutTable struct {
	cuts []uint64 // ends with the greatest number
	// starts has the first piece of each slice of the range from the first cut to the last.
	starts []int32
	shift  int
}

func newCutTable(sample []uint64, pieces int) *cutTable {
	slices.Sort(sample)
	t := &cutTable{}
	for i := 1; i < pieces && len(sample) > 0; i++ {
		t.cuts = append(t.cuts, sample[i*len(sample)/pieces])
	}
	t.cuts = slices.Compact(append(t.cuts, ^uint64(0)))
	width := t.cuts[max(len(t.cuts)-2, 0)] - t.cuts[0]
	for width>>t.shift >= 1<<routeBits {
		t.shift++
	}
	for slice := range width>>t.shift + 1 {
		piece, _ := slices.BinarySearch(t.cuts, t.cuts[0]+slice<<t.shift)
		t.starts = append(t.starts, int32(piece))
	}
	return t
}

func (t *cutTable) router(d column.Direction) func(*column.Batch, []int32) {
	var (
		scratch column.Vector
		values  []uint64
	)
	return func(keys *column.Batch, pieces []int32) {
		values = order.Abbreviate(values, column.Key(keys.Columns[0], &scratch), d)
		least, last := t.cuts[0], uint64(len(t.starts)-1)
		for i, value := range values {
			piece := t.starts[min((max(value, least)-least)>>t.shift, last)]
			for value > t.cuts[piece] {
				piece++
			}
			pieces[i] = piece
		}
	}
}
