package window

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/order"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewShortlist returns a Shortlist.
func NewShortlist(env *flow.Env, spec *physical.Shortlist, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return &shortlist{
		Consumer: next, env: env, spec: spec, by: flow.Position(input, spec.By.Column),
		keys: flow.NewPicker(input, spec.Keys), out: env.NewSelector(input, env.Stage.Output),
	}
}

// shortlist keeps, for each key, a heap of the best abbreviated values so far with the
// worst of them on top. If it is refused memory it starts afresh.
type shortlist struct {
	flow.Consumer
	env  *flow.Env
	spec *physical.Shortlist
	by   int
	keys *flow.Picker
	out  *flow.Selector

	table         *keytable.Table
	heaps, values []uint64
	ids, rows     []int32
	scratch       column.Vector
}

func (s *shortlist) Push(b *column.Batch) error {
	count, groups, tableSize := int(s.spec.Count), 1, 0
	s.ids = column.Resize(s.ids, b.Rows)
	if len(s.spec.Keys) == 0 {
		clear(s.ids)
	} else {
		if s.table == nil {
			s.table = keytable.New(len(s.spec.Keys))
		}
		s.table.Insert(s.keys.Pick(b), s.ids)
		groups, tableSize = s.table.Len(), s.table.Size()
	}
	if !s.env.Hold(2 * (tableSize + 8*groups*count)) {
		s.release()
		return s.Consumer.Push(s.out.Pick(b))
	}
	for len(s.heaps) < groups*count {
		s.heaps = append(s.heaps, math.MaxUint64)
	}
	s.values = order.Abbreviate(s.values, column.Key(b.Columns[s.by], &s.scratch), s.spec.By.Direction)
	s.rows = s.rows[:0]
	for i, value := range s.values {
		if top := int(s.ids[i]) * count; value <= s.heaps[top] {
			replaceTop(s.heaps[top:top+count], value)
			s.rows = append(s.rows, int32(i))
		}
	}
	return s.out.PushRows(s.Consumer, b, s.rows)
}

func replaceTop(heap []uint64, value uint64) {
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] <= value {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = value
}

func (s *shortlist) release() {
	s.table, s.heaps = nil, nil
	s.env.Hold(0)
}

func (s *shortlist) Finish() error {
	s.release()
	return s.Consumer.Finish()
}
