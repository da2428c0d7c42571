//go:build clients

package clients

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

// clientsVariable names the folder that the install script filled.
const clientsVariable = "TUTTI_TEST_CLIENTS"

const programTimeout = 2 * time.Minute

// server is the address of Tutti or of PostgreSQL. Both have a superuser and an empty
// database of the same names, and the same password.
type server string

// pair is the two servers that a client is run against.
type pair struct{ tutti, postgres server }

// start starts both servers for the length of a test.
func start(t testing.TB) pair {
	t.Helper()
	postgres := pgtest.Start(t)
	execute(t, postgres.URL,
		"CREATE ROLE renamer SUPERUSER; SET SESSION AUTHORIZATION renamer; ALTER ROLE postgres RENAME TO "+
			session.Superuser,
		fmt.Sprintf("SET SESSION AUTHORIZATION %s; ALTER ROLE CURRENT_USER PASSWORD '%s'; DROP ROLE renamer",
			session.Superuser, wiretest.Password),
		fmt.Sprintf("CREATE DATABASE %s OWNER %s", session.Database, session.Superuser))
	tutti := wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2)})
	return pair{server(tutti.Address), server(postgres.Address)}
}

func execute(t testing.TB, url string, scripts ...string) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	for _, script := range scripts {
		_, err := conn.Exec(t.Context(), script).ReadAll()
		require.NoError(t, err, script)
	}
}

// exec runs scripts on both servers.
func (p pair) exec(t testing.TB, scripts ...string) {
	t.Helper()
	execute(t, p.postgres.url(), scripts...)
	execute(t, p.tutti.url(), scripts...)
}

// compare runs a program against each server. It must succeed and print the same.
func (p pair) compare(t *testing.T, program string, args ...string) {
	t.Helper()
	p.compareWith(t, func(s server) string { return s.run(t, program, args...) })
}

// compareWith expects the same text, and not none, from each server.
func (p pair) compareWith(t *testing.T, output func(server) string) {
	t.Helper()
	want := output(p.postgres)
	require.NotEmpty(t, strings.TrimSpace(want))
	if got := output(p.tutti); got != want {
		assert.Fail(t, "the outputs differ", "%s", difference(t, want, got))
	}
}

func difference(t *testing.T, postgres, tutti string) []byte {
	diff := exec.Command("diff", "-U2", "postgres", "tutti")
	diff.Dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(diff.Dir, "postgres"), []byte(postgres), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(diff.Dir, "tutti"), []byte(tutti), 0o600))
	output, _ := diff.CombinedOutput() // it fails because they differ
	return output
}

func (s server) url() string {
	return fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", session.Superuser, wiretest.Password,
		s, session.Database)
}

// command prepares a program, which finds the server in the PG* variables.
func (s server) command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	host, port, err := net.SplitHostPort(string(s))
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), programTimeout)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{
		"PGHOST=" + host, "PGPORT=" + port, "PGUSER=" + session.Superuser, "PGPASSWORD=" + wiretest.Password,
		"PGDATABASE=" + session.Database,
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LC_ALL=C.UTF-8", "TZ=UTC", "PYTHONDONTWRITEBYTECODE=1",
		"NODE_PATH=" + filepath.Join(os.Getenv(clientsVariable), "node_modules"),
	}
	return cmd
}

// run returns what a program prints, on both streams. It must succeed.
func (s server) run(t testing.TB, program string, args ...string) string {
	t.Helper()
	output, err := s.command(t, program, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// installed returns the path of a program that the install script provides.
func installed(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv(clientsVariable)
	require.NotEmpty(t, folder, "run clients/install FOLDER, and put the folder in %s", clientsVariable)
	path, err := exec.LookPath(filepath.Join(folder, "bin", name))
	if err != nil {
		path, err = exec.LookPath(name)
	}
	require.NoError(t, err)
	return path
}

// comparePython runs a script of testdata.
func (p pair) comparePython(t *testing.T, script string) {
	t.Helper()
	p.compare(t, installed(t, "python"), filepath.Join("testdata", script))
}

// compareJava runs a source file of testdata with pgJDBC on the class path.
func (p pair) compareJava(t *testing.T, source string) {
	t.Helper()
	p.compare(t, installed(t, "java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-cp", "/usr/share/java/postgresql.jar", filepath.Join("testdata", source))
}
