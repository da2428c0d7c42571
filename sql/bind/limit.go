package bind

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (q *selection) bindLimit(n *pg.SelectStmt) (err error) {
	q.limited = n.LimitCount != nil || n.LimitOffset != nil
	q.withTies = n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES
	if q.withTies && n.LimitCount.GetAConst().GetIsnull() {
		return sqlerr.New(sqlerr.InvalidRowCountInLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
	}
	if q.offset, err = q.rowCount(n.LimitOffset, inOffset, 0, sqlerr.InvalidRowCountInOffset); err != nil {
		return err
	}
	q.count, err = q.rowCount(n.LimitCount, inLimit, plan.NoLimit, sqlerr.InvalidRowCountInLimit)
	return err
}

// rowCount computes LIMIT or OFFSET. A null is the same as none.
func (q *selection) rowCount(node *pg.Node, c clause, none int64, negative sqlerr.Code) (int64, error) {
	if node == nil {
		return none, nil
	}
	q.block.clause = c
	firstUse := len(q.block.uses)
	t, err := q.expr(node)
	if err != nil {
		return 0, err
	}
	e, err := q.argument(t, bigintType, string(c))
	switch {
	case err != nil:
		return 0, err
	case len(q.block.uses) > firstUse:
		return 0, q.errorAt(q.block.uses[firstUse].at, sqlerr.InvalidColumnReference,
			"argument of %s must not contain variables", c)
	case readsRows(e):
		if q.lateCounts == nil {
			q.lateCounts = map[clause]*plan.Expr{}
		}
		q.lateCounts[c] = e
		return none, nil
	}
	count, err := q.evaluate(e)
	switch {
	case err != nil || count.Null:
		return none, err
	case count.Word < 0:
		return 0, sqlerr.New(negative, "%s must not be negative", c)
	}
	return count.Word, nil
}

// limit applies LIMIT and OFFSET to rows that are in an order. The first keys of it
// are those of the block's own ORDER BY, which decide what is a tie.
func (q *selection) limit(input plan.Node, order []plan.SortKey, keys int) (plan.Node, error) {
	switch {
	case q.withTies && q.lateCounts != nil:
		return q.limitAtRunTime(input, order[:keys])
	case q.lateCounts != nil:
		return q.limitAtRunTime(input, order)
	case q.withTies && q.count > 0:
		return q.limitWithTies(input, order[:keys]), nil
	case q.offset > 0 || q.count != plan.NoLimit:
		return &plan.Limit{Input: input, Order: slices.Clone(order), Offset: q.offset, Count: q.count}, nil
	case q.limited:
		return &plan.Fence{Input: input}, nil
	}
	return input, nil
}

// limitWithTies keeps the rows that rank no lower than the last one that a Limit would.
func (q *selection) limitWithTies(input plan.Node, order []plan.SortKey) plan.Node {
	rank := q.columns.Add("rank", bigintType)
	last := bigintConstant(q.offset + min(q.count, math.MaxInt64-q.offset))
	ranked := &plan.Window{
		Input: input, Order: slices.Clone(order), Calls: []plan.WindowCall{{Column: rank, Func: function.Rank}},
	}
	kept := &plan.Filter{
		Input: ranked, Conditions: []*plan.Expr{plan.Compare(function.LessOrEqual, q.columns.Ref(rank), last)},
	}
	return &plan.Limit{Input: kept, Order: slices.Clone(order), Offset: q.offset, Count: plan.NoLimit}
}

// tiesAndNext keeps the rows that WITH TIES has to look at: those up to the first that does not tie.
func (q *selection) tiesAndNext(input plan.Node, order []plan.SortKey) plan.Node {
	rank, number := q.columns.Add("rank", bigintType), q.columns.Add("row_number", bigintType)
	before := q.columns.Add("rank_before", bigintType)
	ranked := &plan.Window{Input: input, Order: slices.Clone(order), Calls: []plan.WindowCall{
		{Column: rank, Func: function.Rank}, {Column: number, Func: function.RowNumber},
	}}
	paired := &plan.Window{
		Input: ranked, Order: []plan.SortKey{{Column: number}},
		Calls: []plan.WindowCall{{Column: before, Func: function.Lag, Args: []plan.ColumnID{rank}}},
	}
	looked := plan.Compare(function.LessOrEqual, q.columns.Ref(before), bigintConstant(q.offset+q.count))
	return &plan.Filter{Input: paired, Conditions: []*plan.Expr{plan.OrOf(isNull(q.columns.Ref(before)), looked)}}
}

// limitAtRunTime applies a LIMIT or OFFSET that has a subquery or an enclosing query's
// column. It numbers the rows and keeps those between the bounds.
func (q *selection) limitAtRunTime(input plan.Node, order []plan.SortKey) (plan.Node, error) {
	bounds := q.projectOver(oneRow())
	bound := func(c clause, check *function.Scalar, otherwise int64) *plan.Expr {
		e := bigintConstant(otherwise)
		if late := q.lateCounts[c]; late != nil {
			e = &plan.Expr{Op: plan.Coalesce, Type: bigintType, Args: []*plan.Expr{plan.Apply(check, late), e}}
		}
		return q.columns.Ref(bounds.column("rows", e))
	}
	most := q.count
	if most == plan.NoLimit {
		most = math.MaxInt64
	}
	offset, count := bound(inOffset, function.CheckedOffset, q.offset), bound(inLimit, function.CheckedLimit, most)

	number := q.columns.Add("row_number", bigintType)
	numbered := &plan.Window{
		Input: input, Order: slices.Clone(order), Calls: []plan.WindowCall{{Column: number, Func: function.RowNumber}},
	}
	place := number
	if q.withTies {
		place = q.columns.Add("rank", bigintType)
		numbered.Calls = append(numbered.Calls, plan.WindowCall{Column: place, Func: function.Rank})
	}
	taken, err := q.operator("-", noLocation, q.refTerm(place), term{Expr: offset})
	if err != nil {
		return nil, err
	}
	return &plan.Filter{Input: &plan.Join{Left: numbered, Right: bounds.node()}, Conditions: []*plan.Expr{
		plan.Compare(function.Greater, count, bigintConstant(0)),
		plan.Compare(function.Greater, q.columns.Ref(number), offset),
		plan.Compare(function.LessOrEqual, taken, count),
	}}, nil
}
