package stage

import (
	"cmp"
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
)

const (
	// sortBytesPerRow is what ordering takes besides the rows.
	sortBytesPerRow = 32
	// mergeWidth is how many spilled runs are merged at once.
	mergeWidth = 96
)

// NewSort returns a Sort.
func NewSort(env *flow.Env, spec *physical.Sort, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	keys := physical.OrderColumns(spec.Order)
	presorted := keys[:spec.Presorted]
	if spec.Unique > 0 { // a run must hold all the duplicates of its rows
		presorted = keys[:min(spec.Presorted, spec.Unique)]
	}
	s := &sorter{
		Consumer: next, env: env, spec: spec, keys: flow.SortKeys(input, spec.Order),
		all: env.NewSelector(input, input), types: env.Columns.Types(input),
		held: env.NewBatch(input), spare: env.NewBatch(input), out: env.NewSelector(input, env.Stage.Output),
		presorted: flow.NewPicker(input, presorted), unique: env.NewSelector(input, keys[:spec.Unique]),
	}
	s.cutoff.Cutoff = cmp.Or(env.Cutoff, new(dynamic.Cutoff))
	if spec.Top > 0 {
		s.cutoff.Direction = spec.Order[0].Direction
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
	spilled     []spill.Run
	all         *flow.Selector
	types       []column.Type

	presorted *flow.Picker
	runs      flow.Runs
	unique    *flow.Selector
	out       *flow.Selector
}

func (s *sorter) Begin(piece int) error {
	s.wanted = s.spec.Top
	if s.wanted == 0 {
		s.wanted = math.MaxInt64
	}
	s.runs.Reset()
	s.cutoff.Set = false
	return s.Consumer.Begin(piece)
}

func (s *sorter) Push(b *column.Batch) error {
	switch {
	case s.wanted == 0:
	case s.spec.Presorted > 0:
		if err := s.pushPresorted(b); err != nil {
			return err
		}
	case s.cutoff.Set:
		s.held.AppendRows(b, s.cutoff.survivors(b, s.keys))
	default:
		s.held.Append(b)
	}
	if s.spec.Top > 0 && int64(s.held.Rows-s.env.BatchRows)/2 >= s.spec.Top {
		s.keepTop()
	}
	if s.held.Rows < s.env.BatchRows || s.env.Hold(2*s.held.Size()+sortBytesPerRow*s.held.Rows) {
		return nil
	}
	return s.spillHeld()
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
		s.cutoff.moveTo(s.held, s.keys, len(rows)-1)
	}
}

// spillHeld writes the held rows as a sorted run (R17).
func (s *sorter) spillHeld() error {
	var run spill.Run
	for window := range slices.Chunk(s.sorted(), s.env.BatchRows) {
		if err := run.Add(s.env, s.all.Gather(s.held, window)); err != nil {
			return err
		}
	}
	s.spilled = append(s.spilled, run)
	s.held.Clear()
	return nil
}

// merge gives the rows of adjacent runs in order, and drops the runs.
func (s *sorter) merge(runs []spill.Run, emit func(*column.Batch) error) error {
	sources := make([]order.Source, len(runs))
	for i := range runs {
		sources[i] = runs[i].Cursor(s.env, s.types)
		defer runs[i].Drop(s.env)
	}
	return order.Merge(sources, s.types, s.keys, s.env.BatchRows, emit)
}

func (s *sorter) flushSpilled() error {
	if err := s.spillHeld(); err != nil {
		return err
	}
	s.release()
	runs := s.spilled
	for s.spilled = nil; len(runs) > mergeWidth; {
		var longer []spill.Run
		// Only as many runs are merged as it takes to leave a number that fits.
		for len(runs) > 1 && len(longer)+len(runs) > mergeWidth {
			var run spill.Run
			width := min(mergeWidth, len(runs), len(longer)+len(runs)-mergeWidth+1)
			if err := s.merge(runs[:width], func(b *column.Batch) error { return run.Add(s.env, b) }); err != nil {
				return err
			}
			longer, runs = append(longer, run), runs[width:]
		}
		runs = append(longer, runs...)
	}
	var keys flow.Runs
	window := s.env.NewBatch(s.env.Stage.Output)
	return s.merge(runs, func(b *column.Batch) error {
		if s.spec.Unique > 0 {
			b = s.out.Gather(b, keys.Starts(s.unique.Pick(b)))
		} else {
			b = s.out.Pick(b)
		}
		n := min(int64(b.Rows), s.wanted)
		s.wanted -= n
		if n == 0 {
			return nil
		}
		window.View(b, 0, int(n))
		return s.Consumer.Push(window)
	})
}

// release gives back the memory that rows were held in.
func (s *sorter) release() {
	s.held, s.spare, s.order = column.NewBatch(s.types), column.NewBatch(s.types), order.Sorter{}
	s.env.Hold(0)
}

func (s *sorter) flush() error {
	if s.spilled != nil {
		return s.flushSpilled()
	}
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

func (s *sorter) Finish() error {
	s.release()
	return s.Consumer.Finish()
}

func (s *sorter) End() error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.Consumer.End()
}
