package bind

import (
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

var joinKinds = map[pg.JoinType]plan.JoinKind{
	pg.JoinType_JOIN_INNER: plan.InnerJoin,
	pg.JoinType_JOIN_LEFT:  plan.LeftJoin,
	pg.JoinType_JOIN_RIGHT: plan.RightJoin,
	pg.JoinType_JOIN_FULL:  plan.FullJoin,
}

func (s fromScope) join(n *pg.JoinExpr, lateral *scope) (source, error) {
	if err := s.enter(); err != nil {
		return source{}, err
	}
	defer s.leave()
	left, err := s.fromItem(n.Larg, lateral)
	if err != nil {
		return source{}, err
	}
	leftCount := len(left.ranges)
	joined, join, err := s.joinTo(left, joinKinds[n.Jointype], n.Rarg, lateral)
	if err != nil {
		return source{}, err
	}
	switch {
	case n.IsNatural || len(n.UsingClause) > 0:
		order := joined.order
		joined, err = s.joinUsing(n, join, joined.ranges[:leftCount], joined.ranges[leftCount:])
		joined.order = order
	case n.Quals != nil:
		s.block.clause = inJoin
		join.Conditions, err = s.seeing(joined.ranges).conditions(n.Quals, "JOIN/ON")
	}
	if err != nil || n.Alias == nil {
		return joined, err
	}
	whole := &rangeVar{fields: visibleFields(joined.ranges)}
	joined.ranges = []*rangeVar{whole}
	s.resolution.close(whole.fields, len(n.Alias.Colnames) > 0)
	return joined, s.declare(whole, "join expression", n.Alias)
}

// joinTo binds an item and joins it to left, so far without a condition. It takes
// over left's list of ranges.
func (s fromScope) joinTo(left source, kind plan.JoinKind, item *pg.Node, lateral *scope) (source, *plan.Join, error) {
	firstUse := len(s.block.uses)
	right, err := s.fromItem(item, lateral.seeing(left.ranges))
	if err != nil {
		return source{}, nil, err
	}
	if err := checkDistinctNames(left.ranges, right.ranges); err != nil {
		return source{}, nil, err
	}
	join := &plan.Join{Kind: kind, Left: left.node, Right: right.node}
	for _, u := range s.block.uses[firstUse:] {
		if join.Lateral = slices.Contains(left.ranges, u.via); !join.Lateral {
			continue
		}
		if kind == plan.RightJoin || kind == plan.FullJoin {
			return source{}, nil, s.errorAt(u.at, sqlerr.InvalidColumnReference,
				`invalid reference to FROM-clause entry for table "%s"`, u.via.name).
				WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
		}
		break
	}
	order := s.joinedOrder(join, left.order, right.order)
	if kind == plan.LeftJoin || kind == plan.FullJoin {
		s.markOptional(&join.Right, right.ranges)
	}
	if kind == plan.RightJoin || kind == plan.FullJoin {
		s.markOptional(&join.Left, left.ranges)
	}
	return source{node: join, ranges: append(left.ranges, right.ranges...), order: order}, join, nil
}

// checkDistinctNames lets two ranges share a name only if they are tables of different schemas.
func checkDistinctNames(left, right []*rangeVar) error {
	isTable := func(r *rangeVar) bool { return !r.aliased && r.relation.Name != "" }
	for _, r := range right {
		for _, l := range left {
			if r.name != "" && r.name == l.name && (!isTable(l) || !isTable(r) || l.relation == r.relation) {
				return sqlerr.New(sqlerr.DuplicateAlias, `table name "%s" specified more than once`, r.name)
			}
		}
	}
	return nil
}

func visibleFields(ranges []*rangeVar) []field {
	var fields []field
	for _, r := range visible(ranges) {
		fields = append(fields, r.fields...)
	}
	return fields
}

// joinUsing sets the conditions of a USING or NATURAL join. A new range has its
// columns: first the merged ones, then the others of each side.
func (s fromScope) joinUsing(n *pg.JoinExpr, join *plan.Join, leftRanges, rightRanges []*rangeVar) (source, error) {
	left, right := visibleFields(leftRanges), visibleFields(rightRanges)
	names := parse.Identifiers(n.UsingClause)
	if n.IsNatural {
		names = commonNames(left, right)
	}
	s.resolution.using(n, names, left, right)
	whole, merged := &rangeVar{}, s.projectOver(join)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return source{}, sqlerr.New(sqlerr.DuplicateColumn,
				`column name "%s" appears more than once in USING clause`, name)
		}
		f, err := s.mergeColumn(name, join, left, right, merged)
		if err != nil {
			return source{}, err
		}
		if f.owner == nil {
			f.owner = whole
		}
		whole.fields = append(whole.fields, f)
	}
	others := slices.DeleteFunc(append(left, right...), func(f field) bool { return slices.Contains(names, f.name) })
	whole.fields = append(whole.fields, others...)
	if len(whole.fields) > maxJoinColumns {
		return source{}, sqlerr.New(sqlerr.ProgramLimitExceeded, "joins can have at most %d columns", maxJoinColumns)
	}
	ranges := slices.Concat(leftRanges, rightRanges)
	if alias := n.JoinUsingAlias; alias != nil {
		named := &rangeVar{name: alias.Aliasname, aliased: true, fields: slices.Clone(whole.fields[:len(names)])}
		if err := checkDistinctNames(ranges, []*rangeVar{named}); err != nil {
			return source{}, err
		}
		ranges = append(ranges, named)
	}
	for _, r := range ranges {
		r.qualifiedOnly = true
	}
	return source{node: merged.node(), ranges: append(ranges, whole)}, s.spend(len(whole.fields))
}

func commonNames(left, right []field) []string {
	var names []string
	for _, f := range left {
		if _, count := findField(right, f.name); count > 0 {
			names = append(names, f.name)
		}
	}
	return names
}

// mergeColumn equates the two sides' columns of a name, and returns the one column that stands for both.
func (s fromScope) mergeColumn(name string, join *plan.Join, left, right []field, merged *projection) (field, error) {
	l, err := usingField(left, name, "left")
	if err != nil {
		return field{}, err
	}
	r, err := usingField(right, name, "right")
	if err != nil {
		return field{}, err
	}
	sides := []term{s.refTerm(l.id), s.refTerm(r.id)}
	equal, err := s.operator("=", noLocation, sides...)
	if err != nil {
		return field{}, err
	}
	join.Conditions = append(join.Conditions, equal)

	common, err := s.commonType("JOIN/USING", sides)
	if err != nil {
		return field{}, err
	}
	chosen := l
	if join.Kind == plan.RightJoin ||
		join.Kind == plan.InnerJoin && sides[0].Type != common && sides[1].Type == common {
		chosen = r
	}
	value, err := s.coerce(s.refTerm(chosen.id), common, function.Implicit)
	if join.Kind == plan.FullJoin {
		value, err = s.coalesceTerms("JOIN/USING", sides)
	}
	if err != nil {
		return field{}, err
	}
	if id := merged.column(name, value); id != chosen.id {
		return field{name: name, id: id}, nil
	}
	return chosen, nil
}

func usingField(fields []field, name, side string) (field, error) {
	f, count := findField(fields, name)
	switch count {
	case 0:
		return f, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`,
			name, side)
	case 1:
		return f, nil
	}
	return f, sqlerr.New(sqlerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`,
		name, side)
}

// markOptional notes that the ranges of one side of an outer join may have no row.
func (b *assembler) markOptional(side *plan.Node, ranges []*rangeVar) {
	present := sync.OnceValue(func() plan.ColumnID {
		id := b.columns.Add("present", boolType)
		*side = &plan.Project{Input: *side, Definitions: []plan.Definition{{Column: id, Expr: plan.Boolean(true)}}}
		return id
	})
	for _, r := range ranges {
		if r.present == nil {
			r.present = present
		}
	}
}
