package aggregate

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// ordered puts a call's rows through a Sort of its own, by group and then in the
// call's order, and gives them to the call once all have come.
type ordered struct {
	flow.Sink
	call   *call
	order  *function.Ordering
	passed int
	// sort takes rows of the arguments and then the group's number.
	sort  flow.Consumer
	begun bool
	sizes []int64

	kept    *column.Batch
	present []int32
	rows    column.Batch
	number  column.Vector
	groups  []int32
}

func newOrdered(env *flow.Env, c *call, spec *plan.AggregateCall) *ordered {
	env = env.Fork()
	var columns []plan.ColumnID // the arguments may repeat
	for _, t := range append(env.Columns.Types(spec.Args), column.Int8.Type()) {
		columns = append(columns, env.Columns.Add("operand", t))
	}
	order, passed := spec.Func.Order, spec.Func.Order.Passed
	group := columns[len(spec.Args)]
	sort := &physical.Sort{Order: []plan.SortKey{{Column: group}}}
	for _, key := range order.Keys {
		sort.Order = append(sort.Order, plan.SortKey{Column: columns[key.Column], Direction: key.Direction})
	}
	if spec.Distinct {
		sort.Unique = len(sort.Order) // the keys of such a call are all its arguments
	}
	env.Stage = &physical.Stage{Spec: sort, Output: append(slices.Clone(columns[:passed]), group), Partitions: 1}
	o := &ordered{call: c, order: order, passed: passed, kept: env.NewBatch(spec.Args)}
	o.sort = stage.NewSort(env, sort, columns, o)
	return o
}

func (o *ordered) add(args *column.Batch, groups []int32) error {
	if o.order.SkipsNulls {
		if args, groups = o.withoutNulls(args, groups); len(groups) == 0 {
			return nil
		}
	}
	if !o.begun {
		if err := o.sort.Begin(0); err != nil {
			return err
		}
		o.begun, o.sizes = true, o.sizes[:0]
	}
	o.sizes = append(o.sizes, make([]int64, max(int(slices.Max(groups))+1-len(o.sizes), 0))...)
	o.number.Reset(column.Int8.Type(), len(groups))
	for i, group := range groups {
		o.number.Words[i] = int64(group)
		o.sizes[group]++
	}
	o.rows.Widen(args, &o.number)
	return o.sort.Push(&o.rows)
}

func (o *ordered) withoutNulls(args *column.Batch, groups []int32) (*column.Batch, []int32) {
	nulls := args.Columns[o.order.Keys[0].Column].Nulls
	if nulls == nil {
		return args, groups
	}
	o.present, o.groups = flow.RowsWhere(o.present, nulls, false), o.groups[:0]
	for _, row := range o.present {
		o.groups = append(o.groups, groups[row])
	}
	o.kept.Gather(args, o.present)
	return o.kept, o.groups
}

func (o *ordered) finish() error {
	if !o.begun {
		return nil
	}
	o.begun = false
	if state, ok := o.call.state.(function.Positional); ok {
		state.Expect(o.sizes)
	}
	return o.sort.End()
}

// Push takes the sorted rows.
func (o *ordered) Push(b *column.Batch) error {
	o.groups = column.Resize(o.groups, b.Rows)
	for i, group := range b.Columns[o.passed].Words {
		o.groups[i] = int32(group)
	}
	return o.call.state.Add(o.groups,
		o.call.flatten(&column.Batch{Rows: b.Rows, Columns: b.Columns[:o.passed]})[:o.passed])
}
