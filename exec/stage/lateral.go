package stage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewLateralGenerator returns a Generate stage that has an input.
func NewLateralGenerator(
	env *flow.Env, spec *physical.Generate, input []plan.ColumnID, next flow.Consumer,
) flow.Consumer {
	definitions := make([]plan.Definition, len(spec.Args))
	for i, e := range spec.Args {
		definitions[i].Expr = e
	}
	l := &lateral{
		Consumer: next, args: eval.Compile(input, definitions), expansion: newExpansion(env, spec),
		flat: make([]column.Vector, len(spec.Args)), window: column.NewUntypedBatch(len(spec.Args)),
		repeated: env.NewSelector(input, input),
		out:      flow.NewPicker(slices.Concat(input, spec.Columns), env.Stage.Output),
	}
	l.expansion.push = l.pair
	return l
}

type lateral struct {
	flow.Consumer
	args      *eval.Program
	flat      []column.Vector
	values    column.Batch
	window    *column.Batch
	counts    []int64
	expansion *expansion

	input    *column.Batch
	first    int32 // the row of input at which the window starts
	repeated *flow.Selector
	all      column.Batch
	out      *flow.Picker
}

func (l *lateral) Push(b *column.Batch) error {
	args, err := l.args.Run(b)
	l.input, l.values.Columns = b, l.values.Columns[:0]
	for i, arg := range args {
		l.values.Columns = append(l.values.Columns, arg.Flat(&l.flat[i]))
	}
	for from, to := 0, 0; from < b.Rows && err == nil; from = to {
		to = l.windowEnd(from)
		err = l.expand(from, to)
	}
	return err
}

// windowEnd bounds the bytes that are expanded at once, since many rows may share one long value.
func (l *lateral) windowEnd(row int) int {
	const windowBytes = 256 << 10
	for size := 0; row < l.input.Rows && size < windowBytes; row++ {
		for _, v := range l.values.Columns {
			if v.Spans {
				size += column.SpanLength(v.Words[row])
			}
		}
	}
	return row
}

func (l *lateral) expand(from, to int) error {
	l.window.View(&l.values, from, to)
	l.first, l.counts = int32(from), column.Resize(l.counts, to-from)
	if err := l.expansion.Expand(l.window.Columns, l.counts); err != nil {
		return err
	}
	for row, count := range l.counts {
		if err := l.expansion.add(int32(row), 0, count); err != nil {
			return err
		}
	}
	return l.expansion.flush()
}

// pair pushes results beside the input rows that they come from.
func (l *lateral) pair(results *column.Batch) error {
	rows := l.expansion.rows
	for k := range rows {
		rows[k] += l.first
	}
	l.all.Rows = results.Rows
	l.all.Columns = append(append(l.all.Columns[:0], l.repeated.Gather(l.input, rows).Columns...), results.Columns...)
	return l.Consumer.Push(l.out.Pick(&l.all))
}
