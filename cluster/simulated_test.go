package cluster

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/connector/bucket"
	"github.com/tutti-sql/tutti/session"
	"github.com/tutti-sql/tutti/storage/objectstore"
)

// simulated is a cluster within the test's process. Its workflow and activities are the real
// ones, run by the SDK's test service, and its bucket is in memory.
type simulated struct {
	bucket  objectstore.Bucket
	nodes   configs.Nodes
	leaders map[string]*leader
	jobs    atomic.Int64

	mu sync.Mutex
	// history has all that has passed through the service.
	history []string
	// around, if set, stands between the service and a host that it gives a task to.
	around func(host string, lead func() (attempt, error)) (attempt, error)
}

// inMemory stands in for the driver of s3:// URLs.
type inMemory struct{}

func (inMemory) OpenBucketURL(context.Context, *url.URL) (*blob.Bucket, error) {
	return memblob.OpenBucket(nil), nil
}

func init() { blob.DefaultURLMux().RegisterBucket("s3", inMemory{}) }

var hostNames = []string{"localhost", "second", "third"}

// simulate starts a host for each number of nodes, and returns the options of its server.
func simulate(t *testing.T, nodes ...int) (*simulated, session.Options) {
	s := &simulated{bucket: NewBucket(memblob.OpenBucket(nil)), leaders: map[string]*leader{}}
	files, err := bucket.Open(t.Context(), []string{"s3://landing/"}, false)
	require.NoError(t, err)
	for i, count := range nodes {
		name := hostNames[i]
		l, err := openLeader(Host{
			Name: name, Bucket: s.bucket, FileBuckets: files, Data: t.TempDir(), ChunkCacheBytes: 1 << 20,
		})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, l.close()) })
		s.leaders[name] = l
		for range count {
			s.nodes = append(s.nodes, configs.Node{
				Name: configs.NodeName(len(s.nodes) + 1), FastName: name, Pools: []string{configs.DefaultPool, name},
			})
		}
	}
	conductor := newConductor(s.bucket, s)
	t.Cleanup(func() { require.NoError(t, conductor.Close()) })
	return s, session.Options{
		Nodes: configs.LocalNodes(2), Bucket: s.bucket, FileBuckets: files,
		Cluster: &session.Cluster{Nodes: s.nodes, Run: conductor.Run},
	}
}

func (s *simulated) close() {}

func (s *simulated) run(ctx context.Context, _ string, p *plan) (*progress, error) {
	s.jobs.Add(1)
	s.note(p)
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	var running sync.RWMutex
	defer running.Lock()
	env.RegisterActivityWithOptions(func(ctx context.Context, t task) (attempt, error) {
		if !running.TryRLock() {
			return attempt{}, context.Canceled
		}
		defer running.RUnlock()
		return s.lead(ctx, t)
	}, activity.RegisterOptions{Name: activityName})
	defer context.AfterFunc(ctx, env.CancelWorkflow)()
	env.ExecuteWorkflow(conduct, p)
	done := new(progress)
	if err := env.GetWorkflowError(); err != nil {
		return nil, workflowError(err)
	}
	return done, env.GetWorkflowResult(done)
}

func (s *simulated) lead(ctx context.Context, t task) (done attempt, err error) {
	_, host, placed := strings.Cut(activity.GetInfo(ctx).TaskQueue, "/")
	if !placed {
		host = hostNames[0]
	}
	lead := func() (attempt, error) { return s.leaders[host].lead(ctx, t) }
	s.mu.Lock()
	around := s.around
	s.mu.Unlock()
	if around == nil {
		done, err = lead()
	} else {
		done, err = around(host, lead)
	}
	s.note(t)
	s.note(done)
	if err != nil {
		s.note(temporal.GetDefaultFailureConverter().ErrorToFailure(err).String())
	}
	return done, err
}

func (s *simulated) note(value any) {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = append(s.history, string(text))
}

func (s *simulated) intercept(around func(host string, lead func() (attempt, error)) (attempt, error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.around = around
}

// errUnclaimed is what the service reports if a host's queue has no worker.
var errUnclaimed = temporal.NewTimeoutError(enums.TIMEOUT_TYPE_SCHEDULE_TO_START, nil)
