package wire

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func copyResponse(columns int, binary bool) *pgproto3.CopyOutResponse {
	var code byte = pgproto3.TextFormat
	if binary {
		code = pgproto3.BinaryFormat
	}
	return &pgproto3.CopyOutResponse{
		OverallFormat: code, ColumnFormatCodes: slices.Repeat([]uint16{uint16(code)}, columns),
	}
}

func (r *results) CopyIn(ctx context.Context, columns int, binary bool) (io.ReadCloser, error) {
	c := r.conn
	c.out.send((*pgproto3.CopyInResponse)(copyResponse(columns, binary)))
	if err := c.out.flush(); err != nil {
		return nil, err
	}
	in := &copyIn{conn: c, ctx: ctx, interrupted: make(chan struct{})}
	in.disarm = context.AfterFunc(ctx, func() {
		_ = c.socket.SetReadDeadline(time.Now())
		close(in.interrupted)
	})
	return in, nil
}

// copyIn reads the bodies of CopyData messages as one stream. Players call it in
// turn, straight into their own buffers, while the connection waits for the job.
type copyIn struct {
	conn *conn
	ctx  context.Context
	// inData says that the current message is CopyData.
	inData bool
	err    error

	disarm      func() bool
	interrupted chan struct{}
}

// Read waits for the client only if it has nothing to return.
func (in *copyIn) Read(p []byte) (int, error) {
	messages := &in.conn.in
	n := 0
	for in.err == nil && n < len(p) && (n == 0 || messages.in.Buffered() >= headerBytes) {
		if !in.inData || messages.unread == 0 {
			in.err = in.nextMessage()
			continue
		}
		read, err := messages.Read(p[n:])
		n += read
		in.err = in.explain(err)
	}
	if n > 0 {
		return n, nil
	}
	return 0, in.err
}

func (in *copyIn) nextMessage() error {
	kind, err := in.conn.in.next()
	if err != nil {
		return in.explain(err)
	}
	in.inData = kind == copyDataMessage
	switch kind {
	case copyDataMessage, flushMessage, syncMessage:
		// A client sends Flush or Sync after Execute, before it knows of the COPY.
		return nil
	case copyDoneMessage:
		return io.EOF
	case copyFailMessage:
		var message pgproto3.CopyFail
		if err := in.conn.in.decode(&message, maxMessageBytes); err != nil {
			return err
		}
		return sqlerr.New(sqlerr.QueryCanceled, "COPY from stdin failed: %s", message.Message)
	}
	in.conn.in.broken = violation("terminating connection because protocol synchronization was lost")
	return violation("unexpected message type 0x%02X during COPY from stdin", kind)
}

// explain words a failed read. Above all, a lost client must not pass for the end of the data.
func (in *copyIn) explain(err error) error {
	switch {
	case err == nil, errors.As(err, new(*sqlerr.Error)):
		return err
	case errors.Is(err, os.ErrDeadlineExceeded) && in.ctx.Err() != nil:
		return context.Cause(in.ctx)
	}
	return sqlerr.New(sqlerr.ConnectionFailure, "unexpected EOF on client connection with an open transaction")
}

// Close makes the socket readable again if the statement was interrupted.
func (in *copyIn) Close() error {
	if in.disarm() {
		return nil
	}
	<-in.interrupted
	return in.conn.socket.SetReadDeadline(time.Time{})
}

func (r *results) CopyOut(columns int, binary bool) io.WriteCloser {
	r.conn.out.send(copyResponse(columns, binary))
	return &copyOut{out: &r.conn.out}
}

// copyOut sends each record as a message of its own, as clients expect.
type copyOut struct {
	out     *writer
	message pgproto3.CopyData
}

func (c *copyOut) Write(record []byte) (int, error) {
	c.message.Data = record
	c.out.send(&c.message)
	return len(record), c.out.flushIfFull()
}

func (c *copyOut) Close() error {
	c.out.send(&pgproto3.CopyDone{})
	return nil
}
