package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewCreator returns one player's part of the stage that fills the table.
func (t *Table) NewCreator(env *flow.Env, input []plan.ColumnID) flow.Consumer {
	return &creator{env: env, table: t, picker: flow.NewPicker(input, t.columns)}
}

type creator struct {
	flow.Sink
	env    *flow.Env
	table  *Table
	picker *flow.Picker
	parts  []*column.Batch
	// charged is the last part's footprint when the table last heard of it.
	charged int

	side       numbered
	partitions *spill.Partitions
}

func (c *creator) Push(b *column.Batch) error {
	c.env.Counts.RowsOut += int64(b.Rows)
	b = c.picker.Pick(b)
	if c.partitions != nil {
		return c.spill(b)
	}
	if n := len(c.parts); n == 0 || c.parts[n-1].Rows+b.Rows > partRows {
		var part *column.Batch
		if n == 0 {
			part = c.env.NewBatch(c.table.columns)
		} else {
			part = flow.NewBlock(c.parts[n-1], partRows)
		}
		c.parts, c.charged = append(c.parts, part), 0
	}
	part := c.parts[len(c.parts)-1]
	part.Append(b)
	more := footprint(c.table.match, part) - c.charged
	c.charged, c.env.Counts.Memory = c.charged+more, c.env.Counts.Memory+int64(more)
	if c.table.grow(more) {
		return nil
	}
	return c.spillParts()
}

func (c *creator) spillParts() error {
	if c.partitions == nil {
		c.env = c.env.Fork()
		c.side = newNumbered(c.env, c.table.columns, c.table.match.RightKeys, c.table.match.NullAware)
		c.partitions = c.side.newPartitions(c.env, 0)
	}
	for ; len(c.parts) > 0; c.parts = c.parts[1:] {
		if err := flow.EachWindow(c.parts[0], c.env.BatchRows, c.spill); err != nil {
			return err
		}
		c.parts[0] = nil
	}
	return nil
}

func (c *creator) spill(b *column.Batch) error {
	t := c.table
	t.mu.Lock()
	first := t.rowCount
	t.rowCount += int64(b.Rows)
	t.mu.Unlock()
	return c.partitions.Add(c.side.with(b, first))
}

// handIn gives the table the player's rows.
func (c *creator) handIn() error {
	if c.partitions != nil {
		if err := c.partitions.Flush(); err != nil {
			return err
		}
	}
	t := c.table
	t.mu.Lock()
	defer t.mu.Unlock()
	t.parts, c.parts = append(t.parts, c.parts...), nil
	for i := 0; c.partitions != nil && i < len(t.runs); i++ {
		t.runs[i].Extend(c.partitions.Runs[i])
	}
	c.partitions = nil
	return nil
}

// Finish hands in the player's rows. The last player to do so completes the table.
func (c *creator) Finish() error {
	t := c.table
	if err := c.handIn(); err != nil || t.creators.Add(-1) > 0 {
		return err
	}
	if err := c.complete(); err != nil {
		return err
	}
	close(t.built)
	return nil
}

func (c *creator) complete() error {
	t := c.table
	if !t.spilled {
		return t.build(c.env)
	}
	defer t.account.Hold(0)
	c.parts, t.parts = t.parts, nil
	if err := c.spillParts(); err != nil {
		return err
	}
	return c.handIn()
}
