package aggregate

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/function/accumulate"
)

// unsorted holds the words that a call picks among, and gives it each group's as they
// came. If they outgrow their memory, they go to the Sort after all.
type unsorted struct {
	*ordered
	env   *flow.Env
	state function.Selecting
	// words and groups have a slice for each batch, so that growing copies nothing.
	words  [][]int64
	groups [][]int32
	count  int
	// sizes has the rows of each group, and places its row in directs.
	sizes, places []int32
	// directs has the arguments of the first row of each group.
	directs *column.Batch
	sorting bool

	flat  column.Vector
	fresh []int32
}

// selecting returns o, or an unsorted in front of it if the call can do without an order.
func selecting(env *flow.Env, o *ordered) aside {
	state, ok := o.call.state.(function.Selecting)
	if !ok || len(o.kept.Columns) > o.passed || !accumulate.CanSelect(o.kept.Columns[o.passed-1].Type) {
		return o
	}
	u := &unsorted{ordered: o, env: env.Fork(), state: state, directs: &column.Batch{}}
	for _, v := range o.kept.Columns {
		u.directs.Columns = append(u.directs.Columns, column.NewVector(v.Type))
	}
	return u
}

func (u *unsorted) add(args *column.Batch, groups []int32) error {
	if u.sorting {
		return u.ordered.add(args, groups)
	}
	if args, groups = u.withoutNulls(args, groups); len(groups) == 0 {
		return nil
	}
	more := max(int(slices.Max(groups))+1-len(u.sizes), 0)
	u.sizes, u.places = append(u.sizes, make([]int32, more)...), append(u.places, make([]int32, more)...)
	sizes := u.sizes
	u.fresh = u.fresh[:0]
	for row, group := range groups {
		sizes[group]++
		if sizes[group] == 1 {
			u.places[group], u.fresh = int32(u.directs.Rows+len(u.fresh)), append(u.fresh, int32(row))
		}
	}
	u.directs.AppendRows(args, u.fresh)
	u.words = append(u.words, slices.Clone(args.Columns[u.passed-1].Flat(&u.flat).Words))
	u.groups, u.count = append(u.groups, slices.Clone(groups)), u.count+len(groups)
	// A row is held, arranged by group, and may be sorted there.
	const bytesPerRow, bytesPerBatch, maxRows = 64, 128, 1 << 30
	if u.count < maxRows &&
		u.env.Hold(bytesPerRow*u.count+bytesPerBatch*len(u.words)+growthRoom*(u.directs.Size()+8*len(sizes))) {
		return nil
	}
	return u.sortInstead()
}

func (u *unsorted) sortInstead() error {
	defer u.forget()
	u.sorting = true
	args := column.NewUntypedBatch(len(u.directs.Columns))
	for i, groups := range u.groups {
		u.fresh = u.fresh[:0]
		for _, group := range groups {
			u.fresh = append(u.fresh, u.places[group])
		}
		args.Gather(u.directs, u.fresh)
		copy(args.Columns[u.passed-1].Words, u.words[i])
		if err := u.ordered.add(args, groups); err != nil {
			return err
		}
		u.words[i], u.groups[i] = nil, nil
	}
	return nil
}

func (u *unsorted) forget() {
	u.words, u.groups, u.count, u.sizes, u.places = nil, nil, 0, u.sizes[:0], u.places[:0]
	u.directs.Clear()
	u.env.Hold(0)
}

func (u *unsorted) finish() error {
	if u.sorting {
		u.sorting = false
		return u.ordered.finish()
	}
	defer u.forget()
	all, start := u.arranged(), int32(0)
	values := accumulate.Unsorted{
		Values: new(column.Vector), Descending: u.order.Keys[0].Descending, Direct: u.directs.Columns[0],
	}
	for group, end := range u.sizes {
		if end == start {
			continue
		}
		values.Values.View(all, int(start), int(end))
		values.Row, start = int(u.places[group]), end
		if err := u.state.AddUnsorted(int32(group), &values); err != nil {
			return err
		}
	}
	return u.env.Context.Err()
}

// arranged returns the words group by group, and turns sizes into where each group ends.
func (u *unsorted) arranged() *column.Vector {
	all, next := new(column.Vector), u.sizes
	all.Reset(u.directs.Columns[u.passed-1].Type, u.count)
	flow.SizesToStarts(next)
	words := all.Words
	for i, groups := range u.groups {
		for row, word := range u.words[i][:len(groups)] {
			words[next[groups[row]]] = word
			next[groups[row]]++
		}
	}
	return all
}
