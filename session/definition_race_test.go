package session

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func TestADependentHoldsWhatItNeeds(t *testing.T) {
	const (
		view     = "CREATE VIEW x AS SELECT v FROM t"
		enum     = "CREATE TYPE e AS ENUM ('a')"
		function = "CREATE FUNCTION f() RETURNS int RETURN 1"
		server   = "CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw"
	)
	races := map[string]race{
		"swap": {
			"CREATE TABLE s AS SELECT 999 AS v", view,
			"ALTER TABLE t RENAME TO old; ALTER TABLE s RENAME TO t; SELECT max(v) FROM x", "COMMIT", gives("0"),
		},
		"cascade": {"", view, "DROP TABLE t CASCADE; SELECT to_regclass('x') IS NULL", "COMMIT", gives("t")},
		"cascade to column": {
			enum, "ALTER TABLE t ADD m e", "DROP TYPE e CASCADE; SELECT * FROM t WHERE k = 1", "COMMIT", gives("1, 0"),
		},
		"retyped column": {
			"", view, "ALTER TABLE t ALTER v TYPE text", "COMMIT", failsWith(sqlerr.FeatureNotSupported),
		},
		"savepoint": {"", "SAVEPOINT p; " + view, "DROP TABLE t", "ROLLBACK TO p", gives()},
		"older snapshot": {
			olderSnapshot, view, "ALTER TABLE t DROP v", "COMMIT", failsWith(sqlerr.SerializationFailure),
		},
	}
	for name, c := range map[string]struct {
		setup, depend, drop string
		missing             sqlerr.Code
	}{
		"table":    {"", view, "DROP TABLE t", sqlerr.UndefinedTable},
		"column":   {"", view, "ALTER TABLE t DROP v", sqlerr.UndefinedColumn},
		"view":     {view, "CREATE VIEW y AS TABLE x", "DROP VIEW x", sqlerr.UndefinedTable},
		"type":     {enum, "CREATE TABLE u (x e); INSERT INTO u VALUES ('a')", "DROP TYPE e", sqlerr.UndefinedObject},
		"function": {function, "CREATE VIEW x AS SELECT f()", "DROP FUNCTION f", sqlerr.UndefinedFunction},
		"sequence": {
			"CREATE SEQUENCE q", "ALTER TABLE t ALTER v SET DEFAULT nextval('q')", "DROP SEQUENCE q",
			sqlerr.UndefinedTable,
		},
		"schema":  {"CREATE SCHEMA s", "CREATE TABLE s.u ()", "DROP SCHEMA s", sqlerr.InvalidSchemaName},
		"server":  {server, "CREATE FOREIGN TABLE f () SERVER s", "DROP SERVER s", sqlerr.UndefinedObject},
		"owner":   {"CREATE ROLE r", "ALTER TABLE t OWNER TO r", "DROP ROLE r", sqlerr.UndefinedObject},
		"grantee": {"CREATE ROLE r", "GRANT SELECT ON t TO r", "DROP ROLE r", sqlerr.UndefinedObject},
	} {
		races[name+" kept"] = race{c.setup, c.depend, c.drop, "COMMIT", failsWith(sqlerr.DependentObjectsStillExist)}
		races[name+" freed"] = race{c.setup, c.depend, c.drop, "ROLLBACK", gives()}
		races[name+" dropped first"] = race{c.setup, c.drop, c.depend, "COMMIT", failsWith(c.missing)}
	}
	runRaces(t, races)
}

func TestARoleIsHeldFromAnotherDatabase(t *testing.T) {
	a, _ := twoSessions(t)
	a.run("CREATE ROLE r")
	a.run("CREATE DATABASE other")
	s, err := a.engine.NewSession(Superuser, "other", nil)
	require.NoError(t, err)
	defer s.Close()
	b := tester{s, t}
	b.run("BEGIN; CREATE SCHEMA s AUTHORIZATION r")
	drop := a.start("DROP ROLE r")
	b.run("COMMIT")
	assert.Equal(t, failsWith(sqlerr.DependentObjectsStillExist), <-drop)
}

func TestAnnotationsLeaveWritersAlone(t *testing.T) {
	for _, level := range []string{"READ COMMITTED", "REPEATABLE READ"} {
		for _, change := range []string{
			"GRANT SELECT ON t TO PUBLIC", "REVOKE ALL ON ALL TABLES IN SCHEMA public FROM PUBLIC",
			"COMMENT ON TABLE t IS 'x'", "COMMENT ON COLUMN t.v IS 'x'", "COMMENT ON INDEX t_pkey IS 'x'",
			"COMMENT ON CONSTRAINT t_pkey ON t IS 'x'", "CREATE VIEW x AS TABLE t",
			"ALTER TYPE e ADD VALUE 'b'", "ALTER TYPE e ADD VALUE 'b' BEFORE 'a'",
		} {
			t.Run(level+"/"+change, func(t *testing.T) {
				a, b := twoSessions(t)
				a.run("CREATE TYPE e AS ENUM ('a'); ALTER TABLE t ADD m e; SET lock_timeout = 1")
				b.run("SET lock_timeout = 1")
				a.run("BEGIN ISOLATION LEVEL " + level + "; INSERT INTO t VALUES (3, 0, 'a')")
				b.run("BEGIN; " + change)
				a.run("INSERT INTO t VALUES (4, 0, 'a')")
				b.run("COMMIT")
				a.run("UPDATE t SET m = 'a' WHERE k = 1; COMMIT")
				b.expect("SELECT count(*) FROM t WHERE m = 'a'", "3")
			})
		}
	}
}

func TestRenamesChangeOneDefinition(t *testing.T) {
	a, _ := twoSessions(t)
	a.run(`CREATE ROLE r; CREATE SCHEMA s AUTHORIZATION r; CREATE TYPE s.e AS ENUM ('new'); CREATE SEQUENCE s.q;
		CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw; CREATE FOREIGN TABLE remote (m s.e) SERVER far;
		CREATE FUNCTION s.f(s.e) RETURNS int RETURN 1;
		CREATE TABLE s.p (id bigint PRIMARY KEY DEFAULT nextval('s.q'), m s.e DEFAULT 'new');
		CREATE TABLE c (id bigint REFERENCES s.p); INSERT INTO s.p DEFAULT VALUES;
		CREATE VIEW x AS SELECT s.f(m) FROM s.p WHERE m = 'new' AND id > 0`)
	for _, rename := range []string{
		"TABLE s.p RENAME id TO key", "TABLE s.p RENAME TO parent", "SEQUENCE s.q RENAME TO counter",
		"INDEX s.p_pkey RENAME TO by_key",
		"FUNCTION s.f RENAME TO g", "TYPE s.e RENAME VALUE 'new' TO 'open'", "TYPE s.e RENAME TO state",
		"SERVER far RENAME TO near",
		"SCHEMA s RENAME TO other",
	} {
		before := a.store.Catalog().Definitions()
		a.run("ALTER " + rename)
		assert.Len(t, a.store.Catalog().Definitions().Changes(before), 1, rename)
	}
	a.expect("INSERT INTO other.parent DEFAULT VALUES; SELECT count(*) FROM x", "2")
}
