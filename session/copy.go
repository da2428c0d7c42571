package session

import (
	"bufio"
	"context"
	"io"
	"os"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/connector/pgbinary"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
)

const fileBufferBytes = 256 << 10

// rowEncoder writes one of COPY's formats.
type rowEncoder interface {
	Header(dst []byte) []byte
	Load(rows *column.Batch)
	AppendRow(dst []byte, row int) []byte
	Trailer(dst []byte) []byte
}

func (c *command) copyFrom(ctx context.Context, st *bind.CopyFrom) (rows int64, err error) {
	if err := c.beginWrite("COPY FROM"); err != nil {
		return 0, err
	}
	job := &exec.Job{}
	if err := c.plan(job, st.Query, nil); err != nil {
		return 0, err
	}
	// The statement cannot begin again once the client has sent rows.
	if err := c.lockObligations(ctx); err != nil {
		return 0, err
	}
	var source io.ReadCloser
	if st.File == "" {
		source, err = c.client.CopyIn(ctx, len(st.Columns), st.Format.Binary)
	} else {
		source, err = c.engine.openFile(st.File)
	}
	if err != nil {
		return 0, err
	}
	defer func() { _ = source.Close() }() // it was only read

	st.Format.Style = c.Style()
	if st.Format.Binary {
		job.Import = pgbinary.NewImporter(source, st.Table.Name.Name, st.Columns)
	} else {
		job.Import = delimited.NewImporter(source, st.Format, st.Table.Name.Name, st.Columns)
	}
	result, err := c.runJob(ctx, job)
	if err == nil && st.File == "" {
		// The rows may end at a marker, but the client can still fail the COPY after it.
		_, err = io.Copy(io.Discard, source)
	}
	return result.Rows, err
}

func (c *command) copyTo(ctx context.Context, st *bind.CopyTo) (rows int64, err error) {
	if err := c.beginChanges(st.Query); err != nil {
		return 0, err
	}
	columns := len(st.Query.Output)
	st.Format.Style = c.Style()
	var encoder rowEncoder = delimited.NewEncoder(st.Format, st.Query.Names, st.Query.Types())
	if st.Format.Binary {
		encoder = pgbinary.NewEncoder(st.Query.Types())
	}
	job := &exec.Job{}
	if err := c.plan(job, st.Query, nil); err != nil {
		return 0, err
	}
	if st.File == "" {
		out := c.client.CopyOut(columns, st.Format.Binary)
		if rows, err = c.export(ctx, job, encoder, out); err != nil {
			return 0, err
		}
		return rows, out.Close()
	}
	err = c.engine.writeFile(st.File, func(file *os.File) (err error) {
		out := bufio.NewWriterSize(file, fileBufferBytes)
		if rows, err = c.export(ctx, job, encoder, out); err != nil {
			return err
		}
		return out.Flush()
	})
	return rows, err
}

// export runs a planned job and gives out each of its records in one Write.
func (c *command) export(ctx context.Context, job *exec.Job, encoder rowEncoder, out io.Writer) (int64, error) {
	record := encoder.Header(nil)
	if len(record) > 0 {
		if _, err := out.Write(record); err != nil {
			return 0, err
		}
	}
	job.Export = func(batch *column.Batch) error {
		encoder.Load(batch)
		for row := range batch.Rows {
			record = encoder.AppendRow(record[:0], row)
			if _, err := out.Write(record); err != nil {
				return err
			}
		}
		return nil
	}
	result, err := c.runJob(ctx, job)
	if record = encoder.Trailer(record[:0]); err == nil && len(record) > 0 {
		_, err = out.Write(record)
	}
	return result.Rows, err
}
