package postgres

import (
	"cmp"
	"context"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"
)

// copyOut lends to read a query's rows in COPY's binary format. It holds the connection
// throughout, and ends it if read fails.
func (c *conn) copyOut(ctx context.Context, sql string, read func(io.Reader) error) error {
	var failure error
	err := c.do(ctx, sql, func() error {
		c.Frontend().SendQuery(&pgproto3.Query{String: "COPY (" + sql + ") TO STDOUT (FORMAT binary)"})
		if err := c.Frontend().Flush(); err != nil {
			return err
		}
		rows := &copyReader{conn: c}
		if failure = read(rows); failure != nil && rows.err == nil {
			c.hangUp()
		}
		return rows.err
	})
	return cmp.Or(err, failure)
}

// copyReader joins up the messages of COPY TO.
type copyReader struct {
	conn *conn
	// rest is what has not been read of the last message.
	rest  []byte
	ended bool
	err   error
}

func (r *copyReader) Read(p []byte) (n int, err error) {
	for n < len(p) && !r.ended {
		if len(r.rest) == 0 {
			var message pgproto3.BackendMessage
			message, r.err = r.conn.receive()
			if message == nil {
				r.ended = true
			} else if data, ok := message.(*pgproto3.CopyData); ok {
				r.rest = data.Data
			}
		}
		copied := copy(p[n:], r.rest)
		n, r.rest = n+copied, r.rest[copied:]
	}
	if r.ended {
		return n, cmp.Or(r.err, io.EOF)
	}
	return n, nil
}
