package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/configs"
)

// withFiles is a session whose files folder a test can fill.
type withFiles struct {
	tester
	t   *testing.T
	dir string
}

func newWithFiles(t *testing.T) withFiles {
	dir := t.TempDir()
	return withFiles{connect(t, open(t, Options{Files: dir, Nodes: configs.LocalNodes(3)})), t, dir}
}

func (s withFiles) write(name, content string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o755))
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o644))
}

// refusal returns all that the error of a script says.
func (s withFiles) refusal(script string) string {
	err := s.Run(s.t.Context(), script, &recorder{})
	require.Error(s.t, err, script)
	e := sqlerr.From(err)
	assert.NotEqual(s.t, sqlerr.InternalError, e.Code, e.Message)
	return strings.Join([]string{e.Message, e.Detail, e.Hint, e.Where}, "\n")
}

func TestReadCSVFindsLayoutAndTypes(t *testing.T) {
	s := newWithFiles(t)
	const usual = `{"id":1,"price":1234.50,"day":"2024-02-13"} {"id":2,"price":0.25,"day":"2024-03-01"}`
	for i, c := range []struct{ content, options, want string }{
		{"id,price,day\n1,1234.5,2024-02-13\n2,0.25,2024-03-01", "", usual},
		{"\ufeffid;price;day\r\n1;1.234,5;13.02.2024\r\n2;0,25;01.03.2024\r\n", "", usual},
		{"Sales, first quarter\n\nid\tprice\tday\n1\t1,234.5\t2/13/2024\n\n2\t.25\t3/1/2024\n\t\t\n", "", usual},
		{"Sales,,\r,,\rid,price,day\r1,1234.5,13 Feb 2024\r2,0.25,01-Mar-2024\r", "", usual},
		{"sep=|\nid|price|day\n1| 1234.5|2024/02/13|\n\"2\"|0.25 |2024/03/01|\n", "", usual},
		{"x\nid,price,day\n1,1234.5,240213\n2,0.25,240301\n", ", skip => 1, date_format => 'YYMMDD'", usual},
		{
			"zip,n\n00501,9223372036854775807\n10001,9223372036854775808\n", "",
			`{"zip":"00501","n":9223372036854775807} {"zip":"10001","n":9223372036854775808}`,
		},
		{"1,true\n2,FALSE\n", "", `{"column1":1,"column2":true} {"column1":2,"column2":false}`},
		{
			"a,a\n5\" pipe,\"x\ny\"\n6\" pipe, \"\"\"z\"\"\"\n\"\",q\n,r\n", "",
			`{"a":"5\" pipe","a_2":"x\ny"} {"a":"6\" pipe","a_2":"\"z\""} {"a":"","a_2":"q"} {"a":null,"a_2":"r"}`,
		},
		{
			"a;b\n1.234;caf\xe9\nNA;x\n", ", decimal_mark => ',', encoding => 'WIN1252', null_string => 'NA'",
			`{"a":1234,"b":"café"} {"a":null,"b":"x"}`,
		},
		{"\xff\xfea\x00\n\x007\x00\n\x00", "", `{"a":7}`},
		{"at\n2024-01-02T03:04:05+01:00\n", "", `{"at":"2024-01-02T02:04:05+00:00"}`},
		{"id, price, day\n1, 1\u00a0234.5, 2024-02-13\n2, 0.25, 2024-03-01\nTotal, , \n", ", footer => true", usual},
		{
			"a, b, c\n1, (1), x\n(2), (2), y\n3-, (3), \n−4, (4), z\n", "",
			`{"a":1,"b":"(1)","c":"x"} {"a":-2,"b":"(2)","c":"y"} {"a":-3,"b":"(3)","c":null} ` +
				`{"a":-4,"b":"(4)","c":"z"}`,
		},
		{"a\n1\n\n2\n", "", `{"a":1} {"a":null} {"a":2}`},
		{"a,b\n1,2\n", ", types => 'b text'", `{"a":1,"b":"2"}`},
	} {
		s.write(fmt.Sprint(i), c.content)
		s.expect(fmt.Sprintf("SELECT string_agg(row_to_json(t)::text, ' ') FROM read_csv('%d'%s) t", i, c.options),
			c.want)
	}
}

func TestReadersNameTheCause(t *testing.T) {
	s := newWithFiles(t)
	for i, c := range [][]string{
		{
			"read_csv('%d')", "a,b\n1,\n2,01/02/2024\n", `"01/02/2024" in column "b" is ambiguous`,
			"date_format", "line 3",
		},
		{"read_csv('%d')", "a;b\n1;1.234\n", `"1.234"`, "decimal_mark =>", "line 2"},
		{"read_csv('%d')", "a,2023,2024\nx,1,2\n", "header =>"},
		{"read_csv('%d')", "a,b\n\"1\n\",2\n3,4\n5\n", "1 fields where 2", `"3", line 5`},
		{"read_csv('%d')", "a,b\n1,caf\xe9\n", "encoding =>", "line 2, column b"},
		{"read_csv('%d')", "a,b\n1,2\n3,\"4\n", "unterminated", "line 3"},
		{
			"read_csv('%d') AS (a int, b date)", "a,b\n1,2024-01-01\n2,2024-02-30\n3,2024-01-01\n", "2024-02-30",
			"line 3, column b",
		},
		{"read_csv('%d')", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03abc", "could not read"},
		{"read_csv('%d')", "a,b,c\n1,x,2\nTotal,,2\n", "footer =>", "line 3"},
		{"read_csv('%d')", "name\nSmith, John\nDoe, Jane\n", "skip => 1 or skip => 0", "line 2"},
		{"read_json('%d')", `[{"a": 1}]`, "array, not an object", "line 1"},
		{"read_fixed('%d', widths => ARRAY[1, 1])", "12\n345\n", "longer than", "line 2"},
		{"read_parquet('%d')", "a,b\n", "not valid Parquet"},
	} {
		s.write(fmt.Sprint(i), c[1])
		said := s.refusal("SELECT * FROM " + fmt.Sprintf(c[0], i))
		for _, want := range c[2:] {
			assert.Contains(t, said, want)
		}
	}
}

func TestPiecesOfOneFile(t *testing.T) {
	s := newWithFiles(t)
	s.run(
		`CREATE TABLE t AS SELECT i, CASE i WHEN 30000 THEN 0.125 ELSE i END AS n, repeat(E'"x",\n', ` +
			`i % 9) AS s FROM generate_series(1, 30000) i`)
	for _, name := range []string{"t.csv", "t.csv.gz", "t.csv.zst"} {
		s.run("COPY (TABLE t ORDER BY i) TO '" + name + "' (FORMAT csv, HEADER)")
		file := "read_csv('" + name + "')"
		s.expect("SELECT count(*) FROM (TABLE t INTERSECT SELECT * FROM "+file+") x", "30000")
		s.expect("SELECT count(*) FROM (SELECT i FROM "+file+" UNION ALL SELECT a.i FROM "+file+" a JOIN "+file+
			" b USING (i)) x", "60000")
		s.expect("SELECT n FROM "+file+" OFFSET 29999", "0.125")
		s.expect("CREATE TABLE u (LIKE t); COPY u FROM '"+name+
			"' (FORMAT csv, HEADER); SELECT count(*) FROM (TABLE t INTERSECT TABLE u) x; DROP TABLE u", "30000")
	}
	s.expect("SELECT string_agg(DISTINCT f, ' '), count(*) = 90000 FROM read_csv('t.*', file_column => 'f')",
		"t.csv t.csv.gz t.csv.zst, t")
}

func TestOtherTextFormats(t *testing.T) {
	s := newWithFiles(t)
	s.write("a.json", `{"a": 1, "d": "2024-01-02", "o": {"x": [1]}}`+"\n\n"+`{"z": "007", "a": 2.125, "o": null}`)
	s.expect("SELECT a, d + 1, o -> 'x', z FROM read_json('a.json') WHERE a = 1", "1.000, 2024-01-03, [1], NULL")
	s.expect("SELECT z FROM read_json('a.json') WHERE a = 2.125", "007")
	s.write("a.txt", "name  n\nZoë  12\nAl    3\n")
	s.expect("SELECT name, n + 1 FROM read_fixed('a.txt', widths => ARRAY[5, 2])", "Zoë, 13", "Al, 4")
	s.write("1.csv", "a,b\n1,x\n")
	s.write("2.csv", "b;a\ny;2,5\n")
	s.expect("SELECT a, b FROM read_csv('?.csv')", "1.0, x", "2.5, y")
	s.write("1.csv", "a,b\nchanged,x\n")
	s.expect("SELECT a FROM read_csv('1.csv')", "changed")
}

func TestEveryTypeComesBack(t *testing.T) {
	s := newWithFiles(t)
	s.run(
		`CREATE TABLE t (b bool, s int2, i int4, l int8, r real, f float8, n numeric(9,2), w numeric(30,4), u numeric,
			x text, c char(3),
			d date, ts timestamp, tz timestamptz, tm time, iv interval, by bytea, id uuid, j jsonb, a int[], xs text[]);
		INSERT INTO t VALUES (true, -32768, -2147483648, 9223372036854775807, 1.5, 'NaN', -1.25,
			-12345678901234567890123456.7891, 1.5, E'a\n"', 'c',
			'infinity', '-infinity', '2024-01-02 03:04:05.678901+02', '23:59:59.5', '1 mon 2 days 3 s', '\x00ff',
				gen_random_uuid(), '{"a": [1]}', '{1,NULL}', '{}'),
			(false, 1, 2147483647, -9223372036854775808, 0, 1e300, 0, 1, 20.125, '', '', '0001-01-01',
				'1969-12-31 23:59:59.999999', 'infinity', '0:0', '0', '', NULL, '"s"', '{}', '{a,NULL,""}');
		INSERT INTO t DEFAULT VALUES; CREATE TABLE u (LIKE t)`)
	for _, options := range []string{
		"json", "parquet", "parquet, COMPRESSION zstd", "parquet, COMPRESSION gzip", "parquet, COMPRESSION none",
	} {
		format, _, _ := strings.Cut(options, ",")
		s.run("COPY t TO 'out' (FORMAT " + options + "); TRUNCATE u; COPY u FROM 'out' (FORMAT " + format + ")")
		s.expect("SELECT (SELECT count(*) FROM u), count(*) FROM (TABLE t INTERSECT TABLE u) x", "3, 3")
		s.expect("COPY (SELECT * FROM t LIMIT 0) TO 'out' (FORMAT "+options+"); COPY u FROM 'out' (FORMAT "+format+
			"); SELECT count(*) FROM u", "3")
	}
}

func TestTypesThatParquetLacksComeBack(t *testing.T) {
	s := newWithFiles(t)
	s.run(`CREATE TYPE mood AS ENUM ('sad', 'ok');
		CREATE TABLE t (m mood, ms mood[], o oid, c "char");
		INSERT INTO t VALUES ('ok', '{sad,NULL}', 4000000000, 'x'), (NULL, NULL, NULL, NULL);
		COPY t TO 'out' (FORMAT parquet); COPY t FROM 'out' (FORMAT parquet)`)
	s.expect("SELECT count(*), count(DISTINCT t::text) FROM t", "4, 2")
	s.run(
		`COPY (SELECT 't'::regclass AS c, 'int4'::regtype AS y, '7'::xid AS x, '1 2'::int2vector AS v, ` +
			`'glad' AS m) TO 'out' (FORMAT parquet)`)
	s.expect("SELECT c || y || x || v FROM read_parquet('out')", "tinteger71 2")
	s.fails(sqlerr.InvalidTextRepresentation, "COPY t (m) FROM 'out' (FORMAT parquet)")
}

func TestParquetSkipsRowGroups(t *testing.T) {
	s := newWithFiles(t)
	s.run("COPY (SELECT i, (i / 130000)::text AS s FROM generate_series(1, 260000) i) TO 'p' (FORMAT parquet)")
	for condition, want := range map[string][2]string{
		"i <= 10": {"1 of 3", "10"}, "i IN (1, 260000)": {"2 of 3", "2"}, "i > 260000": {"0 of 3", "0"},
		"s = '2'": {"1 of 3", "1"}, "i <> 5": {"3 of 3", "259999"},
	} {
		query := "SELECT count(*) FROM read_parquet('p') WHERE " + condition
		assert.Contains(t, strings.Join(s.run("EXPLAIN "+query).rows, "\n"), want[0])
		s.expect(query, want[1])
	}
}

// The damage makes any read of the first row group fail, so an answer proves that it was skipped.
func TestFiltersAtRunTimeSkipRowGroups(t *testing.T) {
	s := newWithFiles(t)
	s.run(`COPY (SELECT i, nullif(i, 5) AS gap FROM generate_series(1, 260000) i) TO 'p' (FORMAT parquet);
		CREATE TABLE wanted AS SELECT i FROM generate_series(250001, 250010) i`)
	s.expect("SELECT gap IS NULL FROM read_parquet('p') ORDER BY gap DESC LIMIT 1", "t")

	data, err := os.ReadFile(filepath.Join(s.dir, "p"))
	require.NoError(t, err)
	clear(data[4:200])
	s.write("damaged", string(data))
	assert.Contains(t, s.refusal("SELECT sum(i) FROM read_parquet('damaged')"), "not valid Parquet")
	s.expect("SELECT sum(i) FROM read_parquet('damaged') JOIN wanted USING (i)", "2500055")
	s.expect("SELECT count(*) FROM read_parquet('damaged') p WHERE p.i > ANY (SELECT i FROM wanted)", "9999")
	s.run("SET apt_nodes = 1")
	s.expect("SELECT i FROM read_parquet('damaged') ORDER BY i DESC LIMIT 1", "260000")
}

func TestKeyFiltersDropTheRowsOfTextFiles(t *testing.T) {
	s := newWithFiles(t)
	s.run(`COPY (SELECT i * 7919 % 50021 AS i FROM generate_series(1, 50020) i) TO 'c' (FORMAT csv, HEADER);
		CREATE TABLE wanted AS SELECT i FROM generate_series(1::bigint, 10) i`)
	score := strings.Join(
		s.run("EXPLAIN (ANALYZE, FORMAT tree) SELECT sum(i) FROM read_csv('c') JOIN wanted USING (i)").rows, "\n")
	assert.Regexp(t, `Sequential File c: i in keys of .*gave 10 in`, score)
}

func TestRejectLinks(t *testing.T) {
	s := newWithFiles(t)
	s.write("f", "k,v\n1,a\nx,b\n3\n4,\"d\nd\"\n5,e,e\n6,\xff\n7,g\n8,h\n")
	s.run(
		"CREATE TABLE t (k int, v text); CREATE TABLE bad (id serial, file text, line int, field text, " +
			"record text, reason text)")
	for _, load := range []string{
		"COPY t FROM 'f' (FORMAT csv, HEADER, REJECT_TABLE bad, REJECT_LIMIT %d)",
		"INSERT INTO t SELECT * FROM read_csv('f', reject_table => 'bad', reject_limit => %d) AS (k int, v text)",
	} {
		s.run("TRUNCATE t, bad")
		assert.Contains(t, s.refusal(fmt.Sprintf(load, 3)), "REJECT_LIMIT (3)")
		s.run("BEGIN; " + fmt.Sprintf(load, 4) + "; ROLLBACK")
		s.expect("SELECT (SELECT count(*) FROM t), count(*) FROM bad", "0, 0")
		s.run(fmt.Sprintf(load, 4))
		s.expect("SELECT k FROM t ORDER BY k", "1", "4", "7", "8")
		s.expect("SELECT file, line, field, record FROM bad ORDER BY line", "f, 3, k, x,b", "f, 4, NULL, 3",
			"f, 7, NULL, 5,e,e", `f, 8, v, 6,\xff`)
	}
	s.expect(
		"TRUNCATE bad; SELECT 1 FROM read_csv('f', reject_table => 'bad', types => 'k int') LIMIT 1; "+
			"SELECT count(*) FROM bad", "1", "4")
	assert.Contains(t, s.refusal("COPY t FROM 'f' (FORMAT csv, HEADER, ON_ERROR ignore)"),
		`missing data for column "v"`)
	s.write("g", "1\ta\nx\tb\n")
	s.expect("TRUNCATE t; COPY t FROM 'g' (ON_ERROR ignore); TABLE t", "1, a")
}

func TestRowsReadAreLoadedOrRejected(t *testing.T) {
	s := newWithFiles(t)
	s.run(`CREATE TABLE t (k int PRIMARY KEY, v text); CREATE TABLE bad (line bigint, record text, reason text);
		COPY (SELECT CASE WHEN i % 7 = 0 THEN 'x' ELSE '' END || i, repeat('v', 200)
			FROM generate_series(1, 35000) i) TO 'f' (FORMAT csv)`)
	for _, load := range []string{
		"COPY t FROM 'f' (FORMAT csv, REJECT_TABLE bad)",
		"INSERT INTO t SELECT * FROM read_csv('f', header => false, reject_table => 'bad') AS (k int, v text)",
	} {
		s.expect("TRUNCATE t, bad; "+load+
			"; SELECT (SELECT count(*) FROM t), count(*) FROM bad WHERE record LIKE 'x' || line || ',%'", "30000, 5000")
	}
}

func TestReadersStayInTheFolder(t *testing.T) {
	s, outside := newWithFiles(t), t.TempDir()
	secret := filepath.Join(outside, "secret.csv")
	require.NoError(t, os.WriteFile(secret, []byte("a\n1\n"), 0o644))
	require.NoError(t, os.Symlink(secret, filepath.Join(s.dir, "link.csv")))
	require.NoError(t, os.Symlink(outside, filepath.Join(s.dir, "folder")))
	for _, reader := range []string{"read_csv", "read_json", "read_parquet"} {
		for _, path := range []string{
			secret, outside + "/*", "../" + filepath.Base(outside) + "/secret.csv", "../*/*", "link.csv",
			"*.csv", "folder/secret.csv",
		} {
			s.fails(sqlerr.InsufficientPrivilege, "SELECT * FROM "+reader+"('"+path+"')")
		}
		s.fails(sqlerr.UndefinedFile, "SELECT * FROM "+reader+"('folder/*')")
	}
}

func TestReadersNeedPrivileges(t *testing.T) {
	admin, ann := withSecret(t)
	admin.run("CREATE TABLE bad (record text, reason text)")
	ann.fails(sqlerr.InsufficientPrivilege, "SELECT * FROM read_csv('secret.txt')")
	admin.run("GRANT pg_read_server_files TO ann")
	ann.expect("SELECT column2 FROM read_csv('secret.txt')", "hidden")
	ann.fails(sqlerr.InsufficientPrivilege, "SELECT * FROM read_csv('secret.txt', reject_table => 'bad')")
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	s := newWithFiles(t)
	s.write("out", "old")
	for _, format := range []string{"csv", "json", "parquet"} {
		s.fails(sqlerr.DivisionByZero,
			"COPY (SELECT 1 / (200000 - i) FROM generate_series(1, 200000) i) TO 'out' (FORMAT "+format+")")
	}
	left, err := filepath.Glob(filepath.Join(s.dir, "*"))
	require.NoError(t, err)
	require.Len(t, left, 1)
	content, err := os.ReadFile(left[0])
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
}

func TestConstraintsRejectRecords(t *testing.T) {
	s := newWithFiles(t)
	s.write("csv", "1,5\nx,5\n0,5\n4,\n5,-1\n6,1\n50,60\n7,7\n")
	s.write("json", strings.Join([]string{
		`{"k":1,"n":5}`, `{"k":"x","n":5}`, `{"k":0,"n":5}`, `{"k":4}`, `{"k":5,"n":-1}`, `{"k":6,"n":1}`,
		`{"k":50,"n":60}`, `{"k":7,"n":7}`,
	}, "\n"))
	s.run(
		`CREATE TABLE t (id serial CHECK (id > 0), k int CONSTRAINT a CHECK (k <> 0), n int NOT NULL,
			top int DEFAULT 100, total int GENERATED ALWAYS AS (k + n) STORED,
			CONSTRAINT b CHECK (n * 10 / k > 0), CONSTRAINT c CHECK (total < top));
		CREATE TABLE bad (line int, record text, reason text)`)
	for _, format := range []string{"csv", "json"} {
		load := "TRUNCATE t, bad RESTART IDENTITY; COPY t (k, n) FROM '" + format + "' (FORMAT " + format +
			", REJECT_TABLE bad, REJECT_LIMIT %d)"
		assert.Contains(t, s.refusal(fmt.Sprintf(load, 4)), "REJECT_LIMIT (4)")
		s.run(fmt.Sprintf(load, 5))
		s.expect("SELECT id, k FROM t ORDER BY k", "1, 1", "2, 6", "3, 7")
		s.expect("SELECT line, right(reason, 3) FROM bad ORDER BY line", `2, "x"`, `3, "a"`, "4, int",
			`5, "b"`, `7, "c"`)
	}
	s.expect("SELECT record FROM bad WHERE line = 5", `{"k":5,"n":-1}`)
	s.write("csv", "0,5\n")
	s.fails(sqlerr.CheckViolation, "COPY t (k, n) FROM 'csv' (FORMAT csv, ON_ERROR ignore)")
}

func TestCompressedFilesAreReadAtOnce(t *testing.T) {
	s := newWithFiles(t)
	for file := range 4 {
		s.run(
			fmt.Sprintf(
				"COPY (SELECT i, md5(i::text) AS s FROM generate_series(%d, %d) i) TO '%d.gz' (FORMAT csv, HEADER)",
				file*20000+1, file*20000+20000, file))
	}
	s.expect("SELECT count(*), sum(i) FROM read_csv('*.gz') WHERE s = md5(i::text)", "80000, 3200040000")
	s.expect("CREATE TABLE t AS SELECT * FROM read_csv('*.gz'); SELECT count(DISTINCT i), count(*) FROM t",
		"80000, 80000")
	for _, from := range []string{"t", "read_csv('*.gz')"} {
		s.expect("SELECT i FROM "+from+" OFFSET 49999 LIMIT 1", "50000")
	}
}

// A stray quote makes the count of quotes a bad guide to where records end.
func TestStrayQuotesBeforeQuotedLineBreaks(t *testing.T) {
	s := newWithFiles(t)
	s.write("f", "n,s\n1,5\" pipe\n"+strings.Repeat("2,\"a\n3,b\"\n", 100000))
	s.expect("SELECT count(*), sum(n) FROM read_csv('f')", "100001, 200001")
}

func TestEarlyInferencesCanBeCancelled(t *testing.T) {
	s := newWithFiles(t)
	const query = "SELECT * FROM read_csv('f')"
	s.write("f", "a\n1\n")
	require.NoError(t, s.Prepare(t.Context(), "p", query, nil))
	prepared, err := s.Prepared("p")
	require.NoError(t, err)
	s.write("f", "a\n12\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = s.Bind(ctx, prepared, nil)
	assert.Equal(t, sqlerr.QueryCanceled, sqlerr.From(err).Code)
	require.NoError(t, s.Sync())
	assert.Equal(t, sqlerr.QueryCanceled, sqlerr.From(s.Prepare(ctx, "q", query, nil)).Code)
}
