package bind

import (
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

// hoist makes sure that a volatile operand has one value wherever it is taken, and
// saves repeating a subquery. The operand becomes a column, which placeHoisted
// defines beneath the node that reads it.
func (s *scope) hoist(o *operand) error {
	c, possible := s.block.clause, s.canHoist()
	switch volatile := o.Volatile(); {
	case volatile && !possible:
		return s.unsupported(o.at, "a volatile operand of CASE or NULLIF in %s", c)
	case volatile, possible && s.block.conditional == 0 && o.HasSubquery():
		id := s.columns.Add("operand", o.Type)
		s.hoisted[id], s.operands[id] = o.Expr, o.Expr
		o.Expr, o.node = s.columns.Ref(id), nil
	}
	return nil
}

func (s *scope) canHoist() bool {
	c := s.block.clause
	return c.allowsAggregates() || c == inWhere || c == inGroupBy || c == inFilter || c == inUpdate ||
		c == inReturning || c == inMergeWhen
}

// placeHoisted returns input with the hoisted operands that e reads defined above it.
func (b *assembler) placeHoisted(input plan.Node, e *plan.Expr) plan.Node {
	if len(b.hoisted) == 0 {
		return input
	}
	if value := b.hoisted[e.Column]; value != nil {
		delete(b.hoisted, e.Column)
		return &plan.Project{
			Input: b.placeHoisted(input, value), Definitions: []plan.Definition{{Column: e.Column, Expr: value}},
		}
	}
	if e.Op == plan.SubqueryOp && e.Subquery.Test != nil {
		return b.placeHoisted(input, e.Subquery.Test)
	}
	for _, arg := range e.Args {
		input = b.placeHoisted(input, arg)
	}
	return input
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
		return nil, s.errorAt(at, sqlerr.DatatypeMismatch,
			"row comparison operator must yield type boolean, not type %s", e.Type.Bare())
	}
	return e, err
}
