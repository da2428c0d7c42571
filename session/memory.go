package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/storage"
)

// shares is how the server's memory is divided. With no limit, all are 0.
type shares struct {
	// cache holds decoded chunks, and jobs is the budget of all that run.
	cache, jobs int64
	// load is what one writer may take of jobs, and lookup one reference.
	load, lookup int64
}

// divide sets aside room for Pebble, connections, the program and its garbage,
// and shares out the rest.
func divide(memory int64) shares {
	const fixedOverhead, maxLoad = 128 << 20, 1 << 30
	rest := max(memory-memory/8-fixedOverhead, memory/2)
	jobs := rest * 3 / 5
	return shares{cache: rest - jobs, jobs: jobs, load: min(jobs/3, maxLoad), lookup: jobs / 3}
}

var memoryFields = []field[*Engine]{
	bytesField("jobs_bytes", func(e *Engine) int64 { return e.budget.Charged() }),
	bytesField("jobs_limit", func(e *Engine) int64 { return e.shares.jobs }),
	bytesField("cache_bytes", func(e *Engine) int64 { return e.store.CachedBytes() }),
	bytesField("cache_limit", func(e *Engine) int64 { return e.shares.cache }),
	bytesField("scratch_bytes", func(e *Engine) int64 { return e.scratch.Used() }),
}

func bytesField(name string, bytes func(*Engine) int64) field[*Engine] {
	return field[*Engine]{name, column.Int8, func(e *Engine) column.Value { return column.WordValue(bytes(e)) }}
}

// openScratch takes a folder on each scratch disk. Its name comes from the data
// folder's, so that servers may share a disk and each finds what its crash left.
func openScratch(nodes configs.Nodes, data string, limit int64) (*storage.Scratch, error) {
	sum := sha256.Sum256([]byte(data))
	folders := nodes.ScratchDisks(data)
	for i, disk := range folders {
		if folders[i] = filepath.Join(disk, "scratch"); disk != data {
			folders[i] += fmt.Sprintf("-%x", sum[:8])
		}
	}
	return storage.NewScratch(vfs.Default, folders, limit)
}

// compactionPause is the time between a store's looks for tables to compact.
const compactionPause = 500 * time.Millisecond

// reserveLoad admits a compaction as it would a job that loads a table.
func (e *Engine) reserveLoad(ctx context.Context) (release func(), err error) {
	grant, err := e.budget.Admit(ctx, memory.Need{Least: e.shares.load})
	return grant.Release, err
}
