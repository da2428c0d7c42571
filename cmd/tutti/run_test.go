package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunFormats(t *testing.T) {
	const script = `CREATE TABLE t AS SELECT 1.50 AS n, 'a,"b"' AS s, NULL::date AS d, '' AS e; SELECT * ` +
		`FROM t; SELECT n FROM t WHERE false`
	for format, want := range map[string]string{
		"csv":  "n,s,d,e\n1.50,\"a,\"\"b\"\"\",,\"\"\nn\n",
		"json": `{"n":1.50,"s":"a,\"b\"","d":null,"e":""}` + "\n",
	} {
		got, err := run(t, script, "--format", format)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestRunVariables(t *testing.T) {
	const hostile = `'); \ :n, "x" ` + "`; --"
	const quoted = `"'); \ :n, ""x"" ` + "`; --\""
	for dialect, script := range map[string]string{
		"postgresql": `SELECT :'v' AS :"v", :n + 1 AS ":n", ':n' || '7'::text AS s /* :'none' */`,
		"mysql":      "SELECT :'v' AS :\"v\", :n + 1 AS `:n`, CONCAT(':n', 7) AS s /* :'none' */",
	} {
		got, err := run(t, script, "--dialect", dialect, "--format", "csv", "-v", "v="+hostile, "-v",
			"n=007", "-v", "text=oops")
		require.NoError(t, err)
		assert.Equal(t, quoted+",:n,s\n"+quoted+",8,:n7\n", got)
	}
	_, err := run(t, "SELECT\n:'day'")
	assert.ErrorContains(t, err, `<stdin>:2: ERROR:  42P02: variable "day" is not defined`)
}

func TestRunKeepsAFunctionsBodyWhole(t *testing.T) {
	got, err := run(t, `CREATE FUNCTION f(n int) RETURNS int LANGUAGE sql BEGIN /* ; */ ATOMIC
		SELECT CASE WHEN n > 0 THEN t.end ELSE 2. END AS case FROM (SELECT 7 AS end) t;
	END;
	SELECT begin atomic FROM (SELECT f(1) AS begin) t; SELECT f(0)`, "--format", "csv")
	require.NoError(t, err)
	assert.Equal(t, "atomic\n7\nf\n2\n", got)
}

func TestRunPassesOverADumpsRestriction(t *testing.T) {
	got, err := run(t, "\\restrict Ab1\n\nSELECT 1 AS n;\n\\unrestrict Ab1\n", "--format", "csv")
	require.NoError(t, err)
	assert.Equal(t, "n\n1\n", got)
	_, err = run(t, "\\restrict Ab1 \\connect other\n")
	assert.ErrorContains(t, err, "0A000")
}

func TestRunSparesAFolderThatIsNotItsOwn(t *testing.T) {
	for _, name := range []string{"scratch/notes", "cache/notes", "jobs/01.json", "databases/1/notes", "pgpass"} {
		data := t.TempDir()
		path := filepath.Join(data, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		_, err := run(t, "SELECT 1", "--data", data)
		assert.ErrorContains(t, err, "is not a data folder", name)
		assert.FileExists(t, path)
	}
}

func TestRunReadsMySQLScripts(t *testing.T) {
	got, err := run(t, "/*M!999999\\- enable the sandbox mode */\n# it's a comment\nSELECT 'a\\';' AS `;`;\n"+
		"DELIMITER $$\nSELECT 1--1 AS x$$ SET sql_dialect = postgresql$$\nSELECT 'b\\'::text AS y;",
		"--dialect", "mysql", "--format", "csv")
	require.NoError(t, err)
	assert.Equal(t, ";\na';\nx\n2\ny\nb\\\n", got)

	_, err = run(t, "DELIMITER ;;\n\nCREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW BEGIN\n  SET NEW.a = 1;\nEND ;;",
		"--dialect", "mysql")
	assert.ErrorContains(t, err, "<stdin>:3: ERROR:  0A000: a MySQL trigger")

	_, err = run(t, "SET unique_checks = 0; CREATE TABLE t (a int UNIQUE); INSERT INTO t VALUES (1), (1)",
		"--dialect", "mysql")
	assert.ErrorContains(t, err, "<end of scripts>: ERROR:  23505")

	got, err = run(t, "", "--dialect", "mysql", "-q", "../../sql/mysql/testdata/mysqldump.sql",
		"../../sql/mysql/testdata/mariadb-dump.sql")
	require.NoError(t, err)
	assert.Empty(t, got)
}

func TestExitStatus(t *testing.T) {
	status := func(ctx context.Context, args ...string) int {
		cmd := newCommand()
		cmd.SetArgs(args)
		cmd.SetIn(strings.NewReader(""))
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		return exitStatus(ctx, cmd)
	}
	for want, lines := range map[int][][]string{
		0: {{"version"}, {"completion", "bash"}, {"run", "-c", "SELECT 1"}},
		1: {{"run", "missing.sql"}, {"run", "testdata"}, {"run", "--memory", "1"}},
		2: {
			{"walk"}, {"cluster", "down"}, {"run", "--oops"}, {"run", "--format", "xml"}, {"run", "-v", "a b=1"},
			{"run", "-c", "SELECT 1", "file.sql"},
		},
		3: {{"run", "-c", "SELECT 1 / 0"}, {"run", "-c", "BEGIN"}},
	} {
		for _, args := range lines {
			assert.Equal(t, want, status(t.Context(), args...), args)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, 130, status(ended, "run", "-c", "SELECT 1"))
}
