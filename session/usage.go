package session

import (
	"os"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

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
