package stage

import (
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewHead returns a Head.
func NewHead(env *flow.Env, spec *physical.Head, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return &head{
		Consumer: next, skip: spec.Offset, wanted: limit(spec.Count),
		out: flow.NewPicker(input, env.Stage.Output), window: env.NewBatch(env.Stage.Output),
	}
}

func limit(count int64) int64 {
	if count == plan.NoLimit {
		return math.MaxInt64
	}
	return count
}

type head struct {
	flow.Consumer
	skip, wanted int64
	done         bool
	out          *flow.Picker
	window       *column.Batch
}

func (h *head) Begin(piece int) error {
	if h.done {
		return flow.ErrEnough
	}
	if err := h.Consumer.Begin(piece); err != nil {
		return err
	}
	return h.stopIfSatisfied()
}

func (h *head) Push(b *column.Batch) error {
	from := min(h.skip, int64(b.Rows))
	n := min(h.wanted, int64(b.Rows)-from)
	h.skip, h.wanted = h.skip-from, h.wanted-n
	if n == 0 {
		return nil
	}
	h.window.View(h.out.Pick(b), int(from), int(from+n))
	if err := h.Consumer.Push(h.window); err != nil {
		return err
	}
	return h.stopIfSatisfied()
}

func (h *head) stopIfSatisfied() error {
	if h.wanted > 0 {
		return nil
	}
	h.done = true
	if err := h.Consumer.End(); err != nil {
		return err
	}
	if err := h.Consumer.Finish(); err != nil {
		return err
	}
	return flow.ErrEnough
}
