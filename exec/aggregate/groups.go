// Package aggregate runs the Aggregator stage.
package aggregate

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// growthRoom allows for buffers that double as they grow.
const growthRoom = 2

// New returns one player's part of an Aggregator.
func New(env *flow.Env, spec *physical.Aggregator, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	g := newGroups(env, spec, input, next)
	var method flow.Consumer
	if spec.Sorted || len(spec.Keys) == 0 {
		method = &sortMethod{groups: g}
	} else {
		method = newHashMethod(g, input)
	}
	if spec.Partial && !env.Stage.Sequential() {
		return flow.Whole(env, method)
	}
	return method
}

// groups is the groups that an Aggregator holds, numbered from 0.
type groups struct {
	flow.Consumer
	env   *flow.Env
	spec  *physical.Aggregator
	keys  *flow.Picker
	calls []*call

	// firsts has, from the first row of each group, the columns that are given as they are.
	firsts    *column.Batch
	firstsOf  *flow.Picker
	result    *column.Batch // firsts' columns, then the calls'
	resultOut *flow.Picker
}

func newGroups(env *flow.Env, spec *physical.Aggregator, input []plan.ColumnID, next flow.Consumer) *groups {
	given := slices.DeleteFunc(slices.Concat(spec.Keys, spec.Carried), func(id plan.ColumnID) bool {
		return !slices.Contains(env.Stage.Output, id)
	})
	g := &groups{
		Consumer: next, env: env, spec: spec, keys: flow.NewPicker(input, spec.Keys),
		firsts: env.NewBatch(given), firstsOf: flow.NewPicker(input, given),
	}
	for i := range spec.Calls {
		g.calls = append(g.calls, newCall(env, &spec.Calls[i], input))
		given = append(given, spec.Calls[i].Column)
	}
	g.result, g.resultOut = env.NewBatch(given), flow.NewPicker(given, env.Stage.Output)
	return g
}

func (g *groups) count() int { return g.firsts.Rows }

// open starts a group for each of the given rows of b.
func (g *groups) open(b *column.Batch, rows []int32) {
	if len(rows) > 0 {
		g.firsts.AppendRows(g.firstsOf.Pick(b), rows)
		g.resize()
	}
}

func (g *groups) resize() {
	for _, c := range g.calls {
		c.state.Resize(g.count())
	}
}

func (g *groups) size() int {
	size := g.firsts.Size()
	for _, c := range g.calls {
		size += c.state.Size()
	}
	return size
}

func (g *groups) Finish() error {
	g.firsts, g.calls = nil, nil
	g.env.Hold(0)
	return g.Consumer.Finish()
}

// flush gives all groups and forgets them.
func (g *groups) flush() error {
	for _, c := range g.calls {
		if err := c.finish(); err != nil {
			return err
		}
	}
	err := column.Windows(g.count(), g.env.BatchRows, func(from, to int) error { return g.give(g.firsts, from, to) })
	g.firsts.Clear()
	g.clearCalls()
	return err
}

// give pushes some of the groups whose first rows are firsts.
func (g *groups) give(firsts *column.Batch, from, to int) error {
	g.result.Rows = to - from
	for i, v := range firsts.Columns {
		g.result.Columns[i].View(v, from, to)
	}
	for i, c := range g.calls {
		if err := c.state.Results(from, to, g.result.Columns[len(firsts.Columns)+i]); err != nil {
			return err
		}
	}
	return g.Consumer.Push(g.resultOut.Pick(g.result))
}

func (g *groups) clearCalls() {
	for _, c := range g.calls {
		c.state.Clear()
	}
}
