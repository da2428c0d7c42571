package session

import (
	"context"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/physical/explain"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/ddl"
	"github.com/tutti-sql/tutti/sql/plan"
)

var explainColumns = textColumns("QUERY PLAN")

func (c *command) explain(ctx context.Context, st *bind.Explain) error {
	job := sideJob()
	job.Timed = st.Analyze && st.Timing
	if err := c.planExplained(ctx, job, st); err != nil {
		return err
	}
	if job.Score == nil {
		return sendText(c.client, explainColumns, nil)
	}
	var report *physical.Report
	if st.Analyze {
		result, err := c.runJob(ctx, job)
		if err != nil {
			return err
		}
		report = &result.Report
	}
	lines, err := printScore(st.Format, job.Score, report)
	if err != nil {
		return err
	}
	return sendText(c.client, explainColumns, lines)
}

// planExplained leaves the job without a score if the statement would run none.
func (c *command) planExplained(ctx context.Context, job *exec.Job, st *bind.Explain) error {
	planQuery := func(query *plan.Query) error {
		if st.Analyze {
			if err := c.beginChanges(query); err != nil {
				return err
			}
		}
		return c.plan(job, query, nil)
	}
	switch inner := st.Statement.(type) {
	case *bind.Select:
		return planQuery(inner.Query)
	case *bind.Change:
		return planQuery(inner.Query)
	case *bind.Definition:
		if inner.Query != nil {
			return c.planExplainedCreate(ctx, job, inner, st.Analyze)
		}
	}
	return sqlerr.Unsupported("EXPLAIN of this statement")
}

// planExplainedCreate makes the table, since a score needs its target, but keeps it only for ANALYZE.
func (c *command) planExplainedCreate(ctx context.Context, job *exec.Job, st *bind.Definition, keep bool) error {
	if keep {
		if err := c.beginWrite("CREATE TABLE AS"); err != nil {
			return err
		}
	}
	table, withData, err := ddl.CreateTarget(ctx, st, c.txn.Txn, c.editor(ctx))
	if table == nil {
		return err
	}
	if withData {
		err = c.plan(job, st.Query, table)
	}
	if err == nil && !keep {
		err = c.txn.Catalog.Discard(table.ID)
	}
	return err
}

func printScore(format bind.ExplainFormat, score *physical.Score, report *physical.Report) ([]string, error) {
	lines := func(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
	switch format {
	case bind.ExplainTree:
		return explain.Tree(score, report), nil
	case bind.ExplainJSON:
		document, err := explain.JSON(score, report)
		return []string{document}, err
	case bind.ExplainDOT:
		return lines(explain.DOT(score, report)), nil
	case bind.ExplainMermaid:
		return lines(explain.Mermaid(score, report)), nil
	}
	return explain.Text(score, report), nil
}
