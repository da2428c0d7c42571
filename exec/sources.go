package exec

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type (
	pushFunc = func(*column.Batch) error
	readFunc = func(piece int, push pushFunc) error
)

// countedSource reads pieces whose number is known beforehand.
type countedSource struct {
	claims *flow.Claims
	// owns, if set, tells this process's pieces from those of others.
	owns func(piece int) bool
	read readFunc
}

func (s countedSource) Claim() (piece int, ok bool, err error) {
	for {
		if piece, ok, err = s.claims.Claim(); !ok || s.owns == nil || s.owns(piece) {
			return piece, ok, err
		}
	}
}

func (s countedSource) Read(piece int, push pushFunc) error { return s.read(piece, push) }

// source is the wiring of a stage without an input, given a player's reader of its pieces.
func source(id physical.StageID, open func(p *player, env *flow.Env) flow.Source) wiring {
	return func(p *player, env *flow.Env, next flow.Consumer) []flow.Feed {
		metered := &meteredSource{open(p, env), p, env.Stage, p.gauges.account(id, p.partition)}
		return []flow.Feed{{Source: metered, To: next}}
	}
}

// counted is source for a stage whose opener has counted its pieces.
func counted(id physical.StageID, open func(p *player, env *flow.Env) readFunc) wiring {
	return source(id, func(p *player, env *flow.Env) flow.Source {
		shared := &p.stages[id]
		return countedSource{claims: &shared.Claims, owns: p.owns(id, shared.Pieces), read: open(p, env)}
	})
}

func openValues(_ *conductor, id physical.StageID, spec *physical.Values) (wiring, error) {
	return counted(id, func(_ *player, env *flow.Env) readFunc {
		return func(_ int, push pushFunc) error { return stage.ReadValues(env, spec, push) }
	}), nil
}

func openGenerate(c *conductor, id physical.StageID, spec *physical.Generate) (wiring, error) {
	s := c.Score.Stages[id]
	if len(s.Inputs) > 0 {
		return step(id, func(_ *player, env *flow.Env, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
			return stage.NewLateralGenerator(env, spec, input, next)
		}), nil
	}
	series, err := stage.OpenSeries(spec, s.Partitions)
	if err != nil {
		return nil, err
	}
	c.stages[id].Pieces = series.Pieces
	return counted(id, func(_ *player, env *flow.Env) readFunc {
		return func(piece int, push pushFunc) error { return series.Read(env, piece, push) }
	}), nil
}

func openImport(c *conductor, id physical.StageID, spec *physical.Import) (_ wiring, err error) {
	outside := c.Import
	if spec.Files != nil {
		if outside, err = c.openFiles(id, spec); err != nil {
			return nil, err
		}
	}
	if shuffler, ok := outside.(connector.Shuffler); ok && !c.Score.Stages[id].Sequential() && c.takesAnyOrder(id) {
		shuffler.Shuffle()
	}
	return c.fromOutside(id, outside, spec.Columns), nil
}

// fromOutside is the wiring of a stage that reads files or another database, whose rows have the columns.
func (c *conductor) fromOutside(id physical.StageID, outside connector.Source, columns []plan.ColumnID) wiring {
	shared := &c.stages[id]
	shared.Pieces = outside.Pieces()
	return source(id, func(p *player, env *flow.Env) flow.Source {
		rows := &importer{outside.NewReader(), env, flow.NewPicker(columns, env.Stage.Output), p.grant}
		if !env.Stage.Sequential() {
			return rows
		}
		return countedSource{claims: &shared.Claims, read: func(_ int, push pushFunc) error { return rows.readAll(push) }}
	})
}

type importer struct {
	connector.Reader
	env   *flow.Env
	out   *flow.Picker
	grant *memory.Grant
}

func (f *importer) Claim() (piece int, ok bool, err error) {
	f.grant.Pause(func() { piece, ok, err = f.Reader.Claim() })
	return piece, ok, err
}

func (f *importer) Read(_ int, push pushFunc) error {
	return f.Reader.Read(f.env.BatchRows, func(b *column.Batch) error { return push(f.out.Pick(b)) })
}

func (f *importer) readAll(push pushFunc) error {
	for {
		piece, ok, err := f.Claim()
		if !ok || err != nil {
			return err
		}
		if err := f.Read(piece, push); err != nil {
			return err
		}
	}
}
