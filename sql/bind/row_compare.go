package bind

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// comparisonScope binds comparisons of rows, and those with lists or arrays.
type comparisonScope struct{ *scope }

func (s *scope) comparisons() comparisonScope { return comparisonScope{s} }

// row is the operands of a row constructor, or a single one.
type row []*operand

func (s comparisonScope) row(node *pg.Node) (row, error) {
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
			return nil, s.errorAt(constructor.Location, sqlerr.TooManyColumns,
				"ROW expressions can have at most %d entries", maxResultColumns)
		}
	}
	return r, nil
}

// rowBeside binds the other side of a comparison with left. It is taken apart only if both are row constructors.
func (s comparisonScope) rowBeside(left, node *pg.Node) (row, error) {
	if left.GetRowExpr() != nil && node.GetRowExpr() != nil {
		return s.row(node)
	}
	o, err := s.operand(node)
	o.facesRow = left.GetRowExpr() != nil
	return row{o}, err
}

// matching returns left as one record if that is what it is compared with.
func (s comparisonScope) matching(left, right row) (row, error) {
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

func (s comparisonScope) checkRows(left, right row, at int32) error {
	if len(left) != len(right) {
		return s.errorAt(at, sqlerr.SyntaxError, "unequal number of entries in row expressions")
	}
	return nil
}

// compareRows writes a comparison of rows as comparisons of their fields.
func (s comparisonScope) compareRows(op string, left, right row, at int32) (*plan.Expr, error) {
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
		return nil, s.errorAt(at, sqlerr.FeatureNotSupported,
			"could not determine interpretation of row comparison operator %s", op)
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
func (s comparisonScope) orderRows(op string, left, right row, at int32) (*plan.Expr, error) {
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
