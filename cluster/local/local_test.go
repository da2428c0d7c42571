//go:build cluster

package local_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/cluster"
	"github.com/tutti-sql/tutti/cluster/local"
)

const (
	password = "password of the test"
	rows     = 2_000_000
	// Each of these keeps the hosts busy for some seconds, and repartitions.
	query = `SELECT count(*) || ' ' || sum(n) || ' ' || max(h) FROM (SELECT k, count(*) n, ` +
		`max(md5(md5(md5(md5(md5(note)))))) h FROM t GROUP BY k) g`
	load = `INSERT INTO copied SELECT id, md5(md5(md5(md5(note)))) FROM t WHERE note <> 'secret constant'`
)

// rig is a cluster of real processes, and connections to its services.
type rig struct {
	*local.Cluster
	tutti    string
	temporal client.Client
	objects  *cluster.Bucket
}

func start(t *testing.T) *rig {
	r := &rig{tutti: filepath.Join(t.TempDir(), "tutti")}
	output, err := exec.Command("go", "build", "-o", r.tutti, "../../cmd/tutti").CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Setenv("TUTTI_PASSWORD", password)
	r.Cluster, err = local.Start(t.Context(), local.Options{
		Dir: t.TempDir(), Tutti: r.tutti, Hosts: 3, Cores: 1, Memory: 512 << 20,
		ServerArgs: []string{"--listen", "127.0.0.1:0", "--http", "off"},
	})
	require.NoError(t, err)
	t.Cleanup(r.Stop)
	for _, variable := range r.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	r.temporal, err = client.Dial(client.Options{HostPort: r.TemporalAddress})
	require.NoError(t, err)
	t.Cleanup(r.temporal.Close)
	objects, err := blob.OpenBucket(t.Context(), r.BucketURL)
	require.NoError(t, err)
	r.objects = cluster.NewBucket(objects)
	return r
}

// ask runs statements on the hosts, on a connection of their own, and returns the last one's first value or its tag.
func (r *rig) ask(ctx context.Context, sql string) (string, error) {
	port := regexp.MustCompile(`-p (\d+)`).FindSubmatch(r.Server.Output())[1]
	config, err := pgx.ParseConfig(
		fmt.Sprintf("host=127.0.0.1 port=%s user=tutti dbname=tutti password='%s' apt_distribute=on", port, password))
	if err != nil {
		return "", err
	}
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", err
	}
	if last := results[len(results)-1]; len(last.Rows) > 0 {
		return string(last.Rows[0][0]), nil
	}
	return results[len(results)-1].CommandTag.String(), nil
}

func (r *rig) do(t *testing.T, sql string) string {
	t.Helper()
	answer, err := r.ask(t.Context(), sql)
	require.NoError(t, err, sql)
	return answer
}

// running returns the hosts that are in the middle of a part.
func (r *rig) running(ctx context.Context) (hosts []string) {
	open, _ := r.temporal.ListOpenWorkflow(ctx, &workflowservice.ListOpenWorkflowExecutionsRequest{})
	for _, w := range open.GetExecutions() {
		state, _ := r.temporal.WorkflowService().DescribeWorkflowExecution(ctx,
			&workflowservice.DescribeWorkflowExecutionRequest{
				Namespace: client.DefaultNamespace, Execution: w.Execution,
			})
		for _, a := range state.GetPendingActivities() {
			if a.State == enums.PENDING_ACTIVITY_STATE_STARTED {
				hosts = append(hosts, a.LastWorkerIdentity)
			}
		}
	}
	return hosts
}

// during causes a fault while all hosts are at work on a statement.
func (r *rig) during(t *testing.T, sql string, fault func()) (answer string, err error) {
	t.Helper()
	require.Eventually(t, func() bool { return r.running(t.Context()) == nil }, time.Minute, 50*time.Millisecond)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		answer, err = r.ask(t.Context(), sql)
	}()
	for len(r.running(t.Context())) < len(r.Hosts) {
		select {
		case <-ended:
			require.FailNow(t, "the statement ended before the fault", "%s %v", answer, err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	fault()
	<-ended
	return answer, err
}

func (r *rig) count(t *testing.T, folder string) (n int) {
	require.NoError(t, r.objects.List(t.Context(), "", func(key string) error {
		if strings.Contains(key, folder) {
			n++
		}
		return nil
	}))
	return n
}

func TestCluster(t *testing.T) {
	r := start(t)
	r.do(t, fmt.Sprintf(`CREATE TABLE copied (id int PRIMARY KEY, hash text);
		CREATE TABLE t AS SELECT i AS id, i %% 100000 AS k, 'secret ' || i AS note FROM generate_series(1, %d) i`,
		rows))
	want := r.do(t, "SET apt_distribute = off;"+query)
	require.Equal(t, want, r.do(t, query))
	const copiedRows = "SET apt_distribute = off; SELECT count(*) || ' ' || count(DISTINCT id) FROM copied"
	restart := func(t *testing.T, p *local.Process) func() {
		return func() {
			p.Kill()
			require.NoError(t, p.Start(t.Context()))
		}
	}
	// recovered waits until jobs reach every host again.
	recovered := func(t *testing.T) {
		require.Eventually(t, func() bool {
			score, _ := r.ask(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) SELECT count(*) FROM t")
			return regexp.MustCompile(`"host1",\s+"host2",\s+"host3"`).MatchString(score)
		}, 3*time.Minute, 100*time.Millisecond)
	}

	t.Run("a host is lost in a query", func(t *testing.T) {
		answer, err := r.during(t, query, r.Hosts[1].Kill)
		require.NoError(t, err)
		assert.Equal(t, want, answer)
		require.NoError(t, r.Hosts[1].Start(t.Context()))
	})
	t.Run("a host is lost in a load", func(t *testing.T) {
		recovered(t)
		tag, err := r.during(t, load, func() {
			before := r.count(t, "/chunks/")
			require.Eventually(t, func() bool {
				return r.count(t, "/chunks/") > before+len(r.Hosts)
			}, time.Minute, 10*time.Millisecond)
			r.Hosts[0].Kill()
		})
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint("INSERT 0 ", rows), tag)
		assert.Equal(t, fmt.Sprint(rows, " ", rows), r.do(t, copiedRows))
		require.NoError(t, r.Hosts[0].Start(t.Context()))
	})
	for _, p := range []*local.Process{r.Temporal, r.Bucket} {
		t.Run(p.Name+" restarts", func(t *testing.T) {
			recovered(t)
			if answer, err := r.during(t, query, restart(t, p)); isClean(t, err) {
				assert.Equal(t, want, answer)
			}
			recovered(t)
			r.do(t, "TRUNCATE copied")
			loaded := 0
			if _, err := r.during(t, load, restart(t, p)); isClean(t, err) {
				loaded = rows
			}
			recovered(t)
			assert.Equal(t, fmt.Sprint(loaded, " ", loaded), r.do(t, copiedRows))
		})
	}
	t.Run("a cancelled job stops on the hosts", func(t *testing.T) {
		_, err := r.during(t, "SELECT max(md5(i::text)) FROM generate_series(1, 100000000000) i", func() {
			r.do(t,
				"SET apt_distribute = off; SELECT pg_cancel_backend(pid) FROM pg_stat_activity "+
					"WHERE pid <> pg_backend_pid()")
		})
		require.ErrorContains(t, err, "57014")
		require.Eventually(t, func() bool { return r.running(t.Context()) == nil }, time.Minute, 50*time.Millisecond)
	})
	t.Run("the server dies in a load", func(t *testing.T) {
		r.do(t, "TRUNCATE copied")
		_, err := r.during(t, load, r.Server.Kill)
		require.Error(t, err)
		require.Eventually(t, func() bool { return r.running(t.Context()) == nil }, time.Minute, 50*time.Millisecond)
		require.NoError(t, r.Server.Start(t.Context()))
		assert.Equal(t, "0 0", r.do(t, copiedRows))
		assert.Equal(t, want, r.do(t, query))
	})
	t.Run("histories have no rows or secrets", func(t *testing.T) {
		_, err := r.ask(t.Context(), "SELECT sum(note::int) FROM t")
		require.ErrorContains(t, err, "secret")
		histories := r.histories(t)
		assert.Contains(t, histories, "22P02")
		for _, secret := range []string{"secret", "note", password, os.Getenv("AWS_SECRET_ACCESS_KEY")} {
			assert.False(t, strings.Contains(histories, secret), secret)
		}
	})
	t.Run("TLS and credentials", r.testEncryption)
	t.Run("nothing is left behind", func(t *testing.T) {
		r.do(t, "DROP TABLE t, copied")
		restart(t, r.Server)()
		require.Eventually(t, func() bool {
			return r.count(t, "/chunks/")+r.count(t, "/jobs/") == 0
		}, time.Minute, 200*time.Millisecond)
	})
}

// isClean accepts an error that names a fault of the system, and reports whether there is none.
func isClean(t *testing.T, err error) bool {
	if err != nil {
		t.Log(err)
		failure, ok := errors.AsType[*pgconn.PgError](err)
		require.True(t, ok && strings.HasPrefix(failure.Code, "58"), err)
	}
	return err == nil
}

func (r *rig) histories(t *testing.T) string {
	var all []byte
	for lists, token := 0, []byte(nil); lists == 0 || token != nil; lists++ {
		list, err := r.temporal.ListWorkflow(t.Context(),
			&workflowservice.ListWorkflowExecutionsRequest{NextPageToken: token})
		require.NoError(t, err)
		for _, w := range list.Executions {
			for events := r.temporal.GetWorkflowHistory(t.Context(), w.Execution.WorkflowId, "", false,
				0); events.HasNext(); {
				event, err := events.Next()
				require.NoError(t, err)
				all, err = proto.MarshalOptions{}.MarshalAppend(all, event)
				require.NoError(t, err)
			}
		}
		token = list.NextPageToken
	}
	return string(all)
}
