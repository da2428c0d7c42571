// Package stage runs the stages that need no package of their own. Each
// constructor returns one player's part of a stage whose input has the given columns.
package stage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewProjection passes on the given columns of every row.
func NewProjection(input, output []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return &projection{next, flow.NewPicker(input, output)}
}

type projection struct {
	flow.Consumer
	out *flow.Picker
}

func (p *projection) Push(b *column.Batch) error { return p.Consumer.Push(p.out.Pick(b)) }

// NewFilter returns a Filter.
func NewFilter(env *flow.Env, spec *physical.Filter, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return &filter{next, eval.CompileFilter(input, spec.Conditions), env.NewSelector(input, env.Stage.Output)}
}

type filter struct {
	flow.Consumer
	conditions *eval.Filter
	out        *flow.Selector
}

func (f *filter) Push(b *column.Batch) error {
	rows, err := f.conditions.Select(b)
	if err != nil {
		return err
	}
	return f.out.PushRows(f.Consumer, b, rows)
}

// NewTransformer returns a Transformer.
func NewTransformer(
	env *flow.Env, spec *physical.Transformer, input []plan.ColumnID, next flow.Consumer,
) flow.Consumer {
	t := newTransformer(env, spec.Definitions, input, next)
	if spec.RowByRow {
		return &rowByRow{t, env.NewBatch(input)}
	}
	return t
}

// NewModify returns a Modify.
func NewModify(env *flow.Env, spec *physical.Modify, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return newTransformer(env, spec.Definitions, input, next)
}

func newTransformer(
	env *flow.Env, definitions []plan.Definition, input []plan.ColumnID, next flow.Consumer,
) flow.Consumer {
	all := slices.Clone(input)
	for _, d := range definitions {
		all = append(all, d.Column)
	}
	return &transformer{
		Consumer: next, program: eval.Compile(input, definitions), out: flow.NewPicker(all, env.Stage.Output),
	}
}

type transformer struct {
	flow.Consumer
	program *eval.Program
	all     column.Batch
	out     *flow.Picker
}

func (t *transformer) Push(b *column.Batch) error {
	defined, err := t.program.Run(b)
	if err != nil {
		return err
	}
	t.all.Widen(b, defined...)
	return t.Consumer.Push(t.out.Pick(&t.all))
}

// rowByRow hands its consumer one row at a time.
type rowByRow struct {
	flow.Consumer
	row *column.Batch
}

func (r *rowByRow) Push(b *column.Batch) error {
	for i := range b.Rows {
		r.row.View(b, i, i+1)
		if err := r.Consumer.Push(r.row); err != nil {
			return err
		}
	}
	return nil
}
