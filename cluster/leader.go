package cluster

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/storage/txn"
)

// heartbeatPause is also the time between a part's interim reports, and about what it takes to cancel one.
const heartbeatPause = time.Second

// lead is the activity. An error's text may quote a row, so it goes to the bucket, and Temporal
// is told only its SQLSTATE.
func (l *leader) lead(ctx context.Context, t task) (attempt, error) {
	f, name := folder{l.Bucket, t.Job}, t.newAttemptName()
	o := outcome{Section: t.Section, Part: t.Part, Host: l.Name}
	var current atomic.Pointer[func() physical.Report]
	defer repeat(ctx, func(ctx context.Context) { activity.RecordHeartbeat(ctx) })()
	stopReports := repeat(ctx, func(ctx context.Context) {
		if report := current.Load(); report != nil {
			interim := outcome{Section: t.Section, Part: t.Part, Host: l.Name, Report: (*report)()}
			_ = store(ctx, f, interimReport(name), &interim) // the job does not depend on it
		}
	})
	result, done, err := l.run(ctx, f, t, name, func(report func() physical.Report) { current.Store(&report) })
	stopReports()

	o.Report, o.Changes = result.Report, result.Handover.Changes
	if err != nil {
		o.Failure = sqlerr.From(err)
	}
	if stored := store(ctx, f, finalReport(name), &o); err == nil {
		err = stored
	}
	if err == nil {
		return done, nil
	}
	code := sqlerr.From(err).Code
	passing := ctx.Err() != nil || mayPass(code)
	if passing && ctx.Err() == nil {
		slog.Warn("a part failed, and will be run again", "attempt", t.Job+name, "error", err)
	}
	return attempt{}, temporal.NewApplicationErrorWithOptions("the part failed", string(code),
		temporal.ApplicationErrorOptions{NonRetryable: !passing, Details: []any{name}})
}

func (l *leader) run(
	ctx context.Context, f folder, t task, name string, watch func(func() physical.Report),
) (_ exec.Result, _ attempt, err error) {
	defer sqlerr.Recover(&err)
	o, err := load[order](ctx, f, orderObject)
	if err != nil {
		return exec.Result{}, attempt{}, err
	}
	job := &exec.Job{
		Score: o.Score, Txn: txn.BeginGuest(l.guest, o.Tables, o.Chunks), Budget: l.budget, Scratch: l.scratch,
		LoadBytes: l.shares.Load,
		BatchRows: o.BatchRows, ForceSpill: o.ForceSpill, Timed: o.Timed,
	}
	job.Sources = source.Resources{
		Folder: func(string) (connector.Folder, error) { return l.FileBuckets, nil }, Style: o.Style,
		CountRejects: func(connector.Rejects) *connector.RejectCounter { return new(connector.RejectCounter) },
	}
	if o.Watched {
		job.Watch = watch
	}
	return runPart(ctx, f, job, t, name, nil)
}

// repeat calls f after each heartbeatPause, until it is stopped.
func repeat(ctx context.Context, f func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(heartbeatPause):
				f(ctx)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
