package bind

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// limitAtRunTime applies a LIMIT or OFFSET that has a subquery or an enclosing query's
// column. It numbers the rows and keeps those between the bounds.
func (q *selection) limitAtRunTime(input plan.Node, order []plan.SortKey) (plan.Node, error) {
	bigint := column.Int8.Type()
	constant := func(n int64) *plan.Expr { return plan.Constant(bigint, column.WordValue(n)) }
	bounds := q.projectOver(oneRow())
	bound := func(c clause, check *function.Scalar, otherwise int64) *plan.Expr {
		e := constant(otherwise)
		if late := q.lateCounts[c]; late != nil {
			e = &plan.Expr{Op: plan.Coalesce, Type: bigint, Args: []*plan.Expr{plan.Apply(check, late), e}}
		}
		return q.columns.Ref(bounds.column("rows", e))
	}
	most := q.count
	if most == plan.NoLimit {
		most = math.MaxInt64
	}
	offset, count := bound(inOffset, function.CheckedOffset, q.offset), bound(inLimit, function.CheckedLimit, most)

	number := q.columns.Add("row_number", bigint)
	numbered := &plan.Window{Input: input, Order: slices.Clone(order), Calls: []plan.WindowCall{{Column: number, Func: function.RowNumber}}}
	place := number
	if q.withTies {
		place = q.columns.Add("rank", bigint)
		numbered.Calls = append(numbered.Calls, plan.WindowCall{Column: place, Func: function.Rank})
	}
	taken, err := q.operator("-", noLocation, q.refTerm(place), term{Expr: offset})
	if err != nil {
		return nil, err
	}
	return &plan.Filter{Input: &plan.Join{Left: numbered, Right: bounds.node()}, Conditions: []*plan.Expr{
		plan.Compare(function.Greater, count, constant(0)),
		plan.Compare(function.Greater, q.columns.Ref(number), offset),
		plan.Compare(function.LessOrEqual, taken, count),
	}}, nil
}
