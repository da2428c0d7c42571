package exec

import (
	"context"

	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/join"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// foreignEffect is what a ForeignWrite has gathered.
type foreignEffect struct {
	spec    *physical.ForeignWrite
	rows    heldResult
	changed int64
}

func openForeignScan(c *conductor, id physical.StageID, spec *physical.ForeignScan) (wiring, error) {
	outside, err := c.Remote.Read(c.ctx, &spec.Query, c.Score.Stages[id].Partitions)
	if err != nil {
		return nil, err
	}
	return c.fromOutside(id, outside, spec.Columns), nil
}

func openForeignLookup(_ *conductor, id physical.StageID, spec *physical.ForeignLookup) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
		return join.NewForeignSparse(env, spec, p.Remote, input, stage.NewProjection(spec.Match.Output, env.Stage.Output, next))
	}), nil
}

func openForeignWrite(c *conductor, id physical.StageID, spec *physical.ForeignWrite) (wiring, error) {
	e := &foreignEffect{spec: spec, rows: heldResult{types: c.Score.Columns.Types(spec.Columns)}}
	c.foreignEffects, c.stages[id].foreignEffect = append(c.foreignEffects, e), e
	return step(id, func(_ *player, env *flow.Env, input []plan.ColumnID, _ flow.Consumer) flow.Consumer {
		e.rows.env = env
		return stage.NewProjection(input, spec.Columns, &e.rows)
	}), nil
}

func (c *conductor) applyForeignEffects(ctx context.Context) (err error) {
	for id, s := range c.Score.Stages {
		if e := c.stages[id].foreignEffect; e != nil && err == nil {
			// Other jobs may have the memory while this one waits, perhaps for a remote lock.
			c.grant.Pause(func() {
				e.changed, err = c.Remote.Write(&e.spec.Write, func(push pushFunc) error { return e.rows.release(ctx, push) })
			})
			err = inStage(s, err)
		}
	}
	return err
}
