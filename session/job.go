package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/optimizer"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/physical/explain"
	"github.com/tutti-sql/tutti/sql/plan"
)

// plan gives a job the score that writes a query's rows to target, or exports them if that is nil.
func (c *command) plan(job *exec.Job, query *plan.Query, target *catalog.Table) (err error) {
	c.noteObligations(query)
	job.Txn, job.BatchRows = c.txn.Txn, c.settings.BatchRows
	job.Budget, job.LoadBytes, job.Scratch, job.ForceSpill = c.engine.budget, c.engine.shares.Load, c.engine.scratch,
		c.settings.ForceSpill
	job.Execution = query.Execution
	cluster, err := c.cluster(job)
	if err != nil {
		return err
	}
	job.Score, err = optimizer.Plan(query, target, optimizer.Options{
		Cluster:            cluster,
		Nodes:              c.engine.nodeNames(c.settings.Nodes),
		DisableCombination: c.settings.DisableCombination,
		ForceParallel:      c.settings.ForceParallel,
		ForceJoin:          c.settings.ForceJoin,
		ForceAggregator:    c.settings.ForceAggregator,
		Disabled:           c.settings.DisabledOptimizations,
		Memory:             c.engine.shares.Lookup,
		Remote:             remoteCatalog{c},
		Sample: func(id catalog.ID, positions []int) (*column.Batch, error) {
			rows, err := job.Txn.DataSet(id)
			if err != nil {
				return nil, err
			}
			return rows.Sample(positions)
		},
	})
	if err == nil && c.settings.DumpScore {
		c.notifyLines(explain.Text(job.Score, nil))
	}
	return err
}

// runJob runs a planned job, and then those that keep the constraints on what it changed.
func (c *command) runJob(ctx context.Context, job *exec.Job) (exec.Result, error) {
	if err := c.lockObligations(ctx); err != nil {
		return exec.Result{}, err
	}
	// A statement can be run again only while its client has seen no row.
	job.Enforce = func() error { return c.meetObligations(ctx) }
	result, err := c.runRecorded(ctx, job)
	if err != nil {
		return result, err
	}
	return result, c.meetObligations(ctx)
}

// runRecorded runs a planned job and enters it in the history.
func (c *command) runRecorded(ctx context.Context, job *exec.Job) (result exec.Result, err error) {
	c.txn.ranJob = true
	c.functions.Running(ctx)
	record := c.newRecord(job)
	c.engine.history.start(record)
	defer func() { c.engine.history.finish(ctx, record, result, err) }()
	defer sqlerr.Recover(&err)
	if !isMomentary(job.Score) {
		job.SaveDesign = func(score *physical.Score) error {
			c.engine.designs.save(record, score)
			return nil
		}
	}
	rejected := &rejectCounters{command: c}
	job.Sources.Folder, job.Sources.Style, job.Sources.CountRejects = c.engine.folderOf, c.Style(), rejected.add
	if c.reached.links != nil {
		databases := c.remoteJob(ctx)
		defer databases.Close()
		job.Sources.Remote = databases
	}
	result, err = c.execute(ctx, job)
	if err == nil {
		rejected.notify()
	}
	if changes := c.configured.take(); err == nil {
		err = c.applyConfigured(changes)
	}
	if err == nil && c.settings.RecordCounts {
		c.notifyLines(recordCounts(job.Score, &result.Report))
	}
	return result, err
}

func (c *command) planAndRun(
	ctx context.Context, job *exec.Job, query *plan.Query, target *catalog.Table,
) (int64, error) {
	if err := c.plan(job, query, target); err != nil {
		return 0, err
	}
	result, err := c.runJob(ctx, job)
	return result.Rows, err
}

func (c *command) notifyLines(lines []string) {
	c.inform("%s", strings.Join(lines, "\n"))
}

// recordCounts has a line for each player of each stage, which shows skew (R6).
func recordCounts(score *physical.Score, report *physical.Report) []string {
	lines := []string{"record counts"}
	for stage, partitions := range report.Stages {
		for partition, counts := range partitions {
			lines = append(lines, fmt.Sprintf("%s,%d: %d records in, %d out",
				score.Stages[stage].Name, partition, counts.RowsIn, counts.RowsOut))
		}
	}
	return lines
}

// sideJob returns a job whose rows the client does not see.
func sideJob() *exec.Job {
	return &exec.Job{Export: func(*column.Batch) error { return nil }}
}
