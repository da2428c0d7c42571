package mysql

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// branches lists the queries that a chain of UNION joins. The first so many are made distinct.
func branches(n *sqlparser.Union) (list []sqlparser.TableStatement, distinct int) {
	afterDistinct := -1
	for {
		if n.Distinct && afterDistinct < 0 {
			afterDistinct = len(list)
		}
		list = append(list, n.Right)
		left, ok := n.Left.(*sqlparser.Union)
		if !ok || left.With != nil || left.Limit != nil || len(left.OrderBy) > 0 {
			break
		}
		n = left
	}
	list = append(list, n.Left)
	slices.Reverse(list)
	if afterDistinct < 0 {
		return list, 0
	}
	return list, len(list) - afterDistinct
}

func (s *scope) union(n *sqlparser.Union) query {
	refuseIf(n.Into != nil || n.Lock != sqlparser.NoLock, "UNION with INTO or a lock")
	list, distinct := branches(n)
	queries := each(list, s.query)
	types := slices.Clone(queries[0].fields)
	for i := range types {
		types[i].value = commonType(each(queries, func(q query) value { return q.column(i, len(types)).settled() })...)
	}
	types = query{fields: types}.outputs()
	parts := each(queries, func(q query) string { return q.convertedTo(types) })
	if distinct > 0 {
		unique, _ := s.distinct(s.reading(strings.Join(parts[:distinct], " UNION ALL "), types), nil)
		parts = append([]string{"(" + unique.sql() + ")"}, parts[distinct:]...)
	}
	q := s.reading(strings.Join(parts, " UNION ALL "), types)
	items := each(q.fields, func(f field) item { return item{f.name, sqlparser.NewColName(f.name)} })
	return s.ordered(q, s.seeing(names{fields: q.fields}).orderBy(n.OrderBy, items, q.fields), n.Limit)
}

func (q query) column(position, width int) value {
	if len(q.fields) != width {
		failWith(sqlerr.SyntaxError, "each UNION query must have the same number of columns")
	}
	return q.fields[position].value
}

func (q query) convertedTo(types []field) string {
	list := make([]string, len(types))
	for i, t := range types {
		list[i] = q.column(i, len(types)).settled().as(t.value).sql
		if t.class != foreignClass && !t.single {
			list[i] = cast(list[i], t.typeName())
		}
	}
	return "(" + q.selecting(list) + ")"
}
