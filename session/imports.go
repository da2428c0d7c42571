package session

import (
	"context"
	"sync"

	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/parquet"
	"github.com/tutti-sql/tutti/exec/memory"
)

// describer is how the binder learns what files hold.
type describer = func(*connector.Request) (*connector.FileSet, error)

func (s *Session) fileDescriber(ctx context.Context) describer {
	return func(r *connector.Request) (*connector.FileSet, error) {
		set, err := s.describeFiles(ctx, r)
		return set, withCause(ctx, err)
	}
}

// earlyDescriber is fileDescriber for a statement that is bound before it runs. It counts as
// running while it waits for files, so that it can be seen, cancelled and timed out.
func (s *Session) earlyDescriber(ctx context.Context, text string) describer {
	return func(r *connector.Request) (*connector.FileSet, error) {
		ctx, done := s.running(ctx, text)
		defer done()
		return s.fileDescriber(ctx)(r)
	}
}

func (s *Session) describeFiles(ctx context.Context, r *connector.Request) (*connector.FileSet, error) {
	folder, err := s.engine.folderOf(r.Pattern)
	if err != nil {
		return nil, err
	}
	paths, err := connector.Match(ctx, folder, r.Pattern)
	if err != nil {
		return nil, err
	}
	if r.Ahead = s.engine.transferBytes(r.Pattern); r.Format == connector.Parquet {
		return parquet.Describe(ctx, folder, paths, r)
	}
	// A survey waits its turn as a job does.
	return s.engine.surveyor.Describe(ctx, folder, paths, r, s.workers(), func(bytes int64) (func(), error) {
		grant, err := s.engine.budget.Admit(ctx, memory.Need{Least: bytes, Short: r.Ahead == 0})
		return grant.Release, err
	})
}

// workers returns how many goroutines may work on a file outside a job.
func (s *Session) workers() int { return max(len(s.engine.nodeNames(s.settings.Nodes)), 1) }

// tallies is the counts of the bad records that one job's scans pass over.
type tallies struct {
	*command
	mu   sync.Mutex
	list []*connector.Tally
}

func (t *tallies) add(rejects connector.Rejects) *connector.Tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	tally := newTally(rejects, t.recordChecks)
	t.noteRejects(tally)
	t.list = append(t.list, tally)
	return tally
}

// notify tells the client of them.
func (t *tallies) notify() {
	for _, tally := range t.list {
		t.notifyRejects(tally)
	}
}
