package exec

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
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
		piece, ok, err = s.claims.Claim()
		if !ok || s.owns == nil || s.owns(piece) {
			return piece, ok, err
		}
	}
}

func (s countedSource) Read(piece int, push pushFunc) error { return s.read(piece, push) }

// leaf is the wiring of a stage without an input, given a player's reader of its pieces.
func leaf(id physical.StageID, open func(p *player, env *flow.Env) flow.Source) wiring {
	return func(p *player, env *flow.Env, next flow.Consumer) []flow.Feed {
		metered := &meteredSource{open(p, env), p, env.Stage, p.gauges.account(id, p.partition)}
		return []flow.Feed{{Source: metered, To: next}}
	}
}

// counted is leaf for a stage whose opener has counted its pieces.
func counted(id physical.StageID, open func(p *player, env *flow.Env) readFunc) wiring {
	return leaf(id, func(p *player, env *flow.Env) flow.Source {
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
