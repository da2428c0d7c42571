// Package optimizer turns a logical plan into a score.
package optimizer

import (
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Plan returns a checked score that writes q's rows to target, or exports them if
// target is nil. It may change q.
func Plan(q *plan.Query, target *catalog.Table, options Options) (*physical.Score, error) {
	return nil, sqlerr.Unsupported("planning")
}
