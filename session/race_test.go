package session

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// race is two transactions. The second statement starts while the first is open.
type race struct {
	setup, first, second, end string
	want                      outcome
}

func runRaces(t *testing.T, races map[string]race) {
	for name, r := range races {
		t.Run(name, func(t *testing.T) {
			a, b := twoSessions(t)
			b.run(r.setup)
			a.run("BEGIN; " + r.first)
			second := b.start(r.second)
			a.run(r.end)
			assert.Equal(t, r.want, <-second)
		})
	}
}

func gives(rows ...string) outcome { return outcome{rows: rows} }

func failsWith(code sqlerr.Code) outcome { return outcome{code: code} }

const olderSnapshot = "; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM t"

func TestInsertWaitsForTheDeleterOfItsKey(t *testing.T) {
	const unique = "CREATE TABLE u (k int UNIQUE); INSERT INTO u VALUES (1), (2)"
	const insert, insertUnique = "INSERT INTO t VALUES (1, 9) RETURNING v", "INSERT INTO u VALUES (1) RETURNING k"
	const children = "CREATE TABLE c (k int REFERENCES t); INSERT INTO c VALUES (1)"
	runRaces(t, map[string]race{
		"deleted":   {"", "DELETE FROM t", insert, "COMMIT", gives("9")},
		"kept":      {"", "DELETE FROM t", insert, "ROLLBACK", failsWith(sqlerr.UniqueViolation)},
		"moved":     {"", "UPDATE t SET k = 5 WHERE k = 1", insert, "COMMIT", gives("9")},
		"updated":   {"", "UPDATE t SET v = 5", insert, "COMMIT", failsWith(sqlerr.UniqueViolation)},
		"truncated": {"", "TRUNCATE t", insert, "COMMIT", gives("9")},
		"older snapshot": {
			olderSnapshot, "DELETE FROM t", insert, "COMMIT", failsWith(sqlerr.SerializationFailure),
		},
		"unique key deleted": {unique, "DELETE FROM u", insertUnique, "COMMIT", gives("1")},
		"unique key kept":    {unique, "DELETE FROM u", insertUnique, "ROLLBACK", failsWith(sqlerr.UniqueViolation)},
		"child deleted": {
			children, "DELETE FROM c", "DELETE FROM t WHERE k = 1 RETURNING k", "COMMIT", gives("1"),
		},
		"child kept": {
			children, "DELETE FROM c", "DELETE FROM t", "ROLLBACK", failsWith(sqlerr.ForeignKeyViolation),
		},
	})
}

func TestUpsertWaitsForTheWriterOfItsConflict(t *testing.T) {
	const (
		nothing = "INSERT INTO t VALUES (1, 9), (3, 9) ON CONFLICT DO NOTHING RETURNING k"
		update  = "INSERT INTO t VALUES (1, 9) ON CONFLICT (k) DO UPDATE SET v = t.v + 1 RETURNING v"
		where   = "INSERT INTO t VALUES (1, 9) ON CONFLICT (k) DO UPDATE SET v = t.v + 1 WHERE t.v > 0 RETURNING v"
		twoKeys = "CREATE TABLE u (k int PRIMARY KEY, u int UNIQUE); INSERT INTO u VALUES (1, 1)"
	)
	runRaces(t, map[string]race{
		"nothing, deleted":   {"", "DELETE FROM t", nothing, "COMMIT", gives("1", "3")},
		"nothing, kept":      {"", "DELETE FROM t", nothing, "ROLLBACK", gives("3")},
		"nothing, moved":     {"", "UPDATE t SET k = 5 WHERE k = 1", nothing, "COMMIT", gives("1", "3")},
		"nothing, updated":   {"", "UPDATE t SET v = 5", nothing, "COMMIT", gives("3")},
		"nothing, truncated": {"", "TRUNCATE t", nothing, "COMMIT", gives("1", "3")},
		"nothing, unseen": {
			olderSnapshot, "DELETE FROM t", nothing, "COMMIT", failsWith(sqlerr.SerializationFailure),
		},
		"second key": {
			twoKeys, "DELETE FROM u", "INSERT INTO u VALUES (2, 1) ON CONFLICT DO NOTHING RETURNING k",
			"COMMIT", gives("2"),
		},
		"several rows": {
			twoKeys, "DELETE FROM u", "INSERT INTO u VALUES (2, 1), (3, 1) ON CONFLICT DO NOTHING RETURNING k",
			"COMMIT", gives("2"),
		},
		"update, deleted": {"", "DELETE FROM t", update, "COMMIT", gives("9")},
		"update, updated": {"", "UPDATE t SET v = 5", update, "COMMIT", gives("6")},
		"where, deleted":  {"", "DELETE FROM t", where, "COMMIT", gives("9")},
		"where, updated":  {"", "UPDATE t SET v = 5", where, "COMMIT", gives("6")},
	})
	a, b := twoSessions(t)
	a.run("BEGIN; " + nothing)
	b.expect("SELECT k FROM t WHERE k = 1 FOR UPDATE NOWAIT", "1")
	a.expect(where)
	b.fails(sqlerr.LockNotAvailable, "SELECT k FROM t WHERE k = 1 FOR UPDATE NOWAIT")
}

func TestNoWaitForTheDeleterOfAnotherKey(t *testing.T) {
	a, b := twoSessions(t)
	a.run("CREATE TABLE u (k int UNIQUE); INSERT INTO u VALUES (1), (2)")
	a.run("BEGIN; DELETE FROM t WHERE k = 2; DELETE FROM u WHERE k = 2; SELECT FROM t FOR UPDATE")
	b.fails(sqlerr.UniqueViolation, "INSERT INTO t VALUES (1, 9)")
	b.fails(sqlerr.UniqueViolation, "INSERT INTO u VALUES (1)")
	b.expect("INSERT INTO t VALUES (1, 9) ON CONFLICT DO NOTHING RETURNING k")
}

func TestNewConstraintsBindOtherWriters(t *testing.T) {
	const child = "CREATE TABLE c (k int REFERENCES t); INSERT INTO c VALUES (1)"
	const orphans = "CREATE TABLE c (k int); INSERT INTO c VALUES (1)"
	races := map[string]race{}
	for name, c := range map[string]struct {
		setup, constrain, write string
		violation               sqlerr.Code
	}{
		"new child":      {"", child, "DELETE FROM t", sqlerr.ForeignKeyViolation},
		"new key update": {"", child, "UPDATE t SET k = k + 5", sqlerr.ForeignKeyViolation},
		"truncate":       {"", child, "TRUNCATE t", sqlerr.FeatureNotSupported},
		"added key": {
			orphans, "ALTER TABLE c ADD FOREIGN KEY (k) REFERENCES t", "DELETE FROM t", sqlerr.ForeignKeyViolation,
		},
		"added column": {
			orphans, "ALTER TABLE c ADD p int DEFAULT 1 REFERENCES t", "DELETE FROM t", sqlerr.ForeignKeyViolation,
		},
		"orphan": {
			orphans, "ALTER TABLE c ADD FOREIGN KEY (k) REFERENCES t", "INSERT INTO c VALUES (7)",
			sqlerr.ForeignKeyViolation,
		},
		"check": {"", "ALTER TABLE t ADD CHECK (v = 0)", "UPDATE t SET v = 1", sqlerr.CheckViolation},
		"not valid": {
			"", "ALTER TABLE t ADD CHECK (v = 0) NOT VALID", "UPDATE t SET v = 1", sqlerr.CheckViolation,
		},
		"not null": {
			"", "ALTER TABLE t ALTER v SET NOT NULL", "INSERT INTO t VALUES (3)", sqlerr.NotNullViolation,
		},
		"unique": {orphans, "CREATE UNIQUE INDEX ON c (k)", "INSERT INTO c VALUES (1)", sqlerr.UniqueViolation},
		"primary key": {
			orphans, "ALTER TABLE c ADD PRIMARY KEY (k)", "INSERT INTO c VALUES (1)", sqlerr.UniqueViolation,
		},
	} {
		races[name] = race{c.setup, c.constrain, c.write, "COMMIT", failsWith(c.violation)}
		races[name+", older snapshot"] = race{
			c.setup + ";COMMIT" + olderSnapshot, c.constrain, c.write, "COMMIT", failsWith(sqlerr.SerializationFailure),
		}
	}
	races["parent deleted first"] = race{"", "DELETE FROM t", child, "COMMIT", failsWith(sqlerr.ForeignKeyViolation)}
	races["parent deleted unseen"] = race{
		olderSnapshot, "DELETE FROM t", child, "COMMIT", failsWith(sqlerr.SerializationFailure),
	}
	races["null added first"] = race{
		"", "INSERT INTO t VALUES (3)", "ALTER TABLE t ALTER v SET NOT NULL", "COMMIT",
		failsWith(sqlerr.NotNullViolation),
	}
	runRaces(t, races)
}

func TestSecondCreatorOfANameWaits(t *testing.T) {
	const table = "CREATE TABLE n AS SELECT 1 AS x"
	runRaces(t, map[string]race{
		"table":       {"", table, "CREATE TABLE n ()", "COMMIT", failsWith(sqlerr.DuplicateTable)},
		"rolled back": {"", table, "CREATE TABLE n AS SELECT 2; TABLE n", "ROLLBACK", gives("2")},
		"savepoint": {
			"", "SAVEPOINT s; " + table, "CREATE TABLE n AS SELECT 2; TABLE n", "ROLLBACK TO s", gives("2"),
		},
		"if not exists": {"", table, "CREATE TABLE IF NOT EXISTS n (); TABLE n", "COMMIT", gives("1")},
		"view":          {"", table, "CREATE VIEW n AS SELECT 2", "COMMIT", failsWith(sqlerr.DuplicateTable)},
		"rename":        {"", table, "ALTER TABLE t RENAME TO n", "COMMIT", failsWith(sqlerr.DuplicateTable)},
		"schema":        {"", "CREATE SCHEMA n", "CREATE SCHEMA n", "COMMIT", failsWith(sqlerr.DuplicateSchema)},
		"type": {
			"", "CREATE TYPE n AS ENUM ()", "CREATE TYPE n AS ENUM ('a')", "COMMIT", failsWith(sqlerr.DuplicateObject),
		},
	})
}

func TestRefreshLeavesSettingsAlone(t *testing.T) {
	a, _ := twoSessions(t)
	a.run(`CREATE MATERIALIZED VIEW m AS SELECT set_config('application_name', 'stored', false);
		CREATE ROLE r; CREATE MATERIALIZED VIEW as_r AS SELECT set_config('role', 'r', false) WITH NO DATA`)
	a.expect("SHOW application_name", "")
	a.expect("SET application_name = 'mine'; REFRESH MATERIALIZED VIEW m; SHOW application_name", "mine")
	a.expect("SHOW application_name", "mine")
	a.fails(sqlerr.InsufficientPrivilege, "REFRESH MATERIALIZED VIEW as_r")
}
