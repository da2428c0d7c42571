package accumulate

import (
	"unsafe"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

// Fold keeps a state of fixed size for each group, and is null for a group that has
// seen no value. The zero state is the empty one.
type Fold[S any] struct {
	result column.Type
	// add adds rows that are not null. A state that is not seen yet is the zero one.
	add func(states []seen[S], groups []int32, v *column.Vector) error
	put func(state S, out *column.Vector, row int)

	states []seen[S]
	rows   rows
}

type seen[S any] struct {
	state S
	ok    bool
}

// Resize adds empty groups.
func (f *Fold[S]) Resize(n int) { f.states = grown(f.states, n) }

// Clear drops all groups.
func (f *Fold[S]) Clear() { f.states = f.states[:0] }

// Size returns the bytes in use.
func (f *Fold[S]) Size() int { return len(f.states) * int(unsafe.Sizeof(seen[S]{})) }

// Add adds each row to its group.
func (f *Fold[S]) Add(groups []int32, args []*column.Vector) error {
	groups, v := f.rows.withoutNulls(groups, args[0])
	return f.add(f.states, groups, v)
}

// AddRuns adds each run to its group.
func (f *Fold[S]) AddRuns(first int, ends []int32, args []*column.Vector) error {
	return f.Add(f.rows.expand(first, ends), args)
}

// Results gives a value for each state.
func (f *Fold[S]) Results(from, to int, out *column.Vector) error {
	out.Reset(f.result, to-from)
	for i, s := range f.states[from:to] {
		if s.ok {
			f.put(s.state, out, i)
		} else {
			out.SetNull(i)
		}
	}
	return nil
}

// NewIntervalSum returns the state of a sum of intervals.
func NewIntervalSum(_ []column.Type, result column.Type) *Fold[datetime.Interval] {
	add := func(sums []seen[datetime.Interval], groups []int32, v *column.Vector) error {
		for i, g := range groups {
			sum, err := sums[g].state.Add(datetime.DecodeInterval(v.Bytes(i)))
			if err != nil {
				return err
			}
			sums[g] = seen[datetime.Interval]{sum, true}
		}
		return nil
	}
	return &Fold[datetime.Interval]{result: result, add: add, put: putInterval}
}

func putInterval(v datetime.Interval, out *column.Vector, row int) {
	start := len(out.Data)
	out.Data = v.Encode(out.Data)
	out.SetTail(row, start)
}
