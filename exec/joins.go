package exec

import (
	"slices"

	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/join"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

func openLookupCreate(_ *conductor, id physical.StageID, _ *physical.LookupCreate) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, input []plan.ColumnID, _ flow.Consumer) flow.Consumer {
		return p.stages[id].table.NewCreator(env, input)
	}), nil
}

func openLookup(c *conductor, id physical.StageID, spec *physical.Lookup) (wiring, error) {
	c.prepareReferences(id, spec)
	if join.HasLastPiece(spec) {
		c.stages[id].Pieces++
	}
	return step(id, func(p *player, env *flow.Env, _ []plan.ColumnID, next flow.Consumer) flow.Consumer {
		return p.chain(id, spec.Matches, next, func(i int, left []plan.ColumnID, next flow.Consumer) flow.Consumer {
			return p.stages[env.Stage.Inputs[i+1].From].table.NewLookup(env, left, next)
		})
	}), nil
}

func (c *conductor) prepareReferences(id physical.StageID, spec *physical.Lookup) {
	for i, in := range c.Score.Stages[id].Inputs[1:] {
		if c.playersOf(in.From) > 0 {
			c.stages[in.From].table = join.NewTable(&spec.Matches[i], c.Score.Stages[in.From], c.Score.Columns,
				c.playersOf(id), c.newAccount(memory.Resting, 1))
		}
	}
}

func openSparseLookup(c *conductor, id physical.StageID, spec *physical.SparseLookup) (wiring, error) {
	opening := c.opening(id, &spec.Reference, spec.Fetched())
	newSeeker, err := spec.Reference.Access.(source.SeekableAccess).OpenSeek(opening)
	return step(id, func(p *player, env *flow.Env, input []plan.ColumnID, next flow.Consumer) flow.Consumer {
		seek := newSeeker(p.forSource(env, &spec.Reference))
		return join.NewSparse(env, spec, seek, input, stage.NewProjection(spec.Match.Output, env.Stage.Output, next))
	}), err
}

func openJoin(_ *conductor, id physical.StageID, spec *physical.Join) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, _ []plan.ColumnID, next flow.Consumer) flow.Consumer {
		return p.chainPiecewise(id, env, spec.Matches, false, next)
	}), nil
}

func openMerge(_ *conductor, id physical.StageID, spec *physical.Merge) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, _ []plan.ColumnID, next flow.Consumer) flow.Consumer {
		return p.chainPiecewise(id, env, spec.Matches, true, next)
	}), nil
}

// chain joins up a stage's matches, each of which takes the output of the one before.
func (p *player) chain(id physical.StageID, matches []physical.Match, next flow.Consumer,
	newMatch func(i int, left []plan.ColumnID, next flow.Consumer) flow.Consumer,
) flow.Consumer {
	for i := len(matches) - 1; i > 0; i-- {
		next = newMatch(i, matches[i-1].Output, next)
	}
	return newMatch(0, p.inputColumns(id, 0), next)
}

func (p *player) chainPiecewise(
	id physical.StageID, env *flow.Env, matches []physical.Match, sorted bool, next flow.Consumer,
) flow.Consumer {
	all := make([]*join.Piecewise, len(matches))
	first := p.chain(id, matches, next, func(i int, left []plan.ColumnID, next flow.Consumer) flow.Consumer {
		all[i] = join.NewPiecewise(env.Fork(), &matches[i], left, p.inputColumns(id, i+1), sorted, next)
		return all[i]
	})
	// A match offers its keys only to the scans wired after it, which run after it has begun.
	for i, match := range slices.Backward(all) {
		p.rightInputs++
		match.Right = p.connect(id, i+1, match.RightSink())
		p.rightInputs--
		p.piecewise[matchID{id, i}] = match
	}
	return first
}
