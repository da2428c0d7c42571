package session

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

var transfers = flag.Int("transfers", 40, "how many transfers each client makes")

func twoSessions(t *testing.T) (a, b tester) {
	engine := open(t, Options{})
	a, b = connect(t, engine), connect(t, engine)
	a.run("CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (2, 0)")
	return a, b
}

type outcome struct {
	rows []string
	code sqlerr.Code
}

// start runs a script that is likely to wait. The tests hold whether or not it has begun to.
func (s tester) start(script string) <-chan outcome {
	done := make(chan outcome, 1)
	go func() {
		var r recorder
		var code sqlerr.Code
		if err := s.Run(s.t.Context(), script, &r); err != nil {
			code = sqlerr.From(err).Code
		}
		done <- outcome{r.rows, code}
	}()
	time.Sleep(20 * time.Millisecond)
	return done
}

func TestWritersWaitForEachOther(t *testing.T) {
	const repeatable = "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"
	const upsert = "INSERT INTO t VALUES (3, 1) ON CONFLICT (k) DO UPDATE SET v = t.v + 1 RETURNING v"
	const increment = "UPDATE t SET v = v + 1 WHERE k = 1 RETURNING v"
	for name, c := range map[string]struct {
		before, first, second, end string
		want                       outcome
	}{
		"update":            {"", increment, increment, "COMMIT", outcome{rows: []string{"2"}}},
		"rolled back":       {repeatable, increment, increment, "ROLLBACK", outcome{rows: []string{"1"}}},
		"repeatable update": {repeatable, increment, increment, "COMMIT", outcome{code: sqlerr.SerializationFailure}},
		"delete":            {"", "DELETE FROM t", increment, "COMMIT", outcome{}},
		"same key": {
			"", upsert, "INSERT INTO t VALUES (3, 0)", "COMMIT", outcome{code: sqlerr.UniqueViolation},
		},
		"upsert":            {"", upsert, upsert, "COMMIT", outcome{rows: []string{"2"}}},
		"repeatable upsert": {repeatable, upsert, upsert, "COMMIT", outcome{code: sqlerr.SerializationFailure}},
		"for update": {
			"", increment, "SELECT v FROM t ORDER BY k LIMIT 1 FOR UPDATE", "COMMIT", outcome{rows: []string{"1"}},
		},
		"truncate": {"", "TRUNCATE t", increment, "COMMIT", outcome{}},
		"drop":     {"", "DROP TABLE t", increment, "COMMIT", outcome{code: sqlerr.UndefinedTable}},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := twoSessions(t)
			b.run(c.before)
			a.run("BEGIN; " + c.first)
			second := b.start(c.second)
			a.run(c.end)
			assert.Equal(t, c.want, <-second)
		})
	}
}

func TestDeadlockFailsOneTransaction(t *testing.T) {
	a, b := twoSessions(t)
	a.run("BEGIN; UPDATE t SET v = 1 WHERE k = 1")
	b.run("BEGIN; UPDATE t SET v = 2 WHERE k = 2")
	first, second := a.start("UPDATE t SET v = 1 WHERE k = 2"), b.start("UPDATE t SET v = 2 WHERE k = 1")
	assert.ElementsMatch(t, []sqlerr.Code{"", sqlerr.DeadlockDetected}, []sqlerr.Code{(<-first).code, (<-second).code})
}

func TestLocks(t *testing.T) {
	a, b := twoSessions(t)
	a.expect("BEGIN; SAVEPOINT s; SELECT k FROM t WHERE k = 1 FOR SHARE", "1")
	b.expect("SELECT k FROM t ORDER BY k DESC FOR SHARE NOWAIT", "2", "1")
	b.fails(sqlerr.LockNotAvailable, "SELECT k FROM t FOR UPDATE NOWAIT")
	b.expect("DELETE FROM t WHERE k = (SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING k", "2")
	b.fails(sqlerr.FeatureNotSupported, "SELECT count(*) FROM t FOR UPDATE")
	a.run("ROLLBACK TO s")
	b.expect("SELECT k FROM t FOR UPDATE NOWAIT", "1")

	a.expect("DECLARE c CURSOR FOR SELECT k FROM t FOR UPDATE; FETCH c", "1")
	b.fails(sqlerr.LockNotAvailable, "SELECT k FROM t FOR SHARE NOWAIT")

	a.run("LOCK t")
	b.expect("SELECT k FROM t", "1")
	b.fails(sqlerr.LockNotAvailable, "SET lock_timeout = 1; INSERT INTO t VALUES (9, 9)")
	b.fails(sqlerr.NoActiveTransaction, "LOCK t")
}

func TestSavepoints(t *testing.T) {
	a, b := twoSessions(t)
	a.fails(sqlerr.NoActiveTransaction, "SAVEPOINT s")
	a.run(
		"BEGIN; UPDATE t SET v = 1; SAVEPOINT s; SET application_name = 'inner'; DELETE FROM t; " +
			"CREATE TABLE u (); SAVEPOINT r")
	b.run("INSERT INTO t VALUES (3, 5)")
	a.expect("SELECT sum(v) FROM t", "5")
	a.fails(sqlerr.DivisionByZero, "SELECT 1 / 0")
	a.fails(sqlerr.InFailedTransaction, "RELEASE s")
	a.expect("ROLLBACK TO s; SELECT sum(v) FROM t; SHOW application_name", "7", "")
	a.fails(sqlerr.InvalidSavepoint, "ROLLBACK TO r")
	a.run("ROLLBACK TO s; RELEASE s; COMMIT AND CHAIN")
	assert.Equal(t, InBlock, a.Status())
	b.expect("SELECT sum(v) FROM t", "7")
	b.fails(sqlerr.UndefinedTable, "TABLE u")
	a.fails(sqlerr.ActiveTransaction, "SELECT 1; SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
}

func TestTransfersKeepTheirTotal(t *testing.T) {
	const accounts, clients = 6, 4
	engine := open(t, Options{})
	reader := connect(t, engine)
	reader.run(fmt.Sprintf(
		`CREATE TABLE accounts (id int PRIMARY KEY, balance int); CREATE TABLE moves (source int, target int);
		INSERT INTO accounts SELECT i, 0 FROM generate_series(0, %d) i`, accounts-1))
	var writers sync.WaitGroup
	for client := range clients {
		s, level := connect(t, engine), []string{"READ COMMITTED", "REPEATABLE READ"}[client%2]
		writers.Go(func() {
			for done := 0; done < *transfers; done++ {
				err := s.Run(t.Context(), fmt.Sprintf(`BEGIN ISOLATION LEVEL %s;
					UPDATE accounts SET balance = balance - 1 WHERE id = %[2]d;
					UPDATE accounts SET balance = balance + 1 WHERE id = %[3]d;
					INSERT INTO moves VALUES (%[2]d, %[3]d); COMMIT`, level, rand.IntN(accounts), rand.IntN(accounts)),
					&recorder{})
				if err == nil {
					continue
				}
				code := sqlerr.From(err).Code
				if !assert.True(t, code == sqlerr.DeadlockDetected ||
					code == sqlerr.SerializationFailure && client%2 == 1, "%v", err) {
					return
				}
				assert.NoError(t, s.Run(t.Context(), "ROLLBACK", &recorder{}))
				done--
			}
		})
	}
	for range *transfers {
		reader.expect("SELECT count(*), sum(balance) FROM accounts", fmt.Sprint(accounts, ", 0"))
		reader.run("VACUUM")
	}
	writers.Wait()
	require.Empty(t, reader.run(`SELECT id FROM accounts WHERE balance <>
		(SELECT count(*) FROM moves WHERE target = id) - (SELECT count(*) FROM moves WHERE source = id)`).rows)
	reader.expect("SELECT count(*) FROM moves", fmt.Sprint(clients**transfers))
}
