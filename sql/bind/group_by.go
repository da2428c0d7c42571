package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// PostgreSQL's limits on grouping.
const maxGroupingSets, maxCubeElements, maxGroupingArgs = 4096, 12, 31

var errTooManySets = sqlerr.New(sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)",
	maxGroupingSets)

// groupingSet lists targets, in ascending order.
type groupingSet []int

func (s groupingSet) with(other groupingSet) groupingSet {
	return xslices.SortedSet(slices.Concat(s, other))
}

// bindGroupBy spells GROUP BY out as grouping sets, of which plain grouping has one.
func (q *selection) bindGroupBy(n *pg.SelectStmt) (err error) {
	q.block.clause = inGroupBy
	q.grouped = q.grouped || len(n.GroupClause) > 0
	if q.block.groupingSets, err = q.crossSets(n.GroupClause); err == nil && n.GroupDistinct {
		slices.SortFunc(q.block.groupingSets, slices.Compare)
		q.block.groupingSets = slices.CompactFunc(q.block.groupingSets, slices.Equal)
	}
	return err
}

// crossSets returns every way to take one set of each item.
func (q *selection) crossSets(items []*pg.Node) ([]groupingSet, error) {
	sets := []groupingSet{nil}
	for _, item := range items {
		own, err := q.setsOf(item)
		if err != nil {
			return nil, err
		}
		if len(sets)*len(own) > maxGroupingSets {
			return nil, errTooManySets
		}
		var crossed []groupingSet
		for _, set := range sets {
			for _, other := range own {
				crossed = append(crossed, set.with(other))
			}
		}
		sets = crossed
	}
	return sets, nil
}

func (q *selection) setsOf(item *pg.Node) ([]groupingSet, error) {
	if row := item.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		return q.crossSets(row.Args)
	}
	n := item.GetGroupingSet()
	if n == nil {
		position, err := q.groupTarget(item)
		return []groupingSet{{position}}, err
	}
	var elements []groupingSet
	for _, element := range n.Content {
		sets, err := q.setsOf(element)
		if err != nil {
			return nil, err
		}
		elements = append(elements, sets...)
		if len(elements) > maxGroupingSets {
			return nil, errTooManySets
		}
	}
	sets := []groupingSet{nil}
	switch n.Kind {
	case pg.GroupingSetKind_GROUPING_SET_SETS:
		return elements, nil
	case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
		for i, element := range elements {
			sets = append(sets, sets[i].with(element))
		}
	case pg.GroupingSetKind_GROUPING_SET_CUBE:
		if len(elements) > maxCubeElements {
			return nil, q.errorAt(n.Location, sqlerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements)
		}
		for _, element := range elements {
			for _, set := range sets {
				sets = append(sets, set.with(element))
			}
		}
	}
	return sets, nil
}

func (q *selection) groupTarget(item *pg.Node) (int, error) {
	position, _, err := q.findTarget(item)
	if err == nil {
		err = q.checkEquality(q.targets[position].term)
	}
	if err != nil {
		return 0, err
	}
	if at := q.targets[position].aggregatesAt; len(at) > 0 {
		return 0, q.errorAt(at[0], sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
	}
	if !slices.Contains(q.groupBy, position) {
		q.groupBy = append(q.groupBy, position)
	}
	return position, nil
}

// groupingCall is GROUPING(args...), which has a bit for each argument that a row's set lacks.
type groupingCall struct {
	column plan.ColumnID
	args   []term
	// keys are the arguments' columns, once the block is grouped.
	keys []plan.ColumnID
}

func (c *groupingCall) valueFor(set plan.ColumnSet) *plan.Expr {
	var bits int64
	for _, key := range c.keys {
		bits <<= 1
		if !set.Has(key) {
			bits++
		}
	}
	return plan.Constant(integerType, column.WordValue(bits))
}

// groupingFunc binds GROUPING. Like an aggregate, it belongs to the innermost block that it reads.
func (s *scope) groupingFunc(n *pg.GroupingFunc) (*plan.Expr, error) {
	if len(n.Args) > maxGroupingArgs {
		return nil, s.errorAt(n.Location, sqlerr.TooManyArguments, "GROUPING must have fewer than %d arguments",
			maxGroupingArgs+1)
	}
	marks := s.block.mark()
	args, err := s.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	owner, level := s.block.aggregateOwner(marks)
	if !owner.clause.allowsAggregates() {
		return nil, s.errorAt(n.Location, sqlerr.GroupingError, "grouping operations are not allowed in %s",
			owner.clause)
	}
	owner.noteAggregate(n.Location, marks[level])
	for _, c := range owner.groupings {
		if slices.EqualFunc(c.args, args, func(a, b term) bool { return s.same(a.Expr, b.Expr) }) {
			return s.columns.Ref(c.column), nil
		}
	}
	id := s.columns.Add("grouping", integerType)
	owner.groupings = append(owner.groupings, &groupingCall{column: id, args: args})
	return s.columns.Ref(id), s.spend(len(owner.groupings))
}
