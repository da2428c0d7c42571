package aggregate

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// call is one aggregate call and its state for every group.
type call struct {
	state  function.Accumulator
	args   *flow.Selector
	filter int // the position of the FILTER column, or -1
	// seen holds each group's arguments for DISTINCT.
	seen *keytable.Table

	flat        []*column.Vector
	scratch     []column.Vector
	condition   column.Vector
	groupColumn column.Vector
	seenKeys    column.Batch
	rows, ids   []int32
	groups      []int32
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
	if spec.Distinct {
		c.seen = keytable.New(1 + len(spec.Args))
	}
	return c
}

// takesAll reports whether every row counts.
func (c *call) takesAll() bool { return c.filter < 0 && c.seen == nil }

func (c *call) size() int {
	if c.seen != nil {
		return c.state.Size() + c.seen.Size()
	}
	return c.state.Size()
}

func (c *call) clear() {
	c.state.Clear()
	if c.seen != nil {
		c.seen.Reset(0)
	}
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
	if c.seen != nil && len(rows) > 0 {
		rows = c.unseenRows(c.args.Gather(b, rows), rows, groups)
	}
	if len(rows) == 0 {
		return nil
	}
	c.groups = flow.Resize(c.groups, len(rows))
	for i, row := range rows {
		c.groups[i] = groups[row]
	}
	return c.state.Add(c.groups, c.flatten(c.args.Gather(b, rows)))
}

func (c *call) filteredRows(b *column.Batch) []int32 {
	c.rows = flow.Resize(c.rows, b.Rows)
	if c.filter < 0 {
		for i := range c.rows {
			c.rows[i] = int32(i)
		}
		return c.rows
	}
	condition, n := b.Columns[c.filter].Flat(&c.condition), 0
	for i, w := range condition.Words {
		c.rows[n] = int32(i)
		n += flow.Bit(w != 0) &^ flow.Bit(condition.IsNull(i))
	}
	return c.rows[:n]
}

// unseenRows narrows rows, whose arguments are args, to those that are new to their group.
func (c *call) unseenRows(args *column.Batch, rows, groups []int32) []int32 {
	c.groupColumn.Reset(column.Int8.Type(), len(rows))
	for i, row := range rows {
		c.groupColumn.Words[i] = int64(groups[row])
	}
	c.seenKeys.Rows = len(rows)
	c.seenKeys.Columns = append(append(c.seenKeys.Columns[:0], args.Columns...), &c.groupColumn)
	c.ids = flow.Resize(c.ids, len(rows))
	fresh := c.seen.Insert(&c.seenKeys, c.ids)
	for i, at := range fresh {
		rows[i] = rows[at]
	}
	return rows[:len(fresh)]
}
