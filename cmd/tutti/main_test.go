package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func execute(ctx context.Context, stdin string, out io.Writer, args ...string) error {
	cmd := newCommand()
	cmd.SetArgs(args)
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(out)
	cmd.SetErr(io.Discard)
	return cmd.ExecuteContext(ctx)
}

func run(t *testing.T, stdin string, args ...string) (string, error) {
	var out strings.Builder
	err := execute(t.Context(), stdin, &out, append([]string{"run"}, args...)...)
	return out.String(), err
}

func TestRunPrintsAsPsqlDoes(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	want, err := os.ReadFile("testdata/script.out")
	require.NoError(t, err)
	got, err := run(t, "", "testdata/script.sql")
	require.NoError(t, err)
	assert.Equal(t, string(want), got)

	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestRunKeepsData(t *testing.T) {
	data := t.TempDir()
	_, err := run(t, "1\n2\n", "--data", data, "-c", "CREATE TABLE t (a int)", "-c", "COPY t FROM STDIN; SELECT 1 / 0")
	require.Error(t, err)
	got, err := run(t, "COPY (SELECT sum(a) FROM t) TO STDOUT", "--data", data)
	require.NoError(t, err)
	assert.Equal(t, "3\n", got)
}

func TestRunPrintsLongResultsWhole(t *testing.T) {
	got, err := run(t, "", "-c", "SELECT i FROM generate_series(1, 25000) i ORDER BY i")
	require.NoError(t, err)
	assert.Equal(t, 25000+4, strings.Count(got, "\n"))
	assert.True(t, strings.HasSuffix(got, " 25000\n(25000 rows)\n\n"))
}

func TestRunStopsAtTheFirstError(t *testing.T) {
	for script, want := range map[string]string{
		"\n\nSELECT\n  'é', oops;\nSELECT 'not reached'": "<stdin>:4: ERROR:  42703: column \"oops\" does not exist\n" +
			"LINE 4:   'é', oops;\n               ^",
		"CREATE TABLE t (a int);\nCOPY t FROM STDIN;\n1\n\\.\n" +
			"SELECT 1 / 0": "<stdin>:5: ERROR:  22012: division by zero",
		"SELECT 1;\n\\d t": `<stdin>:2: ERROR:  0A000: the psql command \d is not supported`,
		"/* open":          "<stdin>:1: ERROR:  42601: unterminated /* comment",
		"SELECT 'open;":    "<stdin>:1: ERROR:  42601: unterminated quoted string",
		"BEGIN":            "the script ended before COMMIT",
	} {
		got, err := run(t, script)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, got, "not reached")
	}
}

func TestRunDoesNotEchoPasswords(t *testing.T) {
	_, err := run(t, "CREATE ROLE r PASSWORD :'secret' LOGIN LOGIN;", "-v", "secret=hunter2")
	require.ErrorContains(t, err, "42601")
	assert.NotContains(t, err.Error(), "hunter2")
}

// startServer returns the psql command that a server prints, and a way to stop it.
func startServer(t *testing.T, data string) (command string, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() {
		assert.NoError(t, execute(ctx, "", out, "serve", "--data", data, "--listen", "127.0.0.1:0"))
		assert.NoError(t, out.Close())
	})
	for lines := bufio.NewScanner(printed); !strings.Contains(command, "psql") && lines.Scan(); {
		command = strings.TrimSpace(lines.Text())
	}
	return command, func() { cancel(); serving.Wait() }
}

func TestServePrintsACommandThatConnects(t *testing.T) {
	data := filepath.Join(t.TempDir(), "new")
	pattern := regexp.MustCompile(`^(.*)psql -h 127.0.0.1 -p (\d+) -U tutti tutti$`)
	check := func(password, wantPrefix, credentials string) {
		t.Helper()
		t.Setenv(passwordVariable, password)
		command, stop := startServer(t, data)
		defer stop()
		match := pattern.FindStringSubmatch(command)
		require.NotNil(t, match, command)
		assert.Equal(t, wantPrefix, match[1])
		conn, err := pgconn.Connect(t.Context(),
			"host=127.0.0.1 user=tutti dbname=tutti port="+match[2]+" "+credentials)
		require.NoError(t, err)
		assert.NoError(t, conn.Close(t.Context()))

		_, err = run(t, "", "--data", data)
		assert.ErrorContains(t, err, "in use")
	}
	t.Setenv("PGPASSWORD", "")
	file := filepath.Join(data, passwordFile)
	check("", "PGPASSFILE="+file+" ", "passfile="+file)
	check("", "PGPASSFILE="+file+" ", "passfile="+file)
	check("chosen", `PGPASSWORD="$TUTTI_PASSWORD" `, "password=chosen")
	check("", "", "password=chosen")
}

func TestServeKeepsToLoopback(t *testing.T) {
	err := execute(t.Context(), "", io.Discard, "serve", "--data", t.TempDir(), "--listen", "0.0.0.0:0")
	assert.ErrorContains(t, err, "--allow-unencrypted")
}
