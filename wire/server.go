// Package wire serves sessions over PostgreSQL's protocol, version 3.
//
// Messages are encoded and decoded by pgproto3. Framing is done here, so that
// COPY data and result rows pass between the socket and the job without a stop.
package wire

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
)

const (
	defaultLoginTimeout   = time.Minute
	defaultMaxConnections = 1000
	// maxStrangers is how many more sockets may be open than clients may be logged in.
	maxStrangers = 1000
	// acceptPause gives a process that is out of descriptors time to close some.
	acceptPause = 100 * time.Millisecond
)

// ErrNotLoopback is Listen's refusal of an address that other hosts could reach.
var ErrNotLoopback = errors.New("not a loopback address")

var errShutdown = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")

// Listen listens on a TCP address, which must be a loopback one unless anywhere is set.
func Listen(address string, anywhere bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !anywhere && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is %w", address, ErrNotLoopback)
	}
	return net.Listen("tcp", resolved.String())
}

// Server gives each client a session of its engine.
type Server struct {
	Engine *session.Engine
	// Certificate, if set, lets clients use TLS. RequireTLS refuses those that do not.
	Certificate *tls.Certificate
	RequireTLS  bool
	// LoginTimeout is how long a client has to log in. Zero means a minute.
	LoginTimeout time.Duration
	// MaxConnections limits the clients that are logged in. Zero means 1,000.
	MaxConnections int

	mu      sync.Mutex
	clients map[uint32]*conn
	lastID  uint32
}

// Serve accepts clients until ctx ends. It then closes the listener, stops every
// client's work, and returns when all are gone.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	var running sync.WaitGroup
	defer running.Wait()
	clientCtx, stopClients := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopClients(errShutdown)
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()

	var sockets atomic.Int64
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil && sockets.Load() >= int64(s.maxConnections()+maxStrangers):
			_ = socket.Close()
		case err == nil:
			sockets.Add(1)
			running.Go(func() {
				defer sockets.Add(-1)
				newConn(s, socket).serve(clientCtx)
			})
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			slog.Warn("could not accept a connection", "error", err)
			time.Sleep(acceptPause)
		}
	}
}

func (s *Server) maxConnections() int { return cmp.Or(s.MaxConnections, defaultMaxConnections) }

// register gives a client the key with which it can cancel its statements.
func (s *Server) register(c *conn, secretBytes int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.clients) >= s.maxConnections() {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already")
	}
	if s.clients == nil {
		s.clients = make(map[uint32]*conn)
	}
	for c.key.ProcessID == 0 || s.clients[c.key.ProcessID] != nil {
		s.lastID = (s.lastID + 1) % (1 << 31) // clients read it as signed
		c.key.ProcessID = s.lastID
	}
	c.key.SecretKey = make([]byte, secretBytes)
	_, _ = rand.Read(c.key.SecretKey) // never fails
	s.clients[c.key.ProcessID] = c
	return nil
}

func (s *Server) unregister(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, c.key.ProcessID)
}

func (s *Server) cancel(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.clients[request.ProcessID]
	if c == nil || subtle.ConstantTimeCompare(c.key.SecretKey, request.SecretKey) != 1 {
		return
	}
	if cancel := c.cancel.Load(); cancel != nil {
		(*cancel)(session.ErrCanceled)
	}
}
