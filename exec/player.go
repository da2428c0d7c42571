package exec

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/join"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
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
	cutoffs map[plan.ColumnID]*dynamic.Cutoff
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
	p.piecewise, p.cutoffs = map[matchID]*join.Piecewise{}, map[plan.ColumnID]*dynamic.Cutoff{}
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
		var writer flow.Consumer = &meter{
			player: p, next: p.links[set].NewWriter(p.partition, p.counts(id)), from: p.counts(id),
		}
		if spec, ok := p.Score.Stages[id].Spec.(*physical.Switch); ok {
			writer = stage.NewFilter(p.env(id), &physical.Filter{Conditions: spec.Cases[i : i+1]},
				p.inputColumns(id, 0), writer)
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
	m := &meter{
		player: p, next: to, to: p.counts(id), account: p.gauges.account(id, p.partition), stage: p.Score.Stages[id],
	}
	if l := p.links[physical.VirtualDataSet{To: id, Input: input}]; l != nil {
		return []flow.Feed{{Source: &meteredSource{Source: l.NewReader(), player: p}, To: m}}
	}
	from := p.Score.Stages[id].Inputs[input].From
	m.from = p.counts(from)
	return p.wire(from, m)
}

// wire makes the player's instance of a stage, feeding next, and returns what feeds it.
func (p *player) wire(id physical.StageID, next flow.Consumer) []flow.Feed {
	return p.stages[id].wire(p, p.env(id), next)
}
