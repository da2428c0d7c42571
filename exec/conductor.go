// Package exec runs a score. The conductor starts a section leader for each node,
// each leader starts its node's players, and rows pass from player to player (R1).
package exec

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/link"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/scratch"
	"github.com/tutti-sql/tutti/storage/txn"
)

// Job is a score and the ends of it that lie outside the score.
type Job struct {
	Score *physical.Score
	Txn   *txn.Txn
	// Execution has the inputs that the score may have assumed.
	Execution plan.Execution
	// Share must be set if the score uses several hosts. Only that part of it then runs.
	Share *Share
	// Sources is what the job lends the sources that are not stored tables.
	Sources source.Resources
	// Export receives the rows of an Export stage, from one goroutine. It may block.
	Export func(*column.Batch) error
	// Enforce, if set, is called when the job's changes have been made, and before the rows
	// that they return are exported. It may run other jobs.
	Enforce func() error
	// SaveDesign, if set, keeps the score before any player starts.
	SaveDesign func(*physical.Score) error
	// Budget, if set, limits the job's memory. The job then spills to Scratch.
	Budget  *memory.Budget
	Scratch *scratch.Space
	// LoadBytes is what a txn.Writer may hold.
	LoadBytes int64
	// BufferBytes is what the stream in Sources and the receiver of Export hold, besides a block for each reader.
	BufferBytes int64
	// ForceSpill makes everything spill that can.
	ForceSpill bool
	// BatchRows is column.BatchRows if it is 0.
	BatchRows int
	// Timed asks for each stage's time.
	Timed bool
	// Watch, if set, is called before any player starts. Any goroutine may call current, at
	// any time, for what the job has done so far. A watched job is timed.
	Watch func(current func() physical.Report)
}

// Result is the outcome of a job.
type Result struct {
	// Rows counts the rows exported or changed.
	Rows   int64
	Report physical.Report
	// Handover is set by a Share that is not the last.
	Handover Handover
}

// ErrOutdated refuses to start a job whose score was made for other inputs or data.
var ErrOutdated = sqlerr.New(sqlerr.SerializationFailure, "the data changed after the statement was planned")

// errComplete ends the players whose rows the finished job turned out not to need.
var errComplete = errors.New("the job is complete")

// IsComplete reports whether the players' context ended only because the job had all its rows.
func IsComplete(cause error) bool { return errors.Is(cause, errComplete) }

// conductor holds what a job's players share.
type conductor struct {
	*Job
	ctx  context.Context
	stop context.CancelCauseFunc

	stages []sharedStage
	// here is the result of playersHere.
	here  []int
	links map[physical.VirtualDataSet]*link.Link
	cuts  map[physical.RangeMap]cuts
	grant *memory.Grant
	area  *scratch.Area
	// opened is shared with the rounds of the job's loops.
	opened *closers
	// loop and rounds are set if the score is a round of a Loop stage.
	loop   *loop
	rounds *rounds

	effects   []*effect
	delegated []*delegatedEffect
	// result is set if the job both changes tables and exports rows.
	result *heldResult

	// gauges is nil unless the job is timed or watched.
	gauges           *gauges
	report           physical.Report
	leaders, players atomic.Int32
	finalPlayers     atomic.Int32 // those whose rows leave the job or the process, and that have not ended
}

// Run runs a job to its end, or until ctx ends or a player fails. No goroutine of
// the job outlives it. It starts the job in R2's order.
func Run(ctx context.Context, job *Job) (result Result, err error) {
	start := time.Now()
	c := &conductor{Job: job, here: job.playersHere(), opened: new(closers)}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	defer func() {
		c.stop(errComplete)
		if err != nil {
			err = c.abortEffects(err)
		}
		result.Report = c.report
		result.Report.Leaders, result.Report.Players = int(c.leaders.Load()), int(c.players.Load())
		result.Report.Elapsed = time.Since(start)
	}()
	defer sqlerr.Recover(&err)
	// A job that reads no table may have no transaction.
	tableByID := func(id catalog.ID) *catalog.Table { return job.Txn.Catalog.TableByID(id) }
	if !job.Score.Assumptions.Hold(job.Execution, tableByID) {
		return result, ErrOutdated
	}

	if c.grant, err = job.Budget.Admit(ctx, c.need()); err != nil {
		return result, err
	}
	defer c.grant.Release()
	c.area = job.Scratch.NewArea()
	defer c.area.Close()
	defer c.opened.close()
	if err := c.prepare(); err != nil {
		return result, err
	}
	if job.Timed || job.Watch != nil {
		c.gauges = c.newGauges(start)
	}
	if job.Watch != nil {
		job.Watch(c.gauges.report)
	}
	if job.SaveDesign != nil {
		if err := job.SaveDesign(job.Score); err != nil {
			return result, fmt.Errorf("saving the job's design: %w", err)
		}
	}
	c.conduct()
	if err := context.Cause(c.ctx); !errors.Is(err, errComplete) {
		return result, err
	}
	if job.Share != nil && job.Share.Section.Site != physical.Server {
		result.Handover, err = c.handOver(ctx)
	} else {
		result.Rows, err = c.conclude(ctx)
	}
	return result, err
}

// conduct starts the section leaders and waits for them.
func (c *conductor) conduct() {
	for i := range c.Score.Stages {
		if id := physical.StageID(i); c.isEnd(id) {
			c.finalPlayers.Add(int32(c.playersOf(id)))
		}
	}
	if c.finalPlayers.Load() == 0 {
		c.stop(errComplete)
	}
	var leaders sync.WaitGroup
	for i := 0; c.Share != nil && i < len(c.Share.Section.Inputs); i++ {
		leaders.Go(func() { c.receive(c.Share.Section.Inputs[i]) })
	}
	for node := 1; node < c.Score.Leaders(); node++ {
		leaders.Go(func() { c.lead(node) })
	}
	c.lead(0)
	leaders.Wait()
}

// lead is a section leader: it starts the players of one node and waits for them. The first
// leader and each leader's last player need no goroutine, so that a small job starts none.
func (c *conductor) lead(node int) {
	var players sync.WaitGroup
	var last *player
	for i := range c.Score.Operators {
		op := &c.Score.Operators[i]
		for partition, at := range op.Nodes {
			if at != node || !c.plays(i, partition) {
				continue
			}
			if p := last; p != nil {
				players.Go(func() { c.perform(p) })
			}
			last = &player{conductor: c, operator: op, partition: partition}
		}
	}
	if last != nil {
		c.leaders.Add(1)
		c.perform(last)
	}
	players.Wait()
}

func (c *conductor) perform(p *player) {
	c.players.Add(1)
	defer p.leave()
	// A failure must be known before the player's links close, or their
	// readers would take what they have for the whole.
	if err := p.play(); err != nil {
		c.stop(err)
	} else if c.isEnd(p.lastStage()) && c.finalPlayers.Add(-1) == 0 {
		c.stop(errComplete)
	}
}

// conclude makes the job's changes, exports the result that waited for them, and counts its rows.
func (c *conductor) conclude(ctx context.Context) (rows int64, err error) {
	if err = c.applyEffects(lock.WithIdler(ctx, c.grant.Pause)); err == nil {
		err = c.applyDelegated(ctx)
	}
	if err == nil && c.result != nil && c.Enforce != nil {
		c.grant.Pause(func() { err = c.Enforce() })
	}
	if err == nil && c.result != nil {
		err = c.result.release(ctx, c.export)
	}
	return c.countRows(), err
}
