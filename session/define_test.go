package session

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func TestViolationsNameTheConstraintAndKey(t *testing.T) {
	s := connect(t, open(t, Options{}))
	s.run(`CREATE TABLE p (k int PRIMARY KEY, u text UNIQUE, n int CHECK (n > 0));
		CREATE TABLE c (k int REFERENCES p);
		CREATE TABLE q ("order" int, "A b" int, name int, PRIMARY KEY ("order", "A b", name));
		INSERT INTO p VALUES (1, 'a', 1); INSERT INTO c VALUES (1); INSERT INTO q VALUES (1, 2, 3)`)
	for sql, want := range map[string]sqlerr.Error{
		`INSERT INTO p VALUES (2, 'a', 1)`: {Code: sqlerr.UniqueViolation, Table: "p", Constraint: "p_u_key",
			Message: `duplicate key value violates unique constraint "p_u_key"`, Detail: "Key (u)=(a) already exists."},
		`INSERT INTO q VALUES (1, 2, 3)`: {Code: sqlerr.UniqueViolation, Table: "q", Constraint: "q_pkey",
			Message: `duplicate key value violates unique constraint "q_pkey"`,
			Detail:  `Key ("order", "A b", name)=(1, 2, 3) already exists.`},
		`INSERT INTO p VALUES (2, NULL, 0)`: {Code: sqlerr.CheckViolation, Table: "p", Constraint: "p_n_check",
			Message: `new row for relation "p" violates check constraint "p_n_check"`,
			Detail:  "Failing row contains (2, null, 0)."},
		`INSERT INTO c VALUES (2)`: {Code: sqlerr.ForeignKeyViolation, Table: "c", Constraint: "c_k_fkey",
			Message: `insert or update on table "c" violates foreign key constraint "c_k_fkey"`,
			Detail:  `Key (k)=(2) is not present in table "p".`},
		`DELETE FROM p`: {Code: sqlerr.ForeignKeyViolation, Table: "c", Constraint: "c_k_fkey",
			Message: `update or delete on table "p" violates foreign key constraint "c_k_fkey" on table "c"`,
			Detail:  `Key (k)=(1) is still referenced from table "c".`},
	} {
		got := *sqlerr.From(s.Run(t.Context(), sql, &recorder{}))
		want.Schema, want.Where = "public", got.Where
		assert.Equal(t, want, got, sql)
	}
}

func TestDefinitionsSurviveARestart(t *testing.T) {
	options := Options{Data: t.TempDir(), ChunkRows: 4096}
	first, err := Open(options)
	require.NoError(t, err)
	s := connect(t, first)
	s.run(`CREATE TABLE t (junk text, id serial PRIMARY KEY, u int UNIQUE);
		INSERT INTO t (junk, u) SELECT 'x' || i, i FROM generate_series(1, 10000) i;
		CREATE VIEW v AS SELECT sum(u) FROM t; CREATE TEMP TABLE left_behind AS SELECT 1`)
	s.run(
		`ALTER TABLE t DROP junk, ADD flag text DEFAULT 'on'; ALTER TABLE t RENAME TO renamed; ` +
			`COMMENT ON TABLE renamed IS 'kept'`)
	s.usedTemporary = false // as if the process had died
	s.Close()
	require.NoError(t, first.Close())

	s = connect(t, open(t, options))
	s.expect(`SELECT * FROM v`, "50005000")
	s.expect(`SELECT count(*) FROM renamed a JOIN renamed b ON a.id = b.u WHERE a.flag = 'on' AND b.id > 10`, "9990")
	s.expect(`INSERT INTO renamed (u) VALUES (0) RETURNING id`, "10001")
	s.fails(sqlerr.UniqueViolation, `INSERT INTO renamed (u) VALUES (7)`)
	s.fails(sqlerr.DuplicateTable, `CREATE TABLE t_u_key ()`)
	txn := s.store.Begin()
	defer txn.Rollback()
	require.Len(t, txn.Catalog.Tables(), 1)
	assert.Equal(t, "kept", txn.Catalog.Tables()[0].Comment)
}

func TestChangingTheLayout(t *testing.T) {
	s := connect(t, open(t, Options{}))
	s.run(
		`CREATE TABLE t (k int, v int); INSERT INTO t VALUES (2, 10), (3, 30), (1, 20); ` +
			`ALTER TABLE t ADD PRIMARY KEY (k)`)
	s.expect(`SELECT k FROM t`, "1", "2", "3")
	s.run(`ALTER TABLE t SET (sort_by = 'v desc')`)
	s.expect(`SELECT k FROM t`, "3", "1", "2")
	s.run(`ALTER TABLE t SET (partition_by = 'hash(v)')`)
	s.fails(sqlerr.UniqueViolation, `INSERT INTO t VALUES (1, 99)`)
	s.run(`ALTER TABLE t DROP v; ALTER TABLE t RESET (sort_by)`)
	s.expect(`SELECT * FROM t`, "1", "2", "3")
}

func TestTemporaryTablesBelongToOneSession(t *testing.T) {
	engine := open(t, Options{})
	a, b := connect(t, engine), connect(t, engine)
	a.run(`CREATE TEMP TABLE t AS SELECT 1`)
	b.fails(sqlerr.UndefinedTable, `TABLE t`)
	b.fails(sqlerr.UndefinedTable, `TABLE `+a.temporarySchema+`.t`)
	b.run(`CREATE TEMP TABLE t AS SELECT 2`)
	a.expect(`TABLE t`, "1")
	a.Close()
	b.expect(`SELECT count(*) FROM apt.data_sets`, "1")
}

func TestDatabasesAreSeparate(t *testing.T) {
	options := Options{Data: t.TempDir()}
	engine, err := Open(options)
	require.NoError(t, err)
	s := connect(t, engine)
	join := func() tester {
		other, err := engine.NewSession(Superuser, "other", nil)
		require.NoError(t, err)
		return tester{other, t}
	}
	s.run(`CREATE DATABASE other`)
	s.fails(sqlerr.DuplicateDatabase, `CREATE DATABASE other`)
	s.fails(sqlerr.ActiveTransaction, `SELECT 1; CREATE DATABASE third`)
	other := join()
	other.run(`CREATE TABLE t AS SELECT current_database()`)
	s.fails(sqlerr.UndefinedTable, `TABLE t`)
	s.fails(sqlerr.ObjectInUse, `DROP DATABASE other`)
	other.Close()
	s.Close()
	require.NoError(t, engine.Close())

	engine = open(t, options)
	s, other = connect(t, engine), join()
	other.expect(`TABLE t`, "other")
	other.Close()
	s.run(`DROP DATABASE other`)
	s.run(`DROP DATABASE IF EXISTS other`)
	_, err = engine.NewSession(Superuser, "other", nil)
	assert.Equal(t, sqlerr.InvalidCatalogName, sqlerr.From(err).Code)
	left, err := os.ReadDir(filepath.Join(options.Data, databasesFolder))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestConstraintsHoldAmongConcurrentWriters(t *testing.T) {
	engine := open(t, Options{})
	s := connect(t, engine)
	s.run(
		`CREATE TABLE p (k int PRIMARY KEY); CREATE TABLE c (id serial PRIMARY KEY, k int REFERENCES p);
			CREATE TABLE u (k int UNIQUE);
		INSERT INTO p SELECT generate_series(1, 30)`)
	const addKey = `INSERT INTO u VALUES (%d)`
	var writers sync.WaitGroup
	for _, pattern := range []string{`INSERT INTO c (k) VALUES (%d)`, `DELETE FROM p WHERE k = %d`, addKey, addKey} {
		writer := connect(t, engine)
		writers.Go(func() {
			for k := 1; k <= 30; k++ {
				if err := writer.Run(t.Context(), fmt.Sprintf(pattern, k), &recorder{}); err != nil {
					assert.Contains(t, []sqlerr.Code{sqlerr.ForeignKeyViolation, sqlerr.UniqueViolation},
						sqlerr.From(err).Code, err)
				}
			}
		})
	}
	writers.Wait()
	s.expect(`SELECT count(*) FROM c FULL JOIN p USING (k) WHERE c.k IS NULL OR p.k IS NULL`, "0")
	s.expect(`SELECT count(*), count(DISTINCT k) FROM u`,
		commaList([]int{30, 30}, func(n int) string { return fmt.Sprint(n) }))
}
