package exec

import (
	"context"

	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// delegatedEffect is what a DelegatedWrite has gathered.
type delegatedEffect struct {
	spec    *physical.DelegatedWrite
	rows    heldResult
	changed int64
}

func openDelegatedWrite(c *conductor, id physical.StageID, spec *physical.DelegatedWrite) (wiring, error) {
	e := &delegatedEffect{spec: spec, rows: heldResult{types: c.Score.Columns.Types(spec.Columns)}}
	c.delegated, c.stages[id].delegated = append(c.delegated, e), e
	return step(id, func(_ *player, env *flow.Env, input []plan.ColumnID, _ flow.Consumer) flow.Consumer {
		e.rows.env = env
		return stage.NewProjection(input, spec.Columns, &e.rows)
	}), nil
}

func (c *conductor) applyDelegated(ctx context.Context) (err error) {
	for id, s := range c.Score.Stages {
		if e := c.stages[id].delegated; e != nil && err == nil {
			// Other jobs may have the memory while this one waits, perhaps for a remote lock.
			c.grant.Pause(func() {
				e.changed, err = e.spec.Sink.Write(&c.Sources, func(push pushFunc) error {
					return e.rows.release(ctx, push)
				})
			})
			err = inStage(s, err)
		}
	}
	return err
}
