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
		case !t.Type.AsArray().IsArray():
			err = s.errorAt(t.at, sqlerr.DatatypeMismatch,
				"cannot subscript type %s because it does not support subscripting", t.Type.Bare())
		default:
			subscripts := leadingSubscripts(steps)
			t.Expr, err = s.arraySubscripts(t, subscripts)
			steps = steps[len(subscripts)-1:]
		}
	}
	return t.Expr, err
}

func leadingSubscripts(steps []*pg.Node) (subscripts []*pg.A_Indices) {
	for _, step := range steps {
		if step.GetAIndices() == nil {
			break
		}
		subscripts = append(subscripts, step.GetAIndices())
	}
	return subscripts
}

// arraySubscripts binds one subscript for each dimension. If any is a slice, all are, and [n] means [1:n].
func (s *scope) arraySubscripts(array term, subscripts []*pg.A_Indices) (*plan.Expr, error) {
	if err := column.CheckDimensions(len(subscripts)); err != nil {
		return nil, err
	}
	array, err := s.asArray(array)
	if err != nil {
		return nil, err
	}
	isSlice := slices.ContainsFunc(subscripts, (*pg.A_Indices).GetIsSlice)
	args := []term{array}
	for _, n := range subscripts {
		if isSlice {
			unwritten := 1
			if n.IsSlice {
				unwritten = math.MinInt32
			}
			first, err := s.subscript(n.Lidx, unwritten)
			if err != nil {
				return nil, err
			}
			args = append(args, first)
		}
		last, err := s.subscript(n.Uidx, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		args = append(args, last)
	}
	if isSlice {
		return s.operator("array_slice", array.at, args...)
	}
	return s.operator("array_element", array.at, args...)
}

func (s *scope) subscript(node *pg.Node, absent int) (term, error) {
	if node == nil {
		return term{Expr: integerConstant(absent)}, nil
	}
	t, err := s.expr(node)
	if err != nil {
		return t, err
	}
	if !CanCoerce(t.Type, integerType, function.Assignment) {
		return t, s.errorAt(t.at, sqlerr.DatatypeMismatch, "array subscript must have type integer")
	}
	e, err := s.coerce(t, integerType, function.Assignment)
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
	if !CanCoerce(step.Type, textType, function.Implicit) && !function.Passes(step.Type, integerType) {
		return nil, s.errorAt(step.at, sqlerr.DatatypeMismatch, "subscript type %s is not supported", step.Type.Bare()).
			WithHint("jsonb subscript must be coercible to either integer or text.")
	}
	if step.Expr, err = s.coerce(step, textType, function.Assignment); err != nil {
		return nil, err
	}
	return s.operator("jsonb_extract_path", value.at, value, step)
}

// letterOf binds name[subscript], which counts from 0.
func (s *scope) letterOf(name term, n *pg.A_Indices) (*plan.Expr, error) {
	at, err := s.subscript(n.Uidx, 0)
	if err == nil {
		at.Expr, err = s.operator("+", name.at, at, term{Expr: integerConstant(1)})
	}
	if err == nil {
		name.Expr, err = s.operator("substr", name.at, name, at, term{Expr: integerConstant(1)})
	}
	if err != nil {
		return nil, err
	}
	return s.coerce(name, column.Letter.Type(), function.Explicit)
}
