package exec

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (c *conductor) newExporter(env *flow.Env, spec *physical.Export) flow.Consumer {
	if len(c.effects)+len(c.delegated) == 0 {
		return exporter{env: env, export: c.export}
	}
	c.result = &heldResult{env: env, types: c.Score.Columns.Types(spec.Columns)}
	return c.result
}

// export hands rows to the client, which may take its time.
func (c *conductor) export(b *column.Batch) (err error) {
	c.grant.Pause(func() { err = c.Export(b) })
	return err
}

type exporter struct {
	flow.Sink
	env    *flow.Env
	export pushFunc
}

func (e exporter) Push(b *column.Batch) error {
	e.env.Counts.RowsOut += int64(b.Rows)
	return e.export(b)
}

func openExport(_ *conductor, id physical.StageID, spec *physical.Export) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, input []plan.ColumnID, _ flow.Consumer) flow.Consumer {
		return stage.NewProjection(input, spec.Columns, p.newExporter(env, spec))
	}), nil
}
