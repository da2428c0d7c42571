// Package accumulate holds the states of the aggregate functions. Each exported
// type is a function.Accumulator, which is where its methods are described.
package accumulate

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
)

// When most rows fall in a few groups, each addition would wait for the one before
// it to be stored. Adjacent rows therefore go to separate lanes, which are added
// up after the batch.
const (
	laneCount   = 4
	laneGroups  = 32
	laneMinRows = 128
)

type lanes [laneCount][laneGroups]int64

func suitsLanes(groups, rows int) bool { return groups <= laneGroups && rows >= laneMinRows }

// grown returns states with empty ones added until there are n.
func grown[T any](states []T, n int) []T {
	old := len(states)
	if n <= old {
		return states
	}
	if n > cap(states) {
		states = slices.Grow(states, max(n-old, old))
	}
	states = states[:n]
	clear(states[old:])
	return states
}

// rows has the buffers for turning a batch into the simplest form: a group and a
// word for each row, and no nulls.
type rows struct {
	runGroups, groups []int32
	words             []int64
	compact           column.Vector
}

// expand returns the group of each row of some runs.
func (r *rows) expand(first int, ends []int32) []int32 {
	if len(ends) == 0 {
		return nil
	}
	r.runGroups = grown(r.runGroups[:0], int(ends[len(ends)-1]))
	for _, end := range ends[:len(ends)-1] {
		r.runGroups[end] = 1
	}
	groups, group := r.runGroups, int32(first)
	for i, step := range groups {
		group += step
		groups[i] = group
	}
	return groups
}

// withoutNulls drops the rows in which v is null.
func (r *rows) withoutNulls(groups []int32, v *column.Vector) ([]int32, *column.Vector) {
	if v.Nulls == nil {
		return groups, v
	}
	r.groups, r.words = grown(r.groups, len(groups)), grown(r.words, len(groups))
	keptGroups, keptWords, n := r.groups, r.words, 0
	for i, null := range v.Nulls[:len(groups)] {
		keptGroups[n], keptWords[n] = groups[i], v.Words[i]
		n += int(simd.Bit(!null))
	}
	r.compact.View(v, 0, 0)
	r.compact.Words, r.compact.Nulls = keptWords[:n], nil
	return keptGroups[:n], &r.compact
}

// nullUnless makes null each row of out whose group has seen no value.
func nullUnless(seen []bool, out *column.Vector) {
	for i, ok := range seen {
		if !ok {
			out.SetNull(i)
		}
	}
}
