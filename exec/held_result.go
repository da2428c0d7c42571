package exec

import (
	"context"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
)

// heldResult keeps the result of a job that changes tables until the changes have
// been made. So a client sees no row of a statement that fails, and cannot stop
// the statement halfway by reading only some.
type heldResult struct {
	flow.Sink
	env     *flow.Env
	types   []column.Type
	spilled spill.Run
	// batches follow the spilled ones.
	batches []*column.Batch
	bytes   int
}

func (h *heldResult) Push(b *column.Batch) error {
	h.env.Counts.RowsOut += int64(b.Rows)
	kept := column.NewBatch(h.types)
	kept.Append(b)
	h.batches, h.bytes = append(h.batches, kept), h.bytes+kept.Size()
	if h.env.Hold(h.bytes) {
		return nil
	}
	for _, held := range h.batches {
		if err := h.spilled.Add(h.env, held); err != nil {
			return err
		}
	}
	h.batches, h.bytes = nil, 0
	h.env.Hold(0)
	return nil
}

// release exports the rows.
func (h *heldResult) release(ctx context.Context, export pushFunc) error {
	h.env.Context = ctx // the players' has ended
	if err := h.spilled.Each(h.env, h.types, export); err != nil {
		return err
	}
	for _, b := range h.batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := export(b); err != nil {
			return err
		}
	}
	return nil
}
