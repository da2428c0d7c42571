package session

import (
	"context"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/memory"
)

var memoryFields = []field[Usage]{
	bytesField("jobs_bytes", func(u Usage) int64 { return u.JobMemory }),
	bytesField("jobs_limit", func(u Usage) int64 { return u.JobMemoryLimit }),
	bytesField("cache_bytes", func(u Usage) int64 { return u.Cache }),
	bytesField("cache_limit", func(u Usage) int64 { return u.CacheLimit }),
	bytesField("scratch_bytes", func(u Usage) int64 { return u.Scratch }),
}

func bytesField(name string, bytes func(Usage) int64) field[Usage] {
	return field[Usage]{name, column.Int8, func(u Usage) column.Value { return column.WordValue(bytes(u)) }}
}

// compactionPause is the time between a store's looks for tables to compact.
const compactionPause = 500 * time.Millisecond

// reserveLoad admits a compaction as it would a job that loads a table.
func (e *Engine) reserveLoad(ctx context.Context) (release func(), err error) {
	grant, err := e.budget.Admit(ctx, memory.Need{Least: e.shares.Load})
	return grant.Release, err
}
