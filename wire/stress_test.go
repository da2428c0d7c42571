package wire_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

var (
	stressClients = flag.Int("stress.clients", 8, "clients in TestManyClients")
	stressTime    = flag.Duration("stress.time", 2*time.Second, "how long TestManyClients runs")
)

const stressSchema = `CREATE TABLE big AS SELECT n AS id, n * 7919::bigint % 150001 AS k,
	'row ' || n * 31 % 200003 AS label FROM generate_series(1, 300000) n;
	CREATE TABLE small AS SELECT n AS k, n % 7 AS kind FROM generate_series(1, 1000) n`

// stressQueries are short and long, and the long ones spill in the memory given.
var stressQueries = []string{
	"SELECT label FROM big WHERE id = 4242",
	"SELECT kind, count(*) FROM small GROUP BY 1 ORDER BY 1",
	"SELECT kind, sum(id) FROM big JOIN small USING (k) GROUP BY 1 ORDER BY 1",
	"SELECT count(*), sum(a.id - b.k) FROM big a JOIN big b USING (label)",
	"SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM big GROUP BY label, k % 3) g",
	"SELECT id FROM big ORDER BY label, k, id OFFSET 299990",
	"WITH w AS (SELECT k, max(label) AS label FROM big GROUP BY k) SELECT count(*) FROM w a JOIN w b USING (label)",
	"SELECT id, label FROM big WHERE id % 10 = 0 ORDER BY id",
}

func answer(ctx context.Context, conn *pgconn.PgConn, query string) (string, error) {
	result := conn.ExecParams(ctx, query, nil, nil, nil, nil).Read()
	return fmt.Sprintf("%s", result.Rows), result.Err
}

// TestManyClients runs mixed queries with random cancels and disconnects. No answer
// may be wrong, and afterwards the server must be as idle as it was before.
func TestManyClients(t *testing.T) {
	server := wiretest.Start(t, session.Options{Nodes: configs.LocalNodes(2), Memory: 128 << 20})
	observer, err := pgconn.ConnectConfig(t.Context(), server.Config(t))
	require.NoError(t, err)
	defer observer.Close(t.Context())
	require.NoError(t, observer.Exec(t.Context(), stressSchema).Close())
	answers := make([]string, len(stressQueries))
	for i, query := range stressQueries {
		answers[i], err = answer(t.Context(), observer, query)
		require.NoError(t, err)
	}
	goroutines := runtime.NumGoroutine()

	clients := make([]stressClient, *stressClients)
	deadline := time.Now().Add(*stressTime)
	var running errgroup.Group
	for i := range clients {
		c := &clients[i]
		*c = stressClient{t: t, config: server.Config(t), random: rand.New(rand.NewPCG(uint64(i), 0)), answers: answers}
		running.Go(func() error {
			for time.Now().Before(deadline) && !t.Failed() {
				c.session()
			}
			return nil
		})
	}
	require.NoError(t, running.Wait())

	require.EventuallyWithT(t, func(t *assert.CollectT) {
		const ownGoroutines = 3 // those of this check
		assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines+ownGoroutines)
		use, err := answer(context.Background(), observer, "SELECT jobs_bytes, scratch_bytes FROM apt.memory")
		assert.NoError(t, err)
		assert.Equal(t, "[[0 0]]", use)
	}, patience, 10*time.Millisecond)

	answered, cancels := 0, []time.Duration{0}
	for _, c := range clients {
		answered, cancels = answered+c.answered, append(cancels, c.cancels...)
	}
	require.Positive(t, answered)
	slices.Sort(cancels)
	t.Logf("%d answers; %d cancels, median %v, 99th percentile %v", answered, len(cancels)-1, cancels[len(cancels)/2],
		cancels[len(cancels)*99/100])
}

type stressClient struct {
	t       *testing.T
	config  *pgconn.Config
	random  *rand.Rand
	answers []string

	answered int
	cancels  []time.Duration
}

// session runs queries until one of them is interrupted, by a cancel or a disconnect.
func (c *stressClient) session() {
	ctx := c.t.Context()
	conn, err := pgconn.ConnectConfig(ctx, c.config)
	if !assert.NoError(c.t, err) {
		return
	}
	defer conn.Close(ctx)
	for range c.random.IntN(5) {
		assert.NoError(c.t, c.query(conn))
	}
	disconnect, interrupted := c.random.IntN(2) == 0, make(chan time.Time, 1)
	time.AfterFunc(time.Duration(c.random.IntN(100))*time.Millisecond, func() {
		at := time.Now()
		if disconnect {
			_ = conn.Conn().Close()
		} else {
			assert.NoError(c.t, conn.CancelRequest(ctx))
		}
		interrupted <- at
	})
	err = c.query(conn)
	if ended, at := time.Now(), <-interrupted; err != nil && !disconnect {
		assert.ErrorContains(c.t, err, string(sqlerr.QueryCanceled))
		c.cancels = append(c.cancels, ended.Sub(at))
	}
}

func (c *stressClient) query(conn *pgconn.PgConn) error {
	i := c.random.IntN(len(stressQueries))
	got, err := answer(c.t.Context(), conn, stressQueries[i])
	if err == nil {
		c.answered++
		assert.True(c.t, got == c.answers[i], "wrong answer to %s", stressQueries[i])
	}
	return err
}
