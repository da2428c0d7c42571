// Package window computes window functions. It has the Window stage, and the Shortlist that thins its
// input.
//
// The stage gathers whole partitions into a block of at least a batch, and computes
// each call for a batch of the block's rows at a time, across partitions. A partition
// that outgrows its memory becomes a block of pages on the scratch disks.
package window

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// bytesPerCall is about what a call takes for each row of a block in memory.
const bytesPerCall = 16

// call computes one column.
type call interface {
	// open starts a block.
	open() error
	// compute gives the values of the block's next rows, valid until the next call.
	compute(at *places) (*column.Vector, error)
}

// New returns a Window.
func New(env *flow.Env, spec *physical.Window, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	all := slices.Clone(input)
	for _, c := range spec.Calls {
		all = append(all, c.Column)
	}
	base := common{Consumer: next, out: flow.NewPicker(all, env.Stage.Output)}
	base.partitions.keys = flow.NewPicker(input, spec.Partition)
	if len(spec.Calls) == 1 && spec.Calls[0].Func == function.FirstComer {
		return newFirstComer(base, env, spec.Calls[0], input)
	}
	if slices.ContainsFunc(spec.Calls, needsPeers) {
		base.peers.keys = flow.NewPicker(input, slices.Concat(spec.Partition, physical.OrderColumns(spec.Order)))
	}
	if !slices.ContainsFunc(spec.Calls, func(c plan.WindowCall) bool { return !c.Func.Counts() }) {
		return &ranker{common: base, calls: spec.Calls, results: make([]column.Vector, len(spec.Calls))}
	}
	s := &stage{common: base, block: newBlock(env, input), part: env.NewBatch(input), rows: env.NewBatch(input)}
	for i := range spec.Calls {
		s.calls = append(s.calls, newCall(s.block, &spec.Calls[i], spec.Order))
	}
	return s
}

func newCall(b *block, spec *plan.WindowCall, order []plan.SortKey) call {
	switch {
	case spec.Aggregate != nil:
		return newAggregate(b, spec, newFramer(b, spec.Frame, order))
	case spec.Func >= function.Lag:
		return newNavigation(b, spec, newFramer(b, spec.Frame, order))
	}
	return &ranking{block: b, spec: spec}
}

func needsPeers(c plan.WindowCall) bool {
	if !c.Func.UsesFrame() {
		return c.Func >= function.Rank && c.Func <= function.CumeDist
	}
	f := c.Frame
	return f.Exclude > plan.ExcludeCurrentRow ||
		f.Unit != plan.RowsFrame && (f.Start.Kind != plan.Unbounded || f.End.Kind != plan.Unbounded)
}

// changes finds where runs of equal keys start.
type changes struct {
	keys *flow.Picker // nil if nobody asks
	runs flow.Runs
}

func (c *changes) starts(b *column.Batch) []int32 {
	if c.keys == nil {
		return nil
	}
	return c.runs.Starts(c.keys.Pick(b))
}

// common is what both forms of the stage have.
type common struct {
	flow.Consumer
	partitions, peers changes
	// wide has the input's columns and then the calls'.
	wide column.Batch
	out  *flow.Picker
}

func (c *common) Begin(piece int) error {
	c.partitions.runs.Reset()
	c.peers.runs.Reset()
	return c.Consumer.Begin(piece)
}

func (c *common) widen(b *column.Batch) {
	c.wide.Rows, c.wide.Columns = b.Rows, append(c.wide.Columns[:0], b.Columns...)
}

type stage struct {
	common
	block      *block
	calls      []call
	at         places
	part, rows *column.Batch
}

func (s *stage) Push(b *column.Batch) error {
	partitions, peers := s.partitions.starts(b), s.peers.starts(b)
	if s.block.rows > math.MaxInt32/2-b.Rows {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a window's partition can have at most %d rows", math.MaxInt32/2)
	}
	from := 0
	if len(partitions) > 0 && (s.block.spilled() || s.block.rows+b.Rows >= s.block.env.BatchRows) {
		last := len(partitions) - 1
		from = int(partitions[last])
		lastPeers, _ := slices.BinarySearch(peers, partitions[last])
		if err := s.add(b, 0, from, partitions[:last], peers[:lastPeers]); err != nil {
			return err
		}
		if err := s.flush(); err != nil {
			return err
		}
		partitions, peers = partitions[last:], peers[lastPeers:]
	}
	return s.add(b, from, b.Rows, partitions, peers)
}

// add puts some rows of b in the block.
func (s *stage) add(b *column.Batch, from, to int, partitions, peers []int32) error {
	k := s.block
	shift := int32(k.rows - from)
	k.partitions, k.peers = appendShifted(k.partitions, partitions, shift), appendShifted(k.peers, peers, shift)
	s.part.View(b, from, to)
	return k.add(s.part, bytesPerCall*len(s.calls))
}

func appendShifted(dst, rows []int32, shift int32) []int32 {
	dst = append(dst, rows...)
	for i := len(dst) - len(rows); i < len(dst); i++ {
		dst[i] += shift
	}
	return dst
}

func (s *stage) flush() error {
	k := s.block
	if k.rows == 0 {
		return nil
	}
	defer k.clear()
	if err := k.seal(); err != nil {
		return err
	}
	for _, c := range s.calls {
		if err := c.open(); err != nil {
			return err
		}
	}
	s.at.rewind()
	return column.Windows(k.rows, k.env.BatchRows, func(from, to int) error {
		page, first, err := k.pageOf(from)
		if err != nil {
			return err
		}
		s.rows.View(page, from-first, to-first)
		s.at.advance(k, s.rows)
		s.widen(s.rows)
		for _, c := range s.calls {
			v, err := c.compute(&s.at)
			if err != nil {
				return err
			}
			s.wide.Columns = append(s.wide.Columns, v)
		}
		if err := k.env.Context.Err(); err != nil {
			return err
		}
		return s.Consumer.Push(s.out.Pick(&s.wide))
	})
}

func (s *stage) End() error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.Consumer.End()
}

func (s *stage) Finish() error {
	s.block.held, s.calls = nil, nil
	s.block.env.Hold(0)
	return s.Consumer.Finish()
}
