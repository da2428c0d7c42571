package stage

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewSort returns a Sort.
func NewSort(env *flow.Env, spec *physical.Sort, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	keys := make([]plan.ColumnID, len(spec.Order))
	for i, k := range spec.Order {
		keys[i] = k.Column
	}
	s := &sorter{
		Consumer: next, env: env, spec: spec, keys: flow.SortKeys(input, spec.Order),
		held: env.NewBatch(input), spare: env.NewBatch(input), out: env.NewSelector(input, env.Stage.Output),
		presorted: flow.NewPicker(input, keys[:spec.Presorted]), unique: env.NewSelector(input, keys[:spec.Unique]),
	}
	if spec.Whole && !env.Stage.Sequential() {
		return flow.Whole(env, s)
	}
	return s
}

type sorter struct {
	flow.Consumer
	env  *flow.Env
	spec *physical.Sort
	keys []column.SortKey

	held, spare *column.Batch
	order       order.Sorter
	wanted      int64 // rows that the piece may still give
	cutoff      cutoff

	presorted *flow.Picker
	runs      flow.Runs
	unique    *flow.Selector
	out       *flow.Selector
}

func (s *sorter) Begin(piece int) error {
	if s.wanted = s.spec.Top; s.wanted == 0 {
		s.wanted = math.MaxInt64
	}
	s.runs.Reset()
	s.cutoff.set = false
	return s.Consumer.Begin(piece)
}

func (s *sorter) Push(b *column.Batch) error {
	switch {
	case s.wanted == 0:
	case s.spec.Presorted > 0:
		return s.pushPresorted(b)
	case s.cutoff.set:
		s.held.AppendRows(b, s.cutoff.survivors(b, s.keys[0]))
	default:
		s.held.Append(b)
	}
	if s.spec.Top > 0 && int64(s.held.Rows-s.env.BatchRows)/2 >= s.spec.Top {
		s.keepTop()
	}
	return nil
}

// pushPresorted holds only the runs of the presorted keys that fill a batch (R19).
func (s *sorter) pushPresorted(b *column.Batch) error {
	starts := s.runs.Starts(s.presorted.Pick(b))
	if len(starts) == 0 || s.held.Rows+b.Rows < s.env.BatchRows {
		s.held.Append(b)
		return nil
	}
	last := int(starts[len(starts)-1])
	s.spare.View(b, 0, last)
	s.held.Append(s.spare)
	if err := s.flush(); err != nil {
		return err
	}
	s.spare.View(b, last, b.Rows)
	s.held.Append(s.spare)
	return nil
}

// sorted returns the held rows that are to be given, in order.
func (s *sorter) sorted() []int32 {
	s.env.Hold(s.held.Size())
	rows := s.order.Sort(s.held, s.keys)
	if s.spec.Unique > 0 && len(rows) > 0 {
		starts := new(flow.Runs).Starts(s.unique.Gather(s.held, rows))
		for i, start := range starts {
			starts[i] = rows[start]
		}
		rows = starts
	}
	return rows[:min(int64(len(rows)), s.wanted)]
}

// keepTop drops the held rows that can no longer be among the first.
func (s *sorter) keepTop() {
	rows := s.sorted()
	s.spare.Clear()
	s.spare.AppendRows(s.held, rows)
	s.held, s.spare = s.spare, s.held
	if int64(len(rows)) == s.spec.Top {
		s.cutoff.moveTo(s.held.Columns[s.keys[0].Column], len(rows)-1)
	}
}

func (s *sorter) flush() error {
	if s.held.Rows == 0 {
		return nil
	}
	defer s.held.Clear()
	rows := s.sorted()
	s.wanted -= int64(len(rows))
	for window := range slices.Chunk(rows, s.env.BatchRows) {
		if err := s.Consumer.Push(s.out.Gather(s.held, window)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) End() error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.Consumer.End()
}

// cutoff is the first key of the last row of a top-N sort. Rows that sort after it
// are dropped without being copied.
type cutoff struct {
	set           bool
	key           column.Value
	last, scratch column.Vector
	rows          []int32
}

func (c *cutoff) moveTo(v *column.Vector, row int) {
	c.last.View(v, row, row+1)
	c.key = column.Key(&c.last, &c.scratch).Value(0)
	c.set = !c.key.Null
}

func (c *cutoff) survivors(b *column.Batch, by column.SortKey) []int32 {
	key, n := column.Key(b.Columns[by.Column], &c.scratch), 0
	c.rows = flow.Resize(c.rows, b.Rows)
	flip := -int64(flow.Bit(by.Descending)) // inverting the bits reverses the order
	for i, w := range key.Words {
		c.rows[n] = int32(i)
		switch {
		case key.IsNull(i):
			n += flow.Bit(by.NullsFirst)
		case !key.Spans:
			n += flow.Bit(w^flip <= c.key.Word^flip)
		case by.Descending:
			n += flow.Bit(key.Text(i) >= c.key.Bytes)
		default:
			n += flow.Bit(key.Text(i) <= c.key.Bytes)
		}
	}
	return c.rows[:n]
}
