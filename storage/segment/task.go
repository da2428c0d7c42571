package segment

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/rowset"
)

// task is work on stored rows that may be shared among goroutines.
type task struct {
	*GroupSet
	ctx     context.Context
	workers int
	// A compaction leaves out the deleted rows, and tells the tracker where the others go.
	deleted rowset.Set
	tracker *rowset.Tracker
}

func newTask(ctx context.Context, set *GroupSet, workers int) task {
	return task{GroupSet: set, ctx: ctx, workers: max(workers, 1)}
}

// each calls f for 0 to n-1 on the workers, and ingests what those calls stored.
func (t task) each(n int, f func(ctx context.Context, i int) error) error {
	if t.ctx.Err() != nil {
		return context.Cause(t.ctx)
	}
	if n == 1 {
		if err := f(t.ctx, 0); err != nil {
			return err
		}
	}
	if n <= 1 {
		return t.ingestStaged()
	}
	group, ctx := errgroup.WithContext(t.ctx)
	group.SetLimit(t.workers)
	for i := range n {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return f(ctx, i)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return t.ingestStaged()
}
