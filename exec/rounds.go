package exec

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/join"
	"github.com/tutti-sql/tutti/physical"
)

// parallelRoundRows is the size from which a round is worth waking the other nodes for.
const parallelRoundRows = 8192

// rounds runs a loop's score again and again. References that do not vary are built once.
//
// Usually the last round's rows only stream past such references. The players that do
// that are then wired once, and a round is a few calls. Any other score starts afresh.
type rounds struct {
	*loop
	score *physical.Score
	// steady marks the LookupCreate stages whose tables serve every round, and tables has those.
	steady []bool
	tables map[physical.StageID]*join.Table

	// standing is the conductor whose last operator stays wired, as feeds.
	standing *conductor
	feeds    []flow.Feed
	builders sync.WaitGroup
}

func newRounds(l *loop) *rounds {
	score := l.spec.Round
	r := &rounds{
		loop: l, score: score, steady: make([]bool, len(score.Stages)), tables: map[physical.StageID]*join.Table{},
	}
	for _, s := range score.Stages {
		if spec, ok := s.Spec.(*physical.Lookup); ok {
			for i, in := range s.Inputs[1:] {
				r.steady[in.From] = !physical.GivesRightAlone(spec.Matches[i].Kind) && !score.Varies(in.From)
			}
		}
	}
	return r
}

func (r *rounds) run() error {
	if err := r.env.Context.Err(); err != nil {
		return err
	}
	if r.standing == nil && r.streams() {
		if err := r.stand(); err != nil {
			return err
		}
	}
	if r.standing != nil {
		return r.stream()
	}
	c, err := r.newConductor()
	defer c.stop(errComplete)
	if err != nil {
		return err
	}
	c.conduct()
	if err := context.Cause(c.ctx); !errors.Is(err, errComplete) {
		return err
	}
	return r.env.Context.Err()
}

func (r *rounds) newConductor() (*conductor, error) {
	outer := r.conductor
	job := *outer.Job
	job.Score, job.Share = r.score, nil
	c := &conductor{Job: &job, grant: outer.grant, area: outer.area, opened: outer.opened, loop: r.loop, rounds: r}
	c.ctx, c.stop = context.WithCancelCause(outer.ctx)
	c.report = r.env.Counts.Round
	err := c.prepare()
	r.env.Counts.Round = c.report
	// A round can be a single row, so it is not timed merely because the job is watched.
	if err == nil && c.Timed {
		c.gauges = c.newGauges(time.Now())
	}
	return c, err
}

func (r *rounds) lastOperator() *physical.Operator {
	return &r.score.Operators[len(r.score.Operators)-1]
}

// streams reports whether the last operator takes nothing but feedback and steady
// references, and keeps nothing from one piece to the next.
func (r *rounds) streams() bool {
	for i, id := range r.lastOperator().Stages {
		s := r.score.Stages[id]
		if feedback, ok := s.Spec.(*physical.Feedback); ok && feedback.Loop == r.spec.ID {
			continue
		}
		varies := func(in physical.Link) bool { return !r.steady[in.From] }
		if i == 0 || len(s.Inputs) == 0 || !s.Traits().Rowwise || slices.ContainsFunc(s.Inputs[1:], varies) {
			return false
		}
	}
	return true
}

// stand starts the operators that build the references, and wires the last one.
func (r *rounds) stand() (err error) {
	if r.standing, err = r.newConductor(); err != nil {
		return err
	}
	c := r.standing
	for i := range r.score.Operators {
		op := &r.score.Operators[i]
		for partition := range op.Nodes {
			p := &player{conductor: c, operator: op, partition: partition}
			if op == r.lastOperator() {
				// As in a Join's right input, a Lookup must not hold pieces back.
				p.rightInputs = 1
				r.feeds = append(r.feeds, p.feeds()...)
				continue
			}
			r.builders.Go(func() {
				defer p.leave()
				if err := p.play(); err != nil {
					c.stop(err)
				}
			})
		}
	}
	return nil
}

// stream runs a round on the standing players.
func (r *rounds) stream() error {
	claims := flow.Claims{Pieces: 1}
	if len(r.feeds) > 1 {
		claims.Pieces = r.last.Batches()
	}
	var others sync.WaitGroup
	if r.last.Count >= parallelRoundRows {
		for _, feed := range r.feeds[1:] {
			others.Go(func() { r.play(feed, &claims) })
		}
	}
	r.play(r.feeds[0], &claims)
	others.Wait()
	if r.standing.ctx.Err() != nil {
		return context.Cause(r.standing.ctx)
	}
	return nil
}

func (r *rounds) play(feed flow.Feed, claims *flow.Claims) {
	err := func() (err error) {
		defer sqlerr.Recover(&err)
		for piece, ok, _ := claims.Claim(); ok && err == nil; piece, ok, _ = claims.Claim() {
			err = feed.Piece(piece)
		}
		return err
	}()
	if err != nil {
		r.standing.stop(err)
	}
}

func (r *rounds) close() {
	if r.standing != nil {
		r.standing.stop(errComplete)
		r.builders.Wait()
	}
	for _, table := range r.tables {
		table.Release(r.env)
	}
}

// keepTables makes a round use the steady references that an earlier one built, and
// marks the stages that then have nothing to do.
func (r *rounds) keepTables(stages []sharedStage) {
	needed := make([]bool, len(stages))
	needed[len(stages)-1] = true
	for i, s := range slices.Backward(r.score.Stages) {
		id := physical.StageID(i)
		if table := r.tables[id]; table != nil && table.Built() {
			stages[id].table, needed[id] = table, false
		} else if r.steady[id] {
			r.tables[id] = stages[id].table
			stages[id].table.Keep()
		}
		stages[id].idle = !needed[id]
		for _, in := range s.Inputs {
			needed[in.From] = needed[in.From] || needed[id]
		}
	}
}
