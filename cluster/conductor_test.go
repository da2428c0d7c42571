package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/wire/wiretest"
)

const tables = `
	CREATE TABLE orders (id int PRIMARY KEY, customer int, note text);
	INSERT INTO orders SELECT i, i * 7919 % 5000, 'secret ' || md5(i::text) FROM generate_series(1, 60000) i;
	CREATE TABLE lines (id int, n int, amount int, PRIMARY KEY (id, n));
	INSERT INTO lines SELECT i / 2, i % 2, i * 31 % 1000 FROM generate_series(2, 120001) i;
	CREATE TABLE regions AS SELECT i AS region, 'r' || i AS name FROM generate_series(0, 4) i`

const report = `SELECT name, count(DISTINCT customer), sum(amount) FROM orders JOIN lines USING (id)
	JOIN regions ON region = customer % 5 GROUP BY 1 ORDER BY 1`

// start returns a cluster of three hosts that has loaded the tables, and a user whose jobs all go there.
func start(t *testing.T) (*simulated, user) {
	t.Parallel()
	cluster, options := simulate(t, 1, 1, 1)
	options.ChunkRows = 4096
	u := connect(t, wiretest.Start(t, options).Config(t))
	u.do("SET apt_distribute = on;" + tables)
	return cluster, u
}

func (u user) onServer(sql string) string {
	u.t.Helper()
	defer u.do("SET apt_distribute = on")
	return u.do("SET apt_distribute = off;" + sql)
}

func (s *simulated) objects(t *testing.T, folder string) (keys []string) {
	require.NoError(t, s.bucket.List(t.Context(), "", func(key string) error {
		if strings.Contains(key, folder) {
			keys = append(keys, key)
		}
		return nil
	}))
	return keys
}

func (s *simulated) awaitNo(t *testing.T, folder string) {
	t.Helper()
	require.Eventually(t, func() bool {
		return s.objects(t, folder) == nil
	}, time.Minute, 10*time.Millisecond, "objects are left in %s", folder)
}

func TestAPartThatRunsTwiceCountsOnce(t *testing.T) {
	cluster, u := start(t)
	want := u.onServer(report)
	var attempts atomic.Int64
	cluster.intercept(func(_ string, lead func() (attempt, error)) (attempt, error) {
		attempts.Add(1)
		_, _ = lead() // as if the host were lost just before it could report
		return lead()
	})
	assert.Equal(t, want, u.do(report))
	assert.Equal(t, "SELECT 60000", u.do("CREATE TABLE twice AS SELECT * FROM orders"))
	assert.Equal(t, "UPDATE 30000", u.do("UPDATE twice SET customer = -1 WHERE id % 2 = 0"))
	assert.Equal(t, "DELETE 20000", u.do("DELETE FROM twice WHERE id % 3 = 0"))
	assert.Equal(t, "40000 40000 20000",
		u.onServer("SELECT count(*), count(DISTINCT id), count(*) FILTER (WHERE customer = -1) FROM twice"))
	assert.GreaterOrEqual(t, attempts.Load(), int64(4*3))

	u.do("DROP TABLE twice, orders, lines, regions")
	cluster.awaitNo(t, "/jobs/")
	cluster.awaitNo(t, "/chunks/")
}

func TestARowThatIsMergedTwiceIsNoDuplicateKey(t *testing.T) {
	_, u := start(t)
	failure := u.fail(
		"MERGE INTO orders USING lines ON lines.id = orders.id WHEN MATCHED THEN UPDATE SET customer = amount")
	assert.Equal(t, "21000", failure.Code, failure.Message)
}

func TestAJobOutlivesAHost(t *testing.T) {
	cluster, u := start(t)
	want := u.onServer(report)
	var asked atomic.Int64
	cluster.intercept(func(host string, lead func() (attempt, error)) (attempt, error) {
		if host == "third" {
			asked.Add(1)
			return attempt{}, errUnclaimed
		}
		return lead()
	})
	assert.Equal(t, want, u.do(report))
	assert.Positive(t, asked.Swap(0))
	assert.NotContains(t, u.do("EXPLAIN ANALYZE "+report), ",third")
	assert.Zero(t, asked.Load(), "the next job should not wait for it")

	cluster.intercept(func(string, func() (attempt, error)) (attempt, error) { return attempt{}, errUnclaimed })
	failure := u.fail(report)
	assert.Equal(t, "58000", failure.Code)
	assert.Contains(t, failure.Hint, "tutti node")
}

func TestPassingFaultsAreRetried(t *testing.T) {
	cluster, u := start(t)
	want := u.onServer(report)
	var attempts atomic.Int64
	cluster.intercept(func(_ string, lead func() (attempt, error)) (attempt, error) {
		if attempts.Add(1) <= 4 {
			return attempt{}, errors.New("the network is down")
		}
		return lead()
	})
	assert.Equal(t, want, u.do(report))
}

func TestErrorsReachTheClientAndNotTheHistory(t *testing.T) {
	cluster, u := start(t)
	failure := u.fail("SELECT sum(note::int) FROM orders WHERE note <> 'secret constant'")
	assert.Equal(t, "22P02", failure.Code)
	assert.Contains(t, failure.Message, `"secret `)
	assert.Contains(t, failure.Where, "host")

	// The two rows of a key are written by different hosts.
	u.do("CREATE TABLE keyed (id int PRIMARY KEY, note text)")
	assert.Equal(t, "23505", u.fail("INSERT INTO keyed SELECT id % 59999, note FROM orders").Code)
	assert.Equal(t, "0", u.do("SELECT count(*) FROM keyed"))

	history := strings.Join(cluster.history, "\n")
	assert.Contains(t, history, "22P02")
	for _, word := range []string{"secret", "orders", "note"} {
		assert.NotContains(t, history, word)
	}
	u.do("DROP TABLE keyed, orders, lines, regions")
	cluster.awaitNo(t, "/chunks/")
}

func TestCancelling(t *testing.T) {
	cluster, u := start(t)
	cancelled := make(chan error, 3)
	cluster.intercept(func(_ string, lead func() (attempt, error)) (attempt, error) {
		cancelled <- u.CancelRequest(context.Background())
		return lead()
	})
	assert.Equal(t, "57014", u.fail("CREATE TABLE never AS SELECT * FROM orders").Code)
	require.NoError(t, <-cancelled)
}

func TestTransactionsReachTheHosts(t *testing.T) {
	_, u := start(t)
	u.do(
		"BEGIN; DELETE FROM orders WHERE id <= 100; INSERT INTO orders VALUES (0, 0, 'new'); " +
			"ALTER TABLE orders DROP customer, ADD flag int DEFAULT 7")
	assert.Equal(t, "59901 0 new 419307", u.do("SELECT count(*), min(id), min(note), sum(flag) FROM orders"))
	u.do("ROLLBACK")
	assert.Equal(t, "60000 1 4999", u.do("SELECT count(*), min(id), max(customer) FROM orders"))
}

func TestPlacement(t *testing.T) {
	_, u := start(t)
	score := u.do(
		"EXPLAIN ANALYZE SELECT name, sum(amount) FROM orders JOIN lines USING (id) " +
			"JOIN regions ON region = customer % 5 GROUP BY 1")
	crossings := strings.Count(score, "through the bucket")
	assert.Equal(t, 2, crossings, "only partial sums and the result should move:\n%s", score)
	for _, part := range []string{
		"(Merge_1", "partial", "every host[", "node3@third[", "server[", "hosts=localhost,second,third moved=",
	} {
		assert.Contains(t, score, part)
	}

	assert.NotContains(t, u.do("SET apt_node_pool = second; EXPLAIN "+report), "@third")
	assert.Equal(t, "42704", u.fail("SET apt_node_pool = nowhere; "+report).Code)
	u.do("RESET apt_node_pool; RESET apt_distribute")
	assert.Contains(t, u.do("EXPLAIN "+report), "Server (R5): the job is too small")
	assert.Contains(t, u.do("EXPLAIN SELECT max(md5(i::text)) FROM generate_series(1, 1000000000) i"), "Hosts (R5)")
}

func TestHostsReadFilesInBuckets(t *testing.T) {
	cluster, u := start(t)
	const summary = "SELECT count(*), sum(id::bigint * customer), max(note) FROM "
	want := u.do(summary + "orders")
	for _, format := range []string{"csv", "parquet"} {
		for i := range 4 {
			u.do(fmt.Sprintf("COPY (SELECT * FROM orders WHERE id %% 4 = %d) TO 's3://landing/%d.%s' (FORMAT %[3]s)",
				i, i, format))
		}
		rows := fmt.Sprintf("read_%s('s3://landing/*.%[1]s') AS f (id, customer, note)", format)
		assert.NotContains(t, u.do("EXPLAIN CREATE TABLE loaded AS SELECT * FROM "+rows), "server[")
		u.do("CREATE TABLE loaded AS SELECT * FROM " + rows)
		assert.Equal(t, want, u.do(summary+"loaded"))
		assert.Equal(t, u.onServer("SELECT id FROM "+rows), u.do("SELECT id FROM loaded"), "rows keep the files' order")
		u.do("DROP TABLE loaded")
	}
	cluster.awaitNo(t, "/jobs/")
}
