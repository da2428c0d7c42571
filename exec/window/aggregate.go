package window

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// maxCollected bounds the bytes that the results of one batch of frames may take.
const maxCollected = 1 << 30

var errFramesTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded,
	"the values of an aggregate over a window are too large")

// summarizer computes an aggregate, or a part of one, over frames.
type summarizer interface {
	// open starts a block, and reports whether the summarizer can deal with it.
	open() (bool, error)
	// summarize gives a value for each frame. The frames come in the order of their rows.
	summarize(parts []spans, out *column.Vector) error
}

// aggregate is a call of an aggregate function.
type aggregate struct {
	framer *framer
	result column.Type
	finish *function.Scalar
	// choices has the ways to compute each part, best first. The last always works.
	choices   [][]summarizer
	chosen    []summarizer
	summaries []*column.Vector

	frameOf       []int32
	finished, out column.Vector
}

func newAggregate(b *block, spec *plan.WindowCall, f *framer) *aggregate {
	a := &aggregate{framer: f, result: b.env.Columns.Type(spec.Column)}
	args := newOperands(b, spec)
	if split := spec.Aggregate.Split; split == nil {
		a.choices = [][]summarizer{{&direct{operands: args, state: spec.Aggregate.New(args.types, a.result)}}}
	} else {
		a.finish = split.Finish
		for _, part := range split.Parts {
			result := part.Partial.Result
			if a.finish == nil {
				result = a.result
			}
			choices := quickWays(args, part.Partial.Summary, result, spec.Frame)
			a.choices = append(a.choices, append(choices, newForest(args, part, result)))
		}
	}
	a.chosen = make([]summarizer, len(a.choices))
	for range a.choices {
		a.summaries = append(a.summaries, new(column.Vector))
	}
	return a
}

func (a *aggregate) open() error {
	a.framer.open()
	for i, choices := range a.choices {
		for _, a.chosen[i] = range choices {
			if ok, err := a.chosen[i].open(); err != nil {
				return err
			} else if ok {
				break
			}
		}
	}
	return nil
}

func (a *aggregate) compute(at *places) (*column.Vector, error) {
	parts, err := a.framer.frames(at)
	if err != nil {
		return nil, err
	}
	if len(parts) == 1 && a.framer.frame.Unit != plan.RowsFrame ||
		a.framer.frame == (plan.Frame{Unit: plan.RowsFrame}) {
		a.dropRepeats(&parts[0])
	}
	for i, s := range a.chosen {
		if err := s.summarize(parts, a.summaries[i]); err != nil {
			return nil, err
		}
	}
	values, frames := a.summaries[0], len(parts[0].lo)
	if a.finish != nil {
		values = &a.finished
		values.Reset(a.result, frames)
		if err := a.finish.Kernel(a.summaries, values); err != nil {
			return nil, err
		}
	}
	if frames == at.rows.Rows {
		return values, nil
	}
	a.out.Gather(values, a.frameOf)
	return &a.out, nil
}

// dropRepeats leaves one of each run of equal frames, as peers have.
func (a *aggregate) dropRepeats(s *spans) {
	a.frameOf = column.Resize(a.frameOf, len(s.lo))
	n, lastLo, lastHi := 0, s.lo[0], s.hi[0]
	for i, lo := range s.lo {
		hi := s.hi[i]
		n += int(simd.Bit((lo^lastLo)|(hi^lastHi) != 0))
		s.lo[n], s.hi[n], a.frameOf[i], lastLo, lastHi = lo, hi, int32(n), lo, hi
	}
	s.resize(n + 1)
}

// operands reads an aggregate's arguments from pages.
type operands struct {
	block  *block
	types  []column.Type
	args   *flow.Selector
	filter int // the position of the FILTER column, or -1

	flat    []*column.Vector
	scratch []column.Vector
}

func newOperands(b *block, spec *plan.WindowCall) *operands {
	o := &operands{
		block: b, types: b.env.Columns.Types(spec.Args), args: b.env.NewSelector(b.columns, spec.Args), filter: -1,
		flat: make([]*column.Vector, len(spec.Args)), scratch: make([]column.Vector, len(spec.Args)),
	}
	if spec.Filter != 0 {
		o.filter = b.position(spec.Filter)
	}
	return o
}

// add adds row rows[i] of a page to group groups[i], if it passes the filter. It may change both.
func (o *operands) add(state function.Accumulator, page *column.Batch, rows, groups []int32) error {
	if o.filter >= 0 {
		filter, n := page.Columns[o.filter].Flat(new(column.Vector)), 0
		for i, row := range rows {
			rows[n], groups[n] = row, groups[i]
			n += int(simd.Bit(filter.Words[row] != 0 && !filter.IsNull(int(row))))
		}
		rows, groups = rows[:n], groups[:n]
	}
	if len(rows) == 0 {
		return nil
	}
	for i, v := range o.args.Gather(page, rows).Columns {
		o.flat[i] = v.Flat(&o.scratch[i])
	}
	return state.Add(groups, o.flat)
}

// direct adds up each frame row by row. It serves the aggregates that cannot be
// split, which collect their rows, so that their results are as long as the work.
type direct struct {
	*operands
	state        function.Accumulator
	rows, groups []int32
}

func (*direct) open() (bool, error) { return true, nil }

func (d *direct) summarize(parts []spans, out *column.Vector) error {
	frames := len(parts[0].lo)
	d.state.Clear()
	d.state.Resize(frames)
	for i := range frames {
		for _, part := range parts {
			if err := d.addSpan(int32(i), int(part.lo[i]), int(part.hi[i])); err != nil {
				return err
			}
		}
		if d.state.Size() > maxCollected {
			return errFramesTooLarge
		}
	}
	return d.state.Results(0, frames, out)
}

func (d *direct) addSpan(group int32, lo, hi int) error {
	for lo < hi {
		page, first, err := d.block.pageOf(lo)
		if err != nil {
			return err
		}
		d.rows, d.groups = d.rows[:0], d.groups[:0]
		for end := min(hi, first+page.Rows, lo+column.BatchRows); lo < end; lo++ {
			d.rows, d.groups = append(d.rows, int32(lo-first)), append(d.groups, group)
		}
		if err := d.add(d.state, page, d.rows, d.groups); err != nil {
			return err
		}
	}
	return nil
}
