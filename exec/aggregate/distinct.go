package aggregate

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/sql/plan"
)

// distinct gives a call only the arguments that are new to their group.
type distinct struct {
	env  *flow.Env
	call *call
	// seen has rows of the arguments and then the group's number.
	seen   *spill.Table
	fresh  *flow.Selector
	rows   column.Batch
	number column.Vector
	groups []int32
}

func newDistinct(env *flow.Env, c *call, args []plan.ColumnID) *distinct {
	env = env.Fork()
	columns := append(slices.Clip(args), env.Columns.Add("group", column.Int8.Type()))
	return &distinct{
		env: env, call: c, seen: spill.NewTable(env, columns, columns), fresh: env.NewSelector(columns, args),
	}
}

func (d *distinct) add(args *column.Batch, groups []int32) error {
	d.number.Reset(column.Int8.Type(), len(groups))
	for i, group := range groups {
		d.number.Words[i] = int64(group)
	}
	d.rows.Widen(args, &d.number)
	return d.push(&d.rows)
}

func (d *distinct) push(b *column.Batch) error {
	b, _, fresh, err := d.seen.Add(b)
	if err != nil || len(fresh) == 0 {
		return err
	}
	if !d.env.Hold(growthRoom * d.seen.Size()) {
		d.seen.Close()
	}
	d.groups = d.groups[:0]
	for _, row := range fresh {
		d.groups = append(d.groups, int32(b.Columns[len(b.Columns)-1].Words[row]))
	}
	return d.call.state.Add(d.groups, d.call.flatten(d.fresh.Gather(b, fresh)))
}

func (d *distinct) finish() error {
	defer d.env.Hold(0)
	return d.seen.Drain(d.push, func() error { return nil })
}
