package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/tutti-sql/tutti/storage/objectstore"
)

// Connect returns a conductor, which must be closed. Temporal need not be up until the first job.
func Connect(service Temporal, bucket objectstore.Bucket) (_ *Conductor, err error) {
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
	started := worker.New(w.client, anyHostQueue(),
		worker.Options{LocalActivityWorkerOnly: true, DisableEagerActivities: true})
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
	run, err := w.client.ExecuteWorkflow(ctx,
		client.StartWorkflowOptions{ID: id, TaskQueue: anyHostQueue(), EnableEagerStart: true}, workflowName, p)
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
	w.cancelling.Wait()
	if w.worker != nil {
		w.worker.Stop()
	}
	w.client.Close()
}
