package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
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

func (b *assembler) refTerm(id plan.ColumnID) term {
	return term{Expr: b.columns.Ref(id), at: noLocation}
}

func (s *scope) expr(node *pg.Node) (term, error) {
	t, err := s.anyExpr(node)
	if s.types != nil && t.Expr != nil {
		s.types[node] = t.Type
	}
	return t, err
}

func (s *scope) anyExpr(node *pg.Node) (term, error) {
	if err := s.enter(); err != nil {
		return term{}, err
	}
	defer s.leave()
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		t, err := s.columnRef(n.ColumnRef)
		if err == nil {
			s.resolution.columnRef(s, node)
		}
		return t, err
	case *pg.Node_ParamRef:
		return s.parameter(n.ParamRef)
	}
	e, err := s.compound(node)
	return term{Expr: e, at: parse.StartOf(node)}, err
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
		return s.inliner().anyCall(n.FuncCall)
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
	return nil, s.unsupported(parse.StartOf(node), "%s", constructName(node))
}

// typedExpr binds an expression in a place that gives an untyped one no other type than text.
func (s *scope) typedExpr(node *pg.Node) (term, error) {
	t, err := s.expr(node)
	if err != nil {
		return t, err
	}
	return s.resolveUnknown(t)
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
		if !parse.IsStar(node) {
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

// readsRows reports whether e has a column or a subquery in it.
func readsRows(e *plan.Expr) bool {
	return e.Contains(func(part *plan.Expr) bool { return part.Op == plan.Ref || part.Op == plan.SubqueryOp })
}

// isConstant reports whether e can be computed now.
func isConstant(e *plan.Expr) bool { return e.Op == plan.Const || !readsRows(e) && !e.Volatile() }

func allConstant(exprs []*plan.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *plan.Expr) bool { return !isConstant(e) })
}

func typesOf(terms []term) []column.Type {
	types := make([]column.Type, len(terms))
	for i, t := range terms {
		types[i] = t.Type
	}
	return types
}

func firstLocation(terms []term) int32 {
	if len(terms) == 0 {
		return noLocation
	}
	return terms[0].at
}
