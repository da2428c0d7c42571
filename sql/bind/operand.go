package bind

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// operand is an expression that is written once and that a plan may need in several
// places, such as the left side of BETWEEN.
type operand struct {
	term
	// node is nil for an operand that is only a column.
	node  *pg.Node
	taken bool
	// facesRow says that it is one value, on the other side of a row constructor.
	facesRow bool
}

func (s *scope) operand(node *pg.Node) (*operand, error) {
	t, err := s.expr(node)
	return &operand{term: t, node: node}, err
}

// take returns the operand for one more place. A subquery is bound again, because
// plans are trees, and so is a parameter that may have gained a type. Anything else is
// shared, but charged for in full, as every walk of the plan will visit it again.
func (s *scope) take(o *operand) (term, error) {
	if !o.taken {
		o.taken = true
		return o.term, nil
	}
	size, subquery := 0, false
	o.Contains(func(part *plan.Expr) bool {
		size++
		subquery = part.Op == plan.SubqueryOp
		return subquery
	})
	if o.node != nil && (subquery || o.param > 0) {
		return s.expr(o.node)
	}
	return o.term, s.spend(size)
}

func hasSubquery(e *plan.Expr) bool {
	return e.Contains(func(part *plan.Expr) bool { return part.Op == plan.SubqueryOp })
}

// hoist makes sure that a volatile operand has one value wherever it is taken, and
// saves repeating a subquery. The operand becomes a column, which placeHoisted
// defines beneath the node that reads it.
func (s *scope) hoist(o *operand) error {
	c, possible := s.block.clause, s.canHoist()
	switch volatile := o.Volatile(); {
	case volatile && !possible:
		return s.unsupported(o.at, "a volatile operand of CASE or NULLIF in %s", c)
	case volatile, possible && s.block.conditional == 0 && hasSubquery(o.Expr):
		id := s.columns.Add("operand", o.Type)
		s.hoisted[id], s.operands[id] = o.Expr, o.Expr
		o.Expr, o.node = s.columns.Ref(id), nil
	}
	return nil
}

func (s *scope) canHoist() bool {
	c := s.block.clause
	return c.allowsAggregates() || c == inWhere || c == inGroupBy || c == inFilter || c == inUpdate || c == inReturning || c == inMergeWhen
}

// placeHoisted returns input with the hoisted operands that e reads defined above it.
func (b *binder) placeHoisted(input plan.Node, e *plan.Expr) plan.Node {
	if len(b.hoisted) == 0 {
		return input
	}
	if value := b.hoisted[e.Column]; value != nil {
		delete(b.hoisted, e.Column)
		return &plan.Project{Input: b.placeHoisted(input, value), Definitions: []plan.Definition{{Column: e.Column, Expr: value}}}
	}
	if e.Op == plan.SubqueryOp && e.Subquery.Test != nil {
		return b.placeHoisted(input, e.Subquery.Test)
	}
	for _, arg := range e.Args {
		input = b.placeHoisted(input, arg)
	}
	return input
}

// row is the operands of a row constructor, or a single one.
type row []*operand

func (s *scope) row(node *pg.Node) (row, error) {
	constructor := node.GetRowExpr()
	if constructor == nil {
		o, err := s.operand(node)
		return row{o}, err
	}
	var r row
	for _, item := range constructor.Args {
		terms, err := s.exprList([]*pg.Node{item})
		if err != nil {
			return nil, err
		}
		for _, t := range terms {
			r = append(r, &operand{term: t, node: item})
		}
		if len(r) > maxResultColumns {
			return nil, s.errorAt(constructor.Location, sqlerr.TooManyColumns, "ROW expressions can have at most %d entries", maxResultColumns)
		}
	}
	return r, nil
}

// rowBeside binds the other side of a comparison with left. It is taken apart only if both are row constructors.
func (s *scope) rowBeside(left, node *pg.Node) (row, error) {
	if left.GetRowExpr() != nil && node.GetRowExpr() != nil {
		return s.row(node)
	}
	o, err := s.operand(node)
	o.facesRow = left.GetRowExpr() != nil
	return row{o}, err
}

// matching returns left as one record if that is what it is compared with.
func (s *scope) matching(left, right row) (row, error) {
	if len(right) != 1 || !right[0].facesRow {
		return left, nil
	}
	fields := make([]target, len(left))
	for i, o := range left {
		t, err := s.take(o)
		if err != nil {
			return nil, err
		}
		fields[i] = target{term: t, name: "f" + strconv.Itoa(i+1)}
	}
	e, err := s.record(fields)
	return row{{term: term{Expr: e, at: right[0].at}}}, err
}

// compare applies an operator that must give a boolean.
func (s *scope) compare(op string, left, right *operand, at int32) (*plan.Expr, error) {
	l, err := s.take(left)
	if err != nil {
		return nil, err
	}
	r, err := s.take(right)
	if err != nil {
		return nil, err
	}
	e, err := s.operator(op, at, l, r)
	if err == nil && e.Type != boolType {
		return nil, s.errorAt(at, sqlerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", e.Type.Bare())
	}
	return e, err
}

func (s *scope) checkRows(left, right row, at int32) error {
	if len(left) != len(right) {
		return s.errorAt(at, sqlerr.SyntaxError, "unequal number of entries in row expressions")
	}
	return nil
}

// compareRows writes a comparison of rows as comparisons of their fields.
func (s *scope) compareRows(op string, left, right row, at int32) (*plan.Expr, error) {
	left, err := s.matching(left, right)
	if err != nil {
		return nil, err
	}
	switch err := s.checkRows(left, right, at); {
	case err != nil:
		return nil, err
	case len(left) == 0:
		return nil, s.errorAt(at, sqlerr.FeatureNotSupported, "cannot compare rows of zero length")
	case len(left) == 1:
		return s.compare(op, left[0], right[0], at)
	case op == "<" || op == "<=" || op == ">" || op == ">=":
		return s.orderRows(op, left, right, at)
	case op != "=" && op != "<>":
		return nil, s.errorAt(at, sqlerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", op)
	}
	fields := make([]*plan.Expr, len(left))
	for i := range fields {
		var err error
		if fields[i], err = s.compare(op, left[i], right[i], at); err != nil {
			return nil, err
		}
	}
	return connect(op == "=", fields), nil
}

// orderRows writes (a, b) <= (x, y) as a < x OR a = x AND b <= y.
func (s *scope) orderRows(op string, left, right row, at int32) (*plan.Expr, error) {
	decided, err := s.compare(op[:1], left[0], right[0], at)
	if err != nil {
		return nil, err
	}
	tied, err := s.compare("=", left[0], right[0], at)
	if err != nil {
		return nil, err
	}
	rest, err := s.compareRows(op, left[1:], right[1:], at)
	if err != nil {
		return nil, err
	}
	return plan.OrOf(decided, plan.AndOf(tied, rest)), nil
}

// connect returns the condition that all of the conditions hold, or else that any does.
func connect(all bool, conditions []*plan.Expr) *plan.Expr {
	if all {
		return plan.AndOf(conditions...)
	}
	return plan.OrOf(conditions...)
}
