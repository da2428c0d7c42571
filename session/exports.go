package session

import (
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
		for i, t := range types {
			types[i] = t.In(st.Format.Style)
		}
		return flat.NewObjects(st.Query.Names, types)
	}
	return delimited.NewEncoder(st.Format, st.Query.Names, types)
}

func (c *command) newTarget(st *bind.CopyTo, out io.Writer) (connector.Target, error) {
	if st.Kind == connector.Parquet {
		w, err := parquet.NewWriter(out, st.Query.Names, st.Query.Types(), parquet.Codecs[cmp.Or(st.Compression, "snappy")])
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
func (c *command) exportInParts(ctx context.Context, job *exec.Job, st *bind.CopyTo, out io.Writer) (rows int64, err error) {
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
