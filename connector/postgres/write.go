package postgres

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/pgbinary"
	"github.com/tutti-sql/tutti/connector/remote"
)

// Write implements remote.Databases.
func (j *Job) Write(w *remote.Write, rows func(push emitFunc) error) (int64, error) {
	l := j.links[w.Login]
	l.noteWrite()
	switch {
	case w.Statement != "":
		result, err := l.conn.exec(j.ctx, w.Statement)
		if err != nil {
			return 0, err
		}
		return result.CommandTag.RowsAffected(), nil
	case w.Copy:
		return l.conn.copyIn(j.ctx, w, rows)
	}
	in := newInserter(j, l.conn, w)
	err := rows(in.push)
	if err == nil {
		err = in.flush()
	}
	return in.changed, err
}

var errCopyEnded = errors.New("the COPY has ended")

// copyIn encodes the rows while another goroutine sends them.
func (c *conn) copyIn(ctx context.Context, w *remote.Write, rows func(emitFunc) error) (int64, error) {
	var tag pgconn.CommandTag
	in, out := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		var err error
		defer func() { _ = in.CloseWithError(errCopyEnded); sent <- err }()
		defer sqlerr.Recover(&err)
		err = c.do(ctx, w.SQL(0), func() (err error) {
			tag, err = c.CopyFrom(context.Background(), in, w.SQL(0))
			return err
		})
	}()
	failure := encodeRows(out, w.Columns, rows)
	_ = out.CloseWithError(failure)
	if err := <-sent; failure == nil || errors.Is(failure, errCopyEnded) {
		return tag.RowsAffected(), err
	}
	return 0, failure
}

func encodeRows(out io.Writer, columns []remote.Column, rows func(emitFunc) error) (err error) {
	defer sqlerr.Recover(&err)
	types := make([]column.Type, len(columns))
	for i, c := range columns {
		types[i] = c.Type
	}
	var buffer []byte
	encoder := pgbinary.NewEncoder(types)
	err = rows(func(b *column.Batch) error {
		encoder.Load(b)
		buffer = buffer[:0]
		for row := range b.Rows {
			buffer = encoder.AppendRow(buffer, row)
		}
		_, err := out.Write(buffer)
		return err
	})
	if err == nil {
		_, err = out.Write(encoder.Trailer(nil))
	}
	return err
}
