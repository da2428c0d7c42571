// Package cluster runs a score on several hosts (R1, R2).
//
// Temporal runs the job: the conductor is a workflow, and each section leader is a worker
// whose activity runs one part of one section. A bucket carries all else: the score, the
// rows between sections, what the parts wrote, and their errors. So a workflow's history
// has only names and counts.
//
// Each attempt at a part writes under a name of its own, and later sections read only the
// attempt that Temporal recorded. A part may therefore run any number of times.
package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/storage/objectstore"
)

// Conductor is the server's side of a cluster. Goroutines may share it.
type Conductor struct {
	bucket  objectstore.Bucket
	service service
	absent  absences

	// tidying is the jobs whose objects are still being deleted.
	tidying sync.WaitGroup
	closing chan struct{}
}

// service runs workflows.
type service interface {
	// run returns when the workflow ends, or ctx does.
	run(ctx context.Context, id string, p *plan) (*progress, error)
	close()
}

func newConductor(bucket objectstore.Bucket, s service) *Conductor {
	return &Conductor{bucket: bucket, service: s, closing: make(chan struct{})}
}

// Close waits until the objects of the jobs that have ended are deleted.
func (c *Conductor) Close() error {
	close(c.closing)
	c.service.close()
	c.tidying.Wait()
	return nil
}

// Run is exec.Run for a score that uses other hosts.
func (c *Conductor) Run(ctx context.Context, job *exec.Job, style *datetime.Style) (result exec.Result, err error) {
	lease := job.Txn.NewLease()
	r := &run{Conductor: c, job: job, style: style, lease: lease, folder: folder{c.bucket, lease.Job}}
	r.reports = newReports(job.Score, r.folder)
	defer func() {
		result.Report = r.reports.merged()
		c.tidy(lease, err != nil)
	}()
	defer sqlerr.Recover(&err)
	if job.Watch != nil {
		job.Watch(r.reports.current)
	}
	if job.SaveDesign != nil {
		if err := job.SaveDesign(job.Score); err != nil {
			return result, err
		}
	}
	result, err = r.perform(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, err
}

// tidy deletes a job's objects in the background. After a failure, hosts may go on
// writing until their next heartbeats.
func (c *Conductor) tidy(lease *objectstore.Lease, failed bool) {
	c.tidying.Go(func() {
		if failed {
			select {
			case <-time.After(heartbeatTimeout):
			case <-c.closing:
			}
		}
		lease.End(context.Background())
	})
}

// run is one job on the server.
type run struct {
	*Conductor
	job     *exec.Job
	style   *datetime.Style
	lease   *objectstore.Lease
	folder  folder
	reports *reports
}

func (r *run) perform(ctx context.Context) (exec.Result, error) {
	score := r.job.Score
	if err := r.publish(ctx); err != nil {
		return exec.Result{}, err
	}
	p := newPlan(score, r.lease.Job)
	p.Lost = r.absent.list()
	if len(score.Sections[0].Operators) > 0 {
		_, first, err := r.runHere(ctx, task{}, nil)
		if err != nil {
			return exec.Result{}, err
		}
		p.First = first
	}
	done, err := r.service.run(ctx, r.lease.Name, p)
	if err != nil {
		return exec.Result{}, r.explain(ctx, err)
	}
	r.absent.note(done.Unanswered)
	changes, err := r.reports.gather(ctx, done)
	if err != nil {
		return exec.Result{}, err
	}
	result, _, err := r.runHere(ctx, p.task(done, len(score.Sections)-1, 0), changes)
	return result, err
}

// publish stores what the hosts need to know of the job.
func (r *run) publish(ctx context.Context) error {
	job := r.job
	tables, err := job.Txn.Manifest(job.Score.SharedTables())
	if err != nil {
		return err
	}
	return store(ctx, r.folder, orderObject, &order{
		Score: forHosts(job.Score), Tables: tables, Chunks: r.lease.Chunks, Style: r.style,
		BatchRows: job.BatchRows, ForceSpill: job.ForceSpill, Timed: job.Timed, Watched: job.Watch != nil,
	})
}

// runHere runs one of the server's two sections.
func (r *run) runHere(ctx context.Context, t task, changes []exec.Change) (exec.Result, attempt, error) {
	job := *r.job
	job.SaveDesign = nil
	if job.Watch != nil {
		job.Watch = func(current func() physical.Report) { r.reports.follow(t.Section, current) }
	}
	result, done, err := runPart(ctx, r.folder, &job, t, t.newAttemptName(), changes)
	r.reports.record(&outcome{Section: t.Section, Report: result.Report})
	return result, done, err
}

// explain turns a workflow's failure into the error of the part that caused it, if there is one.
func (r *run) explain(ctx context.Context, err error) error {
	failed, ok := errors.AsType[*partFailure](err)
	if !ok {
		return err
	}
	o, err := load[outcome](ctx, r.folder, finalReport(failed.attempt))
	if err != nil || o.Failure == nil {
		return sqlerr.New(failed.code, "a section leader failed, and could not store its reason in the bucket").
			WithHint("See the hosts' logs.")
	}
	r.reports.record(o)
	return o.Failure.Within("host %q", o.Host)
}
