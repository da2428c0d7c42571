package order

import (
	"slices"
	"sort"

	"github.com/tutti-sql/tutti/column"
)

// Source returns the next batch of a sorted stream, valid until the next call, or nil at the end.
type Source func() (*column.Batch, error)

// Merge lends emit the rows of all sources in the order of the keys, at most
// batchRows at a time. Rows that tie come in the order of their sources.
func Merge(
	sources []Source, types []column.Type, keys []column.SortKey, batchRows int, emit func(*column.Batch) error,
) error {
	m := &merger{
		keys: keys, batchRows: batchRows, emit: emit,
		pool: column.NewBatch(types), window: column.NewBatch(types), out: column.NewBatch(types),
	}
	for i, source := range sources {
		c := &cursor{source: source, rank: i}
		if err := c.refill(keys); err != nil {
			return err
		}
		if c.batch != nil {
			m.heap = append(m.heap, c)
		}
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.siftDown(i)
	}
	for len(m.heap) > 0 {
		if err := m.takeRun(); err != nil {
			return err
		}
	}
	return m.flush()
}

// cursor is a position in a source.
type cursor struct {
	source Source
	rank   int
	batch  *column.Batch // nil at the end
	keyed
	next int
	// head abbreviates the next row's first key, and settles most comparisons.
	head uint64
	// places has the output positions of the rows just before next that are not in the pool yet.
	places []int32
}

func (c *cursor) refill(keys []column.SortKey) (err error) {
	for {
		if c.batch, err = c.source(); err != nil || c.batch == nil {
			return err
		}
		if c.batch.Rows > 0 {
			c.load(c.batch, keys)
			c.next, c.head = 0, c.abbreviate(0)
			return nil
		}
	}
}

func (c *cursor) abbreviate(row int) uint64 {
	if len(c.keys) == 0 {
		return 0
	}
	return c.keys[0].abbreviate(row)
}

// precedes reports whether a row of c, with its abbreviation, comes before the next row of other.
func (c *cursor) precedes(row int, abbreviation uint64, other *cursor) bool {
	if abbreviation != other.head {
		return abbreviation < other.head
	}
	return c.precedesInFull(row, other)
}

func (c *cursor) precedesInFull(row int, other *cursor) bool {
	order := compareKeys(c.keys, row, other.keys, other.next)
	return order < 0 || order == 0 && c.rank < other.rank
}

func (c *cursor) before(other *cursor) bool { return c.precedes(c.next, c.head, other) }

// runEnd returns the first row of c before limit that does not precede rival's
// next, or else limit. It gallops, so that short runs and long ones are both cheap.
func (c *cursor) runEnd(rival *cursor, limit int) int {
	behind := func(row int) bool { return !c.precedes(row, c.abbreviate(row), rival) }
	low, high := c.next+1, c.next+1
	for step := 1; high < limit && !behind(high); step *= 2 {
		low, high = high+1, min(high+step, limit)
	}
	return low + sort.Search(high-low, func(i int) bool { return behind(low + i) })
}

// merger only notes where each row belongs. Rows are copied to a pool a source's
// stretch at a time, and the pool is then put in order a column at a time.
type merger struct {
	keys      []column.SortKey
	batchRows int
	emit      func(*column.Batch) error
	heap      []*cursor
	// order says where in the pool each output row is.
	order             []int32
	pool, window, out *column.Batch
}

func (m *merger) siftDown(i int) {
	heap, c := m.heap, m.heap[i]
	for child := m.firstChild(i); child < len(heap) && heap[child].before(c); child = m.firstChild(i) {
		heap[i], i = heap[child], child
	}
	heap[i] = c
}

// firstChild returns the earlier child of a place in the heap; past the end if there is none.
func (m *merger) firstChild(i int) int {
	child := 2*i + 1
	if child+1 < len(m.heap) && m.heap[child+1].before(m.heap[child]) {
		child++
	}
	return child
}

// takeRun outputs rows of the first cursor for as long as it stays first.
func (m *merger) takeRun() error {
	c := m.heap[0]
	end := min(c.batch.Rows, c.next+m.batchRows-len(m.order))
	if len(m.heap) > 1 {
		end = c.runEnd(m.heap[m.firstChild(0)], end)
	}
	if err := m.output(c, end); err != nil {
		return err
	}
	if end < c.batch.Rows {
		c.head = c.abbreviate(end)
	} else {
		m.drain(c)
		if err := c.refill(m.keys); err != nil {
			return err
		}
		if c.batch == nil {
			last := len(m.heap) - 1
			m.heap[0], m.heap = m.heap[last], m.heap[:last]
		}
	}
	if len(m.heap) > 1 {
		m.siftDown(0)
	}
	return nil
}

// output takes the rows of c up to end.
func (m *merger) output(c *cursor, end int) error {
	from, at := c.next, len(m.order)
	if 2*(end-from) > m.batchRows { // long enough to be a batch by itself, with no copy
		if err := m.flush(); err != nil {
			return err
		}
		c.next = end
		m.window.View(c.batch, from, end)
		return m.emit(m.window)
	}
	for i := range end - from {
		c.places, m.order = append(c.places, int32(at+i)), append(m.order, 0)
	}
	c.next = end
	if len(m.order) == m.batchRows {
		return m.flush()
	}
	return nil
}

// drain copies the rows taken from c to the pool.
func (m *merger) drain(c *cursor) {
	if len(c.places) == 0 {
		return
	}
	for i, place := range c.places {
		m.order[place] = int32(m.pool.Rows + i)
	}
	m.window.View(c.batch, c.next-len(c.places), c.next)
	m.pool.Append(m.window)
	c.places = c.places[:0]
}

func (m *merger) flush() error {
	if len(m.order) == 0 {
		return nil
	}
	for _, c := range m.heap {
		m.drain(c)
	}
	out := m.pool
	if !slices.IsSorted(m.order) {
		m.out.Gather(m.pool, m.order)
		out = m.out
	}
	err := m.emit(out)
	m.pool.Clear()
	m.order = m.order[:0]
	return err
}
