package bind

import (
	"math"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/eval"
	"github.com/tutti-sql/tutti/sql/plan"
)

// term is a bound expression that may still be an untyped literal or parameter.
type term struct {
	*plan.Expr
	// at is where its text starts.
	at int32
	// param is the number of a parameter whose type is still to be inferred, or 0.
	param int32
}

func (b *binder) refTerm(id plan.ColumnID) term { return term{Expr: b.columns.Ref(id), at: noLocation} }

func (s *scope) expr(node *pg.Node) (term, error) {
	t, err := s.anyExpr(node)
	s.notes.note(s, node, t)
	return t, err
}

func (s *scope) anyExpr(node *pg.Node) (term, error) {
	if err := s.enter(); err != nil {
		return term{}, err
	}
	defer s.leave()
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return s.columnRef(n.ColumnRef)
	case *pg.Node_ParamRef:
		return s.parameter(n.ParamRef)
	}
	e, err := s.compound(node)
	return term{Expr: e, at: startOf(node)}, err
}

// compound binds any expression but a column or parameter.
func (s *scope) compound(node *pg.Node) (*plan.Expr, error) {
	switch n := node.GetNode().(type) {
	case *pg.Node_AConst:
		return s.literal(n.AConst)
	case *pg.Node_TypeCast:
		return s.typeCast(n.TypeCast)
	case *pg.Node_CollateClause:
		return s.collate(n.CollateClause)
	case *pg.Node_AExpr:
		return s.operatorExpr(n.AExpr)
	case *pg.Node_BoolExpr:
		return s.boolExpr(n.BoolExpr)
	case *pg.Node_NullTest:
		return s.nullTest(n.NullTest)
	case *pg.Node_BooleanTest:
		return s.booleanTest(n.BooleanTest)
	case *pg.Node_CaseExpr:
		return s.caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		return s.coalesce(n.CoalesceExpr)
	case *pg.Node_MinMaxExpr:
		return s.minMax(n.MinMaxExpr)
	case *pg.Node_FuncCall:
		return s.anyCall(n.FuncCall)
	case *pg.Node_GroupingFunc:
		return s.groupingFunc(n.GroupingFunc)
	case *pg.Node_SqlvalueFunction:
		return s.valueFunction(n.SqlvalueFunction)
	case *pg.Node_SubLink:
		return s.subLink(n.SubLink)
	case *pg.Node_AArrayExpr:
		return s.arrayValue(n.AArrayExpr, untyped)
	case *pg.Node_AIndirection:
		return s.indirection(n.AIndirection)
	case *pg.Node_JsonIsPredicate:
		return s.isJSON(n.JsonIsPredicate)
	case *pg.Node_RowExpr:
		return s.rowValue(n.RowExpr)
	case *pg.Node_MergeSupportFunc:
		return s.mergeAction(n.MergeSupportFunc)
	case *pg.Node_SetToDefault:
		return nil, s.errorAt(n.SetToDefault.Location, sqlerr.SyntaxError, "DEFAULT is not allowed in this context")
	}
	return nil, s.unsupported(startOf(node), "%s", constructName(node))
}

// startOf returns the location of an expression's first token, other than a bracket.
func startOf(node *pg.Node) int32 {
	var own int32
	var first *pg.Node
	switch n := node.GetNode().(type) {
	case *pg.Node_AConst:
		return n.AConst.Location
	case *pg.Node_ColumnRef:
		return n.ColumnRef.Location
	case *pg.Node_FuncCall:
		return n.FuncCall.Location
	case *pg.Node_AExpr:
		own, first = n.AExpr.Location, n.AExpr.Lexpr
	case *pg.Node_BoolExpr:
		own, first = n.BoolExpr.Location, n.BoolExpr.Args[0]
	case *pg.Node_NullTest:
		own, first = n.NullTest.Location, n.NullTest.Arg
	case *pg.Node_BooleanTest:
		own, first = n.BooleanTest.Location, n.BooleanTest.Arg
	case *pg.Node_SubLink:
		own, first = n.SubLink.Location, n.SubLink.Testexpr
	case *pg.Node_TypeCast:
		own, first = earliest(n.TypeCast.Location, n.TypeCast.TypeName.Location), n.TypeCast.Arg
	case *pg.Node_CollateClause:
		return startOf(n.CollateClause.Arg)
	case *pg.Node_AIndirection:
		return startOf(n.AIndirection.Arg)
	case nil:
		return noLocation
	default:
		return locationOf(node)
	}
	return earliest(own, startOf(first))
}

func earliest(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

// locationOf returns the location of a parse node of any kind.
func locationOf(node *pg.Node) int32 {
	message := node.ProtoReflect()
	inner := message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Message().Interface()
	if located, ok := inner.(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return noLocation
}

// typedExpr binds an expression in a place that gives an untyped one no other type than text.
func (s *scope) typedExpr(node *pg.Node) (term, error) {
	t, err := s.expr(node)
	if err != nil {
		return t, err
	}
	return s.settle(t)
}

func (s *scope) exprs(nodes []*pg.Node) ([]term, error) {
	terms := make([]term, len(nodes))
	for i, node := range nodes {
		var err error
		if terms[i], err = s.expr(node); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

// exprList is exprs for a list in which name.* stands for its columns.
func (s *scope) exprList(nodes []*pg.Node) ([]term, error) {
	terms := make([]term, 0, len(nodes))
	for _, node := range nodes {
		if !isStar(node) {
			t, err := s.expr(node)
			if err != nil {
				return nil, err
			}
			terms = append(terms, t)
			continue
		}
		targets, err := s.expand(node)
		if err != nil {
			return nil, err
		}
		for _, t := range targets {
			terms = append(terms, t.term)
		}
	}
	return terms, nil
}

// condition binds the boolean argument of a construct.
func (s *scope) condition(node *pg.Node, construct string) (*plan.Expr, error) {
	t, err := s.expr(node)
	if err != nil {
		return nil, err
	}
	return s.argument(t, boolType, construct)
}

// conditions is condition, split at its ANDs.
func (s *scope) conditions(node *pg.Node, construct string) ([]*plan.Expr, error) {
	e, err := s.condition(node, construct)
	if err != nil {
		return nil, err
	}
	return plan.Conjuncts(e), nil
}

func (b *binder) literal(n *pg.A_Const) (*plan.Expr, error) {
	switch v := n.Val.(type) {
	case nil:
		return plan.Constant(untyped, column.Null), nil
	case *pg.A_Const_Sval:
		return plan.Constant(untyped, column.TextValue(v.Sval.GetSval())), nil
	case *pg.A_Const_Boolval:
		return plan.Boolean(v.Boolval.GetBoolval()), nil
	case *pg.A_Const_Ival:
		return plan.Constant(column.Int4.Type(), column.WordValue(int64(v.Ival.GetIval()))), nil
	case *pg.A_Const_Fval:
		return b.number(v.Fval.GetFval(), n.Location)
	}
	return nil, b.unsupported(n.Location, "a bit string")
}

// number gives a numeric literal the first of integer, bigint and numeric that holds it.
func (b *binder) number(text string, at int32) (*plan.Expr, error) {
	if !strings.Contains(text, ".") {
		if v, err := format.ParseValue(column.Int8.Type(), text); err == nil {
			if math.MinInt32 <= v.Word && v.Word <= math.MaxInt32 {
				return plan.Constant(column.Int4.Type(), v), nil
			}
			return plan.Constant(column.Int8.Type(), v), nil
		}
	}
	return b.parseLiteral(text, column.Numeric.Type(), at)
}

func (b *binder) parseLiteral(text string, t column.Type, at int32) (*plan.Expr, error) {
	v, err := format.ParseValue(t.In(b.ctx.Style), text)
	if err != nil {
		return nil, b.locate(at, err)
	}
	return b.resolved(plan.Constant(t, v), at)
}

// parameter binds $n as its value, or as a null of its type if there are no values yet.
func (s *scope) parameter(n *pg.ParamRef) (term, error) {
	if s.function != nil {
		return s.function.parameter(n)
	}
	ctx, number := s.ctx, int(n.Number)
	known := len(ctx.ParamValues)
	if ctx.Describe {
		known = maxParameters
	}
	if number < 1 || number > known || s.definition != nil || s.block.clause == inDefault {
		return term{}, s.errorAt(n.Location, sqlerr.UndefinedParameter, "there is no parameter $%d", number)
	}
	if missing := number - len(ctx.ParamTypes); missing > 0 {
		ctx.ParamTypes = append(ctx.ParamTypes, make([]column.Type, missing)...)
	}
	t := term{Expr: plan.Constant(s.paramType(n.Number), column.Null), at: n.Location}
	if !ctx.Describe {
		t.Value = ctx.ParamValues[number-1]
	} else if t.Type == untyped {
		t.param = n.Number
	}
	var err error
	t.Expr, err = s.resolved(t.Expr, t.at)
	return t, err
}

func (b *binder) paramType(number int32) column.Type { return b.ctx.ParamTypes[number-1] }

// readsRows reports whether e has a column or a subquery in it.
func readsRows(e *plan.Expr) bool {
	return e.Contains(func(part *plan.Expr) bool { return part.Op == plan.Ref || part.Op == plan.SubqueryOp })
}

// isConstant reports whether e can be computed now.
func isConstant(e *plan.Expr) bool { return e.Op == plan.Const || !readsRows(e) && !e.Volatile() }

func allConstant(exprs []*plan.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *plan.Expr) bool { return !isConstant(e) })
}

// fold computes an expression that isConstant.
func fold(e *plan.Expr) (*plan.Expr, error) {
	if e.Op == plan.Const {
		return e, nil
	}
	v, err := eval.Constant(e)
	return plan.Constant(e.Type, v), err
}

func not(e *plan.Expr) *plan.Expr { return plan.Predicate(plan.Not, e) }

// negatedIf returns NOT e if negate is set, and else e.
func negatedIf(negate bool, e *plan.Expr) *plan.Expr {
	if negate {
		return not(e)
	}
	return e
}
