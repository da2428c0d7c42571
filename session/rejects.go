package session

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// newRejectCounter returns the count of one source's bad records, among which are those that fail the checks.
func newRejectCounter(rejects connector.Rejects, checks *bind.RecordChecks) *connector.RejectCounter {
	counter := &connector.RejectCounter{Rejects: rejects}
	if checks == nil {
		return counter
	}
	for _, check := range checks.Checks {
		counter.Checks = append(counter.Checks, connector.Check{Err: check.Err,
			NewTest: func() func(*column.Batch) ([]int32, error) {
				return eval.CompileFilter(checks.Fields, []*plan.Expr{check.Broken}).Select
			}})
	}
	return counter
}

func (c *command) notifyRejects(counter *connector.RejectCounter) {
	count, rows, fate := counter.Count.Load(), "rows were", "skipped due to data type incompatibility"
	if count == 1 {
		rows = "row was"
	}
	if counter.Keep {
		fate = "sent to the reject table"
	}
	if count > 0 && !counter.Silent {
		c.inform("%d %s %s", count, rows, fate)
	}
}
