package session

import (
	"os"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Job is a job of the history, as the monitor shows it.
type Job struct {
	ID          int64     `json:"id"`
	PID         int32     `json:"pid"`
	User        string    `json:"user"`
	Database    string    `json:"database"`
	Application string    `json:"application"`
	Statement   string    `json:"statement"`
	Started     time.Time `json:"started"`
	// State is running, finished or aborted.
	State   string        `json:"state"`
	Elapsed time.Duration `json:"elapsed_ns"`
	// Progress and MayCancel are those of a job that is running, and the rest those of one that has ended.
	Progress  float64     `json:"progress"`
	MayCancel bool        `json:"may_cancel"`
	Rows      int64       `json:"rows"`
	Spilled   int64       `json:"spilled_bytes"`
	Code      sqlerr.Code `json:"sqlstate,omitempty"`
	Error     string      `json:"error,omitempty"`
}

func (j *jobRecord) describe() Job {
	return Job{
		ID: j.id, PID: j.pid, User: j.user, Database: j.database, Application: j.application, Statement: j.statement,
		Started: j.started, State: string(j.state), Elapsed: j.elapsed, Rows: j.rows, Spilled: j.spilled, Code: j.code, Error: j.message,
	}
}

// WatchJobs makes the jobs that start from now on report on their stages. If onEnd is
// not nil, it is told of each job that ends. It must be quick and must not call the engine.
func (e *Engine) WatchJobs(onEnd func(Job)) {
	e.history.mu.Lock()
	defer e.history.mu.Unlock()
	e.history.watched.Store(true)
	if onEnd != nil {
		e.history.onEnd = func(record *jobRecord) { onEnd(record.describe()) }
	}
}

// Usage is what the engine is using at one moment. Memory and scratch space are in bytes.
type Usage struct {
	Sessions, RunningJobs     int64
	JobMemory, JobMemoryLimit int64
	Cache, CacheLimit         int64
	Scratch                   int64
}

// Usage may be called from any goroutine.
func (e *Engine) Usage() Usage {
	u := Usage{
		JobMemory: e.budget.Charged(), JobMemoryLimit: e.shares.Jobs,
		Cache: e.store.CachedBytes(), CacheLimit: e.shares.Cache, Scratch: e.scratch.Used(),
	}
	for range e.backends.open.Range {
		u.Sessions++
	}
	e.history.mu.Lock()
	defer e.history.mu.Unlock()
	u.RunningJobs = int64(len(e.history.running))
	return u
}

// Check reports whether a statement could begin: the store gives a snapshot, and the data folder is still there.
func (e *Engine) Check() (err error) {
	defer sqlerr.Recover(&err)
	e.store.Begin().Rollback()
	_, err = os.Stat(e.designs.folder)
	return err
}
