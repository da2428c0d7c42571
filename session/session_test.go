package session

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/physical"
)

// recorder keeps a script's rows and notices as text.
type recorder struct{ rows, notices []string }

func (*recorder) Columns([]Column) {}
func (*recorder) Complete(string)  {}

func (r *recorder) Rows(batch *column.Batch) error {
	for row := range batch.Rows {
		r.rows = append(r.rows, commaList(batch.Columns, func(v *column.Vector) string {
			if v.IsNull(row) {
				return "NULL"
			}
			return format.ValueText(v.Type, v.Value(row))
		}))
	}
	return nil
}

func (r *recorder) Notice(_ Severity, notice *sqlerr.Error) {
	r.notices = append(r.notices, strings.TrimSpace(notice.Message+"\n"+notice.Detail))
}

func (*recorder) CopyIn(context.Context, int, bool) (io.ReadCloser, error) {
	return nil, errors.ErrUnsupported
}
func (*recorder) CopyOut(int, bool) io.WriteCloser { panic("a client's own fault") }

type tester struct {
	*Session
	t testing.TB
}

func open(t testing.TB, options Options) *Engine {
	if options.Data == "" {
		options.Data = t.TempDir()
	}
	engine, err := Open(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, engine.Close()) })
	return engine
}

func connect(t testing.TB, engine *Engine) tester {
	s, err := engine.NewSession(Superuser, Database, nil)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return tester{s, t}
}

func (s tester) run(script string) *recorder {
	s.t.Helper()
	var r recorder
	require.NoError(s.t, s.Run(s.t.Context(), script, &r), script)
	return &r
}

func (s tester) expect(script string, rows ...string) {
	s.t.Helper()
	assert.Equal(s.t, rows, s.run(script).rows, script)
}

func (s tester) fails(code sqlerr.Code, script string) {
	s.t.Helper()
	err := s.Run(s.t.Context(), script, &recorder{})
	require.Error(s.t, err, script)
	assert.Equal(s.t, code, sqlerr.From(err).Code, "%s: %v", script, err)
}

func TestIsolation(t *testing.T) {
	engine := open(t, Options{})
	a, b := connect(t, engine), connect(t, engine)
	const count = "SELECT count(*) FROM t"
	a.run("CREATE TABLE t (k int PRIMARY KEY)")

	a.expect("BEGIN; "+count, "0")
	b.run("BEGIN; INSERT INTO t VALUES (1)")
	a.expect(count, "0")
	b.run("COMMIT")
	a.expect(count+"; COMMIT", "1")

	a.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
	b.run("INSERT INTO t VALUES (2)")
	a.expect(count, "2")
	b.run("INSERT INTO t VALUES (3)")
	a.expect(count+"; COMMIT", "2")

	a.run("BEGIN; INSERT INTO t VALUES (4)")
	b.fails(sqlerr.LockNotAvailable, "SET lock_timeout = 1; INSERT INTO t VALUES (4)")
	a.run("COMMIT")
	assert.Equal(t, Idle, a.Status())
	a.expect(count, "4")
}

func TestDataOutlivesItsConfiguration(t *testing.T) {
	data := t.TempDir()
	use := func(name string, nodes configs.Nodes, do func(tester)) {
		t.Run(name, func(t *testing.T) { do(connect(t, open(t, Options{Data: data, Nodes: nodes}))) })
	}
	nodes, err := configs.ReadAPT("../configs/3node.apt")
	require.NoError(t, err)
	use("write", nodes, func(s tester) {
		s.run("CREATE TABLE t AS SELECT i FROM generate_series(1, 200000) i")
		s.run("BEGIN; TRUNCATE t")
		s.expect("SELECT name, disks FROM apt.nodes ORDER BY 1", "node1, disk1", "node2, disk2", "node3, disk3")
	})
	use("read", nil, func(s tester) { s.expect("SELECT sum(i) FROM t", "20000100000") })
}

func TestPanicFailsOneStatement(t *testing.T) {
	s := connect(t, open(t, Options{}))
	s.fails(sqlerr.InternalError, "CREATE TABLE t (a int); COPY t TO STDOUT")
	s.fails(sqlerr.UndefinedTable, "SELECT * FROM t")
}

func TestStatementTimeout(t *testing.T) {
	s := connect(t, open(t, Options{}))
	err := s.Run(t.Context(), "SET statement_timeout = 20; SELECT count(*) FROM generate_series(1, 1000000000000)",
		&recorder{})
	assert.ErrorIs(t, err, errTimeout)
}

func TestFiles(t *testing.T) {
	outside := t.TempDir()
	files := filepath.Join(outside, "files")
	require.NoError(t, os.MkdirAll(filepath.Join(files, "sub"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(outside, "other.csv"), []byte("9\n"), 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(files, "link")))
	s := connect(t, open(t, Options{Files: files}))

	s.run("CREATE TABLE t (a int); COPY (VALUES (1), (2)) TO 'sub/t.csv' (FORMAT csv, HEADER)")
	s.fails(sqlerr.DivisionByZero, "COPY (SELECT 1 / (9000 - i) FROM generate_series(1, 9000) i) TO 'sub/t.csv'")
	s.run("COPY t FROM '" + files + "/sub/t.csv' (FORMAT csv, HEADER)")
	s.expect("SELECT sum(a) FROM t", "3")
	entries, err := os.ReadDir(filepath.Join(files, "sub"))
	require.NoError(t, err)
	assert.Len(t, entries, 1, "no partial file is left")

	for _, direction := range []string{"COPY t FROM ", "COPY t TO "} {
		for _, path := range []string{"../other.csv", outside + "/other.csv", "link/other.csv"} {
			s.fails(sqlerr.InsufficientPrivilege, direction+"'"+path+"'")
		}
		s.fails(sqlerr.WrongObjectType, direction+"'sub'")
		s.fails(sqlerr.UndefinedFile, direction+"'missing/t.csv'")
	}
}

func TestExplain(t *testing.T) {
	s := connect(t, open(t, Options{}))
	explain := func(rest string) string { return strings.Join(s.run("EXPLAIN "+rest).rows, "\n") }
	const create = "CREATE TABLE t AS SELECT i FROM generate_series(1, 10) i"
	assert.Contains(t, explain(create), "It runs")
	s.fails(sqlerr.UndefinedTable, "TABLE t")
	explain("ANALYZE " + create)
	explain("INSERT INTO t VALUES (11)")
	explain("ANALYZE INSERT INTO t VALUES (12)")
	s.expect("SELECT count(*), max(i) FROM t", "11, 12")

	assert.True(t, json.Valid([]byte(explain("(ANALYZE, FORMAT JSON) TABLE t"))))
	assert.Contains(t, explain("(FORMAT DOT) TABLE t"), "digraph")
	assert.Contains(t, explain("(FORMAT MERMAID) TABLE t"), "flowchart")
	assert.Equal(t, strings.Join([]string{
		"Sequential File Export_1  (about 3 rows)",
		"  Head_1: keep=3  (about 3 rows)",
		"    Sort_1: key=i desc; top=3  (about 3 rows)",
		"      -- Sort (R17): of 11 rows, only the first 3 by i are kept",
		"      Data Set t: i may reach the top  (about 11 rows)",
	}, "\n"), explain("(FORMAT tree) TABLE t ORDER BY i DESC LIMIT 3"))
}

func TestNotices(t *testing.T) {
	s := connect(t, open(t, Options{}))
	s.run("CREATE TABLE t AS SELECT 1 AS a; CREATE VIEW v AS TABLE t; CREATE SCHEMA s; CREATE VIEW s.w AS TABLE v")

	notices := s.run("SET apt_dump_score = on; SET apt_record_counts = on; TABLE t; RESET ALL").notices
	require.Len(t, notices, 2)
	assert.Equal(t, strings.TrimSpace(strings.Join(s.run("EXPLAIN TABLE t").rows, "\n")), notices[0])
	assert.Contains(t, notices[1], ",0: 1 records in")

	assert.Equal(t, []string{
		`table "x" does not exist, skipping`,
		"drop cascades to 2 other objects\ndrop cascades to view v\ndrop cascades to view s.w",
	}, s.run("DROP TABLE IF EXISTS x, t CASCADE").notices)
}

func TestHistoryAndDesignsAreBounded(t *testing.T) {
	data := t.TempDir()
	s := connect(t, open(t, Options{Data: data}))
	s.run("SET apt_disable_combination = on") // a job of one player is too small to be saved
	s.run("SELECT '" + strings.Repeat("é", keptStatementBytes) + "'")
	for range keptJobs + 1 {
		s.run("SELECT 1")
	}
	s.expect("SELECT count(*), min(id), max(id), max(rows) FROM apt.jobs", "1000, 3, 1002, 1")

	paths, err := filepath.Glob(filepath.Join(data, designsFolder, "*"))
	require.NoError(t, err)
	require.Len(t, paths, keptDesigns)
	for _, path := range paths {
		stored, err := os.ReadFile(path)
		require.NoError(t, err)
		var d design
		require.NoError(t, json.Unmarshal(stored, &d))
		assert.Greater(t, d.Job, int64(keptJobs-keptDesigns))
		assert.NotEmpty(t, d.Stages)
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}
}

func TestNodeNames(t *testing.T) {
	inDefault := []string{configs.DefaultPool}
	engine := open(t, Options{
		Nodes: configs.Nodes{{Name: "a", Pools: inDefault}, {Name: "node3"}, {Name: "b", Pools: inDefault}},
	})
	assert.Equal(t, []string{"a", "b"}, engine.nodeNames(0))
	assert.Equal(t, []string{"a"}, engine.nodeNames(1))
	assert.Equal(t, []string{"a", "b", "node4"}, engine.nodeNames(3))
}

func TestUnknownUserHasASteadySalt(t *testing.T) {
	engine := open(t, Options{})
	require.NoError(t, engine.SetPassword(Superuser, "secret"))
	salt := func(user string) string {
		credentials := engine.Credentials(user)
		assert.Len(t, credentials.Salt, saltBytes)
		return credentials.Salt
	}
	first := salt("nobody")
	assert.NotEqual(t, first, salt("somebody"))
	assert.Equal(t, first, salt("nobody"))
}

// BenchmarkSmallQuery measures the cost that every statement pays.
func BenchmarkSmallQuery(b *testing.B) {
	s := connect(b, open(b, Options{}))
	for b.Loop() {
		s.run("SELECT 1")
	}
}

// BenchmarkSaveDesign measures the part of that cost that grows with the job.
func BenchmarkSaveDesign(b *testing.B) {
	engine := open(b, Options{})
	score := &physical.Score{Nodes: []string{"node1", "node2"}}
	for range 30 {
		score.Stages = append(score.Stages,
			&physical.Stage{Name: "Lookup_12", Spec: &physical.Lookup{}, Inputs: make([]physical.Link, 2)})
	}
	record := &jobRecord{statement: strings.Repeat("x", 1000)}
	for ; b.Loop(); record.id++ {
		engine.designs.save(record, score)
	}
}
