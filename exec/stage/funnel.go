package stage

import (
	"errors"
	"iter"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Funnel is one player's part of a Funnel. The player drains its inputs in turn.
type Funnel struct {
	env  *flow.Env
	spec *physical.Funnel
	next flow.Consumer
	open int // inputs that have not finished
}

// NewFunnel returns a Funnel.
func NewFunnel(env *flow.Env, spec *physical.Funnel, next flow.Consumer) *Funnel {
	if env.Stage.Sequential() && spec.Mode != physical.SortFunnel {
		next = flow.Whole(env, next)
	}
	return &Funnel{env, spec, next, len(spec.Sources)}
}

// Input returns the consumer of input i, whose pieces are renumbered from firstPiece.
func (f *Funnel) Input(i int, columns []plan.ColumnID, firstPiece int) flow.Consumer {
	return f.convert(i, columns, &funnelInput{f.next, f, firstPiece})
}

type funnelInput struct {
	flow.Consumer
	funnel     *Funnel
	firstPiece int
}

func (in *funnelInput) Begin(piece int) error { return in.Consumer.Begin(in.firstPiece + piece) }

func (in *funnelInput) Finish() error {
	in.funnel.open--
	if in.funnel.open > 0 {
		return nil
	}
	return in.Consumer.Finish()
}

func (f *Funnel) convert(i int, columns []plan.ColumnID, next flow.Consumer) flow.Consumer {
	output := f.env.Stage.Output
	return &retyper{
		next, flow.NewPicker(columns, f.spec.Sources[i]), f.env.Columns.Types(output), f.env.NewBatch(output),
	}
}

// retyper gives an input's columns the Funnel's types, which may lack their modifiers.
type retyper struct {
	flow.Consumer
	sources *flow.Picker
	types   []column.Type
	out     *column.Batch
}

func (r *retyper) Push(b *column.Batch) error {
	r.out.View(r.sources.Pick(b), 0, b.Rows)
	for i, v := range r.out.Columns {
		v.Type = r.types[i]
	}
	return r.Consumer.Push(r.out)
}

// Merged returns the feed of a sequential Funnel in sort mode. It calls connect to
// learn what feeds the consumer of each input.
func (f *Funnel) Merged(inputs [][]plan.ColumnID, connect func(i int, to flow.Consumer) []flow.Feed) flow.Feed {
	m := &merger{Claims: flow.Claims{Pieces: 1}, funnel: f}
	for i, columns := range inputs {
		in := new(pulledInput)
		in.feeds = connect(i, f.convert(i, columns, in))
		m.inputs = append(m.inputs, in)
	}
	return flow.Feed{Source: m, To: f.next}
}

type merger struct {
	flow.Claims
	funnel *Funnel
	inputs []*pulledInput
}

func (m *merger) Read(_ int, push func(*column.Batch) error) error {
	env := m.funnel.env
	var sources []order.Source
	for _, in := range m.inputs {
		next, stop := iter.Pull2(in.batches)
		defer stop()
		sources = append(sources, func() (*column.Batch, error) {
			b, err, _ := next()
			return b, err
		})
	}
	output := env.Stage.Output
	return order.Merge(sources, env.Columns.Types(output), flow.SortKeys(output, m.funnel.spec.Order),
		env.BatchRows, push)
}

// pulledInput runs an input as a coroutine, since a merge must choose which to advance.
type pulledInput struct {
	flow.Sink
	feeds []flow.Feed
	yield func(*column.Batch, error) bool
}

var errMergeEnded = errors.New("the merge has ended")

func (in *pulledInput) batches(yield func(*column.Batch, error) bool) {
	in.yield = yield
	if err := flow.Drain(in.feeds); err != nil {
		yield(nil, err)
	}
}

func (in *pulledInput) Push(b *column.Batch) error {
	if !in.yield(b, nil) {
		return errMergeEnded
	}
	return nil
}
