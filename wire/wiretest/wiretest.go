// Package wiretest starts real servers for tests.
package wiretest

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire"
)

// Password is the superuser's password on every test server.
const Password = "secret"

// Server is a server on a loopback port, with a database of its own.
type Server struct {
	// Address is its host and port, and URL logs in to it.
	Address, URL string
	// Stop shuts it down. The end of the test does that too.
	Stop func()
}

// Start opens a temporary database with the options and serves it.
// The adjustments may set the server's limits.
func Start(t testing.TB, options session.Options, adjustments ...func(*wire.Server)) *Server {
	t.Helper()
	options.Data = t.TempDir()
	engine, err := session.Open(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, engine.Close()) })
	require.NoError(t, engine.SetPassword(session.Superuser, Password))
	listener, err := wire.Listen("127.0.0.1:0", false)
	require.NoError(t, err)

	server := &wire.Server{Engine: engine}
	for _, adjust := range adjustments {
		adjust(server)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, server.Serve(ctx, listener)) })
	s := &Server{
		Address: listener.Addr().String(),
		URL: fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", session.Superuser, Password, listener.Addr(),
			session.Database),
		Stop: func() { cancel(); serving.Wait() },
	}
	t.Cleanup(s.Stop)
	return s
}

// Config returns a new configuration that logs in to the server.
func (s *Server) Config(t testing.TB) *pgconn.Config {
	t.Helper()
	config, err := pgconn.ParseConfig(s.URL)
	require.NoError(t, err)
	clear(config.RuntimeParams) // whatever the PG* variables say
	return config
}
