package session

import (
	"io"
	"sync/atomic"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/source/files"
)

// copyProgress follows one COPY. Goroutines may share it.
type copyProgress struct {
	// Copy has what is known from the start.
	system.Copy
	// counted is the stage that gives the COPY's rows, and files is set if that reads a file set.
	counted int
	files   *connector.FileSet

	bytes, totalBytes atomic.Int64
	current           atomic.Pointer[func() physical.Report]
	counter           atomic.Pointer[connector.RejectCounter]
}

// beginCopy shows a planned COPY in pg_stat_progress_copy until endCopy is called. The table is nil for a query.
func (c *command) beginCopy(job *exec.Job, table *catalog.Table, from bool, file string) *copyProgress {
	p := &copyProgress{Copy: system.Copy{From: from, File: file != ""}, counted: len(job.Score.Stages) - 1}
	if table != nil {
		p.Table = table.ID
	}
	for id, s := range job.Score.Stages {
		if scan, ok := s.Spec.(*physical.Scan); ok && from && scan.Table() == 0 {
			p.counted = id
			if access, ok := scan.Access.(*files.Access); ok {
				p.files = access.Files
			}
		}
	}
	alsoWatch(job, func(current func() physical.Report) { p.current.Store(&current) })
	c.backend.copying.Store(p)
	return p
}

func (c *command) endCopy() { c.backend.copying.Store(nil) }

// noteRejects tells the COPY FROM that is under way, if one is, where its bad records are counted.
func (c *command) noteRejects(counter *connector.RejectCounter) {
	if p := c.backend.copying.Load(); p != nil && p.From {
		p.counter.Store(counter)
	}
}

// now returns nil if p is.
func (p *copyProgress) now() *system.Copy {
	if p == nil {
		return nil
	}
	now := p.Copy
	now.Bytes, now.TotalBytes = p.bytes.Load(), p.totalBytes.Load()
	if current := p.current.Load(); current != nil {
		if stages := (*current)().Stages; p.counted < len(stages) {
			now.Rows = rowsOut(stages[p.counted])
		}
	}
	if counter := p.counter.Load(); counter != nil {
		now.SkippedRows = counter.Count.Load()
		if counter.Keep { // they are then among the stage's rows
			now.Rows = max(now.Rows-now.SkippedRows, 0)
		}
	}
	if p.files != nil {
		// A file set is read in parts and out of order, so its rows stand for its bytes.
		for _, file := range p.files.Files {
			now.TotalBytes += file.Size
		}
		share := float64(now.Rows+now.SkippedRows) / float64(max(p.files.Rows(), 1))
		now.Bytes = int64(min(share, 1) * float64(now.TotalBytes))
	}
	return &now
}

// countedReader and countedWriter add up the bytes that pass.
type countedReader struct {
	io.Reader
	bytes *atomic.Int64
}

func (r countedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.bytes.Add(int64(n))
	return n, err
}

type countedWriter struct {
	io.Writer
	bytes *atomic.Int64
}

func (w countedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.bytes.Add(int64(n))
	return n, err
}
