package session

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/flat"
	"github.com/tutti-sql/tutti/connector/parquet"
	"github.com/tutti-sql/tutti/physical"
)

// folder is the files that a session may read.
type folder struct{ *Session }

func (f folder) Open(path string) (*os.File, error) { return f.engine.openFile(path) }

// Match takes a path that names a file as it is, whatever characters it has.
func (f folder) Match(pattern string) ([]string, error) {
	name, err := f.engine.fileName(pattern)
	if err != nil {
		return nil, err
	}
	if _, err := f.engine.files.Stat(name); err == nil || !strings.ContainsAny(name, "*?[") {
		return []string{pattern}, nil
	}
	name = filepath.ToSlash(filepath.Clean(name))
	found, err := fs.Glob(f.engine.files.FS(), name)
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid file pattern "%s"`, pattern)
	}
	var paths []string
	for _, path := range found {
		// As in a shell, a wildcard passes over hidden files. Those that are still being written are such.
		if info, err := f.engine.files.Stat(path); (err != nil || !info.IsDir()) && (!isHidden(path) || isHidden(name)) {
			paths = append(paths, path)
		}
	}
	if paths == nil {
		return nil, sqlerr.New(sqlerr.UndefinedFile, `no file matches "%s"`, pattern)
	}
	return paths, nil
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// fileDescriber returns the function with which the binder learns what files hold.
func (s *Session) fileDescriber(ctx context.Context) func(*connector.Request) (*connector.FileSet, error) {
	return func(r *connector.Request) (set *connector.FileSet, err error) {
		paths, err := folder{s}.Match(r.Pattern)
		if err != nil {
			return nil, err
		}
		if r.Format == connector.Parquet {
			set, err = parquet.Describe(ctx, folder{s}, paths, r)
		} else {
			set, err = s.engine.surveyor.Describe(ctx, folder{s}, paths, r, s.workers())
		}
		return set, withCause(ctx, err)
	}
}

// workers returns how many goroutines may work on a file outside a job.
func (s *Session) workers() int { return max(len(s.engine.nodeNames(s.settings.Nodes)), 1) }

// imports opens the file sets of one job.
type imports struct {
	*command
	mu      sync.Mutex
	opened  []io.Closer
	tallies []*connector.Tally
}

func (im *imports) open(spec *physical.Import) (connector.Source, error) {
	if spec.Files.Format == connector.Parquet {
		return parquet.Open(folder{im.Session}, spec.Files, spec.Positions)
	}
	im.mu.Lock()
	defer im.mu.Unlock()
	tally := &connector.Tally{Rejects: spec.Files.Rejects}
	source, err := flat.Open(folder{im.Session}, spec.Files, spec.Positions, im.Style(), tally)
	im.opened, im.tallies = append(im.opened, source), append(im.tallies, tally)
	return source, err
}

// close also tells the client of the records that a job which succeeded has passed over.
func (im *imports) close(succeeded bool) {
	for _, source := range im.opened {
		_ = source.Close() // it was only read
	}
	for _, tally := range im.tallies {
		if succeeded {
			im.notifyRejects(tally)
		}
	}
}

func (c *command) notifyRejects(tally *connector.Tally) {
	count, rows, fate := tally.Count.Load(), "rows were", "skipped due to data type incompatibility"
	if count == 1 {
		rows = "row was"
	}
	if tally.Keep {
		fate = "sent to the reject table"
	}
	if count > 0 && !tally.Silent {
		c.notify(Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%d %s %s", count, rows, fate))
	}
}
