package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
)

// sortedKeys is the distinct keys of a Merge's right rows, in ascending order.
// Ascending left keys walk along it, skipping ahead over gaps (R16).
type sortedKeys struct {
	keys    column.Vector
	scratch column.Vector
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

// find sets ids to the positions of v's keys, or to -1. Each walk starts afresh, since
// a match may ask about a batch more than once.
func (s *sortedKeys) find(v *column.Vector, ids []int32) {
	key := column.Key(v, &s.scratch)
	if key.Spans {
		s.findTexts(key, ids)
	} else {
		s.findWords(key, ids)
	}
}

func (s *sortedKeys) findWords(key *column.Vector, ids []int32) {
	right, at := s.keys.Words, 0
	for i, w := range key.Words[:len(ids)] {
		ids[i] = -1
		if key.IsNull(i) {
			continue
		}
		if at < len(right) && right[at] < w {
			at++
			if at < len(right) && right[at] < w {
				at = skipAhead(at, len(right), func(j int) bool { return right[j] < w })
			}
		}
		if at < len(right) && right[at] == w {
			ids[i] = int32(at)
		}
	}
}

func (s *sortedKeys) findTexts(key *column.Vector, ids []int32) {
	at := 0
	for i := range ids {
		ids[i] = -1
		if key.IsNull(i) {
			continue
		}
		text := key.Text(i)
		at = skipAhead(at, s.keys.Len(), func(j int) bool { return s.keys.Text(j) < text })
		if at < s.keys.Len() && s.keys.Text(at) == text {
			ids[i] = int32(at)
		}
	}
}

// skipAhead returns the first position from at up to n that is not before the key,
// in steps that double.
func skipAhead(at, n int, before func(int) bool) int {
	for step := 1; at < n && before(at); {
		if at+step < n && before(at+step) {
			at, step = at+step, 2*step
		} else {
			at, step = at+1, max(step/2, 1)
		}
	}
	return at
}
