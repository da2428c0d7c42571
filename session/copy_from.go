package session

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/connector/pgbinary"
	"github.com/tutti-sql/tutti/connector/stream"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
)

func (c *command) copyFrom(ctx context.Context, st *bind.CopyFrom) (rows int64, err error) {
	if err := c.beginWrite("COPY FROM"); err != nil {
		return 0, err
	}
	job := &exec.Job{}
	if err := c.plan(job, st.Query, nil); err != nil {
		return 0, err
	}
	progress := c.beginCopy(job, st.Table, true, st.File)
	defer c.endCopy()
	if st.Kind != "" { // the score names the files
		c.recordChecks = st.Checks
		result, err := c.runJob(ctx, job)
		return result.Rows, err
	}
	// The statement cannot begin again once the client has sent rows.
	if err := c.lockObligations(ctx); err != nil {
		return 0, err
	}
	var source io.ReadCloser
	if st.File == "" {
		source, err = c.client.CopyIn(ctx, len(st.Columns), st.Format.Binary)
	} else {
		var version connector.Version
		source, version, err = c.engine.openFile(ctx, st.File)
		progress.totalBytes.Store(version.Size)
	}
	if err != nil {
		return 0, err
	}
	defer func() { _ = source.Close() }() // it was only read

	job.BufferBytes = int64(c.engine.transferBytes(st.File))
	counter := newRejectCounter(st.Rejects, st.Checks)
	c.noteRejects(counter)
	if job.Sources.Stream, err = c.importer(st, countedReader{source, &progress.bytes}, counter); err != nil {
		return 0, err
	}
	result, err := c.runJob(ctx, job)
	if err == nil && st.File == "" {
		// The rows may end at a marker, but the client can still fail the COPY after it.
		_, err = io.Copy(io.Discard, source)
	}
	if err == nil {
		c.notifyRejects(counter)
	}
	return result.Rows, err
}

// importer returns the rows of a stream in one of PostgreSQL's formats. A file may be compressed.
func (c *command) importer(
	st *bind.CopyFrom, source io.Reader, counter *connector.RejectCounter,
) (_ connector.Source, err error) {
	if st.Format.Binary {
		return pgbinary.NewImporter(source, st.Table.Name.Name, st.Columns), nil
	}
	name, text := cmp.Or(st.File, "STDIN"), stream.Text{Reader: source}
	if st.File != "" {
		text, err = stream.Decompress(source)
	}
	if err == nil && st.Encoding != "" {
		text, err = text.Decode(st.Encoding)
	}
	if err != nil {
		return nil, connector.ReadError(name, err)
	}
	st.Format.Style = c.Style()
	importer := delimited.NewImporter(namedReader{text, name}, st.Format, st.Table.Name.Name, st.Columns)
	importer.From(st.File, counter)
	return importer, nil
}

// namedReader gives its failures a SQLSTATE and the name of what is read.
type namedReader struct {
	io.Reader
	name string
}

func (r namedReader) Read(p []byte) (n int, err error) {
	if n, err = r.Reader.Read(p); err != nil && !errors.Is(err, io.EOF) && r.name != "STDIN" {
		err = connector.ReadError(r.name, err)
	}
	return n, err
}
