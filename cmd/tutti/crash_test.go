package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

var kills = flag.Int("kills", 3, "how many times to kill a server")

// servedFolder makes the test program a server for the folder that it names.
const servedFolder = "CRASH_TEST_DATA"

func TestServerProcess(t *testing.T) {
	data := os.Getenv(servedFolder)
	if data == "" {
		t.Skip("other tests start this one as their server")
	}
	require.NoError(t, execute(t.Context(), "", os.Stdout, "serve", "--data", data, "--listen", "127.0.0.1:0"))
}

// startProcess returns the address of a server in a process of its own, and a way to kill that.
func startProcess(t *testing.T, data string) (address string, kill func()) {
	t.Setenv("TUTTI_PASSWORD", "secret")
	server := exec.Command(os.Args[0], "-test.run=^TestServerProcess$")
	server.Env = append(os.Environ(), servedFolder+"="+data)
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	kill = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait() // it reports the signal
	})
	t.Cleanup(kill)
	port, printed := regexp.MustCompile(`psql .*\b(\d{4,5})\b`), ""
	for lines := bufio.NewScanner(out); lines.Scan(); printed += lines.Text() {
		if match := port.FindStringSubmatch(lines.Text()); match != nil {
			return net.JoinHostPort("127.0.0.1", match[1]), kill
		}
	}
	require.FailNow(t, "the server did not start", printed)
	return "", nil
}

func connectTo(t *testing.T, address string) *pgconn.PgConn {
	conn, err := connectAsSuperuser(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// round is one transaction: DDL, a load, and an upsert that changes each row of counts once.
const round = `BEGIN;
	DROP TABLE IF EXISTS load;
	CREATE TABLE load AS SELECT i, i * 2654435761 %% 1000003 AS noise, %[1]d AS round
		FROM generate_series(1::bigint, 30000) i;
	INSERT INTO counts SELECT i, 1 FROM load WHERE i <= 2000 ON CONFLICT (k) DO UPDATE SET n = counts.n + 1;
	INSERT INTO rounds VALUES (%[1]d);
	COMMIT`

// wholeRounds returns how many rounds a server has, and checks that it has no part of another.
func wholeRounds(t *testing.T, conn *pgconn.PgConn) int {
	results, err := conn.Exec(t.Context(), `SELECT (SELECT count(*) FROM rounds),
		(SELECT count(*) FROM counts WHERE n = (SELECT count(*) FROM rounds)), (SELECT count(*) FROM counts),
		(SELECT count(*) FROM load WHERE round = (SELECT max(round) FROM rounds))`).ReadAll()
	require.NoError(t, err)
	row := results[0].Rows[0]
	require.Equal(t, "[2000 2000 30000]", fmt.Sprintf("%s", row[1:]))
	rounds, err := strconv.Atoi(string(row[0]))
	require.NoError(t, err)
	return rounds
}

// runRounds goes on until the server dies, and returns the last round that was acknowledged.
func runRounds(ctx context.Context, conn *pgconn.PgConn, done int) (int, error) {
	for {
		if err := conn.Exec(ctx, fmt.Sprintf(round, done+1)).Close(); err != nil {
			return done, err
		}
		done++
		if done%2 == 0 {
			if err := conn.Exec(ctx, "VACUUM").Close(); err != nil {
				return done, err
			}
		}
	}
}

func startRounds(t *testing.T, data string) (address string, kill func()) {
	address, kill = startProcess(t, data)
	setUp := "CREATE TABLE counts (k bigint PRIMARY KEY, n int); CREATE TABLE rounds (round int PRIMARY KEY);"
	require.NoError(t, connectTo(t, address).Exec(t.Context(), setUp+fmt.Sprintf(round, 1)).Close())
	return address, kill
}

func TestKilledServerLosesNothing(t *testing.T) {
	data := t.TempDir()
	address, kill := startRounds(t, data)
	for acknowledged, left := 1, *kills; ; left-- {
		conn := connectTo(t, address)
		found := wholeRounds(t, conn)
		require.Contains(t, []int{acknowledged, acknowledged + 1}, found)
		if left == 0 {
			return
		}
		time.AfterFunc(rand.N(200*time.Millisecond), kill)
		var err error
		acknowledged, err = runRounds(t.Context(), conn, found)
		require.NotErrorAs(t, err, new(*pgconn.PgError))
		kill()
		address, kill = startProcess(t, data)
	}
}

func TestBackupOfABusyServer(t *testing.T) {
	address, kill := startRounds(t, t.TempDir())
	var writing sync.WaitGroup
	conn := connectTo(t, address)
	writing.Go(func() { _, _ = runRounds(t.Context(), conn, 1) }) // it ends with the server
	file, restored := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	require.NoError(t, execute(t.Context(), "", io.Discard, "backup", "--server", address, file))
	require.ErrorContains(t, execute(t.Context(), "", io.Discard, "backup", "--server", address, file),
		"already exists")
	kill()
	writing.Wait()

	require.NoError(t, execute(t.Context(), "", io.Discard, "restore", "--data", restored, file))
	address, _ = startProcess(t, restored)
	require.Positive(t, wholeRounds(t, connectTo(t, address)))
}
