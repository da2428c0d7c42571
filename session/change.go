package session

import (
	"cmp"
	"context"

	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
)

// change runs INSERT, UPDATE, DELETE or MERGE.
func (c *command) change(ctx context.Context, st *bind.Change) (string, error) {
	if err := c.beginWrite(st.Command); err != nil {
		return "", err
	}
	job := &exec.Job{Export: c.client.Rows}
	columns := queryColumns(st.Query.Names, st.Query.Types())
	if err := c.plan(job, st.Query, nil); err != nil {
		return "", err
	}
	if st.Returns {
		c.client.Columns(columns)
	}
	result, err := c.runJob(ctx, job)
	return changeTag(st, result.Rows), err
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
