package exec

import (
	"sync/atomic"
	"time"

	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
)

// gauges are the clocks and accounts of a job that is timed or watched. They can be
// read while it runs.
type gauges struct {
	score            *physical.Score
	start            time.Time
	leaders, players *atomic.Int32
	stages           []stageGauge
}

// stageGauge has a clock and an account for each partition. An operator's stages share their clocks.
type stageGauge struct {
	clocks   []flow.Clock
	accounts []flow.Account
	pieces   int
}

// newGauges is called once the stages are prepared.
func (c *conductor) newGauges(start time.Time) *gauges {
	g := &gauges{
		score: c.Score, start: start, leaders: &c.leaders, players: &c.players,
		stages: make([]stageGauge, len(c.stages)),
	}
	for _, op := range c.Score.Operators {
		clocks := make([]flow.Clock, len(op.Nodes))
		accounts := make([]flow.Account, len(op.Nodes)*len(op.Stages))
		for i, id := range op.Stages {
			own := accounts[i*len(clocks):][:len(clocks)]
			for partition := range own {
				own[partition].Counts = &c.report.Stages[id][partition]
			}
			g.stages[id] = stageGauge{clocks, own, c.stages[id].Pieces}
		}
	}
	return g
}

// clock returns nil if there are no gauges, as does account.
func (g *gauges) clock(id physical.StageID, partition int) *flow.Clock {
	if g == nil {
		return nil
	}
	return &g.stages[id].clocks[partition]
}

func (g *gauges) account(id physical.StageID, partition int) *flow.Account {
	if g == nil {
		return nil
	}
	return &g.stages[id].accounts[partition]
}

// report returns what the job has done so far. Any goroutine may call it.
func (g *gauges) report() physical.Report {
	report := physical.Report{
		Leaders: int(g.leaders.Load()), Players: int(g.players.Load()), Elapsed: time.Since(g.start),
		Stages: make([][]physical.Counts, len(g.stages)),
	}
	for id, s := range g.stages {
		report.Stages[id] = make([]physical.Counts, len(s.accounts))
		for partition := range s.accounts {
			report.Stages[id][partition].Tally = s.clocks[partition].Read(&s.accounts[partition])
		}
	}
	report.Progress = g.progress(&report)
	return report
}

// progress weighs each source by its estimated rows. How far one has come is told by
// its pieces if it has many, and else by that estimate.
func (g *gauges) progress(report *physical.Report) float64 {
	var done, all float64
	for id, s := range g.score.Stages {
		if len(s.Inputs) > 0 {
			continue
		}
		var rows, read float64
		for _, counts := range report.Stages[id] {
			rows, read = rows+float64(counts.RowsOut), read+float64(counts.Pieces)
		}
		weight := max(s.Rows, 1)
		share := min(rows/weight, 1)
		if pieces := float64(g.stages[id].pieces); pieces > 0 {
			share = min(max(share, read/pieces), (read+float64(s.Partitions))/pieces, 1)
		}
		done, all = done+share*weight, all+weight
	}
	return done / max(all, 1)
}
