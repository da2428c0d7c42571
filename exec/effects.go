package exec

import (
	"context"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage"
)

// effect is what a Write has gathered. None of it shows until all players have ended.
type effect struct {
	stage  physical.StageID
	writer *storage.Writer
}

func (c *conductor) openEffect(id physical.StageID, spec *physical.Write) (err error) {
	e := &effect{stage: id}
	c.effects, c.stages[id].effect = append(c.effects, e), e
	if spec.Columns != nil {
		e.writer, err = c.Txn.NewWriter(spec.Table, spec.Arrives)
	}
	return err
}

func (c *conductor) abortEffects() {
	for _, e := range c.effects {
		if e.writer != nil {
			e.writer.Abort()
		}
	}
}

func (c *conductor) applyEffects(ctx context.Context) error {
	for _, e := range c.effects {
		if e.writer == nil {
			continue
		}
		if _, err := e.writer.Finish(ctx, c.Score.Stages[e.stage].Partitions); err != nil {
			return err
		}
	}
	return nil
}

// countRows counts the rows for the command tag: those of the statement's own change
// if it has one, and else those exported.
func (c *conductor) countRows() (rows int64) {
	counted := physical.StageID(len(c.Score.Stages) - 1)
	for _, e := range c.effects {
		if c.Score.Stages[e.stage].Spec.(*physical.Write).Counted {
			counted = e.stage
		}
	}
	for _, counts := range c.report.Stages[counted] {
		rows += counts.RowsIn
	}
	return rows
}

// changer is one player's part of a Write.
type changer struct {
	flow.Sink
	adds  *flow.Picker
	part  *storage.Part
	added *flow.Selector

	flat column.Vector
	rows []int32
}

func newChanger(env *flow.Env, spec *physical.Write, e *effect, input []plan.ColumnID) *changer {
	c := &changer{added: env.NewSelector(input, spec.Columns)}
	if spec.Adds != 0 {
		c.adds = flow.NewPicker(input, []plan.ColumnID{spec.Adds})
	}
	if e.writer != nil {
		c.part = e.writer.NewPart()
	}
	return c
}

func (c *changer) Begin(piece int) error {
	if c.part != nil {
		c.part.Begin(piece)
	}
	return nil
}

func (c *changer) Push(b *column.Batch) error {
	switch {
	case c.part == nil:
		return nil
	case c.adds == nil:
		return c.part.Append(c.added.Pick(b))
	}
	c.rows = c.rows[:0]
	for row, adds := range c.adds.Pick(b).Columns[0].Flat(&c.flat).Words {
		if adds != 0 {
			c.rows = append(c.rows, int32(row))
		}
	}
	if len(c.rows) == 0 {
		return nil
	}
	return c.part.Append(c.added.Gather(b, c.rows))
}

func (c *changer) End() error {
	if c.part == nil {
		return nil
	}
	return c.part.End()
}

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
