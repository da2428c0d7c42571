package session

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// newTally returns the count of one source's bad records, among which are those that fail the checks.
func newTally(rejects connector.Rejects, checks *bind.RecordChecks) *connector.Tally {
	tally := &connector.Tally{Rejects: rejects}
	if checks == nil {
		return tally
	}
	for _, check := range checks.Checks {
		tally.Checks = append(tally.Checks, connector.Check{Err: check.Err, NewTest: func() func(*column.Batch) ([]int32, error) {
			return eval.CompileFilter(checks.Fields, []*plan.Expr{check.Broken}).Select
		}})
	}
	return tally
}

func (c *command) notifyRejects(tally *connector.Tally) {
	count, rows, fate := tally.Count.Load(), "rows were", "skipped due to data type incompatibility"
	if count == 1 {
		rows = "row was"
	}
	if tally.Keep {
		fate = "sent to the reject table"
	}
	if count > 0 && !tally.Silent {
		c.inform("%d %s %s", count, rows, fate)
	}
}
