package session

import (
	"context"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/memory"
)

var memoryFields = []field[*Engine]{
	bytesField("jobs_bytes", func(e *Engine) int64 { return e.budget.Charged() }),
	bytesField("jobs_limit", func(e *Engine) int64 { return e.shares.Jobs }),
	bytesField("cache_bytes", func(e *Engine) int64 { return e.store.CachedBytes() }),
	bytesField("cache_limit", func(e *Engine) int64 { return e.shares.Cache }),
	bytesField("scratch_bytes", func(e *Engine) int64 { return e.scratch.Used() }),
}

func bytesField(name string, bytes func(*Engine) int64) field[*Engine] {
	return field[*Engine]{name, column.Int8, func(e *Engine) column.Value { return column.WordValue(bytes(e)) }}
}

// compactionPause is the time between a store's looks for tables to compact.
const compactionPause = 500 * time.Millisecond

// reserveLoad admits a compaction as it would a job that loads a table.
func (e *Engine) reserveLoad(ctx context.Context) (release func(), err error) {
	grant, err := e.budget.Admit(ctx, memory.Need{Least: e.shares.Load})
	return grant.Release, err
}
