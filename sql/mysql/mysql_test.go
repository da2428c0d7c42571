package mysql_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
)

// client prints results as mysql --batch does.
type client struct {
	*session.Session
	engine     *session.Engine
	t          testing.TB
	out        strings.Builder
	heading    string
	warnings   []string
	disconnect func()
}

func connect(t testing.TB) *client {
	engine, err := session.Open(session.Options{Data: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, engine.Close()) })
	return connectTo(t, engine)
}

func connectTo(t testing.TB, engine *session.Engine) *client {
	s, err := engine.NewSession(session.Superuser, session.Database, map[string]string{"sql_dialect": "mysql"})
	require.NoError(t, err)
	c := &client{Session: s, engine: engine, t: t, disconnect: sync.OnceFunc(s.Close)}
	t.Cleanup(c.disconnect)
	return c
}

func (c *client) Columns(columns []session.Column) {
	names := make([]string, len(columns))
	for i, described := range columns {
		names[i] = described.Name
	}
	c.heading = strings.Join(names, "\t") + "\n"
}

var escapes = strings.NewReplacer("\\", `\\`, "\t", `\t`, "\n", `\n`)

func (c *client) Rows(batch *column.Batch) error {
	for row := range batch.Rows {
		texts := make([]string, len(batch.Columns))
		for i, v := range batch.Columns {
			texts[i] = "NULL"
			if !v.IsNull(row) {
				texts[i] = escapes.Replace(format.ValueText(v.Type, v.Value(row)))
			}
		}
		c.out.WriteString(c.heading + strings.Join(texts, "\t") + "\n")
		c.heading = ""
	}
	return nil
}

func (c *client) Notice(severity session.Severity, notice *sqlerr.Error) {
	if severity == session.Warning {
		c.warnings = append(c.warnings, notice.Message)
	}
}

func (*client) Complete(string)                  {}
func (*client) CopyOut(int, bool) io.WriteCloser { return nil }
func (*client) CopyIn(context.Context, int, bool) (io.ReadCloser, error) {
	return nil, errors.ErrUnsupported
}

func (c *client) try(script string) (string, error) {
	c.out.Reset()
	err := c.Run(c.t.Context(), script, c)
	return c.out.String(), err
}

func (c *client) run(script string) string {
	c.t.Helper()
	out, err := c.try(script)
	require.NoError(c.t, err, "%.300s", script)
	return out
}

func (c *client) fails(code sqlerr.Code, script string) (where string, position int) {
	c.t.Helper()
	_, err := c.try(script)
	require.Error(c.t, err, "%.300s", script)
	assert.Equal(c.t, code, sqlerr.From(err).Code, "%.300s: %v", script, err)
	return sqlerr.From(err).Where, sqlerr.From(err).Position
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

// The dumps and the expected answers come from real servers: see testdata/record.
func TestAnswersAreThoseOfTheServer(t *testing.T) {
	for _, tc := range []struct {
		load, server string
		scripts      []string
	}{
		{"mysqldump.sql", "mysql", []string{"values", "reports", "changes", "corners"}},
		{"mariadb-dump.sql", "mariadb", []string{"values"}},
	} {
		t.Run(tc.load, func(t *testing.T) {
			c := connect(t)
			c.run(read(t, tc.load))
			assert.Equal(t, []string{
				`1 row(s) of table "customers" spell a key of table "regions" otherwise than it does`,
			}, c.warnings)
			c.run(read(t, tc.load)) // a dump replaces what is there
			for _, script := range tc.scripts {
				var got strings.Builder
				c.run("SET NAMES utf8mb4")
				for statement := range strings.Lines(read(t, script+".sql")) {
					got.WriteString(c.run(statement))
				}
				assert.Equal(t, read(t, script+"."+tc.server+".out"), got.String(), script)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	c := connect(t)
	c.run(read(t, "mysqldump.sql"))
	for code, scripts := range map[sqlerr.Code][]string{
		sqlerr.FeatureNotSupported: {
			"INSERT INTO kinds (id, d) VALUES (9, '0000-00-00')",
			"INSERT INTO kinds (id, dt) VALUES (9, '2024-00-10 00:00:00')",
			"CREATE TABLE z (d datetime NOT NULL DEFAULT '0000-00-00 00:00:00')",
			"SELECT 1 FROM kinds WHERE d <> '0000-00-00'",
			`INSERT INTO kinds (id, body) VALUES (9, 'a\0b')`,
			"/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER x BEFORE INSERT " +
				"ON orders FOR EACH ROW BEGIN SET NEW.items = 1; END */",
			"CREATE DEFINER=`root`@`%` PROCEDURE p() BEGIN SELECT 1; END",
			"CREATE TABLE z (p point)", "SET sql_mode = 'ANSI_QUOTES'", "SELECT @n := 1", "SELECT 'a' 'b'",
			"SELECT SOUNDEX('a')",
			"SELECT 'a' COLLATE utf8mb4_uca1400_ai_ci = 'A'", "SELECT 1 FROM kinds ORDER BY doc",
			"SELECT 'é' REGEXP '\\\\w'",
			"SELECT 1 FROM kinds WHERE dt IN ('2024-02-29', 20230101)",
			"SELECT -1 & 1", "SELECT 1 FROM kinds WHERE y = 99", "SELECT DATE('2024-01-02 and more')",
			"SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 200))) FROM orders",
			"DELETE FROM orders LIMIT 1", "UPDATE orders, customers SET items = 1",
			"INSERT INTO customers (CustomerID, name) VALUES (70, 'a'), (NULL, 'b')",
			"INSERT INTO regions VALUES ('X', 'Y') ON DUPLICATE KEY UPDATE name = 'Z'",
			"SELECT CONCAT(PI() * 2)", "SELECT (doc, 1) < (1, 1) FROM kinds", "SELECT doc > ALL (SELECT 1) FROM kinds",
			"CREATE SQL SECURITY INVOKER VIEW z AS SELECT 1",
			"SELECT 1 FROM orders JOIN regions ON RAND() BETWEEN 0 AND 1",
			"DELETE FROM regions WHERE code = 'OCE'", // a customer spells another key otherwise
		},
		sqlerr.GroupingError:          {"SELECT name FROM customers GROUP BY tier"},
		sqlerr.CollationMismatch:      {"SELECT usual = general FROM words"},
		sqlerr.NumericValueOutOfRange: {"SELECT CustomerID - 5 FROM customers", "SELECT big + 1 FROM kinds"},
		sqlerr.DivisionByZero:         {"UPDATE orders SET items = 1 / 0"},
		sqlerr.InvalidDatetimeFormat:  {"INSERT INTO kinds (id, d) VALUES (9, '2024-02-30')"},
		sqlerr.InvalidParameterValue: {
			"SELECT CONVERT_TZ(NOW(), 'UTC', 'UTC+3')", "SELECT CONVERT_TZ(NOW(), 'PST', '+00:00')",
		},
		sqlerr.InvalidTextRepresentation: {
			"INSERT INTO kinds (id, doc) VALUES (9, TRUE)", "INSERT INTO kinds (id, doc) VALUES (9, '[01.5]')",
		},
		"22018": {"UPDATE kinds SET big = doc"},
		sqlerr.UniqueViolation: {
			"INSERT INTO regions VALUES ('eur', 'x')",
			"INSERT INTO customers (name, email) VALUES ('x', 'ÄNN@example.org')",
		},
		sqlerr.ForeignKeyViolation: {"INSERT INTO orders (customer, placed) VALUES (99, NOW())"},
		sqlerr.CheckViolation: {
			"INSERT INTO kinds (id, utiny) VALUES (9, 256)", "UPDATE orders SET total = -1",
		},
		sqlerr.UndefinedTable:  {"SELECT * FROM Orders"},
		sqlerr.AmbiguousColumn: {"SELECT name FROM customers, regions"},
		sqlerr.SyntaxError: {
			"SELECT 'open", "SELECT 1 /* open", "INSERT INTO regions VALUES ('a', 'b'), ('c')",
			"CREATE TABLE z (a int) nonsense here",
		},
		sqlerr.StatementTooComplex: {
			"SELECT " + strings.Repeat("(", 10_000) + "1" + strings.Repeat(")", 10_000),
			"SELECT 1" + strings.Repeat("+1", 50_000),
			"SELECT " + strings.Repeat("SQRT(", 100) + "1" + strings.Repeat(")", 100),
		},
		sqlerr.ProgramLimitExceeded: {"SELECT 1" + strings.Repeat("+1", 200_000)},
	} {
		for _, script := range scripts {
			c.fails(code, script)
		}
	}
}

func TestChangesDoNotReadStringsLoosely(t *testing.T) {
	c := connect(t)
	c.run(
		"CREATE TABLE t (s varchar(20), n int, d date); INSERT INTO t (s, n) VALUES ('ann', 0), (' 12 ', " +
			"1), ('', 2), (NULL, 3)")
	for _, statement := range []string{
		"DELETE FROM t WHERE s = 0", "DELETE FROM t WHERE NOT s", "DELETE FROM t WHERE s IN (0, 1)",
		"DELETE FROM t WHERE n = '1x'",
		"DELETE FROM t WHERE n IN (SELECT s FROM (SELECT s FROM t LIMIT 9) x)", "DELETE FROM t WHERE DATE(s) IS NULL",
		"UPDATE t SET n = s + 1", "UPDATE t SET n = CAST(s AS SIGNED)", "UPDATE t SET n = CAST(s AS DECIMAL)",
		"UPDATE t SET d = STR_TO_DATE(s, '%d/%m/%Y')", "UPDATE t SET d = DATE('2024-02-30')", "UPDATE t SET d = s",
		"INSERT INTO t (n) SELECT SUM(s) FROM t", "CREATE TABLE u AS SELECT s * 2 AS x FROM t",
	} {
		c.fails(sqlerr.InvalidDatetimeFormat, statement)
	}
	c.fails(sqlerr.DivisionByZero, "DELETE FROM t WHERE 1 / n IS NULL")
	c.fails("2201E", "UPDATE t SET n = LN(n)")
	assert.Equal(t, "c\n2\n", c.run("SELECT COUNT(*) c FROM t WHERE s = 0"))

	c.run("UPDATE t SET n = s + 10, d = STR_TO_DATE(NULLIF(s, s), '%d/%m/%Y') WHERE s IS NULL OR s <> 'ann' AND s < 20")
	c.run("DELETE FROM t WHERE s REGEXP '[0-9]' AND s > 100")
	c.run("INSERT IGNORE INTO t (n) SELECT s + 7 FROM t WHERE n = 0")
	assert.Equal(t, "n\nNULL\n0\n7\n10\n22\n", c.run("SELECT n FROM t ORDER BY n"))
}

func TestSyntaxErrorPointsIntoTheScript(t *testing.T) {
	const script = "SELECT 'é'; SELECT /*!50000 (SELECT 1) */ FROM WHERE"
	_, position := connect(t).fails(sqlerr.SyntaxError, script)
	assert.Equal(t, "WHERE", string([]rune(script)[position-1:]))
}

func TestLongChainsAreFlat(t *testing.T) {
	assert.Equal(t, "x\n1\n", connect(t).run("SELECT 0"+strings.Repeat(" OR 1 = 2", 2000)+" OR 1 AS x"))
}

func TestUnknownCollationLoadsAndRefusesToCompare(t *testing.T) {
	c := connect(t)
	c.run(`SET unique_checks = 0; CREATE TABLE t (s varchar(5) UNIQUE, n int) COLLATE utf8mb4_uca1400_ai_ci;
		INSERT INTO t VALUES ('a', 1); SET unique_checks = 1; UPDATE t SET n = 2`)
	assert.Len(t, c.warnings, 1)
	c.fails(sqlerr.FeatureNotSupported, "INSERT INTO t VALUES ('A', 1)")
	c.fails(sqlerr.FeatureNotSupported, "UPDATE t SET s = 'A'")
	c.fails(sqlerr.FeatureNotSupported, "SELECT s FROM t WHERE s = 'A'")
	assert.Equal(t, "s\na\n", c.run("SELECT s FROM t WHERE s COLLATE utf8mb4_0900_ai_ci = 'A'"))
}

func TestOneViewThatFailsLeavesTheOthers(t *testing.T) {
	c := connect(t)
	c.run(
		"SET foreign_key_checks = 0; CREATE VIEW a AS SELECT SOUNDEX('a'); CREATE VIEW b AS SELECT x " +
			"FROM c; CREATE VIEW c AS SELECT 7 AS x")
	where, _ := c.fails(sqlerr.FeatureNotSupported, "SET foreign_key_checks = 1")
	assert.Contains(t, where, `view "a"`)
	assert.Equal(t, "x\n7\n", c.run("SELECT * FROM b"))
}

func TestStringsHoldAnyBytesForBinaryColumns(t *testing.T) {
	c := connect(t)
	c.run(
		"CREATE TABLE t (b blob, f bit(8)); INSERT INTO t VALUES ('\\0\xff', '\xfe'); INSERT IGNORE INTO t " +
			"VALUES ('\\0\xff', '\xfe')")
	assert.Equal(t, "h\tf\n00FF\t254\n00FF\t254\n", c.run("SELECT HEX(b) h, f FROM t"))
}

func TestEachDialectReadsTheOthersTables(t *testing.T) {
	c := connect(t)
	c.run("SET sql_dialect = 'postgresql'")
	c.run(`CREATE TYPE mood AS ENUM ('sad', 'fine');
		CREATE TABLE t (s char(4), b boolean, n numeric, m mood, a int[]);
		INSERT INTO t VALUES ('ab', true, 1.5, 'fine', '{1}'), ('AB', false, 3, 'sad', NULL);
		SET sql_dialect = mysql`)
	assert.Equal(t, "b\tn\tm\ta\n0\t3\tsad\tNULL\n1\t1.5\tfine\t{1}\n",
		c.run("SELECT b, n, m, a FROM t WHERE s = 'Ab' ORDER BY m"))
	c.run(
		"CREATE VIEW v AS SELECT COUNT(DISTINCT s) AS n FROM t; SET sql_dialect = DEFAULT; " +
			"SET sql_dialect = postgresql")
	assert.Equal(t, "n\n1\n", c.run("SELECT n::int FROM v"))
}

func TestPreparing(t *testing.T) {
	c := connect(t)
	require.NoError(t, c.Prepare(t.Context(), "", "SELECT \"a\" = 'A' AS `Same`", nil))
	prepared, err := c.Prepared("")
	require.NoError(t, err)
	portal, err := c.Bind(t.Context(), prepared, nil)
	require.NoError(t, err)
	_, err = portal.Execute(t.Context(), 0, c)
	require.NoError(t, err)
	assert.Equal(t, "Same\n1\n", c.out.String())
	for _, text := range []string{"SELECT ?", "CREATE TABLE t (a int)"} {
		assert.Equal(t, sqlerr.FeatureNotSupported, sqlerr.From(c.Prepare(t.Context(), "", text, nil)).Code, text)
	}
}

func BenchmarkExtendedInsert(b *testing.B) {
	c := connect(b)
	c.run("CREATE TABLE t (id int, name varchar(40), placed datetime, total decimal(10,2))")
	rows := make([]string, 16_000)
	for i := range rows {
		rows[i] = fmt.Sprintf(`(%d,'O\'Neil number %d','2024-01-31 09:05:00',%d.25)`, i, i, i)
	}
	statement := "INSERT INTO `t` VALUES " + strings.Join(rows, ",")
	b.SetBytes(int64(len(statement)))
	for b.Loop() {
		c.run(statement)
	}
}

func TestConstantsOfTwoTypesCompareAsDoubles(t *testing.T) {
	assert.Equal(t, "c\n1\n", connect(t).run("SELECT '9007199254740993' = 9007199254740992 AS c"))
}
