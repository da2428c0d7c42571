package exec

import (
	"context"
	"runtime"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/segment"
	"github.com/tutti-sql/tutti/storage/txn"
)

// effect is what a Write has gathered. None of it shows until all players have ended.
type effect struct {
	stage   physical.StageID
	spec    *physical.Write
	writer  *txn.Writer
	deleter *txn.Deleter
	deleted int64
	// sparer names the stored rows that made an upsert pass rows by.
	sparer *txn.Deleter
	// adopted counts the rows that reached the Write on other hosts.
	adopted int64
}

func (c *conductor) openEffect(id physical.StageID, spec *physical.Write) (err error) {
	e := &effect{stage: id, spec: spec}
	c.effects, c.stages[id].effect = append(c.effects, e), e
	if spec.Old != 0 || spec.All {
		if e.deleter, err = c.Txn.NewDeleter(spec.Table); err != nil {
			return err
		}
		if spec.All {
			e.deleter.NameAll()
		}
	}
	if spec.Spared != 0 {
		if e.sparer, err = c.Txn.NewDeleter(spec.Table); err != nil {
			return err
		}
	}
	if spec.Columns == nil {
		return nil
	}
	if e.writer, err = c.Txn.NewWriter(spec.Table, spec.Arrives); err == nil {
		e.writer.FreeKeys = spec.FreeKeys
	}
	return err
}

// abortEffects returns the error to report for the one that ended the job. A row
// that is changed twice may first show as two new rows with one key.
func (c *conductor) abortEffects(err error) error {
	for _, e := range c.effects {
		if e.deleter != nil && e.deleter.Repeated() && sqlerr.From(err).Code == sqlerr.UniqueViolation {
			err = changedTwice(e.spec.Command)
		}
		if e.sparer != nil {
			e.sparer.Abort()
		}
		if e.writer != nil {
			e.writer.Abort()
		}
	}
	return err
}

// applyEffects deletes before it adds, so that a row may take the key of one that goes.
func (c *conductor) applyEffects(ctx context.Context) error {
	for _, e := range c.effects {
		if c.Share != nil {
			e.adopt(c.Share.Changes)
		}
		if e.sparer != nil {
			if err := e.sparer.Lock(ctx, e.spec.SparedLock); err != nil {
				return err
			}
		}
		if e.deleter == nil {
			continue
		}
		if lock := e.spec.Lock; lock != nil {
			if err := e.deleter.Lock(ctx, *lock); err != nil {
				return err
			}
			continue
		}
		deleted, repeated, err := e.deleter.Finish(ctx)
		if err != nil {
			return err
		}
		if repeated {
			return changedTwice(e.spec.Command)
		}
		e.deleted = deleted
	}
	for _, e := range c.effects {
		if e.writer == nil {
			continue
		}
		if _, err := e.writer.Finish(ctx, min(c.Score.Stages[e.stage].Partitions, runtime.GOMAXPROCS(0))); err != nil {
			return err
		}
	}
	return nil
}

func changedTwice(command string) error {
	if command == "INSERT" {
		return stage.ErrUpsertedTwice
	}
	return sqlerr.New(sqlerr.CardinalityViolation, "%s command cannot affect row a second time", command).
		WithHint("Ensure that not more than one source row matches any one target row.")
}

// countRows counts the rows for the command tag: those of the statement's own change
// if it has one, and else those exported.
func (c *conductor) countRows() (rows int64) {
	for _, e := range c.delegated {
		if e.spec.Counted {
			return e.changed
		}
	}
	counted := physical.StageID(len(c.Score.Stages) - 1)
	for _, e := range c.effects {
		if e.spec.Counted && e.spec.All {
			return e.deleted
		} else if e.spec.Counted {
			counted, rows = e.stage, e.adopted
			if e.sparer != nil {
				rows -= e.sparer.Given()
			}
		}
	}
	return rows + c.rowsInto(counted)
}

func (c *conductor) rowsInto(id physical.StageID) (rows int64) {
	for _, counts := range c.report.Stages[id] {
		rows += counts.RowsIn
	}
	return rows
}

// changer is one player's part of a Write. It splits the ids to delete from the rows to add (R25).
type changer struct {
	flow.Sink
	old, adds, spared *flow.Picker
	deleter, sparer   *txn.DeleterPart
	part              *segment.Part
	added             *flow.Selector

	flat column.Vector
	rows []int32
}

func newChanger(env *flow.Env, spec *physical.Write, e *effect, input []plan.ColumnID) *changer {
	c := &changer{added: env.NewSelector(input, spec.Columns)}
	if spec.Old != 0 {
		c.old, c.deleter = flow.NewPicker(input, []plan.ColumnID{spec.Old}), e.deleter.NewPart()
	}
	if spec.Spared != 0 {
		c.spared, c.sparer = flow.NewPicker(input, []plan.ColumnID{spec.Spared}), e.sparer.NewPart()
	}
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
	if c.old != nil {
		c.deleter.Delete(c.old.Pick(b).Columns[0])
	}
	if c.spared != nil {
		c.sparer.Delete(c.spared.Pick(b).Columns[0])
	}
	switch {
	case c.part == nil:
		return nil
	case c.adds == nil:
		return c.part.Append(c.added.Pick(b))
	}
	c.rows = simd.TrueRows(c.rows, c.adds.Pick(b).Columns[0].Flat(&c.flat).Words)
	switch len(c.rows) {
	case 0:
		return nil
	case b.Rows:
		return c.part.Append(c.added.Pick(b))
	}
	return c.part.Append(c.added.Gather(b, c.rows))
}

func (c *changer) End() error {
	if c.part == nil {
		return nil
	}
	return c.part.End()
}

func openWrite(c *conductor, id physical.StageID, spec *physical.Write) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, input []plan.ColumnID, _ flow.Consumer) flow.Consumer {
		return newChanger(env, spec, p.stages[id].effect, input)
	}), c.openEffect(id, spec)
}
