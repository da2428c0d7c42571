package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// setScope binds UNION, INTERSECT and EXCEPT, and the recursion that a UNION can make.
type setScope struct{ *scope }

func (s *scope) sets() setScope { return setScope{s} }

func (s setScope) setOperation(n *pg.SelectStmt) (relation, error) {
	name := parse.SQLWords(n.Op.String(), "SETOP_")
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
	if n.Op != pg.SetOperation_SETOP_UNION || !n.All {
		for _, t := range types {
			if err := s.checkEquality(term{Expr: nullOf(t), at: noLocation}); err != nil {
				return relation{}, err
			}
		}
	}
	// A Union's column may drop its sources' modifiers. INTERSECT and EXCEPT without ALL give
	// the left side's own columns.
	exact := n.Op != pg.SetOperation_SETOP_UNION && !n.All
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
	if n.All && n.Op != pg.SetOperation_SETOP_UNION {
		return s.matchCounts(n.Op, left, right, types)
	}
	switch n.Op {
	case pg.SetOperation_SETOP_INTERSECT:
		return s.matchRows(plan.SemiJoin, left, right)
	case pg.SetOperation_SETOP_EXCEPT:
		return s.matchRows(plan.AntiJoin, left, right)
	}
	if n.All && (isSorted(left) || isSorted(right)) {
		both := s.appendSorted(left, right, types)
		return both, s.spend(len(types) + len(both.order))
	}
	return s.union(left, right, types, n.All), s.spend(len(types))
}

func (s setScope) setTypes(operation string, left, right []term) ([]column.Type, error) {
	if len(left) != len(right) {
		return nil, s.errorAt(firstLocation(right), sqlerr.SyntaxError,
			"each %s query must have the same number of columns", operation)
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
func (b *assembler) union(left, right relation, types []column.Type, all bool) relation {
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
			union.Branches, union.Sources = append(union.Branches, inner.Branches...),
				append(union.Sources, inner.Sources...)
		}
	}
	for i, t := range types {
		union.Columns = append(union.Columns, b.columns.Add(left.names[i], t))
	}
	rel := relation{node: union, ids: slices.Clone(union.Columns), names: left.names}
	if !all {
		rel.node = distinctRows(union, rel.ids)
	}
	return rel
}

// matchRows returns the distinct rows of left that are, or are not, in right.
func (s setScope) matchRows(kind plan.JoinKind, left, right relation) (relation, error) {
	join := &plan.Join{Kind: kind, Left: distinctRows(left.node, left.ids), Right: right.node}
	for i := range left.ids {
		same, err := s.notDistinct(s.refTerm(left.ids[i]), s.refTerm(right.ids[i]), noLocation)
		if err != nil {
			return relation{}, err
		}
		join.Conditions = append(join.Conditions, same)
	}
	return relation{node: &plan.Fence{Input: join}, ids: left.ids, names: left.names}, nil
}

// matchCounts is INTERSECT ALL or EXCEPT ALL. It counts each distinct row on both
// sides, and repeats it as often as the lesser count or their difference.
func (s setScope) matchCounts(op pg.SetOperation, left, right relation, types []column.Type) (relation, error) {
	for i, side := range []*relation{&left, &right} {
		p := s.projectOver(side.node)
		side.ids = append(slices.Clip(side.ids), p.column("in_left", plan.Boolean(i == 0)),
			p.column("in_right", plan.Boolean(i == 1)))
		side.node, side.names = p.node(), append(slices.Clip(side.names), "in_left", "in_right")
	}
	width := len(types)
	both := s.union(left, right, append(types, boolType, boolType), true)
	count := function.CountRows()
	groups := &plan.Aggregate{Input: both.node, Keys: slices.Clone(both.ids[:width])}
	var counts []term
	for _, side := range both.ids[width:] {
		id := s.columns.Add("count", count.Result)
		groups.Calls, counts = append(groups.Calls, plan.AggregateCall{Column: id, Func: count, Filter: side}),
			append(counts, s.refTerm(id))
	}
	a, b := counts[0].Expr, counts[1].Expr
	times := &plan.Expr{Op: plan.Case, Type: a.Type, Args: []*plan.Expr{plan.Compare(function.Less, a, b), a, b}}
	if op == pg.SetOperation_SETOP_EXCEPT {
		var err error
		if times, err = s.operator("-", noLocation, counts...); err != nil {
			return relation{}, err
		}
	}
	series, err := function.ResolveGenerator("generate_series", typesOf(counts))
	copies := &plan.Generate{
		Func: series, Args: []*plan.Expr{plan.Constant(a.Type, column.WordValue(1)), times},
		Columns: []plan.ColumnID{s.columns.Add("copy", a.Type)},
	}
	repeated := &plan.Join{Left: groups, Right: copies, Lateral: true}
	return relation{
		node: &plan.Fence{Input: repeated}, ids: both.ids[:width:width], names: left.names[:width:width],
	}, err
}
