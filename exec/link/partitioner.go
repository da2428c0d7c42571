package link

import (
	"sort"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// maxBlockBytes bounds a block of wide rows.
const maxBlockBytes = 4 << 20

// partitioner routes rows by key. It stages rows until each piece's share is worth
// a batch, and then lays them out in one block, piece after piece.
type partitioner struct {
	flow.Sink
	framer
	keys   *flow.Picker
	route  func(keys *column.Batch, pieces []int32)
	heavy  *keytable.Finder
	staged *column.Batch
	pieces []int32 // of each staged row
	// block is used again if it was spilled or sent.
	block, window *column.Batch

	turn      int32
	ids, rows []int32
	ends      []int32
}

func newPartitioner(l *Link, counts *physical.Counts) *partitioner {
	p := &partitioner{
		framer: framer{link: l, counts: counts}, staged: column.NewBatch(l.Types), window: column.NewBatch(l.Types),
		ends: make([]int32, l.Pieces()),
	}
	keys := l.Keys
	switch l.Method {
	case physical.Hash:
		p.route = hashRouter(l.Buckets)
	case physical.Modulus:
		p.route = modulusRouter(l.Buckets)
	case physical.Sampled:
		keys, p.route = []plan.ColumnID{l.Order[0].Column}, l.sampling.cuts.router(l.Order[0].Direction)
	default:
		keys, p.route = []plan.ColumnID{l.Order[0].Column}, rangeRouter(l.CutType, l.Cuts)
	}
	p.keys = flow.NewPicker(l.Columns, keys)
	if len(l.Heavy) > 0 {
		values := column.VectorOf(l.Types[flow.Position(l.Columns, keys[0])], l.Heavy...)
		table := keytable.New(1)
		table.Insert(&column.Batch{Rows: len(l.Heavy), Columns: []*column.Vector{values}}, make([]int32, len(l.Heavy)))
		p.heavy = table.NewFinder()
	}
	return p
}

func (p *partitioner) Push(b *column.Batch) error {
	at := len(p.pieces)
	p.staged.Append(b)
	p.pieces = append(p.pieces, make([]int32, b.Rows)...)
	keys := p.keys.Pick(b)
	p.route(keys, p.pieces[at:])
	if p.heavy != nil {
		p.spread(b, keys, at)
	}
	if 4*p.staged.Rows < len(p.ends)*p.link.BatchRows && p.staged.Size() < maxBlockBytes {
		return nil
	}
	return p.Finish()
}

// spread reroutes the rows of heavy keys, which are staged from at on (R6).
func (p *partitioner) spread(b, keys *column.Batch, at int) {
	p.ids, p.rows = column.Resize(p.ids, b.Rows), p.rows[:0]
	p.heavy.Find(keys, p.ids)
	if !p.link.CopyHeavy {
		p.turn = (p.turn + 1) % int32(len(p.ends))
	}
	for row, id := range p.ids {
		if id >= 0 {
			p.pieces[at+row], p.rows = p.turn, append(p.rows, int32(row))
		}
	}
	for piece := 1; p.link.CopyHeavy && piece < len(p.ends); piece++ {
		p.staged.AppendRows(b, p.rows)
		for range p.rows {
			p.pieces = append(p.pieces, int32(piece))
		}
	}
}

// Finish hands over the staged rows.
func (p *partitioner) Finish() (err error) {
	l := p.link
	if p.block == nil {
		p.block = flow.NewBlock(p.staged, p.staged.Rows)
	}
	block, kept := p.block, l.Send == nil && l.hold(p.staged.Size())
	block.Clear()
	flow.LayOut(block, p.staged, p.pieces, p.ends)
	if kept {
		p.block = nil
		defer l.own(block)
	}
	parcels, from := make([]parcel, len(p.ends)), 0
	for piece, end := range p.ends {
		if to := int(end); kept {
			parcels[piece] = parcel{batch: block, from: from, to: to}
		} else if to > from {
			p.window.View(block, from, to)
			if l.Send != nil {
				err = p.send(piece, p.window)
			} else {
				parcels[piece], err = l.spill(p.window, p.counts)
			}
			if err != nil {
				return err
			}
		}
		from = int(end)
	}
	p.staged.Clear()
	p.pieces = p.pieces[:0]
	return l.deal(parcels)
}

// hashRouter returns a function that gives each row's hash bucket.
func hashRouter(buckets int) func(keys *column.Batch, pieces []int32) {
	var (
		hasher column.Hasher
		hashes []uint64
	)
	return func(keys *column.Batch, pieces []int32) {
		hashes = column.Resize(hashes, keys.Rows)
		hasher.Hash(keys.Columns, hashes)
		toBuckets(pieces, hashes, buckets)
	}
}

// toBuckets is not part of a closure, in which Bucket would not be inlined.
func toBuckets(pieces []int32, hashes []uint64, buckets int) {
	pieces = pieces[:len(hashes)]
	for i, h := range hashes {
		pieces[i] = int32(column.Bucket(h, buckets))
	}
}

func modulusRouter(buckets int) func(*column.Batch, []int32) {
	var scratch column.Vector
	return func(keys *column.Batch, pieces []int32) {
		key := keys.Columns[0].Flat(&scratch)
		for i, w := range key.Words {
			pieces[i] = int32(column.Modulus(w, buckets) * int(simd.Bit(!key.IsNull(i))))
		}
	}
}

func rangeRouter(t column.Type, values []column.Value) func(*column.Batch, []int32) {
	var scratch column.Vector
	cuts := column.Key(column.VectorOf(t, values...), new(column.Vector))
	return func(keys *column.Batch, pieces []int32) {
		key := column.Key(keys.Columns[0], &scratch)
		for i, w := range key.Words {
			switch {
			case key.IsNull(i):
				pieces[i] = int32(len(values))
			case key.Spans:
				pieces[i] = int32(sort.Search(len(values), func(c int) bool { return cuts.Text(c) > key.Text(i) }))
			default:
				pieces[i] = int32(flow.CountUpTo(cuts.Words, w))
			}
		}
	}
}
