package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// arrayValue binds ARRAY[...] as a value.
func (s *scope) arrayValue(n *pg.A_ArrayExpr, element column.Type) (*plan.Expr, error) {
	items, element, err := s.arrayElements(n, element)
	if err != nil || len(items) == 0 {
		return emptyArray(element), err
	}
	array, err := s.operator("array", n.Location, items...)
	if err != nil || slices.ContainsFunc(items, func(t term) bool { return t.Op != plan.Const }) {
		return array, err
	}
	return s.fold(array)
}

// arraySubquery binds ARRAY(query) as an array_agg of its rows, in its order.
func (s *scope) arraySubquery(sub *plan.Subquery, rel relation, at int32) (*plan.Expr, error) {
	if len(rel.ids) != 1 {
		return nil, s.errorAt(at, sqlerr.SyntaxError, "subquery must return only one column")
	}
	element := s.columns.Type(rel.ids[0])
	f, err := function.ResolveAggregate("array_agg", []column.Type{element})
	if err != nil {
		return nil, s.locate(at, err)
	}
	call := &aggregateCall{
		column: s.columns.Add("array", f.Result), function: f, args: []*plan.Expr{s.columns.Ref(rel.ids[0])},
		filter: plan.Boolean(true),
	}
	s.takeInOrder(call, rel.order)
	input, calls := s.aggregateCalls(rel.node, []*aggregateCall{call})
	sub.Kind, sub.Column, sub.Root = plan.ScalarSubquery, call.column, &plan.Aggregate{Input: input, Calls: calls}
	return &plan.Expr{
		Op: plan.Coalesce, Type: f.Result, Args: []*plan.Expr{subqueryExpr(sub, f.Result), emptyArray(element)},
	}, nil
}

// quantified binds op ANY or op ALL of an array that differs from row to row.
func (s comparisonScope) quantified(op string, all bool, left, array term, at int32) (*plan.Expr, error) {
	f, err := function.ResolveScalar(op, []column.Type{left.Type, array.Type.Element()})
	switch {
	case err != nil:
		return nil, s.locate(at, err)
	case f.Result != boolType:
		return nil, s.errorAt(at, sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	case f.Args[1].IsArray():
		return nil, s.errorAt(at, sqlerr.UndefinedObject, "could not find array type for data type %s", f.Args[1])
	}
	collation, err := s.collationOf([]term{left, array})
	if err == nil {
		f, err = collated(f, collation)
	}
	if err != nil {
		return nil, err
	}
	f = function.Quantified(f, all)
	args, err := s.passAll([]term{left, array}, f.Args)
	if err != nil {
		return nil, err
	}
	// The array's patterns are not looked into.
	matched := []*plan.Expr{args[0], nullOf(array.Type.Element())}
	err = s.guardRegexp(op, matched, collation)
	return plan.Apply(f, matched[0], args[1]), err
}

// asArray converts an int2vector or oidvector to its array, and leaves anything else.
func (b *typer) asArray(t term) (term, error) {
	if t.Type.AsArray() == t.Type {
		return t, nil
	}
	e, err := b.coerce(t, t.Type.AsArray(), function.Implicit)
	return term{Expr: e, at: t.at}, err
}

// arrayElements binds the elements of ARRAY[...] as a type, or as their common one if that is
// untyped. If they are arrays, so is the type that it returns.
func (s *scope) arrayElements(n *pg.A_ArrayExpr, element column.Type) ([]term, column.Type, error) {
	items, err := s.arrayItemTerms(n, element)
	if err != nil {
		return nil, element, err
	}
	if element != untyped && slices.ContainsFunc(items, func(t term) bool { return t.Type.IsArray() }) {
		element = column.ArrayOf(element)
	}
	if element == untyped {
		if len(items) == 0 {
			return nil, element, s.errorAt(n.Location, sqlerr.IndeterminateDatatype,
				"cannot determine type of empty array")
		}
		if element, err = s.commonType("ARRAY", items); err != nil {
			return nil, element, err
		}
	}
	bare := element.Bare()
	if isCollatable(bare) {
		if bare.Collation, err = s.collationOf(items); err != nil {
			return nil, element, err
		}
	}
	for i, item := range items {
		e, err := s.coerce(item, bare, function.Explicit)
		if err != nil {
			return nil, element, err
		}
		items[i] = term{Expr: e, at: item.at}
	}
	return items, element.Bare(), nil
}

// arrayItemTerms binds what is written in ARRAY[...]. The element type, if one is known, reaches into nested brackets.
func (s *scope) arrayItemTerms(n *pg.A_ArrayExpr, element column.Type) ([]term, error) {
	if element == untyped {
		return s.exprs(n.Elements)
	}
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.leave()
	items := make([]term, len(n.Elements))
	for i, node := range n.Elements {
		var err error
		if nested := node.GetAArrayExpr(); nested != nil {
			items[i].at = nested.Location
			items[i].Expr, err = s.arrayValue(nested, element)
		} else {
			items[i], err = s.expr(node)
		}
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}
