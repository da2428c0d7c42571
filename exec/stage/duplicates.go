package stage

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewRemoveDuplicates returns a Remove Duplicates.
func NewRemoveDuplicates(
	env *flow.Env, spec *physical.RemoveDuplicates, input []plan.ColumnID, next flow.Consumer,
) flow.Consumer {
	base := deduplicator{
		Consumer: next, keys: flow.NewPicker(input, spec.Keys), out: env.NewSelector(input, env.Stage.Output),
	}
	if spec.NullsDiffer || spec.Rejects {
		return newUniqueKeys(base, spec, input)
	}
	return &keepFirst{deduplicator: base, offset: spec.Offset, count: limit(spec.Count)}
}

type deduplicator struct {
	flow.Consumer
	keys *flow.Picker
	runs flow.Runs
	out  *flow.Selector
	rows []int32
}

func (d *deduplicator) Begin(piece int) error {
	d.runs.Reset()
	return d.Consumer.Begin(piece)
}

type keepFirst struct {
	deduplicator
	offset, count int64
	position      int64 // of the next row in its run
}

func (k *keepFirst) Push(b *column.Batch) error {
	starts := k.runs.Starts(k.keys.Pick(b))
	if k.offset == 0 && k.count == 1 {
		return k.out.PushRows(k.Consumer, b, starts)
	}
	k.rows = k.rows[:0]
	for row := range int32(b.Rows) {
		if len(starts) > 0 && starts[0] == row {
			k.position, starts = 0, starts[1:]
		}
		if k.position >= k.offset && k.position-k.offset < k.count {
			k.rows = append(k.rows, row)
		}
		k.position++
	}
	return k.out.PushRows(k.Consumer, b, k.rows)
}
