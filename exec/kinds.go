package exec

import (
	"reflect"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/aggregate"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/exec/window"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
)

// opener prepares what a stage's players share, before any starts, and returns how each of them
// wires its own instance. It sets the stage's Pieces, unless they are those of its primary input.
type opener func(c *conductor, id physical.StageID) (wiring, error)

// wiring makes a player's instance of a stage, feeding next, and returns what feeds it.
type wiring func(p *player, env *flow.Env, next flow.Consumer) []flow.Feed

var openers = map[reflect.Type]opener{}

// Each kind of stage has one line here.
func init() {
	plain(aggregate.New)
	plain(stage.NewFilter)
	plain(stage.NewHead)
	plain(stage.NewModify)
	plain(stage.NewRemoveDuplicates)
	plain(stage.NewSurrogateKey)
	plain(stage.NewTransformer)
	plain(window.New)
	plain(window.NewShortlist)
	plain(passOn[*physical.Buffer])
	plain(passOn[*physical.Copy])

	opened(openDelegatedWrite)
	opened(openEndLoop)
	opened(openExport)
	opened(openFeedback)
	opened(openFunnel)
	opened(openGenerate)
	opened(openJoin)
	opened(openLookup)
	opened(openLookupCreate)
	opened(openLoop)
	opened(openMerge)
	opened(openScan)
	opened(openSort)
	opened(openSparseLookup)
	opened(openSwitch)
	opened(openValues)
	opened(openWithheld)
	opened(openWrite)
}

// opened registers a kind of stage by its opener.
func opened[S physical.Spec](open func(c *conductor, id physical.StageID, spec S) (wiring, error)) {
	openers[reflect.TypeFor[S]()] = func(c *conductor, id physical.StageID) (wiring, error) {
		return open(c, id, c.Score.Stages[id].Spec.(S))
	}
}

// plain registers a kind of stage that has one input, and whose players share nothing.
func plain[S physical.Spec](
	newStage func(env *flow.Env, spec S, input []plan.ColumnID, next flow.Consumer) flow.Consumer,
) {
	opened(func(_ *conductor, id physical.StageID, spec S) (wiring, error) {
		return step(id, func(_ *player, env *flow.Env, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
			return newStage(env, spec, input, next)
		}), nil
	})
}

// step is the wiring of a stage, given a player's consumer of its primary input.
func step(
	id physical.StageID,
	consumer func(p *player, env *flow.Env, input []plan.ColumnID, next flow.Consumer) flow.Consumer,
) wiring {
	return func(p *player, env *flow.Env, next flow.Consumer) []flow.Feed {
		return p.connect(id, 0, consumer(p, env, p.inputColumns(id, 0), next))
	}
}

func passOn[S physical.Spec](env *flow.Env, _ S, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return stage.NewProjection(input, env.Stage.Output, next)
}

// openSwitch leaves the work to the player's outlet, which has a filter for each case.
func openSwitch(_ *conductor, id physical.StageID, _ *physical.Switch) (wiring, error) {
	return func(p *player, _ *flow.Env, next flow.Consumer) []flow.Feed { return p.connect(id, 0, next) }, nil
}

// openSort lets a top-N Sort tell the scan before it which rows it no longer wants.
func openSort(_ *conductor, id physical.StageID, spec *physical.Sort) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
		if spec.Top > 0 {
			env.Cutoff = new(dynamic.Cutoff)
			p.cutoffs[spec.Order[0].Column] = env.Cutoff
		}
		return stage.NewSort(env, spec, input, next)
	}), nil
}

func openFunnel(c *conductor, id physical.StageID, spec *physical.Funnel) (wiring, error) {
	for input := 1; input < len(spec.Sources); input++ {
		c.stages[id].Pieces += c.inputPieces(id, input)
	}
	return func(p *player, env *flow.Env, next flow.Consumer) []flow.Feed {
		return p.wireFunnel(id, stage.NewFunnel(env, spec, next),
			spec.Mode == physical.SortFunnel && env.Stage.Sequential())
	}, nil
}

func (p *player) wireFunnel(id physical.StageID, funnel *stage.Funnel, merged bool) []flow.Feed {
	inputs := make([][]plan.ColumnID, len(p.Score.Stages[id].Inputs))
	for i := range inputs {
		inputs[i] = p.inputColumns(id, i)
	}
	if merged {
		return []flow.Feed{
			funnel.Merged(inputs, func(i int, to flow.Consumer) []flow.Feed { return p.connect(id, i, to) }),
		}
	}
	var feeds []flow.Feed
	firstPiece := 0
	for i, columns := range inputs {
		feeds = append(feeds, p.connect(id, i, funnel.Input(i, columns, firstPiece))...)
		firstPiece += p.inputPieces(id, i)
	}
	return feeds
}

func openWithheld(*conductor, physical.StageID, *physical.Withheld) (wiring, error) {
	return nil, sqlerr.New(sqlerr.InternalError, "only the server can run this stage")
}
