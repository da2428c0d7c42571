package exec

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// loop is a Loop stage. It takes its seed as it comes, and runs the rounds when that ends.
type loop struct {
	flow.Consumer
	spec      *physical.Loop
	env       *flow.Env
	conductor *conductor
	seed, out *flow.Picker

	// A round reads last, and each of its final players fills one of results. The rows
	// of those that the stage gives are gathered in next.
	last, next *spill.Rows
	results    []*spill.Rows
	unseen     *stage.Unseen
	scratch    *column.Batch
}

func (p *player) newLoop(id physical.StageID, env *flow.Env, spec *physical.Loop, next flow.Consumer) *loop {
	types := env.Columns.Types(spec.Columns)
	l := &loop{
		Consumer: next, spec: spec, env: env, conductor: p.conductor, scratch: column.NewBatch(types),
		seed: flow.NewPicker(p.inputColumns(id, 0), spec.Seed), out: flow.NewPicker(spec.Columns, env.Stage.Output),
		last: spill.NewRows(env.Fork(), types), next: spill.NewRows(env.Fork(), types),
	}
	for range spec.Round.Stages[len(spec.Round.Stages)-1].Partitions {
		own := env.Fork()
		own.Counts = new(physical.Counts)
		l.results = append(l.results, spill.NewRows(own, types))
	}
	if spec.Distinct {
		l.unseen = stage.NewUnseen(env.Fork(), spec.Columns, l.give)
	}
	return l
}

func (l *loop) Push(b *column.Batch) error { return l.take(l.seed.Pick(b)) }

func (l *loop) take(b *column.Batch) error {
	if l.unseen != nil {
		return l.unseen.Push(b)
	}
	return l.give(b)
}

func (l *loop) give(b *column.Batch) error {
	if err := l.next.Add(b); err != nil {
		return err
	}
	return l.Consumer.Push(l.out.Pick(b))
}

func (l *loop) End() error {
	rounds := newRounds(l)
	defer rounds.close()
	for {
		if err := l.gather(); err != nil {
			return err
		}
		l.last.Clear()
		l.last, l.next = l.next, l.last
		if l.last.Count == 0 {
			return l.Consumer.End()
		}
		if err := rounds.run(); err != nil {
			return err
		}
	}
}

// gather gives the rows of the round that has just ended.
func (l *loop) gather() error {
	for _, rows := range l.results {
		if err := rows.Each(l.scratch, l.take); err != nil {
			return err
		}
		rows.Clear()
	}
	if l.unseen != nil {
		return l.unseen.EndRound()
	}
	return nil
}

// loopOf returns the nearest loop around the conductor's score that a Feedback can mean.
func (c *conductor) loopOf(spec *physical.Feedback) *loop {
	l := c.loop
	for l.spec.ID != spec.Loop {
		l = l.conductor.loop
	}
	return l
}

// readFeedback returns what reads a piece of a Feedback stage: one batch, or all if it is sequential.
func (p *player) readFeedback(env *flow.Env, spec *physical.Feedback) func(int, pushFunc) error {
	l, scratch, out := p.loopOf(spec), env.NewBatch(spec.Columns), flow.NewPicker(spec.Columns, env.Stage.Output)
	return func(piece int, push pushFunc) error {
		if env.Stage.Sequential() {
			return l.last.Each(scratch, func(b *column.Batch) error { return push(out.Pick(b)) })
		}
		b, err := l.last.Batch(piece, scratch)
		if err != nil {
			return err
		}
		return push(out.Pick(b))
	}
}

// loopEnd is an EndLoop stage.
type loopEnd struct {
	flow.Sink
	rows   *spill.Rows
	counts *physical.Counts
}

func (e loopEnd) Push(b *column.Batch) error {
	e.counts.RowsOut += int64(b.Rows)
	return e.rows.Add(b)
}

func openLoop(_ *conductor, id physical.StageID, spec *physical.Loop) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, _ []plan.ColumnID, next flow.Consumer) flow.Consumer {
		return p.newLoop(id, env, spec, next)
	}), nil
}

func openEndLoop(_ *conductor, id physical.StageID, spec *physical.EndLoop) (wiring, error) {
	return step(id, func(p *player, env *flow.Env, input []plan.ColumnID, _ flow.Consumer) flow.Consumer {
		return stage.NewProjection(input, spec.Columns, loopEnd{rows: p.loop.results[p.partition], counts: env.Counts})
	}), nil
}

func openFeedback(c *conductor, id physical.StageID, spec *physical.Feedback) (wiring, error) {
	c.stages[id].Pieces = c.loopOf(spec).last.Batches()
	return counted(id, func(p *player, env *flow.Env) readFunc { return p.readFeedback(env, spec) }), nil
}
