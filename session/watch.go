package session

import (
	"sync"
	"time"

	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/physical/explain"
)

// quickJob is the time under which drawing a job's graph would be a noticeable part of running it.
const quickJob = 50 * time.Millisecond

// watch is what the monitor knows of one job's stages. Goroutines may share it.
type watch struct {
	// every and rows are apt_monitor_time and apt_monitor_size.
	every time.Duration
	rows  int64

	mu sync.Mutex
	// current is set while the job runs. report is the latest that it made, or the final one.
	current func() physical.Report
	report  physical.Report
	// A score can keep a great deal alive, so graph takes its place once it has been drawn for good.
	score *physical.Score
	graph *explain.Graph
	ended bool
}

// alsoWatch adds to those who watch a job.
func alsoWatch(job *exec.Job, follow func(current func() physical.Report)) {
	first := job.Watch
	job.Watch = follow
	if first != nil {
		job.Watch = func(current func() physical.Report) {
			first(current)
			follow(current)
		}
	}
}

// follow is the job's exec.Job.Watch.
func (w *watch) follow(current func() physical.Report) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.current = current
}

func (w *watch) end(report physical.Report) {
	w.mu.Lock()
	w.current, w.report, w.ended = nil, report, true
	w.mu.Unlock()
	if report.Elapsed >= quickJob {
		w.draw()
	}
}

// refresh takes a new report if one is due. The caller holds the lock.
func (w *watch) refresh() {
	if w.current == nil {
		return
	}
	if now := w.current(); w.due(&now) {
		w.report = now
	}
}

// input returns the rows that a running job's sources have read, and what share of its input they are.
func (w *watch) input() (rows int64, share float64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.refresh()
	for id, partitions := range w.report.Stages {
		for i := 0; i < len(partitions) && len(w.score.Stages[id].Inputs) == 0; i++ {
			rows += max(partitions[i].RowsIn, partitions[i].RowsOut) // a scan gives only those that pass
		}
	}
	return rows, w.report.Progress
}

// due reports whether enough time has passed, or some stage has given enough rows, since the last report.
func (w *watch) due(now *physical.Report) bool {
	if len(w.report.Stages) != len(now.Stages) || w.every == 0 && w.rows == 0 ||
		w.every > 0 && now.Elapsed-w.report.Elapsed >= w.every {
		return true
	}
	for id := 0; id < len(now.Stages) && w.rows > 0; id++ {
		if rowsOut(now.Stages[id])-rowsOut(w.report.Stages[id]) >= w.rows {
			return true
		}
	}
	return false
}

func rowsOut(partitions []physical.Counts) (rows int64) {
	for _, counts := range partitions {
		rows += counts.RowsOut
	}
	return rows
}

// draw returns the job's graph, or nil if it has been forgotten.
func (w *watch) draw() *explain.Graph {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.score == nil {
		return w.graph
	}
	w.refresh()
	graph := explain.NewGraph(w.score, w.report)
	if w.ended {
		w.graph, w.score, w.report = graph, nil, physical.Report{}
	}
	return graph
}

// forget drops the score of a job that has ended and that no one has had drawn.
func (w *watch) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.score, w.report = nil, physical.Report{}
}
