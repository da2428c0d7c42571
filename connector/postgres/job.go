package postgres

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/connector/remote"
)

// maxStreams bounds the connections that one job adds to those of its links.
const maxStreams = 16

// Job is one job's way to other databases. It implements remote.Databases.
type Job struct {
	links map[remote.Login]*Link
	style *datetime.Style
	// ctx ends if the job fails or is cancelled, but not if it merely needs no more rows.
	// Cancelling a remote statement fails its transaction, which the local one may yet need.
	ctx      context.Context
	cancel   context.CancelCauseFunc
	harmless func(cause error) bool
	unfollow func() bool

	// streams has the job's own connections as its keys, and room counts them.
	streams sync.Map
	room    *semaphore.Weighted
}

// NewJob returns a Job for the statement that has the context. Values that travel as text are
// read in the style. harmless tells the causes for which a context ends without an error.
func NewJob(
	ctx context.Context, links map[remote.Login]*Link, style *datetime.Style, harmless func(cause error) bool,
) *Job {
	j := &Job{links: links, style: style, harmless: harmless, room: semaphore.NewWeighted(maxStreams)}
	j.ctx, j.cancel = context.WithCancelCause(context.Background())
	j.unfollow = j.follow(ctx)
	return j
}

func (j *Job) follow(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		if cause := context.Cause(ctx); !j.harmless(cause) {
			j.cancel(cause)
		}
	})
}

// Close ends the job's own connections, once its players have ended.
func (j *Job) Close() {
	j.unfollow()
	j.cancel(nil)
	for c := range j.streams.Range {
		j.closeStream(c.(*conn))
	}
}

// openStream returns a connection that sees a table as a snapshot does, or nil if there is
// none to be had. The caller then makes do with the link's.
func (j *Job) openStream(l *Link, snapshot, table string) *conn {
	if !j.room.TryAcquire(1) {
		return nil
	}
	c, err := l.address.connect(j.ctx)
	if err != nil {
		j.room.Release(1)
		return nil
	}
	j.streams.Store(c, true)
	// Whoever is ahead in the queue for the table's lock may be waiting for the link.
	if _, err = c.exec(j.ctx, "START TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT "+
		format.Literal(snapshot)+
		"; SET LOCAL lock_timeout = '1s'; SELECT FROM "+table+" LIMIT 0"); err != nil {
		j.closeStream(c)
		return nil
	}
	return c
}

func (j *Job) closeStream(c *conn) {
	if _, open := j.streams.LoadAndDelete(c); open {
		c.close()
		j.room.Release(1)
	}
}
