package postgres

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

const (
	// patience is how long a server has to answer a cancellation or a farewell.
	patience = 3 * time.Second
	// maxQuotedSQL bounds the statement in an error's context.
	maxQuotedSQL = 1000
)

// conn is a connection on which goroutines take turns.
type conn struct {
	*pgconn.PgConn
	server string
	login  *loginWatcher

	mu sync.Mutex
	// prepared names the statements that the server has, by their text.
	prepared map[string]string
	portals  int
}

// do has the connection to itself while f sends a statement and reads all of the answer. If
// ctx ends, the statement is cancelled. f must not give pgconn a context that can end,
// which would cost the connection and its transaction.
func (c *conn) do(ctx context.Context, sql string, f func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if c.IsClosed() {
		return c.errLost()
	}
	unwatch := c.watch(ctx)
	err := f()
	unwatch()
	if err == nil {
		return nil
	}
	err = c.translate(err, sql)
	return cmp.Or(context.Cause(ctx), err)
}

func (c *conn) watch(ctx context.Context) (unwatch func()) {
	sent := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(sent)
		deadline := time.Now().Add(patience)
		limited, cancel := context.WithDeadline(context.Background(), deadline)
		defer cancel()
		// If either fails, the connection is lost and the statement with it.
		_ = c.Conn().SetDeadline(deadline)
		_ = c.CancelRequest(limited)
	})
	return func() {
		if !stop() {
			<-sent
			_ = c.Conn().SetDeadline(time.Time{})
		}
	}
}

func (c *conn) errLost() *sqlerr.Error {
	return sqlerr.New(sqlerr.ConnectionFailure, `connection to server "%s" was lost`, c.server)
}

func isLost(err error) bool { return err != nil && sqlerr.From(err).Code == sqlerr.ConnectionFailure }

// translate passes a server's own error on. Any other leaves the connection of no use.
func (c *conn) translate(err error, sql string) error {
	if _, own := errors.AsType[*sqlerr.Error](err); own {
		return err
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || c.IsClosed() {
		c.hangUp()
		return c.errLost().WithDetail("%v", err)
	}
	return sqlerr.Error{
		Code: sqlerr.Code(e.Code), Message: e.Message, Detail: e.Detail, Hint: e.Hint, Where: e.Where,
		Constraint: e.ConstraintName,
	}.Within(`remote SQL command on server "%s": %s`, c.server, format.Excerpt(sql, maxQuotedSQL))
}

// hangUp needs the turn.
func (c *conn) hangUp() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = c.Close(ctx) // the server rolls back either way
}

func (c *conn) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hangUp()
}

// exec runs a script and returns the result of its last statement.
func (c *conn) exec(ctx context.Context, script string) (last *pgconn.Result, err error) {
	err = c.do(ctx, script, func() error {
		results, err := c.Exec(context.Background(), script).ReadAll()
		last = new(pgconn.Result)
		if len(results) > 0 {
			last = results[len(results)-1]
		}
		return err
	})
	return last, err
}

// ask runs a query of the catalog, which the server plans only once, and returns its rows as text.
func (c *conn) ask(ctx context.Context, sql string, args ...string) (rows []row, err error) {
	err = c.do(ctx, "a query of the catalog", func() error {
		if c.prepared[sql] == "" {
			name := "tutti_" + strconv.Itoa(len(c.prepared))
			if _, err := c.Prepare(context.Background(), name, sql, nil); err != nil {
				return err
			}
			c.prepared[sql] = name
		}
		values := make([][]byte, len(args))
		for i, arg := range args {
			values[i] = []byte(arg)
		}
		result := c.ExecPrepared(context.Background(), c.prepared[sql], values, nil, nil).Read()
		for _, fields := range result.Rows {
			r := row{}
			for i, field := range fields {
				r[result.FieldDescriptions[i].Name] = string(field)
			}
			rows = append(rows, r)
		}
		return result.Err
	})
	return rows, err
}

// row has values by the names of their columns. A null is empty, false and 0.
type row map[string]string

func (r row) flag(name string) bool { return r[name] == "t" }

func (r row) number(name string) float64 {
	n, _ := strconv.ParseFloat(r[name], 64)
	return n
}

// receive returns the next message of an answer, or nil at its end. After
// an error it skips to that end.
func (c *conn) receive() (pgproto3.BackendMessage, error) {
	var failure error
	for {
		message, err := c.ReceiveMessage(context.Background())
		if err != nil {
			return nil, err
		}
		switch m := message.(type) {
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.ReadyForQuery:
			return nil, failure
		default:
			if failure == nil {
				return message, nil
			}
		}
	}
}
