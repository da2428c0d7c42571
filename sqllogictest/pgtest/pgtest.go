// Package pgtest gives tests a real PostgreSQL 18, with its client programs.
//
// The programs are looked for in the folder that TUTTI_TEST_POSTGRES names, and then
// their absence fails the test. Without the variable they are looked for on PATH, and
// the test is skipped if they are not there.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Variable names the folder that holds PostgreSQL's programs.
const Variable = "TUTTI_TEST_POSTGRES"

const (
	majorVersion = "18"
	superuser    = "postgres"
)

// settings trade safety for speed, and match Tutti's defaults where an answer depends on them.
var settings = []string{
	"listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "synchronous_commit=off",
	"max_parallel_workers_per_gather=0", // a parallel plan gives the branches of UNION ALL in any order
	"full_page_writes=off", "autovacuum=off", "jit=off", "max_parallel_workers=0", "shared_buffers=32MB",
	"log_min_messages=fatal", "TimeZone=UTC", "DateStyle=ISO, MDY",
}

// Program returns the path of one of PostgreSQL 18's programs, such as "psql".
func Program(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv(Variable)
	path, err := find(folder, name)
	if err != nil && folder == "" {
		t.Skipf("PostgreSQL %s is needed: put its programs on PATH, or their folder in %s (%v)", majorVersion,
			Variable, err)
	}
	require.NoError(t, err, "%s=%s", Variable, folder)
	return path
}

func find(folder, name string) (string, error) {
	path, err := exec.LookPath(filepath.Join(folder, name))
	if err != nil {
		return "", err
	}
	version, err := exec.Command(path, "--version").Output()
	if err != nil {
		return "", err
	}
	if !strings.Contains(string(version), "(PostgreSQL) "+majorVersion) {
		return "", fmt.Errorf("%s is %s", path, strings.TrimSpace(string(version)))
	}
	return filepath.Abs(path)
}

// Server is an empty PostgreSQL on a loopback port. Text sorts in byte order, as in Tutti.
type Server struct {
	// Address is its host and port, and URL logs in to it as the superuser.
	Address, URL string
}

// Start starts a server that lasts until the end of the test.
func Start(t testing.TB) *Server {
	t.Helper()
	initdb, postgres := Program(t, "initdb"), Program(t, "postgres")
	home := newHome(t)
	password := rand.Text()
	output, err := home.command(initdb, "--pgdata=data", "--username="+superuser, "--auth=scram-sha-256",
		"--pwfile="+home.write(t, "password", password), "--encoding=UTF8", "--locale=C",
		"--locale-provider=builtin", "--builtin-locale=C.UTF-8", "--no-sync").CombinedOutput()
	require.NoError(t, err, "initdb, as %s:\n%s", home.owner.Username, output)

	address := freeAddress(t)
	args := []string{"-D", "data", "-p", fmt.Sprint(address.Port)}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	s := &Server{
		Address: address.String(),
		URL:     fmt.Sprintf("postgres://%s:%s@%s/postgres?sslmode=disable", superuser, password, address),
	}
	s.run(t, home.command(postgres, args...))
	return s
}

// run starts the server's process and waits until it takes connections.
func (s *Server) run(t testing.TB, server *exec.Cmd) {
	t.Helper()
	var log strings.Builder
	server.Stdout, server.Stderr = &log, &log
	require.NoError(t, server.Start())
	running, ended := context.WithCancelCause(context.Background())
	go func() { ended(server.Wait()) }()
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT) // it may have ended already
		<-running.Done()
	})

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgconn.ConnectConfig(t.Context(), s.Config(t))
		switch {
		case err == nil:
			assert.NoError(t, conn.Close(t.Context()))
			return
		case running.Err() != nil:
			t.Fatalf("PostgreSQL ended (%v):\n%s", context.Cause(running), &log)
		case time.Now().After(deadline):
			t.Fatalf("PostgreSQL takes no connections: %v", err)
		}
	}
}

// Config returns a new configuration that logs in to the server.
func (s *Server) Config(t testing.TB) *pgconn.Config {
	t.Helper()
	config, err := pgconn.ParseConfig(s.URL)
	require.NoError(t, err)
	clear(config.RuntimeParams) // whatever the PG* variables say
	return config
}

func freeAddress(t testing.TB) *net.TCPAddr {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr)
}
