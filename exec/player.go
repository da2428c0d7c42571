package exec

import (
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/aggregate"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/join"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/exec/window"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// player runs one partition of an operator. It wires up its own instance of each
// stage, from the last backwards, and then drains the sources through them.
type player struct {
	*conductor
	operator  *physical.Operator
	partition int
	clock     *flow.Clock
	// piecewise has the matches of the player's Join and Merge stages, for key filters.
	piecewise map[matchID]*join.Piecewise
	// cutoffs has, by first key, that of the top-N Sort that was wired last.
	cutoffs map[plan.ColumnID]*flow.Cutoff
	// rightInputs is how many right inputs of those stages enclose the one being wired.
	rightInputs int
}

type matchID struct {
	stage physical.StageID
	match int
}

func (p *player) lastStage() physical.StageID { return p.operator.Stages[len(p.operator.Stages)-1] }

func (p *player) play() (err error) {
	defer sqlerr.Recover(&err)
	if p.stages[p.lastStage()].idle {
		return nil
	}
	return flow.Drain(p.feeds())
}

// feeds wires the player's stages.
func (p *player) feeds() []flow.Feed {
	p.clock = p.gauges.clock(p.lastStage(), p.partition)
	p.piecewise, p.cutoffs = map[matchID]*join.Piecewise{}, map[plan.ColumnID]*flow.Cutoff{}
	return p.wire(p.lastStage(), p.outlet())
}

// leave tells the player's links that it has ended.
func (p *player) leave() {
	for _, set := range p.stages[p.lastStage()].outputs {
		p.links[set].ProducerLeft()
	}
	for set, l := range p.links {
		if slices.Contains(p.operator.Stages, set.To) {
			l.ConsumerLeft()
		}
	}
}

func (p *player) counts(id physical.StageID) *physical.Counts {
	return &p.report.Stages[id][p.partition]
}

func (p *player) env(id physical.StageID) *flow.Env {
	return &flow.Env{
		Context: p.ctx, Columns: p.Score.Columns, BatchRows: p.batchRows(), Stage: p.Score.Stages[id],
		Partition: p.partition, Pieces: p.stages[id].Pieces, Counts: p.counts(id), Clock: p.clock,
		KeepsOrder: p.stages[id].keepsOrder, Prompt: p.rightInputs > 0,
		Memory: p.newAccount(memory.Working, p.playersOf(id)), Scratch: p.area,
	}
}

// outlet returns the consumer of the operator's last stage, if that has one.
func (p *player) outlet() flow.Consumer {
	id := p.lastStage()
	var writers []flow.Consumer
	for i, set := range p.stages[id].outputs {
		var writer flow.Consumer = &meter{player: p, next: p.links[set].NewWriter(p.partition, p.counts(id)), from: p.counts(id)}
		if spec, ok := p.Score.Stages[id].Spec.(*physical.Switch); ok {
			writer = stage.NewFilter(p.env(id), spec.Cases[i:i+1], p.inputColumns(id, 0), writer)
		}
		writers = append(writers, writer)
	}
	if len(writers) == 1 {
		return writers[0]
	}
	return stage.NewFork(writers)
}

func (p *player) inputColumns(id physical.StageID, input int) []plan.ColumnID {
	return p.Score.Stages[p.Score.Stages[id].Inputs[input].From].Output
}

// connect returns the feeds that end in the consumer of one of a stage's inputs.
func (p *player) connect(id physical.StageID, input int, to flow.Consumer) []flow.Feed {
	m := &meter{player: p, next: to, to: p.counts(id), account: p.gauges.account(id, p.partition), stage: p.Score.Stages[id]}
	if l := p.links[physical.DataSet{To: id, Input: input}]; l != nil {
		return []flow.Feed{{Source: &meteredSource{Source: l.NewReader(), player: p}, To: m}}
	}
	from := p.Score.Stages[id].Inputs[input].From
	m.from = p.counts(from)
	return p.wire(from, m)
}

// wire makes the player's instance of a stage, feeding next, and returns what feeds it.
func (p *player) wire(id physical.StageID, next flow.Consumer) []flow.Feed {
	env := p.env(id)
	if len(env.Stage.Inputs) == 0 {
		return []flow.Feed{{Source: &meteredSource{p.source(id, env), p, env.Stage, p.gauges.account(id, p.partition)}, To: next}}
	}
	if spec, ok := env.Stage.Spec.(*physical.Funnel); ok {
		return p.wireFunnel(id, stage.NewFunnel(env, spec, next), spec.Mode == physical.SortFunnel && env.Stage.Sequential())
	}
	return p.connect(id, 0, p.step(id, env, next))
}

// step returns the consumer of a stage's primary input.
func (p *player) step(id physical.StageID, env *flow.Env, next flow.Consumer) flow.Consumer {
	input := p.inputColumns(id, 0)
	switch spec := env.Stage.Spec.(type) {
	case *physical.Filter:
		return stage.NewFilter(env, spec.Conditions, input, next)
	case *physical.Transformer:
		transformer := stage.NewTransformer(env, spec.Definitions, input, next)
		if spec.RowByRow {
			return stage.RowByRow(env, input, transformer)
		}
		return transformer
	case *physical.Modify:
		return stage.NewTransformer(env, spec.Definitions, input, next)
	case *physical.Copy, *physical.Buffer:
		return stage.NewProjection(input, env.Stage.Output, next)
	case *physical.Switch:
		return next // the outlet has a filter for each case
	case *physical.Generate:
		return stage.NewLateralGenerator(env, spec, input, next)
	case *physical.LookupCreate:
		return p.stages[id].table.NewCreator(env, input)
	case *physical.Lookup:
		return p.chain(id, spec.Matches, next, func(i int, left []plan.ColumnID, next flow.Consumer) flow.Consumer {
			return p.stages[env.Stage.Inputs[i+1].From].table.NewLookup(env, left, next)
		})
	case *physical.SparseLookup:
		return join.NewSparse(env, spec, p.stages[id].data, input, stage.NewProjection(spec.Match.Output, env.Stage.Output, next))
	case *physical.ForeignLookup:
		return join.NewForeignSparse(env, spec, p.Remote, input, stage.NewProjection(spec.Match.Output, env.Stage.Output, next))
	case *physical.ForeignWrite:
		return p.stages[id].foreignEffect.newConsumer(env, input)
	case *physical.Join:
		return p.chainPiecewise(id, env, spec.Matches, false, next)
	case *physical.Merge:
		return p.chainPiecewise(id, env, spec.Matches, true, next)
	case *physical.Aggregator:
		return aggregate.New(env, spec, input, next)
	case *physical.Sort:
		if spec.Top > 0 {
			env.Cutoff = new(flow.Cutoff)
			p.cutoffs[spec.Order[0].Column] = env.Cutoff
		}
		return stage.NewSort(env, spec, input, next)
	case *physical.Window:
		return window.New(env, spec, input, next)
	case *physical.Shortlist:
		return window.NewShortlist(env, spec, input, next)
	case *physical.RemoveDuplicates:
		return stage.NewRemoveDuplicates(env, spec, input, next)
	case *physical.Head:
		return stage.NewHead(env, spec, input, next)
	case *physical.SurrogateKey:
		return stage.NewSurrogateKey(env, spec, input, next)
	case *physical.Loop:
		return p.newLoop(id, env, spec, next)
	case *physical.EndLoop:
		return stage.NewProjection(input, spec.Columns, loopEnd{rows: p.loop.results[p.partition], counts: env.Counts})
	case *physical.Export:
		return stage.NewProjection(input, spec.Columns, p.newExporter(env, spec))
	case *physical.Write:
		return newChanger(env, spec, p.stages[id].effect, input)
	}
	panic(fmt.Sprintf("stage %s cannot have an input", env.Stage.Name))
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

func (p *player) chainPiecewise(id physical.StageID, env *flow.Env, matches []physical.Match, sorted bool, next flow.Consumer) flow.Consumer {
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

func (p *player) wireFunnel(id physical.StageID, funnel *stage.Funnel, merged bool) []flow.Feed {
	inputs := make([][]plan.ColumnID, len(p.Score.Stages[id].Inputs))
	for i := range inputs {
		inputs[i] = p.inputColumns(id, i)
	}
	if merged {
		return []flow.Feed{funnel.Merged(inputs, func(i int, to flow.Consumer) []flow.Feed { return p.connect(id, i, to) })}
	}
	var feeds []flow.Feed
	firstPiece := 0
	for i, columns := range inputs {
		feeds = append(feeds, p.connect(id, i, funnel.Input(i, columns, firstPiece))...)
		firstPiece += p.inputPieces(id, i)
	}
	return feeds
}
