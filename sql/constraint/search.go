package constraint

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// search builds one plan. It keeps the first error, so that conditions can be nested.
type search struct {
	bind.Builder
	runner Runner
	err    error
}

func (c Checker) newSearch() *search {
	return &search{Builder: bind.NewBuilder(c.Context, parse.Statement{}), runner: c.Runner}
}

// scan is a read of all rows of a table.
type scan struct {
	table *catalog.Table
	node  plan.Node
	ids   []plan.ColumnID
}

func (s *search) scan(table *catalog.Table) scan {
	node, ids := s.Scan(table)
	return scan{table, node, ids}
}

func (s *search) ref(id plan.ColumnID) *plan.Expr { return s.Columns().Ref(id) }

func (s *search) refs(ids []plan.ColumnID) []*plan.Expr { return each(ids, s.ref) }

// named returns columns by name, since a transient table has only some of its model's.
func (s *search) named(rows scan, names []string) []*plan.Expr {
	return each(names, func(name string) *plan.Expr {
		return s.ref(rows.ids[catalog.ColumnPosition(rows.table.Columns, name)])
	})
}

// nulls says whether a comparison of keys takes one null to equal another.
type nulls bool

const nullsDiffer, nullsMatch nulls = false, true

// equal returns the conditions under which two keys are equal.
func (s *search) equal(x, y []*plan.Expr, n nulls) (conditions []*plan.Expr) {
	for i := range x {
		e, err := s.Equal(x[i], y[i])
		if err != nil {
			s.err = cmp.Or(s.err, err)
			continue
		}
		if n == nullsMatch {
			e = plan.Predicate(plan.NotDistinct, e.Args...)
		}
		conditions = append(conditions, e)
	}
	return conditions
}

// has returns the condition that some row of a table has a key in the columns at some positions.
func (s *search) has(table *catalog.Table, positions []int, key []*plan.Expr, n nulls) *plan.Expr {
	other := s.scan(table)
	return exists(filter(other.node, s.equal(s.refs(xslices.Pick(other.ids, positions)), key, n)...))
}

// firstRow runs the plan, and returns the text of the values in one of its rows, or nil if it has none.
func (s *search) firstRow(node plan.Node, values []*plan.Expr) ([]string, error) {
	if s.err != nil {
		return nil, s.err
	}
	if values == nil {
		values = []*plan.Expr{plan.Boolean(true)}
	}
	names := slices.Repeat([]string{"value"}, len(values))
	node, ids := s.Project(node, names, values)
	row, err := s.runner.FirstRow(s.Query(&plan.Limit{Input: node, Count: 1}, ids, names))
	var texts []string
	for i, value := range row {
		texts = append(texts, format.DetailText(values[i].Type, value))
	}
	return texts, err
}

func filter(input plan.Node, conditions ...*plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return input
	}
	return &plan.Filter{Input: input, Conditions: conditions}
}

func exists(rows plan.Node) *plan.Expr {
	subquery := &plan.Subquery{Kind: plan.ExistsSubquery, Root: rows}
	return &plan.Expr{Op: plan.SubqueryOp, Type: column.Bool.Type(), Subquery: subquery}
}

func not(e *plan.Expr) *plan.Expr { return plan.Predicate(plan.Not, e) }

func isNull(e *plan.Expr) *plan.Expr { return plan.Predicate(plan.IsNull, e) }

func isSet(e *plan.Expr) *plan.Expr { return not(isNull(e)) }

func each[T any](items []T, f func(T) *plan.Expr) []*plan.Expr {
	exprs := make([]*plan.Expr, len(items))
	for i, item := range items {
		exprs[i] = f(item)
	}
	return exprs
}
