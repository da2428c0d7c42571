package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// sortItem orders by a target.
type sortItem struct {
	target int
	column.Direction
}

func (q *selection) bindOrderBy(n *pg.SelectStmt) error {
	q.block.clause = inOrderBy
	for _, node := range n.SortClause {
		position, _, err := q.findTarget(node.GetSortBy().Node)
		if err != nil {
			return err
		}
		if err := q.checkOrder(q.targets[position].term); err != nil {
			return err
		}
		direction, err := q.Direction(node.GetSortBy())
		if err != nil {
			return err
		}
		if !q.sortsBy(position) {
			q.orderBy = append(q.orderBy, sortItem{position, direction})
		}
	}
	return nil
}

func (q *selection) sortsBy(position int) bool {
	return slices.ContainsFunc(q.orderBy, func(item sortItem) bool { return item.target == position })
}

// Direction reads the direction and the place of nulls from a sort key.
func (rs *Resolver) Direction(n *pg.SortBy) (column.Direction, error) {
	d := column.Direction{Descending: n.SortbyDir == pg.SortByDir_SORTBY_DESC}
	if n.SortbyDir == pg.SortByDir_SORTBY_USING {
		name, err := rs.builtinName(n.UseOp, n.Location)
		if err != nil {
			return d, err
		}
		d.Descending = name == ">"
		if name != "<" && name != ">" {
			return d, rs.errorAt(n.Location, sqlerr.WrongObjectType,
				"operator %s is not a valid ordering operator", name)
		}
	}
	d.NullsFirst = n.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST ||
		d.Descending && n.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST
	return d, nil
}

// sortKeys returns the keys for targets that have the columns ids, each column once.
func sortKeys(items []sortItem, ids []plan.ColumnID) []plan.SortKey {
	var keys []plan.SortKey
	var seen plan.ColumnSet
	for _, item := range items {
		if id := ids[item.target]; !seen.Has(id) {
			seen.Add(id)
			keys = append(keys, plan.SortKey{Column: id, Direction: item.Direction})
		}
	}
	return keys
}

func sortColumns(keys []plan.SortKey) []plan.ColumnID {
	ids := make([]plan.ColumnID, len(keys))
	for i, key := range keys {
		ids[i] = key.Column
	}
	return ids
}

func (q *selection) bindDistinct(n *pg.SelectStmt) error {
	switch {
	case len(n.DistinctClause) == 0:
		return nil
	case n.DistinctClause[0].GetNode() != nil:
		return q.bindDistinctOn(n.DistinctClause)
	}
	q.distinct = true
	for _, item := range q.orderBy {
		if item.target >= q.shown {
			return q.errorAt(q.targets[item.target].at, sqlerr.InvalidColumnReference,
				"for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		}
	}
	for i := range q.targets {
		var err error
		if q.targets[i].term, err = q.resolveUnknown(q.targets[i].term); err != nil {
			return err
		}
		if err := q.checkEquality(q.targets[i].term); err != nil {
			return err
		}
	}
	return nil
}

// bindDistinctOn requires that no other sort key comes before one of the items.
func (q *selection) bindDistinctOn(items []*pg.Node) error {
	q.block.clause = inDistinctOn
	locations := make([]int32, len(items))
	for i, item := range items {
		position, at, err := q.findTarget(item)
		if err == nil {
			err = q.checkEquality(q.targets[position].term)
		}
		if err != nil {
			return err
		}
		q.distinctOn, locations[i] = append(q.distinctOn, position), at
	}
	other := slices.IndexFunc(q.orderBy, func(item sortItem) bool {
		return !slices.Contains(q.distinctOn, item.target)
	})
	for i, position := range q.distinctOn {
		if other >= 0 && !slices.ContainsFunc(q.orderBy[:other], func(item sortItem) bool {
			return item.target == position
		}) {
			return q.errorAt(locations[i], sqlerr.InvalidColumnReference,
				"SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
	}
	return nil
}

// sortExpr binds a sort key that cannot name a result column.
func (s *scope) sortExpr(by *pg.SortBy) (*plan.Expr, column.Direction, error) {
	key, err := s.typedExpr(by.Node)
	if err != nil {
		return nil, column.Direction{}, err
	}
	if err := s.checkOrder(key); err != nil {
		return nil, column.Direction{}, err
	}
	direction, err := s.Direction(by)
	return key.Expr, direction, err
}
