package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/migrate"
	"github.com/tutti-sql/tutti/storage"
)

const expressionsArchive = "testdata/formats/expressions/1.zip"

func TestOldExpressionsAreResolved(t *testing.T) {
	// A kill may come after the records have been migrated, and before their text has been resolved.
	halfway := unzip(t, expressionsArchive)
	store, err := storage.Open(halfway, storage.Options{Migrate: migrate.Run})
	require.NoError(t, err)
	require.NoError(t, store.Close())

	for _, data := range []string{unzip(t, expressionsArchive), halfway} {
		for _, drop := range []string{"DROP FUNCTION lib.twice", "DROP TYPE lib.mood", "ALTER TABLE t DROP a"} {
			_, err := run(t, drop, "--data", data)
			assert.ErrorContains(t, err, "2BP01", drop)
		}
		_, err := run(t, `ALTER FUNCTION lib.twice RENAME TO double; ALTER TYPE lib.mood RENAME VALUE 'ok' TO 'fine';
			ALTER SCHEMA lib RENAME TO l; ALTER SEQUENCE t_id_seq RENAME TO q;
			ALTER TABLE t DROP spare; ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME TO u;
			INSERT INTO u (x) VALUES (5); REFRESH MATERIALIZED VIEW kept`, "--data", data)
		require.NoError(t, err)
		got, err := run(t, `COPY (SELECT * FROM w, kept ORDER BY 1) TO STDOUT;
			COPY (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
				WHERE adrelid = 'u'::regclass ORDER BY adnum) TO STDOUT`,
			"--data", data)
		require.NoError(t, err)
		assert.Equal(t, "1\t8\t11\n2\t10\t11\n"+
			"nextval('q'::regclass)\nl.double(2)\n'fine'::l.mood\n(x + 1)\n'today'::date\n", got)
		for insert, code := range map[string]string{"DEFAULT VALUES": "23505", "(x) VALUES (50)": "23514"} {
			_, err = run(t, "INSERT INTO u "+insert, "--data", data)
			assert.ErrorContains(t, err, code, insert)
		}
	}
}

func TestOldExpressionsThatNoLongerBindStayAsText(t *testing.T) {
	data := unzip(t, expressionsArchive)
	got, err := run(t, "COPY (SELECT *, pg_get_indexdef('broken_gone_idx'::regclass, 1, true) FROM broken) TO STDOUT",
		"--data", data)
	require.NoError(t, err)
	assert.Equal(t, "7\t8\t(gone(b))\n", got)
	for sql, code := range map[string]string{
		"TABLE above": "42883", "INSERT INTO broken DEFAULT VALUES": "42883", "DROP TABLE broken": "2BP01",
	} {
		_, err = run(t, sql, "--data", data)
		assert.ErrorContains(t, err, code, sql)
	}
	_, err = run(t, "ALTER TABLE broken DROP b; CREATE FUNCTION gone(x int) RETURNS int IMMUTABLE RETURN x + 1",
		"--data", data)
	require.NoError(t, err)

	// The next start resolves them.
	got, err = run(t, "ALTER FUNCTION gone RENAME TO back; COPY (TABLE above) TO STDOUT", "--data", data)
	require.NoError(t, err)
	assert.Contains(t, got, "8\n")
	_, err = run(t, "DROP FUNCTION back", "--data", data)
	assert.ErrorContains(t, err, "2BP01")
}
