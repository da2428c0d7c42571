package window

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/sql/plan"
)

// cachedPages is how many spilled pages are kept: enough for the edges of a few frames.
const cachedPages = 8

// block is whole partitions, in pages of equal length. In memory it is one page.
type block struct {
	env     *flow.Env
	columns []plan.ColumnID
	rows    int
	// partitions and peers have the first row of each partition and of each run of
	// peers, and once the block is sealed, its length. Not every call needs peers.
	partitions, peers []int32

	held     *column.Batch
	pages    []spill.Run
	pageRows int
	cache    map[int]*column.Batch
}

func newBlock(env *flow.Env, columns []plan.ColumnID) *block {
	return &block{env: env, columns: columns, held: env.NewBatch(columns), cache: map[int]*column.Batch{}}
}

func (b *block) spilled() bool { return len(b.pages) > 0 }

func (b *block) position(id plan.ColumnID) int { return flow.Position(b.columns, id) }

// add appends rows, for each of which the calls will take extra bytes.
func (b *block) add(rows *column.Batch, extra int) error {
	b.held.Append(rows)
	b.rows += rows.Rows
	size := b.env.BatchRows
	if b.held.Rows < 2*size || !b.spilled() && b.env.Hold(2*b.held.Size()+(extra+8)*b.rows) {
		return nil
	}
	b.env.Hold(4 * cap(b.peers))
	return b.spill(b.held.Rows / size * size)
}

// spill makes pages of the first n held rows.
func (b *block) spill(n int) error {
	view, rest := b.env.NewBatch(b.columns), b.env.NewBatch(b.columns)
	err := column.Windows(n, b.env.BatchRows, func(from, to int) error {
		view.View(b.held, from, to)
		rest.Append(view) // without the bytes of other rows
		defer rest.Clear()
		b.pages = append(b.pages, spill.Run{})
		return b.pages[len(b.pages)-1].Add(b.env, rest)
	})
	view.View(b.held, n, b.held.Rows)
	rest.Append(view)
	b.held = rest
	return err
}

// seal says that all rows have come.
func (b *block) seal() error {
	b.partitions, b.peers = append(b.partitions, int32(b.rows)), append(b.peers, int32(b.rows))
	if !b.spilled() {
		b.pageRows = b.rows
		return nil
	}
	b.pageRows = b.env.BatchRows
	return b.spill(b.held.Rows)
}

func (b *block) clear() {
	for i := range b.pages {
		b.pages[i].Drop(b.env)
	}
	b.held.Clear()
	clear(b.cache)
	b.rows, b.pages, b.partitions, b.peers = 0, nil, b.partitions[:0], b.peers[:0]
}

// pageOf returns the page that has a row, and the number of its first row. It is
// valid until the block is cleared.
func (b *block) pageOf(row int) (page *column.Batch, first int, err error) {
	if !b.spilled() {
		return b.held, 0, nil
	}
	n := row / b.pageRows
	page = b.cache[n]
	if page == nil {
		if page, err = b.pages[n].Cursor(b.env, b.env.Columns.Types(b.columns))(); err != nil {
			return nil, 0, err
		}
		if len(b.cache) == cachedPages {
			clear(b.cache)
		}
		b.cache[n] = page
	}
	return page, n * b.pageRows, nil
}

// places says where each of a batch of a block's rows lies.
type places struct {
	rows *column.Batch
	// first is the number of the first row in the block.
	first int32
	// start and end bound each row's partition.
	start, end []int32
	// group is each row's run of peers, as a position in block.peers. The runs of its
	// partition are those from firstGroup up to endGroup.
	group, firstGroup, endGroup []int32

	next, partition, run, firstRun, endRun int32
}

func (p *places) rewind() { p.next, p.partition, p.run, p.firstRun, p.endRun = 0, 0, 0, 0, 0 }

// advance moves on to the block's next rows.
func (p *places) advance(b *block, rows *column.Batch) {
	n := rows.Rows
	p.rows, p.first, p.next = rows, p.next, p.next+int32(n)
	p.start, p.end = column.Resize(p.start, n), column.Resize(p.end, n)
	partition := p.partition
	for i := range p.start {
		partition += int32(simd.Bit(b.partitions[partition+1] == p.first+int32(i)))
		p.start[i], p.end[i] = b.partitions[partition], b.partitions[partition+1]
	}
	p.partition = partition
	if len(b.peers) == 1 {
		return
	}
	p.group, p.firstGroup, p.endGroup = column.Resize(p.group, n), column.Resize(p.firstGroup, n),
		column.Resize(p.endGroup, n)
	run, firstRun, endRun := p.run, p.firstRun, p.endRun
	for i := range p.group {
		run += int32(simd.Bit(b.peers[run+1] == p.first+int32(i)))
		if run == endRun {
			for firstRun = run; b.peers[endRun] < p.end[i]; {
				endRun++
			}
		}
		p.group[i], p.firstGroup[i], p.endGroup[i] = run, firstRun, endRun
	}
	p.run, p.firstRun, p.endRun = run, firstRun, endRun
}
