package session

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func connectAs(t testing.TB, engine *Engine, user, database string) tester {
	s, err := engine.NewSession(user, database, nil)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return tester{s, t}
}

// withSecret returns a superuser, and a user who may create things but has no privilege on the table secret.
func withSecret(t *testing.T) (admin, user tester) {
	engine := open(t, Options{Files: t.TempDir()})
	admin = connect(t, engine)
	admin.run(`CREATE USER ann; GRANT CREATE ON SCHEMA public TO ann;
		CREATE TABLE secret (k serial PRIMARY KEY, v text CHECK (v <> 'bad'), n int NOT NULL);
		INSERT INTO secret (v, n) VALUES ('hidden', 1);
		CREATE VIEW shown AS SELECT k FROM secret; CREATE MATERIALIZED VIEW kept AS SELECT * FROM secret;
		CREATE FUNCTION peek() RETURNS text LANGUAGE sql AS 'SELECT v FROM secret';
		CREATE VIEW peeking AS SELECT peek();
		CREATE TABLE rejects (record text, reason text); CREATE SCHEMA closed;
		CREATE TABLE closed.rejects (LIKE rejects);
		GRANT ALL ON closed.rejects TO ann; GRANT SELECT ON peeking TO ann; COPY secret TO 'secret.txt'`)
	return admin, connectAs(t, engine, "ann", Database)
}

func TestNoRouteToATableWithoutPrivilege(t *testing.T) {
	admin, ann := withSecret(t)
	ann.run(
		`CREATE TABLE mine (k int, v text); INSERT INTO mine VALUES (1); CREATE VIEW through AS SELECT * FROM secret;
		CREATE FUNCTION own() RETURNS SETOF text LANGUAGE sql AS 'SELECT v FROM secret';
		CREATE MATERIALIZED VIEW later AS SELECT * FROM secret WITH NO DATA; PREPARE p AS SELECT * FROM secret`)
	for script := range strings.Lines(`TABLE secret
		SELECT count(*) FROM secret
		SELECT FROM secret WHERE false
		SELECT FROM secret TABLESAMPLE SYSTEM (100)
		SELECT (SELECT v FROM secret)
		SELECT FROM mine WHERE EXISTS (TABLE secret)
		WITH s AS (TABLE secret) TABLE s
		TABLE shown
		TABLE kept
		TABLE through
		TABLE peeking
		SELECT peek()
		SELECT * FROM own()
		EXECUTE p
		EXPLAIN EXECUTE p
		EXPLAIN TABLE secret
		EXPLAIN DELETE FROM secret
		EXPLAIN CREATE TABLE c AS TABLE secret
		DECLARE c CURSOR WITH HOLD FOR TABLE secret
		COPY secret TO STDOUT
		COPY (TABLE secret) TO STDOUT
		COPY secret FROM STDIN
		COPY mine FROM 'secret.txt'
		COPY mine TO 'mine.txt'
		COPY mine FROM STDIN (REJECT_TABLE rejects)
		COPY mine FROM STDIN (REJECT_TABLE 'closed.rejects')
		SELECT * FROM read_csv('secret.txt')
		TABLE closed.rejects
		CREATE TABLE c AS TABLE secret
		CREATE TABLE c (LIKE secret)
		CREATE TABLE c (k int REFERENCES secret)
		ALTER TABLE mine ADD FOREIGN KEY (k) REFERENCES secret
		ALTER TABLE mine ALTER v TYPE text USING peek()
		ALTER TABLE mine ADD CHECK (peek() = 'x')
		CREATE MATERIALIZED VIEW c AS TABLE secret
		REFRESH MATERIALIZED VIEW later
		REFRESH MATERIALIZED VIEW kept
		INSERT INTO mine SELECT k, v FROM secret
		UPDATE mine SET v = secret.v FROM secret
		DELETE FROM mine USING secret
		MERGE INTO mine USING secret ON true WHEN MATCHED THEN DELETE
		INSERT INTO secret VALUES (2, '', 1)
		UPDATE secret SET v = ''
		DELETE FROM secret
		WITH d AS (DELETE FROM secret) SELECT 1
		MERGE INTO secret USING mine ON true WHEN MATCHED THEN DELETE
		TRUNCATE secret
		SELECT 1; LOCK secret IN ACCESS SHARE MODE
		DROP TABLE secret CASCADE
		DROP SCHEMA public CASCADE
		DROP FUNCTION peek
		ALTER TABLE secret RENAME TO c
		ALTER TABLE secret OWNER TO ann
		ALTER SCHEMA public RENAME TO c
		ALTER SCHEMA public OWNER TO ann
		ALTER DATABASE tutti OWNER TO ann
		ALTER FUNCTION peek OWNER TO ann
		CREATE UNIQUE INDEX ON secret (v)
		CREATE SEQUENCE c OWNED BY secret.k
		CREATE OR REPLACE VIEW shown AS SELECT 1 AS k
		CREATE OR REPLACE FUNCTION peek() RETURNS text LANGUAGE sql RETURN ''
		TABLE secret_k_seq
		SELECT nextval('secret_k_seq')
		SELECT setval('secret_k_seq', 9)
		ALTER SEQUENCE secret_k_seq RESTART
		GRANT SELECT ON secret TO ann
		GRANT pg_read_all_data TO ann
		ALTER DEFAULT PRIVILEGES FOR ROLE tutti GRANT SELECT ON TABLES TO ann
		ALTER TABLE through OWNER TO tutti
		REASSIGN OWNED BY ann TO tutti
		CREATE SCHEMA AUTHORIZATION tutti
		ALTER ROLE ann SUPERUSER
		ALTER ROLE ann SET role = tutti
		ALTER ROLE tutti PASSWORD 'x'
		SET ROLE tutti
		SELECT set_config('role', 'tutti', true)
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'tutti'
		SET SESSION AUTHORIZATION tutti
		DROP DATABASE tutti
		CALL tutti.backup()`) {
		ann.fails(sqlerr.InsufficientPrivilege, script)
	}
	admin.fails(sqlerr.InsufficientPrivilege, "REFRESH MATERIALIZED VIEW later")
	admin.fails(sqlerr.InsufficientPrivilege, "TABLE through")
	_, err := admin.engine.NewSession("ann", Database, map[string]string{"role": Superuser})
	assert.ErrorContains(t, err, "permission denied")

	ann.expect("SELECT table_name FROM apt.data_sets ORDER BY 1", "later", "mine", "rejects")
	ann.expect("SELECT DISTINCT user_name FROM apt.jobs", "ann")
	ann.expect("SELECT query FROM pg_stat_activity WHERE usename = 'tutti'", "<insufficient privilege>")
	ann.run("CREATE MATERIALIZED VIEW jobs AS SELECT DISTINCT user_name, current_user::text FROM apt.jobs")
	admin.expect("REFRESH MATERIALIZED VIEW jobs; TABLE jobs", "ann, ann")
	assert.Contains(t, ann.run("VACUUM secret").notices, `permission denied to vacuum "secret", skipping it`)
	admin.expect("TABLE secret", "1, hidden, 1")
}

func TestWritingRevealsNoRows(t *testing.T) {
	admin, ann := withSecret(t)
	admin.run("GRANT INSERT, UPDATE, DELETE ON secret TO ann")
	for script := range strings.Lines(`UPDATE secret SET n = 1 RETURNING *
		UPDATE secret SET n = v::int
		DELETE FROM secret WHERE v LIKE 'h%'
		DELETE FROM secret RETURNING old.v
		INSERT INTO secret VALUES (1, '', 1) ON CONFLICT (k) DO UPDATE SET n = secret.v::int
		MERGE INTO secret USING (SELECT 1) s ON v = 'hidden' WHEN MATCHED THEN DELETE`) {
		ann.fails(sqlerr.InsufficientPrivilege, script)
	}
	err := sqlerr.From(ann.Run(t.Context(), "UPDATE secret SET n = NULL", &recorder{}))
	assert.Equal(t, []string{"23502", ""}, []string{string(err.Code), err.Detail})

	admin.run("REVOKE ALL ON secret FROM ann; GRANT SELECT ON secret TO ann")
	ann.fails(sqlerr.InsufficientPrivilege, "SELECT FROM secret FOR SHARE")
}

func TestForeignKeysActWithoutPrivileges(t *testing.T) {
	admin, ann := withSecret(t)
	ann.run("CREATE TABLE parent (k int PRIMARY KEY); INSERT INTO parent VALUES (1)")
	admin.run("ALTER TABLE secret ADD FOREIGN KEY (n) REFERENCES parent ON UPDATE CASCADE")
	ann.run("UPDATE parent SET k = 2")
	ann.fails(sqlerr.ForeignKeyViolation, "DELETE FROM parent")
	ann.fails(sqlerr.InsufficientPrivilege, "TRUNCATE parent CASCADE")
	admin.expect("SELECT n FROM secret", "2")
}

func TestRevokeReachesOpenSessions(t *testing.T) {
	admin, ann := withSecret(t)
	for _, grant := range []string{"SELECT ON secret", "pg_read_all_data"} {
		admin.run("GRANT " + grant + " TO ann")
		ann.expect("DEALLOCATE ALL; PREPARE p AS SELECT v FROM secret; BEGIN; EXECUTE p", "hidden")
		admin.run("REVOKE " + grant + " FROM ann")
		ann.fails(sqlerr.InsufficientPrivilege, "EXECUTE p")
		ann.run("ROLLBACK")
		ann.fails(sqlerr.InsufficientPrivilege, "DECLARE c CURSOR WITH HOLD FOR TABLE secret")
	}

	admin.run("GRANT pg_read_all_data TO ann")
	ann.run("BEGIN; ALTER ROLE ann PASSWORD 'x'")
	admin.run("REVOKE pg_read_all_data FROM ann")
	ann.fails(sqlerr.SerializationFailure, "TABLE secret")
}

func TestGrantCannotUndoAConcurrentRevoke(t *testing.T) {
	a, _ := withSecret(t)
	b := connect(t, a.engine)
	for object, acl := range map[string]string{
		"SCHEMA public": "nspacl FROM pg_namespace WHERE nspname = 'public'",
		"shown":         "relacl FROM pg_class WHERE relname = 'shown'",
		"secret_k_seq":  "relacl FROM pg_class WHERE relname = 'secret_k_seq'",
		"FUNCTION peek": "proacl FROM pg_proc WHERE proname = 'peek'",
	} {
		a.run("GRANT ALL ON " + object + " TO ann")
		a.run("BEGIN; GRANT ALL ON " + object + " TO pg_monitor")
		revoke := b.start("REVOKE ALL ON " + object + " FROM ann")
		a.run("COMMIT")
		assert.Equal(t, gives(), <-revoke)
		a.expect("SELECT acl::text ~ 'pg_monitor=' AND acl::text !~ 'ann=' FROM (SELECT "+acl+") x (acl)", "t")
	}
	a.run("GRANT ALL ON DATABASE tutti TO ann")
	a.run("BEGIN; GRANT ALL ON DATABASE tutti TO pg_monitor")
	b.run("REVOKE ALL ON DATABASE tutti FROM ann")
	a.fails(sqlerr.SerializationFailure, "COMMIT")
}

func TestServerFilesHaveTheirOwnRoles(t *testing.T) {
	admin, ann := withSecret(t)
	admin.run("GRANT pg_read_server_files TO ann")
	ann.run("CREATE TABLE mine (k int, v text, n int); COPY mine FROM 'secret.txt'")
	ann.fails(sqlerr.InsufficientPrivilege, "COPY mine TO 'mine.txt'")
	admin.run("GRANT pg_write_server_files TO ann")
	ann.run("COPY mine TO 'mine.txt'")
}

func TestLogInRules(t *testing.T) {
	engine := open(t, Options{})
	admin := connect(t, engine)
	admin.run(
		`CREATE ROLE team; CREATE USER one CONNECTION LIMIT 1 IN ROLE team;
			CREATE USER old PASSWORD 'x' VALID UNTIL '2001-01-01';
		ALTER ROLE one SET role = team; ALTER ROLE one SET default_transaction_read_only = on`)
	admin.run("CREATE DATABASE other OWNER old")
	admin.run("REVOKE CONNECT ON DATABASE other FROM PUBLIC")
	refused := func(user, database, message string) {
		_, err := engine.NewSession(user, database, nil)
		assert.ErrorContains(t, err, message)
	}
	refused("team", Database, "not permitted to log in")
	refused("one", "other", "permission denied for database")
	connectAs(t, engine, "one", Database).expect("SELECT current_user, current_setting('transaction_read_only')",
		"team, on")
	refused("one", Database, "too many connections")
	assert.False(t, engine.HasPassword("old"))

	connectAs(t, engine, "old", "other").run("CREATE TABLE t (k int); GRANT SELECT ON t TO team")
	admin.fails(sqlerr.DependentObjectsStillExist, "DROP ROLE team")
	connectAs(t, engine, Superuser, "other").run("DROP OWNED BY team; DROP ROLE team")
	admin.fails(sqlerr.UndefinedObject, "DROP ROLE team")
}

func TestPasswordsAreKeptNowhere(t *testing.T) {
	const password = "tr0ub4dor"
	options := Options{Data: t.TempDir()}
	engine, err := Open(options)
	require.NoError(t, err)
	s := connect(t, engine)
	s.run("SELECT 1; CREATE USER ann PASSWORD '" + password + "'; CREATE TABLE t AS SELECT 1; GRANT SELECT ON t TO ann")
	for _, script := range []string{
		"ALTER USER ann PASSWORD " + password, "ALTER USER ann PASSWORD '" + password,
		"CREATE USER ann PASSWORD '" + password + "'",
	} {
		err := s.Run(t.Context(), script, &recorder{})
		require.Error(t, err)
		assert.NotContains(t, err.Error(), password)
	}
	s.run("ALTER USER ann PASSWORD '" + password + "'")
	watcher := connect(t, engine)
	shown := strings.Join(watcher.run("TABLE apt.jobs; TABLE pg_stat_activity; TABLE pg_authid").rows, "")
	assert.Contains(t, shown, "ALTER USER ann PASSWORD")
	assert.NotContains(t, shown, password)
	watcher.Close()
	s.Close()
	require.NoError(t, engine.Close())
	require.NoError(t, filepath.WalkDir(options.Data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := os.ReadFile(path)
		assert.NotContains(t, string(contents), password, path)
		return err
	}))

	engine = open(t, options)
	assert.True(t, engine.HasPassword("ann"))
	connectAs(t, engine, "ann", Database).expect("TABLE t", "1")
}

func TestATypeNeedsUsageOfItsSchema(t *testing.T) {
	engine := open(t, Options{})
	admin := connect(t, engine)
	admin.run(`CREATE ROLE guest LOGIN; CREATE SCHEMA hidden; CREATE TYPE hidden.mood AS ENUM ('calm');
		CREATE VIEW shown AS SELECT 'calm'::hidden.mood; GRANT SELECT ON shown TO guest`)
	guest := connectAs(t, engine, "guest", Database)
	guest.fails(sqlerr.InsufficientPrivilege, `SELECT enum_range(NULL::hidden.mood)`)
	guest.fails(sqlerr.InsufficientPrivilege, `DROP TYPE IF EXISTS hidden.mood`)
	guest.expect(`TABLE shown`, "calm")
	admin.run(`GRANT USAGE ON SCHEMA hidden TO guest`)
	guest.expect(`SELECT 'calm'::hidden.mood`, "calm")
}

func TestRevokeReachesAnOldSnapshot(t *testing.T) {
	admin, ann := withSecret(t)
	admin.run(
		"CREATE TABLE closed.t (k int); GRANT SELECT ON closed.t TO ann; " +
			"CREATE FUNCTION f() RETURNS int LANGUAGE sql RETURN 1")
	for _, c := range []struct{ give, take, use string }{
		{"GRANT SELECT ON secret TO ann", "REVOKE SELECT ON secret FROM ann", "TABLE secret"},
		{"GRANT SELECT ON shown TO ann", "REVOKE SELECT ON shown FROM ann", "TABLE shown"},
		{
			"GRANT INSERT ON rejects TO ann", "REVOKE INSERT ON rejects FROM ann",
			"EXPLAIN INSERT INTO rejects VALUES ('a')",
		},
		{"GRANT USAGE ON SCHEMA closed TO ann", "REVOKE USAGE ON SCHEMA closed FROM ann", "TABLE closed.t"},
		{
			"GRANT USAGE ON secret_k_seq TO ann", "REVOKE USAGE ON secret_k_seq FROM ann",
			"SELECT nextval('secret_k_seq')",
		},
		{"GRANT EXECUTE ON FUNCTION f TO PUBLIC", "REVOKE EXECUTE ON FUNCTION f FROM PUBLIC", "SELECT f()"},
		{
			"GRANT CREATE ON SCHEMA public TO ann", "REVOKE CREATE ON SCHEMA public FROM ann",
			"CREATE TABLE IF NOT EXISTS mine ()",
		},
		{"ALTER TABLE rejects OWNER TO ann", "ALTER TABLE rejects OWNER TO tutti", "TABLE rejects"},
	} {
		const begin = "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"
		admin.run(c.give)
		ann.run(begin)
		admin.run(c.take)
		ann.fails(sqlerr.InsufficientPrivilege, c.use)
		ann.run("ROLLBACK; " + begin)
		admin.run(c.give)
		ann.run(c.use + "; ROLLBACK")
	}
	ann.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	admin.run("REVOKE SELECT ON secret FROM ann")
	ann.expect("SELECT has_table_privilege('secret', 'SELECT')", "f")
	ann.run("REVOKE SELECT ON rejects FROM ann")
	ann.fails(sqlerr.InsufficientPrivilege, "TABLE rejects")
}

func TestAJobsErrorIsOnlyForItsRole(t *testing.T) {
	admin, ann := withSecret(t)
	admin.run("GRANT pg_monitor TO ann; ALTER ROLE ann PASSWORD 'p'")
	admin.fails(sqlerr.InvalidTextRepresentation, "SELECT v::int FROM secret")
	const errors = "SELECT sqlstate, error LIKE '%hidden%' FROM apt.jobs WHERE state = 'aborted'"
	admin.expect(errors, "22P02, t")
	ann.expect(errors, "22P02, f")

	visitor, err := admin.engine.Visit("ann", "p")
	require.NoError(t, err)
	view, err := visitor.View()
	require.NoError(t, err)
	for _, listed := range view.Jobs() {
		opened, _, err := view.Job(listed.ID)
		require.NoError(t, err)
		assert.NotContains(t, listed.Error+opened.Error, "hidden")
	}
}

func TestOnlyAnIdentityColumnDrawsWithoutPrivilege(t *testing.T) {
	admin, ann := withSecret(t)
	admin.run("CREATE TABLE t (k int GENERATED ALWAYS AS IDENTITY, v int); GRANT ALL ON t TO ann")
	ann.expect("INSERT INTO t (v) VALUES (7) RETURNING k; UPDATE t SET k = DEFAULT RETURNING k", "1", "2")
	ann.fails(sqlerr.InsufficientPrivilege, "SELECT nextval('t_k_seq')")
	ann.fails(sqlerr.InsufficientPrivilege, "INSERT INTO t (v) VALUES (nextval('t_k_seq'))")
}

func TestCatalogsGiveBackWhatWasSet(t *testing.T) {
	s := connect(t, open(t, Options{}))
	s.run("SET TimeZone = 'UTC'; CREATE ROLE r")
	for _, until := range []string{"infinity", "-infinity", "0001-06-01 00:00:00+00", "9999-12-31 23:59:59.999999+00"} {
		s.expect("ALTER ROLE r VALID UNTIL '"+until+"'; SELECT rolvaliduntil::text FROM pg_roles WHERE rolname = 'r'",
			until)
	}
	s.fails(sqlerr.FeatureNotSupported, "ALTER ROLE r VALID UNTIL '10000-01-01'")
	s.expect(
		"CREATE TABLE t (a int CONSTRAINT given NOT NULL, b int NOT NULL); SELECT conname "+
			"FROM pg_constraint ORDER BY 1", "given", "t_b_not_null")
	s.expect("SET lock_timeout = '2min'; SELECT setting, unit, boot_val FROM pg_settings WHERE name = 'lock_timeout'",
		"120000, ms, 0")
}

func TestRefusalsBeforeConnecting(t *testing.T) {
	s := connect(t, open(t, Options{}))
	s.run(`CREATE EXTENSION postgres_fdw; CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '` +
		t.TempDir() + `', sslmode 'verify-ca');
		CREATE USER MAPPING FOR tutti SERVER far; CREATE FOREIGN TABLE f (k int) SERVER far`)
	refusal := sqlerr.From(s.Run(t.Context(), "TABLE f", &recorder{}))
	assert.Equal(t, sqlerr.UnableToConnect, refusal.Code)
	assert.Contains(t, refusal.Detail, "needs a root certificate")

	s.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	connect(t, s.engine).run("DROP USER MAPPING FOR tutti SERVER far")
	s.fails(sqlerr.UndefinedObject, "TABLE f")
}
