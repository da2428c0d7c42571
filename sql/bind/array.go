package bind

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func integerConstant(n int) *plan.Expr {
	return plan.Constant(column.Int4.Type(), column.WordValue(int64(n)))
}

func emptyArray(element column.Type) *plan.Expr {
	return plan.Constant(column.ArrayOf(element.Bare()), column.TextValue(""))
}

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
	return fold(array)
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
	call := plan.AggregateCall{Column: s.columns.Add("array", f.Result), Func: f, Args: slices.Clone(rel.ids)}
	if len(rel.order) > 0 {
		order := function.Ordering{Passed: 1}
		for _, key := range rel.order {
			if !slices.Contains(call.Args, key.Column) {
				call.Args = append(call.Args, key.Column)
			}
			order.Keys = append(order.Keys, column.SortKey{Column: slices.Index(call.Args, key.Column), Direction: key.Direction})
		}
		call.Func = f.OrderedBy(order)
	}
	sub.Kind, sub.Column = plan.ScalarSubquery, call.Column
	sub.Root = &plan.Aggregate{Input: rel.node, Calls: []plan.AggregateCall{call}}
	return &plan.Expr{Op: plan.Coalesce, Type: f.Result, Args: []*plan.Expr{subqueryExpr(sub, f.Result), emptyArray(element)}}, nil
}

// quantified binds op ANY or op ALL of an array that differs from row to row.
func (s *scope) quantified(op string, all bool, left, array term, at int32) (*plan.Expr, error) {
	f, err := function.ResolveScalar(op, []column.Type{left.Type, array.Type.Element()})
	switch {
	case err != nil:
		return nil, s.locate(at, err)
	case f.Result != boolType:
		return nil, s.errorAt(at, sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	case f.Args[1].Array:
		return nil, s.unsupported(at, "a multidimensional array")
	}
	f = function.Quantified(f, all)
	args, err := s.passAll([]term{left, array}, f.Args)
	return plan.Apply(f, args...), err
}

// indirection binds subscripts and the selection of fields.
func (s *scope) indirection(n *pg.A_Indirection) (*plan.Expr, error) {
	t, err := s.expr(n.Arg)
	for steps := n.Indirection; err == nil && len(steps) > 0; steps = steps[1:] {
		if err = s.enter(); err != nil {
			break
		}
		defer s.leave()
		switch indices := steps[0].GetAIndices(); {
		case indices == nil:
			t.Expr, err = s.selectField(t, steps[0])
		case t.Type == column.JSONB.Type():
			t.Expr, err = s.jsonSubscript(t, indices)
		case t.Type == column.Name.Type() && !indices.IsSlice:
			t.Expr, err = s.letterOf(t, indices)
		case !t.Type.AsArray().Array:
			err = s.errorAt(t.at, sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t.Type.Bare())
		case len(steps) > 1 && steps[1].GetAIndices() != nil:
			err = s.unsupported(t.at, "a multidimensional array")
		default:
			t.Expr, err = s.arraySubscript(t, indices)
		}
	}
	return t.Expr, err
}

func (s *scope) arraySubscript(array term, n *pg.A_Indices) (*plan.Expr, error) {
	last, err := s.subscript(n.Uidx, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	if !n.IsSlice {
		return s.operator("array_element", array.at, array, last)
	}
	if !array.Type.Array {
		return nil, s.unsupported(array.at, "a slice of type %s", array.Type)
	}
	first, err := s.subscript(n.Lidx, 1)
	if err != nil {
		return nil, err
	}
	return s.operator("array_slice", array.at, array, first, last)
}

func (s *scope) subscript(node *pg.Node, absent int) (term, error) {
	if node == nil {
		return term{Expr: integerConstant(absent)}, nil
	}
	t, err := s.expr(node)
	if err != nil {
		return t, err
	}
	if !canCoerce(t.Type, column.Int4.Type(), function.Assignment) {
		return t, s.errorAt(t.at, sqlerr.DatatypeMismatch, "array subscript must have type integer")
	}
	e, err := s.coerce(t, column.Int4.Type(), function.Assignment)
	return term{Expr: e, at: t.at}, err
}

// jsonSubscript is a step of a path, so that '0' finds an element and 0 a key.
func (s *scope) jsonSubscript(value term, n *pg.A_Indices) (*plan.Expr, error) {
	if n.IsSlice {
		return nil, s.errorAt(value.at, sqlerr.DatatypeMismatch, "jsonb subscript does not support slices")
	}
	step, err := s.typedExpr(n.Uidx)
	if err != nil {
		return nil, err
	}
	if !canCoerce(step.Type, textType, function.Implicit) && !function.Passes(step.Type, column.Int4.Type()) {
		return nil, s.errorAt(step.at, sqlerr.DatatypeMismatch, "subscript type %s is not supported", step.Type.Bare()).
			WithHint("jsonb subscript must be coercible to either integer or text.")
	}
	if step.Expr, err = s.coerce(step, textType, function.Assignment); err != nil {
		return nil, err
	}
	return s.operator("jsonb_extract_path", value.at, value, step)
}
