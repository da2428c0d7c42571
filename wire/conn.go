package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
)

// farewellTimeout is how long a client has to take its last messages.
const farewellTimeout = time.Second

// conn is one client. Only key and cancel are for other connections to read.
type conn struct {
	server *Server
	socket net.Conn
	// encrypted, if set, is what in and out use in place of the socket.
	encrypted *tls.Conn
	in        reader
	out       writer
	session   *session.Session

	key pgproto3.BackendKeyData
	// cancel stops the statement that is running, if any.
	cancel atomic.Pointer[context.CancelCauseFunc]
	// watching says that a look for a hang-up is due.
	watching atomic.Bool

	portals map[string]*portal
	// skipping is set from an error in the extended protocol until the next Sync.
	skipping bool
}

func newConn(server *Server, socket net.Conn) *conn {
	return &conn{
		server: server, socket: socket,
		in:      newReader(socket),
		out:     writer{out: socket},
		portals: make(map[string]*portal),
	}
}

// serve talks to the client until it leaves, breaks the protocol, or ctx ends.
func (c *conn) serve(ctx context.Context) {
	defer func() { _ = c.socket.Close() }()
	ctx, terminate := context.WithCancel(ctx)
	defer terminate()
	defer context.AfterFunc(ctx, func() {
		_ = c.socket.SetReadDeadline(time.Now())
		_ = c.socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
	})()

	err := c.converse(ctx, terminate)
	if ctx.Err() != nil {
		err = errShutdown
	} else if err != nil {
		level := slog.LevelDebug
		if errors.As(err, new(*sqlerr.Error)) {
			level = slog.LevelWarn
		}
		slog.Log(ctx, level, "connection ended", "client", c.socket.RemoteAddr().String(), "error", err)
	}
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		_ = c.socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
		c.out.send(report("FATAL", e))
		_ = c.out.flush() // the client may have gone
	}
	if c.encrypted != nil {
		_ = c.encrypted.CloseWrite()
	}
}

func (c *conn) converse(ctx context.Context, terminate func()) (err error) {
	defer sqlerr.Recover(&err)
	defer c.server.unregister(c)
	if err := c.logIn(ctx); err != nil || c.session == nil {
		return err
	}
	defer c.session.Close()
	client, _ := netip.ParseAddrPort(c.socket.RemoteAddr().String()) // it may not be on the network
	c.session.Attach(int32(c.key.ProcessID), client, terminate)
	if err := c.ready(); err != nil {
		return err
	}
	for ctx.Err() == nil {
		kind, err := c.await()
		if err != nil || kind == terminateMessage {
			return err
		}
		if err := c.handle(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

// await returns the type of the next message, unless the session is idle for longer than it may be.
func (c *conn) await() (byte, error) {
	limit, timeout := c.session.IdleLimit()
	if limit == 0 {
		return c.in.next()
	}
	timer := time.AfterFunc(limit, func() { _ = c.socket.SetReadDeadline(time.Now()) })
	kind, err := c.in.next()
	if !timer.Stop() {
		return 0, timeout
	}
	return kind, err
}

// handle answers one message. It returns only errors that end the connection.
func (c *conn) handle(ctx context.Context, kind byte) error {
	if c.skipping && kind != syncMessage {
		return nil
	}
	err := c.dispatch(ctx, kind)
	if isFatal(err) || ctx.Err() != nil {
		return err
	}
	if err != nil {
		c.session.Fail()
		c.out.send(report("ERROR", sqlerr.From(err)))
	}
	switch {
	case kind == queryMessage, kind == syncMessage, kind == functionCallMessage:
		c.skipping = false
		return c.ready()
	case err != nil:
		c.skipping = true
		return c.out.flush()
	}
	return c.out.flushIfFull()
}

func (c *conn) dispatch(ctx context.Context, kind byte) error {
	switch kind {
	case queryMessage:
		return c.query(ctx)
	case parseMessage:
		return c.parse(ctx)
	case bindMessage:
		return c.bind(ctx)
	case describeMessage:
		return c.describe()
	case executeMessage:
		return c.execute(ctx)
	case closeMessage:
		return c.close()
	case syncMessage:
		return c.session.Sync()
	case flushMessage:
		return c.out.flush()
	case functionCallMessage:
		return sqlerr.Unsupported("the function call protocol")
	case copyDataMessage, copyDoneMessage, copyFailMessage:
		return nil // the rest of a COPY that has failed
	}
	return fatalError{violation("invalid frontend message type %d", kind)}
}

// query runs a simple query.
func (c *conn) query(ctx context.Context) error {
	var message pgproto3.Query
	if err := c.in.decode(&message, maxMessageBytes); err != nil {
		return err
	}
	c.session.Deallocate("")
	c.closePortal("")
	ctx, done := c.cancelable(ctx)
	defer done()
	return c.session.Run(ctx, message.String, &results{conn: c, describes: true})
}

// cancelable returns a context that a cancel request or a hang-up ends, until done is called.
func (c *conn) cancelable(parent context.Context) (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(parent)
	c.cancel.Store(&cancel)
	c.watch()
	return ctx, func() {
		c.cancel.Store(nil)
		cancel(nil)
	}
}

// ready tells the client of changed settings, and that it may send more.
func (c *conn) ready() error {
	for name, p := range c.portals {
		if p.Closed() {
			delete(c.portals, name)
		}
	}
	for name, value := range c.session.ChangedParameters() {
		c.out.send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: byte(c.session.Status())})
	return c.out.flush()
}
