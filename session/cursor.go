package session

import (
	"context"
	"math"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

var errPortalClosed = sqlerr.New(sqlerr.QueryCanceled, "canceling statement because its portal was closed")

// cursor runs a statement on a goroutine of its own and holds it inside Rows between
// fetches. The session's goroutine waits whenever that one runs, so they share the
// session and the client without a lock.
type cursor struct {
	Client
	cancel context.CancelCauseFunc
	// resume gives the statement its turn, and is closed to end it.
	resume chan struct{}
	// paused gives the turn back, and is closed when the statement has ended.
	paused chan struct{}

	columns        []Column
	limit, fetched int64
	stopped        bool
	tag            string
	err            error
}

func newCursor(c command, statement bind.Statement) *cursor {
	ctx, cancel := context.WithCancelCause(context.Background())
	cur := &cursor{Client: c.client, cancel: cancel, resume: make(chan struct{}), paused: make(chan struct{})}
	c.client = cur
	go func() {
		defer close(cur.paused)
		<-cur.resume
		cur.tag, cur.err = c.run(ctx, statement)
	}()
	return cur
}

// fetch lets up to limit rows through, or all with 0, and reports whether the statement is suspended.
func (c *cursor) fetch(ctx context.Context, limit int) bool {
	defer context.AfterFunc(ctx, func() { c.cancel(context.Cause(ctx)) })()
	c.limit, c.fetched = int64(limit), 0
	if limit == 0 {
		c.limit = math.MaxInt64
	}
	c.resume <- struct{}{}
	_, suspended := <-c.paused
	return suspended
}

// sendTo gives the rest of the rows to a client, which may not be the one that had the first.
func (c *cursor) sendTo(client Client) {
	if c.Client != client && c.columns != nil {
		client.Columns(c.columns)
	}
	c.Client = client
}

func (c *cursor) Columns(columns []Column) {
	c.columns = columns
	c.Client.Columns(columns)
}

// stop ends the statement and waits for it.
func (c *cursor) stop() {
	c.stopped = true
	c.cancel(errPortalClosed)
	close(c.resume)
	<-c.paused
}

// Rows passes rows on to the client, pausing whenever it has had its fill.
func (c *cursor) Rows(batch *column.Batch) error {
	window := column.Batch{Columns: make([]*column.Vector, len(batch.Columns))}
	for i := range window.Columns {
		window.Columns[i] = new(column.Vector)
	}
	for from := 0; from < batch.Rows && !c.stopped; from += window.Rows {
		window.View(batch, from, from+int(min(int64(batch.Rows-from), c.limit-c.fetched)))
		if err := c.Client.Rows(&window); err != nil {
			return err
		}
		c.fetched += int64(window.Rows)
		if c.fetched == c.limit {
			c.paused <- struct{}{}
			<-c.resume
		}
	}
	if c.stopped {
		return errPortalClosed
	}
	return nil
}
