package exec

import (
	"context"

	"github.com/tutti-sql/tutti/exec/flow"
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

func (c *conductor) openForeignEffect(id physical.StageID, spec *physical.ForeignWrite) {
	e := &foreignEffect{spec: spec, rows: heldResult{types: c.Score.Columns.Types(spec.Columns)}}
	c.foreignEffects, c.stages[id].foreignEffect = append(c.foreignEffects, e), e
}

func (e *foreignEffect) newConsumer(env *flow.Env, input []plan.ColumnID) flow.Consumer {
	e.rows.env = env
	return stage.NewProjection(input, e.spec.Columns, &e.rows)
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
