package monitor

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

const (
	// password is every role's.
	password = wiretest.Password
	// endless gives rows at a steady pace, for little work, until it is canceled.
	endless = "SELECT count(pg_sleep(CASE WHEN n % 2000 = 0 THEN 0.01 ELSE 0 END) IS NULL) FROM generate_series(1, " +
		"1000000000) n"
	// patience is how long a test waits for what should be at once.
	patience = time.Minute
)

// fixture is a database and its monitor, on loopback ports of their own.
type fixture struct {
	*testing.T
	*Monitor
	database *wiretest.Server
}

func start(t *testing.T, options Options) *fixture {
	var engine *session.Engine
	database := wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2)}, func(s *wire.Server) {
		engine = s.Engine
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	m := New(engine, listener, options)
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, m.Serve(t.Context())) })
	t.Cleanup(serving.Wait)
	return &fixture{t, m, database}
}

func (f *fixture) connect(user string) *pgconn.PgConn {
	config := f.database.Config(f)
	config.User = user
	conn, err := pgconn.ConnectConfig(f.Context(), config)
	require.NoError(f, err)
	return conn
}

// run runs a script as the superuser, and returns the first value of its last result.
func (f *fixture) run(script string) string {
	f.Helper()
	conn := f.connect(session.Superuser)
	defer func() { assert.NoError(f, conn.Close(f.Context())) }()
	results, err := conn.Exec(f.Context(), script).ReadAll()
	require.NoError(f, err, script)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

// begin starts a job and returns its ID, and a channel that gets its error.
func (f *fixture) begin(user, sql string) (id string, ended <-chan error) {
	conn, done := f.connect(user), make(chan error, 1)
	before := f.run("SELECT coalesce(max(id), 0) FROM apt.jobs")
	go func() {
		_, err := conn.Exec(context.Background(), sql).ReadAll() // it ends with the server at the latest
		_ = conn.Close(context.Background())
		done <- err
	}()
	require.Eventually(f, func() bool {
		id = f.run(
			"SELECT id FROM apt.jobs WHERE state = 'running' AND statement NOT LIKE '%apt.jobs%' AND id > " + before)
		return id != ""
	}, patience, 5*time.Millisecond)
	return id, done
}

func (f *fixture) state(id string) string {
	return f.run("SELECT state FROM apt.jobs WHERE id = " + id)
}
