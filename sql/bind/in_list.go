package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// inList binds IN, whose op is "=", and NOT IN, whose op is "<>".
func (s comparisonScope) inList(op string, n *pg.A_Expr) (*plan.Expr, error) {
	left, err := s.row(n.Lexpr)
	if err != nil {
		return nil, err
	}
	var constants []term
	var others []row
	for _, node := range n.Rexpr.GetList().GetItems() {
		item, err := s.rowBeside(n.Lexpr, node)
		if err != nil {
			return nil, err
		}
		if len(left) == 1 && len(item) == 1 && isConstant(item[0].Expr) {
			constants = append(constants, item[0].term)
		} else {
			others = append(others, item)
		}
	}
	var tests []*plan.Expr
	if len(constants) > 0 {
		if constants, err = s.listAsOneType(left[0].term, constants); err != nil {
			return nil, err
		}
		if tests, err = s.compareEach(op, op == "<>", left[0], constants, n.Location); err != nil {
			return nil, err
		}
	}
	for _, item := range others {
		test, err := s.compareRows(op, left, item, n.Location)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return connect(op == "<>", tests), nil
}

// listAsOneType gives two or more items the type that they and left have in common.
// If there is none, each is left to find its own operator.
func (s comparisonScope) listAsOneType(left term, items []term) ([]term, error) {
	common, err := function.CommonType("IN", append([]column.Type{left.Type}, typesOf(items)...))
	if shared := err == nil && len(items) > 1; !shared {
		return items, nil
	}
	for i, item := range items {
		if items[i].Expr, err = s.branch(item, common.Bare()); err != nil {
			return nil, err
		}
		items[i].param = 0
	}
	return items, nil
}

// compareEach returns conditions of which all, or any, must hold for left op item to
// hold for all, or any, of the items. A list of constants becomes one In where it can.
func (s comparisonScope) compareEach(op string, all bool, left *operand, items []term, at int32) ([]*plan.Expr, error) {
	uniform := len(items) > 1 && !slices.ContainsFunc(items, func(t term) bool {
		return t.Type.Bare() != items[0].Type.Bare() || !isConstant(t.Expr)
	})
	if uniform && (op == "=" && !all || op == "<>" && all) {
		in, err := s.in(op, left, items, at)
		return []*plan.Expr{negatedIf(all, in)}, err
	}
	tests := make([]*plan.Expr, len(items))
	for i, item := range items {
		var err error
		if tests[i], err = s.compare(op, left, &operand{term: item}, at); err != nil {
			return nil, err
		}
	}
	return tests, nil
}

// in returns left IN (constants), which are of one kind.
func (s comparisonScope) in(op string, left *operand, constants []term, at int32) (*plan.Expr, error) {
	first, err := s.compare(op, left, &operand{term: constants[0]}, at)
	if err != nil {
		return nil, err
	}
	args := append(make([]*plan.Expr, 0, 1+len(constants)), first.Args[0])
	for _, constant := range constants {
		e, err := s.pass(constant, first.Func.Args[1])
		if err == nil {
			e, err = s.fold(e)
		}
		if err != nil {
			return nil, err
		}
		args = append(args, e)
	}
	return plan.Predicate(plan.In, args...), nil
}

// arrayComparison binds op ANY (array) and op ALL (array).
func (s comparisonScope) arrayComparison(op string, n *pg.A_Expr) (*plan.Expr, error) {
	left, err := s.operand(n.Lexpr)
	if err != nil {
		return nil, err
	}
	all := n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL
	var items []term
	var element column.Type
	if constructor := n.Rexpr.GetAArrayExpr(); constructor != nil {
		items, element, err = s.arrayElements(constructor, untyped)
		if err == nil && element.IsArray() {
			return s.stackComparison(op, all, left.term, items, n.Location)
		}
	} else if array, fault := s.arrayBeside(op, left.Type, n); fault != nil {
		return nil, fault
	} else if isConstant(array.Expr) {
		items, element, err = s.arrayItems(array)
	} else {
		return s.quantified(op, all, left.term, array, n.Location)
	}
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		// The operator must exist even so.
		_, err := s.compare(op, left, &operand{term: term{Expr: nullOf(element)}}, n.Location)
		return plan.Boolean(all), err
	}
	tests, err := s.compareEach(op, all, left, items, n.Location)
	return connect(all, tests), err
}

// stackComparison is arrayComparison for ARRAY[...] of arrays.
func (s comparisonScope) stackComparison(op string, all bool, left term, arrays []term, at int32) (*plan.Expr, error) {
	stack, err := s.operator("array", at, arrays...)
	if err != nil {
		return nil, err
	}
	return s.quantified(op, all, left, term{Expr: stack, at: at}, at)
}

// arrayBeside binds the array on the right of ANY or ALL.
func (s comparisonScope) arrayBeside(op string, left column.Type, n *pg.A_Expr) (term, error) {
	array, err := s.expr(n.Rexpr)
	if err == nil {
		array, err = s.asArray(array)
	}
	switch {
	case err != nil, array.Type.IsArray():
		return array, err
	case array.Type != untyped:
		return array, s.errorAt(n.Location, sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	f, err := function.ResolveScalar(op, []column.Type{left, untyped})
	if err != nil {
		return array, s.locate(n.Location, err)
	}
	array.Expr, err = s.coerce(array, column.ArrayOf(f.Args[1]), function.Implicit)
	return array, err
}

// arrayItems returns the elements of a constant array, and their type. A null array
// gives ANY and ALL the same result as one null element, so it is that.
func (s comparisonScope) arrayItems(array term) ([]term, column.Type, error) {
	constant, err := s.fold(array.Expr)
	element := array.Type.Element().Bare()
	if err != nil || constant.Value.Null {
		return []term{{Expr: nullOf(element), at: array.at}}, element, err
	}
	var elements column.Vector
	column.VectorOf(array.Type, constant.Value).Elements(0, &elements)
	items := make([]term, len(elements.Words))
	for i := range items {
		items[i] = term{Expr: plan.Constant(element, elements.Value(i)), at: array.at}
	}
	s.budget += budgetPerByte * len(items)
	return items, element, nil
}
