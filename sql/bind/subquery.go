package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (s *scope) subLink(n *pg.SubLink) (*plan.Expr, error) {
	sub := &plan.Subquery{}
	s.subqueryTrees[sub] = n
	rel, err := s.subquery(sub, n)
	if err != nil {
		return nil, err
	}
	switch n.SubLinkType {
	case pg.SubLinkType_ARRAY_SUBLINK:
		s.subqueryNames[n] = "array"
		return s.arraySubquery(sub, rel, n.Location)
	case pg.SubLinkType_EXISTS_SUBLINK:
		sub.Kind = plan.ExistsSubquery
		return subqueryExpr(sub, boolType), nil
	case pg.SubLinkType_EXPR_SUBLINK:
		if len(rel.ids) != 1 {
			return nil, s.errorAt(n.Location, sqlerr.SyntaxError, "subquery must return only one column")
		}
		sub.Kind, sub.Column = plan.ScalarSubquery, rel.ids[0]
		s.subqueryNames[n] = rel.names[0]
		return subqueryExpr(sub, s.columns.Type(sub.Column)), nil
	}
	op := "="
	if len(n.OperName) > 0 {
		if op, err = s.builtinName(n.OperName, n.Location); err != nil {
			return nil, err
		}
	}
	test, err := s.comparisons().compareWithResult(op, n.Testexpr, rel, n.Location)
	if err != nil {
		return nil, err
	}
	all := n.SubLinkType == pg.SubLinkType_ALL_SUBLINK
	sub.Kind, sub.Test = plan.AnySubquery, negatedIf(all, test)
	return negatedIf(all, subqueryExpr(sub, boolType)), nil
}

// subquery binds the query of an expression as sub's root, and logs what it reads of the block.
func (s *scope) subquery(sub *plan.Subquery, n *pg.SubLink) (relation, error) {
	if s.block.clause == inDefault {
		return relation{}, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"cannot use subquery in DEFAULT expression")
	}
	if err := s.countRelation(); err != nil {
		return relation{}, err
	}
	firstUse := len(s.block.uses)
	rel, err := s.subselect(n.Subselect.GetSelectStmt())
	sub.Root = rel.node
	s.block.noteSubquery(sub, span{firstUse, len(s.block.uses)})
	return rel, err
}

// compareWithResult compares a value or a row with a row of a subquery.
func (s comparisonScope) compareWithResult(op string, node *pg.Node, rel relation, at int32) (*plan.Expr, error) {
	left, err := s.row(node)
	switch {
	case err != nil:
		return nil, err
	case len(left) < len(rel.ids):
		return nil, s.errorAt(at, sqlerr.SyntaxError, "subquery has too many columns")
	case len(left) > len(rel.ids):
		return nil, s.errorAt(at, sqlerr.SyntaxError, "subquery has too few columns")
	}
	right := make(row, len(rel.ids))
	for i, id := range rel.ids {
		right[i] = &operand{term: s.refTerm(id)}
	}
	return s.compareRows(op, left, right, at)
}

// rowSubquery binds (a, b) op (SELECT x, y ...) as (SELECT (a, b) op (x, y) ...).
func (s comparisonScope) rowSubquery(op string, left *pg.Node, n *pg.SubLink, at int32) (*plan.Expr, error) {
	sub := &plan.Subquery{Kind: plan.ScalarSubquery}
	rel, err := s.subquery(sub, n)
	if err != nil {
		return nil, err
	}
	test, err := s.compareWithResult(op, left, rel, at)
	if err != nil {
		return nil, err
	}
	s.block.subqueryUses[sub] = span{s.block.subqueryUses[sub].from, len(s.block.uses)}
	compared := s.projectOver(rel.node)
	sub.Column = compared.column("?column?", test)
	sub.Root = compared.node()
	return subqueryExpr(sub, boolType), nil
}
