package session

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/physical"
)

// piper is a client whose COPY data passes through pipes, and who calls onRows for each batch.
type piper struct {
	recorder
	in     io.ReadCloser
	out    io.WriteCloser
	onRows func()
}

func (p *piper) CopyIn(context.Context, int, bool) (io.ReadCloser, error) { return p.in, nil }
func (p *piper) CopyOut(int, bool) io.WriteCloser                         { return p.out }
func (p *piper) Rows(*column.Batch) error                                 { p.onRows(); return nil }

// begin runs a script until the returned function is called, which waits for its error.
func (s tester) begin(ctx context.Context, script string, client Client) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- s.Run(ctx, script, client) }()
	return func() error { return <-done }
}

// await runs a query until its one row is the wanted one.
func (s tester) await(query, want string) {
	s.t.Helper()
	var got string
	for deadline := time.Now().Add(time.Minute); got != want &&
		time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		got = strings.Join(s.run(query).rows, "\n")
	}
	require.Equal(s.t, want, got, query)
}

func TestCopyProgressWithAClient(t *testing.T) {
	engine := open(t, Options{})
	copier, watcher := connect(t, engine), connect(t, engine)
	copier.run("CREATE TABLE t (n int); CREATE ROLE stranger")
	const columns = "SELECT datname, relid::regclass::text, command, type, bytes_total, tuples_excluded, "

	in, feed := io.Pipe()
	wait := copier.begin(t.Context(), "COPY t FROM STDIN (ON_ERROR ignore)", &piper{in: in})
	data := "bad\n" + strings.Repeat("1234567\n", 1<<20)
	_, err := io.WriteString(feed, data)
	require.NoError(t, err)
	watcher.await(
		columns+
			"bytes_processed, tuples_processed BETWEEN 1 AND 1 << 20, tuples_skipped FROM pg_stat_progress_copy "+
			"JOIN pg_stat_activity USING (pid, datid, datname)",
		fmt.Sprintf("tutti, t, COPY FROM, PIPE, 0, 0, %d, t, 1", len(data)))
	watcher.expect("SET ROLE stranger; "+columns+"bytes_processed FROM pg_stat_progress_copy; RESET ROLE",
		"tutti, NULL, NULL, NULL, NULL, NULL, NULL")
	require.NoError(t, feed.Close())
	require.NoError(t, wait())
	watcher.expect("TABLE pg_stat_progress_copy")

	for source, table := range map[string]string{"t": "t", "(TABLE t)": "-"} {
		drain, out := io.Pipe()
		wait = copier.begin(t.Context(), "COPY "+source+" TO STDOUT", &piper{out: out})
		_, err = io.CopyN(io.Discard, drain, 8*10_000)
		require.NoError(t, err)
		watcher.await(columns+
			"bytes_processed / tuples_processed, tuples_processed BETWEEN 7000 AND 10000 FROM pg_stat_progress_copy",
			"tutti, "+table+", COPY TO, PIPE, 0, 0, 8, t")
		require.NoError(t, drain.Close())
		require.Error(t, wait())
		watcher.expect("TABLE pg_stat_progress_copy")
	}
}

func TestCopyProgressWithFiles(t *testing.T) {
	files := t.TempDir()
	engine := open(t, Options{Files: files})
	copier, watcher := connect(t, engine), connect(t, engine)
	// Row 300,000 holds each COPY up until it is canceled.
	const stall = "pg_sleep(CASE WHEN n = 300000 THEN 600 ELSE 0 END) IS NULL"
	copier.run("CREATE TABLE t (n int CHECK (n < 300000 OR (" + stall + ") IS NOT NULL))")
	check := func(script, want string) {
		t.Helper()
		ctx, cancel := context.WithCancel(t.Context())
		wait := copier.begin(ctx, script, &recorder{})
		defer func() { cancel(); require.Error(t, wait()) }()
		watcher.await(
			"SELECT command, type, bytes_total, bytes_processed > 0, tuples_processed BETWEEN 290000 "+
				"AND 310000 FROM pg_stat_progress_copy", want)
	}
	for _, format := range []string{"csv", "binary", "parquet", "json"} {
		copier.run(fmt.Sprintf("COPY (SELECT n FROM generate_series(1, 400000) n) TO 'rows' (FORMAT %s)", format))
		file, err := os.Stat(filepath.Join(files, "rows"))
		require.NoError(t, err)
		check(fmt.Sprintf("COPY t FROM 'rows' (FORMAT %s)", format),
			fmt.Sprintf("COPY FROM, FILE, %d, t, t", file.Size()))
	}
	check("COPY (SELECT repeat('x', 100), "+stall+" FROM generate_series(1, 400000) n) TO 'out'",
		"COPY TO, FILE, 0, t, t")
}

func TestProgressFollowsTheMonitorSettings(t *testing.T) {
	engine := open(t, Options{})
	engine.WatchJobs(nil)
	s := connect(t, engine)
	// seen lists the different counts that a look at each of ten batches finds.
	seen := func(settings string) (rows []int64) {
		s.run("RESET ALL; SET apt_batch_rows = 100; " + settings)
		require.NoError(t, s.Run(t.Context(), "SELECT * FROM generate_series(1, 1000)", &piper{onRows: func() {
			if p, ok := s.Progress(); ok && (rows == nil || rows[len(rows)-1] != p.Rows) {
				assert.InDelta(t, float64(p.Rows)/1000, p.Share, 0.001)
				rows = append(rows, p.Rows)
			}
		}}))
		return rows
	}
	assert.Len(t, seen("SET apt_monitor_time = 0"), 10)
	assert.Equal(t, []int64{100}, seen("SET apt_monitor_time = '1h'"))
	assert.Equal(t, []int64{100, 400, 700, 1000}, seen("SET apt_monitor_time = 0; SET apt_monitor_size = 300"))
	assert.Empty(t, seen("SET apt_no_jobmon = on"))
	s.expect("SET apt_monitor_time = 5; SHOW apt_monitor_time", "5s")

	w := watch{every: time.Second, report: physical.Report{Elapsed: time.Second}}
	assert.False(t, w.due(&physical.Report{Elapsed: 1999 * time.Millisecond}))
	assert.True(t, w.due(&physical.Report{Elapsed: 2 * time.Second}))
}

// TestReportsWhileJobsRun is chiefly for the race detector.
func TestReportsWhileJobsRun(t *testing.T) {
	engine := open(t, Options{Nodes: configs.LocalNodes(3)})
	engine.WatchJobs(nil)
	require.NoError(t, engine.SetPassword(Superuser, "pw"))
	visitor, err := engine.Visit(Superuser, "pw")
	require.NoError(t, err)
	view, err := visitor.View()
	require.NoError(t, err)
	s := connect(t, engine)
	const queries = `WITH a AS MATERIALIZED (SELECT n, n % 100 AS k FROM t) SELECT k, count(*) FROM a
		JOIN (SELECT n FROM a) b USING (n) GROUP BY k ORDER BY k;
		WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r JOIN t USING (n) WHERE n < 50) SELECT max(n)
			FROM r;
		SELECT max(x) FROM (SELECT rank() OVER (PARTITION BY n % 7 ORDER BY n DESC) x FROM t);
		UPDATE t SET n = n WHERE n % 2 = 0;`
	done := make(chan error)
	go func() {
		done <- s.Run(t.Context(),
			"SET apt_monitor_time = 0; SET apt_force_parallel = on; CREATE TABLE t AS SELECT n "+
				"FROM generate_series(1, 5000) n;"+
				queries+"SET apt_force_spill = on; SET apt_disable_combination = on;"+queries, &recorder{})
	}()
	type link struct {
		job   int64
		index int
	}
	most := map[link]int64{}
	for ended := false; !ended; {
		select {
		case err := <-done:
			require.NoError(t, err)
			ended = true
		case <-time.After(100 * time.Microsecond):
		}
		for _, job := range view.Jobs() {
			_, graph, err := view.Job(job.ID)
			require.NoError(t, err)
			for i, l := range graph.Links {
				assert.GreaterOrEqual(t, l.Rows, most[link{job.ID, i}], "counts never fall")
				most[link{job.ID, i}] = l.Rows
			}
		}
	}
	assert.EqualValues(t, 5000, most[link{1, 0}])
}

func TestHistoryKeepsARunningJob(t *testing.T) {
	engine := open(t, Options{})
	engine.WatchJobs(nil)
	slow, quick := connect(t, engine), connect(t, engine)
	slow.run("BEGIN; DECLARE c CURSOR FOR SELECT * FROM generate_series(1, 100000); FETCH c")
	quick.run(strings.Repeat("SELECT 1;", keptJobs+1))
	quick.expect("SELECT min(id), count(*) FILTER (WHERE state = 'finished') FROM apt.jobs",
		fmt.Sprint("1, ", keptJobs))
	holdingScores := engine.history.where(func(j *jobRecord) bool { return j.state != running && j.watch.score != nil })
	assert.LessOrEqual(t, len(holdingScores), keptScores)
}

// BenchmarkWatching compares jobs that report on their stages with jobs that do not.
func BenchmarkWatching(b *testing.B) {
	engine := open(b, Options{})
	engine.WatchJobs(nil)
	s := connect(b, engine)
	s.run(
		"CREATE TABLE t (k int PRIMARY KEY, g int, v int); INSERT INTO t SELECT n, n % 100, n % 977 " +
			"FROM generate_series(1, 2000000) n")
	for _, query := range [][2]string{
		{"point", "SELECT v FROM t WHERE k = 5"},
		{"sum", "SELECT sum(v) FROM t"},
		{"join", "SELECT a.g, sum(a.v * b.v) FROM t a JOIN t b ON b.k = a.v GROUP BY a.g"},
	} {
		for _, unwatched := range []string{"on", "off"} {
			b.Run(query[0]+"/apt_no_jobmon="+unwatched, func(b *testing.B) {
				s.run("SET apt_no_jobmon = " + unwatched)
				for b.Loop() {
					s.run(query[1])
				}
			})
		}
	}
}

func TestCheckNeedsTheDataFolder(t *testing.T) {
	data := t.TempDir()
	engine := open(t, Options{Data: data})
	require.NoError(t, engine.Check())
	require.NoError(t, os.Rename(data, data+"-moved"))
	assert.Error(t, engine.Check())
	require.NoError(t, os.Rename(data+"-moved", data))
}
