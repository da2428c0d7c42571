package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

func (s *scope) setOperation(n *pg.SelectStmt) (relation, error) {
	name := sqlWords(n.Op.String(), "SETOP_")
	if n.All && n.Op != pg.SetOperation_SETOP_UNION {
		return relation{}, sqlerr.Unsupported("%s ALL", name)
	}
	left, err := s.openSubselect(n.Larg)
	if err != nil {
		return relation{}, err
	}
	right, err := s.openSubselect(n.Rarg)
	if err != nil {
		return relation{}, err
	}
	types, err := s.setTypes(name, s.resultTerms(left), s.resultTerms(right))
	if err != nil {
		return relation{}, err
	}
	// A Union's column may drop its sources' modifiers. The other operations give
	// the left side's own columns.
	exact := n.Op != pg.SetOperation_SETOP_UNION
	convert := func(i int, t term) (*plan.Expr, error) {
		if exact {
			return s.coerce(t, types[i], function.Implicit)
		}
		return s.branch(t, types[i])
	}
	if left, err = s.convertResult(left, convert); err != nil {
		return relation{}, err
	}
	if right, err = s.convertResult(right, convert); err != nil {
		return relation{}, err
	}
	switch n.Op {
	case pg.SetOperation_SETOP_INTERSECT:
		return s.matchRows(plan.SemiJoin, left, right)
	case pg.SetOperation_SETOP_EXCEPT:
		return s.matchRows(plan.AntiJoin, left, right)
	}
	return s.union(left, right, types, n.All), s.spend(len(types))
}

func (s *scope) setTypes(operation string, left, right []term) ([]column.Type, error) {
	if len(left) != len(right) {
		return nil, s.errorAt(firstLocation(right), sqlerr.SyntaxError, "each %s query must have the same number of columns", operation)
	}
	types := make([]column.Type, len(left))
	for i := range types {
		var err error
		if types[i], err = s.commonType(operation, []term{left[i], right[i]}); err != nil {
			return nil, err
		}
	}
	return types, nil
}

// union keeps a chain of unions flat, by taking over the branches of a side that is one.
func (s *scope) union(left, right relation, types []column.Type, all bool) relation {
	union := &plan.Union{}
	for _, side := range []relation{left, right} {
		node := side.node
		if a, ok := node.(*plan.Aggregate); ok && !all && len(a.Calls) == 0 && slices.Equal(a.Keys, side.ids) {
			node = a.Input
		}
		inner, ok := node.(*plan.Union)
		switch {
		case !ok || !slices.Equal(inner.Columns, side.ids):
			union.Branches, union.Sources = append(union.Branches, side.node), append(union.Sources, side.ids)
		case union.Branches == nil:
			union.Branches, union.Sources = inner.Branches, inner.Sources
		default:
			union.Branches, union.Sources = append(union.Branches, inner.Branches...), append(union.Sources, inner.Sources...)
		}
	}
	for i, t := range types {
		union.Columns = append(union.Columns, s.columns.Add(left.names[i], t))
	}
	rel := relation{node: union, ids: slices.Clone(union.Columns), names: left.names}
	if !all {
		rel.node = distinctRows(union, rel.ids)
	}
	return rel
}

// matchRows returns the distinct rows of left that are, or are not, in right.
func (s *scope) matchRows(kind plan.JoinKind, left, right relation) (relation, error) {
	join := &plan.Join{Kind: kind, Left: distinctRows(left.node, left.ids), Right: right.node}
	for i := range left.ids {
		same, err := s.notDistinct(s.refTerm(left.ids[i]), s.refTerm(right.ids[i]), noLocation)
		if err != nil {
			return relation{}, err
		}
		join.Conditions = append(join.Conditions, same)
	}
	return relation{node: join, ids: left.ids, names: left.names}, nil
}
