package join

import (
	"cmp"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
)

// sortedKeys is the distinct keys of a Merge's right rows, in ascending order.
// Ascending left keys walk along it, skipping ahead over gaps (R16).
type sortedKeys struct {
	keys    column.Vector
	scratch column.Vector
	at      int
}

// newSortedKeys also returns where each key's rows end, or nil if each has one.
func newSortedKeys(keys *column.Batch) (*sortedKeys, []int32) {
	s := new(sortedKeys)
	if keys.Rows == 0 {
		return s, nil
	}
	starts := new(flow.Runs).Starts(keys)
	s.keys.Gather(column.Key(keys.Columns[0], new(column.Vector)), starts)
	if len(starts) == keys.Rows {
		return s, nil
	}
	return s, append(starts[1:], int32(keys.Rows))
}

// find sets ids to the positions of v's keys, or to -1.
func (s *sortedKeys) find(v *column.Vector, ids []int32) {
	key := column.Key(v, &s.scratch)
	if key.Spans {
		s.at = walk(s.at, s.keys.Len(), s.keys.Text, key.Text, key.Nulls, ids)
		return
	}
	right, left := s.keys.Words, key.Words
	s.at = walk(s.at, len(right), func(i int) int64 { return right[i] }, func(i int) int64 { return left[i] }, key.Nulls, ids)
}

// walk matches ascending left keys with the n right keys from at on, and returns
// where it got to.
func walk[K cmp.Ordered](at, n int, right, left func(int) K, nulls []bool, ids []int32) int {
	for i := range ids {
		if ids[i] = -1; nulls != nil && nulls[i] {
			continue
		}
		key := left(i)
		for step := 1; at < n && right(at) < key; {
			if at+step < n && right(at+step) < key {
				at, step = at+step, 2*step
			} else {
				at, step = at+1, max(step/2, 1)
			}
		}
		if at < n && right(at) == key {
			ids[i] = int32(at)
		}
	}
	return at
}
