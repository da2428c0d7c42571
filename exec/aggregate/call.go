package aggregate

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// call is one aggregate call and its state for every group.
type call struct {
	state  function.Accumulator
	args   *flow.Selector
	filter int   // the position of the FILTER column, or -1
	aside  aside // or nil

	flat      []*column.Vector
	scratch   []column.Vector
	condition column.Vector
	rows      []int32
	groups    []int32
}

// aside takes a call's rows in place of its state, and passes them on.
type aside interface {
	add(args *column.Batch, groups []int32) error
	finish() error
}

func newCall(env *flow.Env, spec *plan.AggregateCall, input []plan.ColumnID) *call {
	c := &call{
		state: spec.Func.New(env.Columns.Types(spec.Args), env.Columns.Type(spec.Column)),
		args:  env.NewSelector(input, spec.Args), filter: -1,
		flat: make([]*column.Vector, len(spec.Args)), scratch: make([]column.Vector, len(spec.Args)),
	}
	if spec.Filter != 0 {
		c.filter = flow.Position(input, spec.Filter)
	}
	if spec.Func.Order != nil {
		c.aside = selecting(env, newOrdered(env, c, spec))
	} else if spec.Distinct {
		c.aside = newDistinct(env, c, spec.Args)
	}
	return c
}

// takesAll reports whether every row counts.
func (c *call) takesAll() bool { return c.filter < 0 && c.aside == nil }

// finish adds the rows that were put aside.
func (c *call) finish() error {
	if c.aside == nil {
		return nil
	}
	return c.aside.finish()
}

func (c *call) flatten(args *column.Batch) []*column.Vector {
	for i, v := range args.Columns {
		c.flat[i] = v.Flat(&c.scratch[i])
	}
	return c.flat
}

// add adds the rows of b that count, row i to group groups[i].
func (c *call) add(b *column.Batch, groups []int32) error {
	if c.takesAll() {
		return c.state.Add(groups, c.flatten(c.args.Pick(b)))
	}
	rows := c.filteredRows(b)
	if len(rows) == 0 {
		return nil
	}
	c.groups = column.Resize(c.groups, len(rows))
	for i, row := range rows {
		c.groups[i] = groups[row]
	}
	if c.aside != nil {
		return c.aside.add(c.args.Gather(b, rows), c.groups)
	}
	return c.state.Add(c.groups, c.flatten(c.args.Gather(b, rows)))
}

func (c *call) filteredRows(b *column.Batch) []int32 {
	c.rows = column.Resize(c.rows, b.Rows)
	if c.filter < 0 {
		for i := range c.rows {
			c.rows[i] = int32(i)
		}
		return c.rows
	}
	condition := b.Columns[c.filter].Flat(&c.condition)
	c.rows = simd.TrueRows(c.rows, condition.Words)
	if condition.Nulls == nil {
		return c.rows
	}
	return slices.DeleteFunc(c.rows, func(row int32) bool { return condition.Nulls[row] })
}
