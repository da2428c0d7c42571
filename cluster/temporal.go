package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/storage"
)

// Temporal says how to reach the service. Its namespace, TLS and credentials come from
// Temporal's own TEMPORAL_* variables and configuration file.
type Temporal struct {
	Address string
	// AllowUnencrypted lets it be reached without TLS beyond loopback.
	AllowUnencrypted bool
}

// connect returns a client that dials when it is first used.
func (t Temporal) connect() (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, err
	}
	if options.ConnectionOptions.TLS == nil && !t.AllowUnencrypted && !configs.IsLoopback(t.Address) {
		return nil, fmt.Errorf("%s is beyond loopback, so it needs TLS: set TEMPORAL_TLS=true, or pass --allow-unencrypted", t.Address)
	}
	options.HostPort, options.Logger = t.Address, log.NewStructuredLogger(slog.New(quieter{slog.Default().Handler()}))
	return client.NewLazyClient(options)
}

// quieter leaves out the SDK's notes on each activity, and on failures that are reported elsewhere.
type quieter struct{ slog.Handler }

func (q quieter) Enabled(ctx context.Context, level slog.Level) bool {
	return level == slog.LevelWarn && q.Handler.Enabled(ctx, level) || q.Handler.Enabled(ctx, slog.LevelDebug)
}

func (q quieter) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quieter{q.Handler.WithAttrs(attrs)}
}

// anyHostQueue is named after the build, since only the same one can read a score. A host
// of another version thus counts as lost, and hosts can be upgraded one by one.
var anyHostQueue = sync.OnceValue(func() string {
	var build strings.Builder
	if info, ok := debug.ReadBuildInfo(); ok {
		build.WriteString(info.Main.Version)
		for _, setting := range info.Settings {
			if strings.HasPrefix(setting.Key, "vcs.") {
				build.WriteString(setting.Value)
			}
		}
	}
	for _, s := range function.Scalars() {
		build.WriteString(s.Signature())
	}
	return fmt.Sprintf("tutti-%08x", uint32(xxh3.HashString(build.String())))
})

func hostQueue(host string) string { return anyHostQueue() + "/" + host }

// Lead makes this process a host's section leader, until ctx ends. It calls ready once it takes work.
func Lead(ctx context.Context, service Temporal, host Host, ready func()) (err error) {
	c, err := service.connect()
	if err != nil {
		return err
	}
	defer c.Close()
	l, err := openLeader(host)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	var parts sync.RWMutex
	defer parts.Lock() // waits for the parts that the workers' end has cancelled
	for _, queue := range []string{hostQueue(host.Name), anyHostQueue()} {
		w := worker.New(c, queue, worker.Options{Identity: host.Name, DisableWorkflowWorker: true, MaxHeartbeatThrottleInterval: heartbeatPause / 2})
		w.RegisterActivityWithOptions(func(ctx context.Context, t task) (attempt, error) {
			parts.RLock()
			defer parts.RUnlock()
			return l.lead(ctx, t)
		}, activity.RegisterOptions{Name: activityName})
		if err := w.Start(); err != nil {
			return err
		}
		defer w.Stop()
	}
	ready()
	<-ctx.Done()
	return nil
}

// Connect returns a conductor, which must be closed. Temporal need not be up until the first job.
func Connect(service Temporal, bucket storage.Bucket) (_ *Conductor, err error) {
	w := new(workflows)
	if w.client, err = service.connect(); err != nil {
		return nil, err
	}
	return newConductor(bucket, w), nil
}

// workflows starts the server's workflows, and is their worker.
type workflows struct {
	client     client.Client
	cancelling sync.WaitGroup

	mu     sync.Mutex
	worker worker.Worker
}

func (w *workflows) startWorker() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.worker != nil {
		return nil
	}
	started := worker.New(w.client, anyHostQueue(), worker.Options{LocalActivityWorkerOnly: true, DisableEagerActivities: true})
	started.RegisterWorkflowWithOptions(conduct, workflow.RegisterOptions{Name: workflowName})
	if err := started.Start(); err != nil {
		return err
	}
	w.worker = started
	return nil
}

func (w *workflows) run(ctx context.Context, id string, p *plan) (*progress, error) {
	if err := w.startWorker(); err != nil {
		return nil, workflowError(err)
	}
	done, id := new(progress), "tutti-"+id
	run, err := w.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: anyHostQueue(), EnableEagerStart: true}, workflowName, p)
	if err == nil {
		err = run.Get(ctx, done)
	}
	err = workflowError(err)
	if _, ended := errors.AsType[*partFailure](err); err != nil && !ended {
		w.cancelling.Go(func() { w.cancel(id) })
	}
	return done, err
}

// cancel may fail. The workflow then ends when a part finds that the job's objects are gone.
func (w *workflows) cancel(id string) {
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Second)
	defer stop()
	if err := w.client.CancelWorkflow(ctx, id, ""); err != nil {
		slog.Debug("could not cancel a workflow", "workflow", id, "error", err)
	}
}

func (w *workflows) close() {
	if w.cancelling.Wait(); w.worker != nil {
		w.worker.Stop()
	}
	w.client.Close()
}
