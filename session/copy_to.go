package session

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/connector/flat"
	"github.com/tutti-sql/tutti/connector/parquet"
	"github.com/tutti-sql/tutti/connector/pgbinary"
	"github.com/tutti-sql/tutti/connector/stream"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
)

// newRowEncoder returns an encoder for a COPY TO whose format is not Parquet.
func newRowEncoder(st *bind.CopyTo) flat.Records {
	types := st.Query.Types()
	switch {
	case st.Format.Binary:
		return pgbinary.NewEncoder(types)
	case st.Kind == connector.JSON:
		return flat.NewObjects(st.Query.Names, types, st.Format.Style)
	}
	return delimited.NewEncoder(st.Format, st.Query.Names, types)
}

func (c *command) newTarget(st *bind.CopyTo, out io.Writer) (connector.Target, error) {
	if st.Kind == connector.Parquet {
		w, err := parquet.NewWriter(out, st.Query.Names, st.Query.Types(),
			parquet.Codecs[cmp.Or(st.Compression, "snappy")])
		if err == nil {
			w.GroupBytes = c.engine.fileShare(4*connector.PartsHeld(c.workers()), 1<<20, w.GroupBytes)
		}
		return w, err
	}
	encoding, err := stream.Encoding(st.Encoding)
	return &flat.Writer{
		Out: out, NewRecords: func() flat.Records { return newRowEncoder(st) },
		Compression: cmp.Or(stream.Compression(st.Compression), stream.CompressionOf(st.File)), Encoding: encoding,
	}, err
}

// exportInParts runs a planned job, and has as many goroutines as there are nodes encode its rows.
func (c *command) exportInParts(
	ctx context.Context, job *exec.Job, st *bind.CopyTo, out io.Writer,
) (rows int64, err error) {
	target, err := c.newTarget(st, out)
	if err != nil {
		return 0, err
	}
	_, partBytes := target.PartSize()
	job.BufferBytes += int64(connector.PartsHeld(c.workers()) * partBytes)
	err = connector.Export(ctx, target, st.Query.Types(), c.workers(), func(push func(*column.Batch) error) error {
		job.Export = push
		result, err := c.runJob(ctx, job)
		rows = result.Rows
		return err
	})
	return rows, err
}

const fileBufferBytes = 256 << 10

func (c *command) copyTo(ctx context.Context, st *bind.CopyTo) (rows int64, err error) {
	if err := c.beginChanges(st.Query); err != nil {
		return 0, err
	}
	columns := len(st.Query.Output)
	st.Format.Style = c.Style()
	encoder := newRowEncoder(st)
	job := &exec.Job{}
	if err := c.plan(job, st.Query, nil); err != nil {
		return 0, err
	}
	progress := c.beginCopy(job, st.Table, false, st.File)
	defer c.endCopy()
	if st.File == "" {
		encoding, err := stream.Encoding(st.Encoding)
		if err != nil {
			return 0, err
		}
		out := c.client.CopyOut(columns, st.Format.Binary)
		if rows, err = c.export(ctx, job, encoder, stream.Recoder{Out: out, Encoding: encoding}, progress); err != nil {
			return 0, err
		}
		return rows, out.Close()
	}
	job.BufferBytes = int64(c.engine.transferBytes(st.File))
	err = c.engine.writeFile(ctx, st.File, func(file io.Writer) (err error) {
		if !st.Format.Binary {
			rows, err = c.exportInParts(ctx, job, st, countedWriter{file, &progress.bytes})
			return err
		}
		out := bufio.NewWriterSize(file, fileBufferBytes)
		if rows, err = c.export(ctx, job, encoder, out, progress); err != nil {
			return err
		}
		return out.Flush()
	})
	return rows, err
}

// export runs a planned job and gives out each of its records in one Write.
func (c *command) export(
	ctx context.Context, job *exec.Job, encoder flat.Records, out io.Writer, progress *copyProgress,
) (int64, error) {
	record := encoder.Header(nil)
	written := len(record)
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
			written += len(record)
		}
		progress.bytes.Store(int64(written))
		return nil
	}
	result, err := c.runJob(ctx, job)
	if record = encoder.Trailer(record[:0]); err == nil && len(record) > 0 {
		_, err = out.Write(record)
	}
	return result.Rows, err
}
