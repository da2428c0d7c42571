package session

import (
	"context"
	"sync"

	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/parquet"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/sql/bind"
)

// fileAccess implements bind.Files for one statement.
type fileAccess struct {
	session *Session
	ctx     context.Context
	// early is the text of a statement that is bound before it runs. It counts as running
	// while it waits for files, so that it can be seen, cancelled and timed out.
	early string
}

func (s *Session) fileAccess(ctx context.Context) bind.Files {
	return &fileAccess{session: s, ctx: ctx}
}

func (s *Session) earlyFileAccess(ctx context.Context, text string) bind.Files {
	return &fileAccess{session: s, ctx: ctx, early: text}
}

func (a *fileAccess) Inspect(path string, look func(context.Context, connector.Folder) error) error {
	ctx := a.ctx
	if a.early != "" {
		var done func()
		ctx, done = a.session.running(ctx, a.early)
		defer done()
	}
	folder, err := a.session.engine.folderOf(path)
	if err != nil {
		return err
	}
	return withCause(ctx, look(ctx, folder))
}

func (a *fileAccess) Describe(r *connector.Request) (set *connector.FileSet, err error) {
	err = a.Inspect(r.Pattern, func(ctx context.Context, folder connector.Folder) (err error) {
		set, err = a.session.describeFiles(ctx, folder, r)
		return err
	})
	return set, err
}

func (s *Session) describeFiles(
	ctx context.Context, folder connector.Folder, r *connector.Request,
) (*connector.FileSet, error) {
	paths, err := connector.Match(ctx, folder, r.Pattern)
	if err != nil {
		return nil, err
	}
	r.PrefetchBytes = s.engine.transferBytes(r.Pattern)
	if r.Format == connector.Parquet {
		return parquet.Describe(ctx, folder, paths, r)
	}
	// Schema inference waits its turn as a job does.
	return s.engine.inferrer.Describe(ctx, folder, paths, r, s.workers(), func(bytes int64) (func(), error) {
		grant, err := s.engine.budget.Admit(ctx, memory.Need{Least: bytes, Short: r.PrefetchBytes == 0})
		return grant.Release, err
	})
}

// workers returns how many goroutines may work on a file outside a job.
func (s *Session) workers() int { return max(len(s.engine.nodeNames(s.settings.Nodes)), 1) }

// rejectCounters is the counts of the bad records that one job's scans pass over.
type rejectCounters struct {
	*command
	mu   sync.Mutex
	list []*connector.RejectCounter
}

func (t *rejectCounters) add(rejects connector.Rejects) *connector.RejectCounter {
	t.mu.Lock()
	defer t.mu.Unlock()
	counter := newRejectCounter(rejects, t.recordChecks)
	t.noteRejects(counter)
	t.list = append(t.list, counter)
	return counter
}

// notify tells the client of them.
func (t *rejectCounters) notify() {
	for _, counter := range t.list {
		t.notifyRejects(counter)
	}
}
