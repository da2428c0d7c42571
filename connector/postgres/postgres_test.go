package postgres_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

const (
	manyRows = "CREATE TABLE t (k int PRIMARY KEY, v text); INSERT INTO t SELECT k, 'row ' || k " +
		"FROM generate_series(1, 50000) k; ANALYZE t;"
	// linked is the remote sessions that are Tutti's.
	linked = " FROM pg_stat_activity WHERE application_name = 'linked' AND datname = current_database()"
)

func (w *world) await(query, want string) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); w.far.run(query) != want; time.Sleep(5 * time.Millisecond) {
		require.True(w.t, time.Now().Before(deadline), "%s never gave %s", query, want)
	}
}

// testUpserts has what postgres_fdw cannot do.
func testUpserts(w *world) {
	w.near.run("RESET ALL; INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2)")
	const upsert = `INSERT INTO t AS old VALUES (3, 'c', 3), (2, 'new', 5), (1, 'new', 0)
		ON CONFLICT (k) DO UPDATE SET v = excluded.v, n = old.n + excluded.n WHERE excluded.n > 0`
	w.near.explains(upsert, "Upsert (R25): the rows for t are sorted by its key",
		"ON CONFLICT (k) DO UPDATE SET v = excluded.v")
	assert.Equal(w.t, "INSERT 0 2", w.near.answer(upsert))
	w.far.expect("SELECT * FROM t ORDER BY k", "1|a|1.0|2\n2|new|7.0|4\n3|c|3.0|6")

	w.near.fails("21000",
		"INSERT INTO t (k) SELECT least(g, 1000) FROM generate_series(1, 1001) g ON CONFLICT (k) DO UPDATE SET n = 0")
	w.near.fails("42P10", "INSERT INTO t (k) VALUES (1) ON CONFLICT (v) DO NOTHING")
	assert.Equal(w.t, "INSERT 0 2497", w.near.answer(inParallel+`; INSERT INTO t (k, n) SELECT 2500 - g % 2500, g / 2500
		FROM generate_series(0, 7499) g ON CONFLICT (k) DO NOTHING`))
	w.far.expect("SELECT max(n), array_agg(k ORDER BY ctid) = array_agg(k ORDER BY k) FROM t WHERE k > 3", "0.0|t")

	tag, err := w.near.CopyFrom(w.t.Context(), strings.NewReader("-1,x\n-2,\n"),
		"COPY t (k, v) FROM STDIN (FORMAT csv)")
	require.NoError(w.t, err)
	assert.Equal(w.t, "COPY 2", tag.String())
	w.far.expect("SELECT k, v FROM t WHERE k < 0 ORDER BY k", "-2|NULL\n-1|x")
}

func testPushdown(w *world) {
	w.far.run(`CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE t (k int, w text COLLATE "unicode", loose text COLLATE blind, at timestamptz);
		INSERT INTO t VALUES (0, 'a', 'a'), (1, 'B', 'B'), (2, 'b', 'b')`)
	w.near.run(w.expand(linkScript) + " OPTIONS (import_collate 'false')")
	for query, want := range map[string]string{
		"SELECT k FROM t WHERE w = 'a'":                    "SELECT k FROM public.t WHERE (w = 'a'::text)",
		"SELECT k FROM t WHERE w > 'B'":                    `WHERE ((w COLLATE "C") > 'B'::text)`,
		"SELECT k FROM t WHERE w LIKE 'a%' OR k IN (1, 2)": "WHERE ((w ~~ 'a%'::text) OR (k IN (1, 2)))",
		"SELECT count(*) FROM t WHERE at > '2024-01-01 00:00-05'": "SELECT FROM public.t " +
			"WHERE (at > '2024-01-01 05:00:00+00'::timestamp with time zone)",
		"SELECT k FROM t WHERE k > 0 AND 4 / k = 2": "Pushdown (R14): server far tests " +
			"1 of the 2 conditions on t",
		"SELECT k FROM t WHERE at::date = '2024-01-01'":    "tests 0 of the 1",
		`SELECT k FROM t WHERE w COLLATE "unicode" < 'B'`:  "tests 0 of the 1",
		"SELECT k + 1 FROM t WHERE k > 0 LIMIT 2 OFFSET 1": "WHERE (k > 0) LIMIT 3",
		"UPDATE t SET k = k + 1 WHERE w = 'a' || 'b'": "UPDATE public.t AS t SET k = (t.k + 1) " +
			"WHERE (t.w = 'ab'::text)",
	} {
		w.near.explains(query, want)
	}
	w.near.expect("SELECT w FROM t WHERE w > 'B' ORDER BY w", "a\nb")
	w.near.expect("SELECT k FROM t WHERE loose = 'b'", "2")
	w.near.expect("SELECT k FROM t WHERE loose = w AND loose IN ('A', 'B')", "1")
	w.near.expect("SET apt_force_join = sparse; SELECT k FROM (VALUES ('b'), ('A')) p (loose) JOIN t USING (loose)",
		"2")
}

func testParameters(w *world) {
	w.link("CREATE TABLE t (k int PRIMARY KEY, v text)")
	const odd = `'; \ "`
	for _, c := range []struct{ sql, tag string }{
		{"INSERT INTO t VALUES ($1, $2)", "INSERT 0 1"},
		{"INSERT INTO t VALUES ($1) ON CONFLICT (k) DO UPDATE SET v = t.v || $2", "INSERT 0 1"},
		{"UPDATE t SET k = k + $1 WHERE v = $2 || $2", "UPDATE 1"},
		{"SELECT * FROM t WHERE k > $1 AND v > $2", "SELECT 1"},
	} {
		result := w.near.ExecParams(w.t.Context(), c.sql, [][]byte{[]byte("1"), []byte(odd)}, nil, nil, nil).Read()
		require.NoError(w.t, result.Err, c.sql)
		assert.Equal(w.t, c.tag, result.CommandTag.String(), c.sql)
	}
	w.far.expect("TABLE t", "2|"+odd+odd)
}

func testRefusals(w *world) {
	w.link("CREATE TABLE t (k int PRIMARY KEY, w text); INSERT INTO t VALUES (1, 'a')")
	for _, statement := range []string{
		"UPDATE t SET w = upper(w)",
		"UPDATE t SET k = random() * 10",
		"UPDATE t SET k = 2 FROM (VALUES (1)) v (k) WHERE v.k = t.k",
		"DELETE FROM t WHERE k IN (SELECT 1)",
		"DELETE FROM t RETURNING k",
		"INSERT INTO t VALUES (2) RETURNING k",
		"INSERT INTO t VALUES (1) ON CONFLICT ON CONSTRAINT t_pkey DO NOTHING",
		"INSERT INTO t VALUES (1) ON CONFLICT ((k + 1)) DO NOTHING",
		"INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET w = (SELECT 'b')",
		"MERGE INTO t USING (VALUES (1)) v (k) ON v.k = t.k WHEN MATCHED THEN DELETE",
		"SELECT * FROM t FOR UPDATE",
		"SELECT * FROM t TABLESAMPLE system (50)",
	} {
		w.near.fails("0A000", statement)
	}
	w.far.expect("TABLE t", "1|a")
}

func testLookup(w *world) {
	w.link(manyRows)
	w.near.run("CREATE TABLE p AS SELECT g * 400 AS k, 'row ' || g AS v FROM generate_series(1, 100) g")
	const join = "SELECT count(t.v), sum(k) FROM p JOIN t USING (k)"
	w.near.explains(join,
		"Sparse lookup (R13): t, 50,000 rows on server far, is asked only for the keys of p, 100 rows",
		"SELECT k, v FROM public.t WHERE k = ANY ($1::integer[])")
	w.near.expect(join, "100|2020000")
	w.near.explains("SELECT v FROM t WHERE k IN (SELECT k FROM p)", "Sparse lookup (R13)")
	for _, query := range []string{
		"SELECT t.k FROM p JOIN t USING (v)", // which has no index
		"SELECT v FROM generate_series(1, 40000) k JOIN t USING (k)",
	} {
		assert.NotContains(w.t, w.near.run("EXPLAIN "+query), "Sparse", query)
	}
}

// testColumnGrants logs in as a role that may read one column, and so not the rows' places.
func testColumnGrants(w *world) {
	w.link(manyRows + "CREATE ROLE narrow LOGIN PASSWORD 'narrow'; GRANT SELECT (k) ON t TO narrow")
	w.near.run("ALTER USER MAPPING FOR CURRENT_USER SERVER far OPTIONS (SET user 'narrow', SET password 'narrow')")
	w.near.run(inParallel)
	w.near.expect("SELECT count(*), sum(k) FROM t", "50000|1250025000")
	w.near.fails("42501", "SELECT v FROM t")
}

// testSnapshot changes a table between the start of a transaction and that of its readers.
func testSnapshot(w *world) {
	w.link(manyRows + "CREATE VIEW v AS TABLE t")
	const total = "SELECT count(*), sum(k) FROM t"
	w.near.run(inParallel)
	w.near.explains(total, "by 2 connections that share a snapshot")
	assert.NotContains(w.t, w.near.run("EXPLAIN TABLE v"), "Readers")
	w.near.expect("BEGIN; SAVEPOINT a; SELECT v FROM t WHERE k = 1", "row 1")
	w.far.run("UPDATE t SET k = -k WHERE k % 2 = 0")
	w.near.expect(total, "50000|1250025000")

	waiter := connect(w.t, w.farConfig())
	locked := make(chan string)
	go func() { locked <- waiter.answer("BEGIN; LOCK t; COMMIT") }()
	w.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
	w.near.expect(total, "50000|1250025000") // although no new connection can read it

	w.near.expect("INSERT INTO t VALUES (100000); "+total, "50001|1250125000")
	w.near.run("COMMIT")
	assert.Equal(w.t, "COMMIT", <-locked)
	w.near.expect(total, "50001|75000")
	w.await("SELECT count(*)"+linked, "1")
}

func testCursors(w *world) {
	w.link(
		"CREATE TABLE t AS SELECT k, repeat('x', 500) AS v FROM generate_series(1, 10000) k; CREATE TABLE log (k int)")
	for _, setting := range []string{"RESET ALL", inParallel} {
		w.near.run(
			setting +
				"; BEGIN; DECLARE a CURSOR FOR SELECT k, v FROM t; DECLARE b CURSOR FOR SELECT k, " +
				"v FROM t; MOVE a; MOVE b")
		w.near.expect("SELECT count(*) FROM (SELECT v FROM t WHERE upper(v) <> '' LIMIT 1) first", "1")
		w.near.run("CLOSE b; INSERT INTO log VALUES (1)")
		assert.Equal(w.t, "MOVE 9999", w.near.answer("MOVE ALL a"))
		w.near.run("COMMIT")
	}
	w.far.expect("SELECT count(*) FROM log", "2")
}

const slowView = "CREATE TABLE t (k int PRIMARY KEY); CREATE VIEW slow AS SELECT pg_sleep(600)::text AS nothing"

func testCancel(w *world) {
	w.link(slowView)
	w.near.run("BEGIN; INSERT INTO t VALUES (1); SAVEPOINT a")
	w.interrupt("SELECT * FROM slow", "57014", func() { require.NoError(w.t, w.near.CancelRequest(w.t.Context())) })
	w.near.run("ROLLBACK TO a; COMMIT")
	w.far.expect("TABLE t", "1")

	locker := connect(w.t, w.farConfig())
	locker.run("BEGIN; INSERT INTO t VALUES (2)")
	w.near.fails("57014", "SET statement_timeout = 300; INSERT INTO t SELECT generate_series(2, 50000)")
	w.near.fails("57014", "SET statement_timeout = 100; INSERT INTO t VALUES (2) ON CONFLICT DO NOTHING")
	w.await("SELECT state"+linked, "idle")
}

// interrupt calls f once a statement is waiting on the remote side.
func (w *world) interrupt(statement, code string, f func()) {
	w.t.Helper()
	answer := make(chan string)
	go func() { answer <- w.near.answer(statement) }()
	w.await("SELECT count(*) > 0"+linked+" AND wait_event_type IN ('Timeout', 'Lock')", "t")
	f()
	assert.Equal(w.t, "error "+code, <-answer, statement)
}

func testLoss(w *world) {
	w.link(slowView +
		`; CREATE TABLE guarded AS SELECT generate_series(1, 1000) k; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
		CREATE POLICY slow ON guarded USING (k < 999 OR pg_sleep(600) IS NULL); CREATE ROLE reader LOGIN PASSWORD 'pw';
		GRANT SELECT ON guarded TO reader`)
	drop := func() {
		w.far.run("SELECT pg_terminate_backend(pid)" + linked)
		w.await("SELECT count(*)"+linked, "0")
	}
	w.interrupt("CREATE TABLE copied AS SELECT * FROM slow", "08006", drop)
	w.near.fails("42P01", "TABLE copied")
	w.near.expect("SELECT count(*) FROM t", "0")

	drop() // between transactions, where it does no harm
	w.near.run(
		"CREATE TABLE here (k int); COMMIT; BEGIN; INSERT INTO here VALUES (1); INSERT INTO t VALUES (1); SAVEPOINT a")
	drop()
	w.near.fails("08006", "TABLE t")
	w.near.fails("08006", "ROLLBACK TO a; COMMIT")
	w.near.expect("SELECT count(*) FROM (TABLE here UNION ALL TABLE t) both_tables", "0")

	locker := connect(w.t, w.farConfig())
	locker.run("BEGIN; INSERT INTO t VALUES (1)")
	w.interrupt("INSERT INTO t SELECT generate_series(1, 500000)", "08006", drop)

	w.near.run("ALTER USER MAPPING FOR CURRENT_USER SERVER far OPTIONS (SET user 'reader', SET password 'pw');" +
		inParallel)
	w.far.run("INSERT INTO guarded SELECT 0 FROM generate_series(1, 1000)")
	w.interrupt("SELECT sum(k) FROM guarded", "08006", func() {
		w.far.run("SELECT pg_terminate_backend(pid)" + linked + " AND query LIKE 'COPY%' AND state = 'active'")
	})

	closed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(w.t, err)
	go func() { // a server that hangs up on everyone
		for c, err := closed.Accept(); err == nil; c, err = closed.Accept() {
			_ = c.Close()
		}
	}()
	defer closed.Close()
	w.near.run(fmt.Sprintf("ALTER SERVER far OPTIONS (SET port '%d'); CREATE SEQUENCE drawn",
		closed.Addr().(*net.TCPAddr).Port))
	w.near.fails("08001", "INSERT INTO t SELECT nextval('drawn')")
	w.near.expect("SELECT is_called FROM drawn", "f")
}

func testSecrets(w *world) {
	w.link("CREATE TABLE t (k int)")
	password, watcher := w.server.Config(w.t).Password, connect(w.t, w.tutti.Config(w.t))
	shown := w.near.run("EXPLAIN (ANALYZE, FORMAT json) INSERT INTO t SELECT * FROM t")
	for _, clause := range []string{
		"SET password '%s'", `SET "password" '%s'`, "ADD sslpassword '%s'", "SET password '%s' 1", "SET password %s'",
	} {
		_, _, err := w.near.try("ALTER USER MAPPING FOR CURRENT_USER SERVER far OPTIONS (" + fmt.Sprintf(clause,
			password) + ")")
		if err != nil {
			shown += fmt.Sprintf("%#v", failure(w.t, err))
		}
		shown += watcher.run("SELECT query FROM pg_stat_activity")
	}
	w.near.run("ALTER SERVER far OPTIONS (sslmode 'verify-full', sslrootcert 'missing')")
	shown += w.near.fails("08001", "TABLE t")
	shown += w.near.run("SELECT * FROM apt.jobs")
	shown += w.near.run(
		"CREATE ROLE other; GRANT USAGE ON FOREIGN SERVER far TO other; SET ROLE other; SELECT * " +
			"FROM pg_user_mapping, pg_user_mappings")
	assert.NotContains(w.t, strings.ToLower(shown), strings.ToLower(password))
}

// testEnvironment sees that a mapping gets nothing from the process, nor a way in that needs no password.
func testEnvironment(w *world) {
	w.link("CREATE TABLE t (k int); CREATE VIEW zone AS SELECT current_setting('lock_timeout') AS setting")
	config, passwords := w.server.Config(w.t), filepath.Join(w.t.TempDir(), "passwords")
	require.NoError(w.t, os.WriteFile(passwords, []byte("*:*:*:*:"+config.Password+"\n"), 0o600))
	other := connect(w.t, w.tutti.Config(w.t))
	for name, value := range map[string]string{
		"PGPASSWORD": config.Password, "PGPASSFILE": passwords, "PGOPTIONS": "-c lock_timeout=5",
		"PGSSLMODE": "verify-full", "PGSSLCERT": "missing",
	} {
		w.t.Setenv(name, value)
	}
	other.expect("TABLE zone", "0")
	other.run("ALTER USER MAPPING FOR CURRENT_USER SERVER far OPTIONS (DROP password)")
	other.fails("08001", "TABLE t")

	w.far.run(`DO $$BEGIN EXECUTE format('COPY (VALUES (%L), (%L)) TO %L', 'host ` + w.name + ` all 127.0.0.1/32 trust',
		'host all all 127.0.0.1/32 scram-sha-256', current_setting('hba_file')); END$$; SELECT pg_reload_conf()`)
	for deadline := time.Now().
		Add(time.Minute); other.answer("TABLE t") != "SELECT 0"; time.Sleep(5 * time.Millisecond) {
		require.True(w.t, time.Now().Before(deadline), "the server still wants a password")
	}
	other.run(
		"CREATE ROLE clerk; GRANT SELECT ON t TO clerk; " +
			"CREATE USER MAPPING FOR PUBLIC SERVER far OPTIONS (user 'postgres', password 'any'); SET ROLE clerk")
	other.fails("2F003", "TABLE t")
	other.expect(
		"RESET ROLE; ALTER USER MAPPING FOR PUBLIC SERVER far OPTIONS (password_required 'false'); "+
			"SET ROLE clerk; SELECT count(*) FROM t", "0")
}

func testClients(w *world) {
	w.link("CREATE TABLE t (k int NOT NULL, v text); INSERT INTO t VALUES (1, 'one')")
	w.near.run(
		"CREATE ROLE clerk; GRANT USAGE ON FOREIGN SERVER far TO clerk; COMMENT ON SERVER far IS 'noted'; " +
			"CREATE VIEW v AS TABLE t")
	program := func(input, name string, args ...string) string {
		command := exec.Command(pgtest.Program(w.t, name), args...)
		command.Stdin = strings.NewReader(input)
		output, err := command.CombinedOutput()
		require.NoError(w.t, err, "%s", output)
		return string(output)
	}
	psql := func(url, script string) string { return program(script, "psql", "-XAt", "-v", "ON_ERROR_STOP=1", url) }
	for command, want := range map[string]string{
		`\d`: "public|t|foreign table|tutti", `\d t`: "k|integer||not null||(column_name 'k')",
		`\dx`: "postgres_fdw|1.2", `\dew`: "postgres_fdw|tutti",
		`\det+`: "public|t|far|(schema_name 'public', table_name 't')", `\des+`: "clerk=U/tutti",
		`\deu+`: `far|tutti|("user" 'postgres', password`,
	} {
		assert.Contains(w.t, psql(w.tutti.URL, command), want, command)
	}
	dump := func(url string) string { return program("", "pg_dump", "--restrict-key=k", url) }
	first, restored := dump(w.tutti.URL), wiretest.Start(w.t, session.Options{})
	assert.Contains(w.t, psql(restored.URL, "CREATE ROLE clerk;\n"+first+"TABLE public.v"), "1|one")
	assert.Equal(w.t, first, dump(restored.URL))

	w.newDatabase("restored").run("CREATE ROLE tutti SUPERUSER; CREATE ROLE clerk")
	defer w.far.run("DROP ROLE tutti, clerk")
	defer w.far.run("DROP DATABASE restored (FORCE)")
	assert.Contains(w.t, psql(strings.Replace(w.server.URL, "/postgres?", "/restored?", 1), first+"TABLE public.v"),
		"1|one")
}

func testRaces(w *world) {
	w.link("")
	other := connect(w.t, w.tutti.Config(w.t))
	for _, race := range [][2]string{
		{"CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw", "CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw"},
		{"DROP SERVER s", "CREATE FOREIGN TABLE f () SERVER s"},
		{"CREATE FOREIGN TABLE g () SERVER s", "DROP SERVER s CASCADE"},
	} {
		w.near.run("BEGIN; " + race[0])
		other.fails("55P03", "SET lock_timeout = 1; "+race[1])
		w.near.run("COMMIT")
		other.run("CREATE SERVER IF NOT EXISTS s FOREIGN DATA WRAPPER postgres_fdw")
	}
}

// testCommitChecksFirst moves rows out of a remote table, in transactions that cannot commit.
func testCommitChecksFirst(w *world) {
	w.link(`CREATE TABLE far (k int); INSERT INTO far VALUES (1);
		CREATE TABLE strict (k int UNIQUE DEFERRABLE INITIALLY DEFERRED)`)
	other := connect(w.t, w.tutti.Config(w.t))
	w.near.run("CREATE SCHEMA s")
	w.near.run("BEGIN; CREATE ROLE archivist; CREATE TABLE s.archive AS TABLE far; DELETE FROM far")
	other.fails("55P03", "SET lock_timeout = 1; CREATE TABLE s.archive ()")
	other.fails("55P03", "SET lock_timeout = 1; DROP SCHEMA s")
	other.run("CREATE ROLE rival")
	w.near.fails("40001", "COMMIT")
	w.far.expect("TABLE far", "1")

	w.near.run(w.expand(`CREATE SERVER second FOREIGN DATA WRAPPER postgres_fdw OPTIONS ($ADDRESS);
		CREATE USER MAPPING FOR CURRENT_USER SERVER second OPTIONS ($LOGIN);
		CREATE FOREIGN TABLE target (k int) SERVER second OPTIONS (table_name 'strict')`))
	w.near.run("BEGIN; DELETE FROM far; INSERT INTO target VALUES (1), (1)")
	w.near.fails("23505", "COMMIT")
	w.far.expect("TABLE far", "1")
}

// TestDurable needs no PostgreSQL, as defining a table reaches no server.
func TestDurable(t *testing.T) {
	data := t.TempDir()
	run := func(script string) error {
		engine, err := session.Open(session.Options{Data: data})
		require.NoError(t, err)
		defer engine.Close()
		s, err := engine.NewSession(session.Superuser, session.Database, nil)
		require.NoError(t, err)
		defer s.Close()
		return s.Run(t.Context(), script, silent{})
	}
	require.NoError(t,
		run(
			`CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'd');
				CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS (user 'u');
		CREATE FOREIGN TABLE f (k int OPTIONS (column_name 'c')) SERVER s OPTIONS (table_name 't')`))
	require.NoError(t,
		run(`ALTER SERVER s OPTIONS (DROP dbname); ALTER USER MAPPING FOR PUBLIC SERVER s OPTIONS (DROP user);
		ALTER FOREIGN TABLE f OPTIONS (DROP table_name), ALTER k OPTIONS (DROP column_name)`))
	assert.ErrorContains(t, run("DROP SERVER s"), "other objects depend on it")
}

type silent struct{ session.Client }

func (silent) Complete(string) {}
