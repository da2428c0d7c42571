package session

import (
	"cmp"
	"context"

	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (c *command) query(ctx context.Context, st *bind.Select) (string, error) {
	if err := c.beginChanges(st.Query); err != nil {
		return "", err
	}
	rows, err := c.runForClient(ctx, st, st.Query)
	return countTag("SELECT", rows), err
}

// change runs INSERT, UPDATE, DELETE or MERGE.
func (c *command) change(ctx context.Context, st *bind.Change) (string, error) {
	if err := c.beginWrite(st.Command); err != nil {
		return "", err
	}
	rows, err := c.runForClient(ctx, st, st.Query)
	return changeTag(st, rows), err
}

// runForClient runs a statement's query, and sends the client its result if it has one.
func (c *command) runForClient(ctx context.Context, st bind.Statement, query *plan.Query) (int64, error) {
	columns, err := resultColumns(st)
	if err != nil {
		return 0, err
	}
	job := &exec.Job{Export: c.client.Rows}
	if err := c.plan(job, query, nil); err != nil {
		return 0, err
	}
	if columns != nil {
		c.client.Columns(columns)
	}
	result, err := c.runJob(ctx, job)
	return result.Rows, err
}

func changeTag(st *bind.Change, rows int64) string {
	if st.Command == "INSERT" {
		return countTag("INSERT 0", rows)
	}
	return countTag(st.Command, rows)
}

// beginChanges is beginWrite for a query that may have changes in its WITH.
func (c *command) beginChanges(query *plan.Query) error {
	changes := query.Changes()
	if len(changes) == 0 {
		return nil
	}
	action := ""
	if last := changes[len(changes)-1]; last.Counted {
		action = last.Command
	}
	return c.beginWrite(cmp.Or(action, "SELECT"))
}
