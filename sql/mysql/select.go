package mysql

import (
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// item is one column of a select list.
type item struct {
	name string
	expr sqlparser.Expr
}

// findItem finds the item that an unqualified name stands for.
func findItem(items []item, n *sqlparser.ColName) (found item, ok bool) {
	for _, it := range items {
		if n.Qualifier.IsEmpty() && strings.EqualFold(it.name, n.Name.String()) {
			if ok && !sqlparser.Equals.Expr(it.expr, found.expr) {
				failWith(sqlerr.AmbiguousColumn, "column reference %q is ambiguous", it.name)
			}
			found, ok = it, true
		}
	}
	return found, ok
}

// positionIn returns the index in a list that an integer literal stands for.
func positionIn(e sqlparser.Expr, count int, clause string) (int, bool) {
	n, ok := e.(*sqlparser.Literal)
	if !ok || n.Type != sqlparser.IntVal {
		return 0, false
	}
	position, err := strconv.Atoi(n.Val)
	if err != nil || position < 1 || position > count {
		failWith(sqlerr.InvalidColumnReference, "%s position %s is not in select list", clause, n.Val)
	}
	return position - 1, true
}

func (s *scope) selectItems(n *sqlparser.Select) (items []item) {
	for position, e := range n.SelectExprs.Exprs {
		switch e := e.(type) {
		case *sqlparser.AliasedExpr:
			items = append(items, item{s.heading(n, position, e), e.Expr})
		case *sqlparser.StarExpr:
			fields := s.qualified(e.TableName)
			if len(fields) == 0 {
				failWith(sqlerr.UndefinedTable, "%s names no table", sqlparser.String(e))
			}
			for _, f := range fields {
				name := sqlparser.NewColName(f.name)
				s.starred[name], items = f, append(items, item{f.name, name})
			}
			s.spend(len(fields) * maxNameBytes)
		default:
			refuseNode(e)
		}
	}
	return items
}

func (s *scope) heading(n *sqlparser.Select, position int, e *sqlparser.AliasedExpr) string {
	const maxHeadingBytes = 255
	if e.As.NotEmpty() {
		return e.As.String()
	}
	switch e := e.Expr.(type) {
	case *sqlparser.ColName:
		return e.Name.String()
	case *sqlparser.NullVal:
		return "NULL"
	case *sqlparser.Literal:
		switch e.Type {
		case sqlparser.StrVal:
			return format.Clip(strings.TrimLeft(e.Val, " "), maxHeadingBytes)
		case sqlparser.IntVal, sqlparser.DecimalVal:
			return e.Val
		}
	}
	return format.Clip(strings.ToValidUTF8(s.writtenItem(n, position), "?"), maxHeadingBytes)
}

func (s *scope) selection(n *sqlparser.Select) query {
	refuseIf(n.Into != nil, "SELECT INTO")
	refuseIf(n.SQLCalcFoundRows, "SQL_CALC_FOUND_ROWS")
	refuseIf(n.Lock != sqlparser.NoLock, "locking rows in the MySQL dialect")
	from, known := s.from(n.From, names{})
	s = s.seeing(known)
	s.windows = map[string]*sqlparser.WindowSpecification{}
	for _, list := range n.Windows {
		for _, w := range list.Windows {
			s.windows[w.Name.Lowered()] = w.WindowSpec
		}
	}
	items := s.selectItems(n)
	var where, having []string
	if n.Where != nil {
		where = append(where, s.expr(n.Where.Expr).condition())
	}
	if n.GroupBy != nil && len(n.GroupBy.Exprs) > 0 || hasAggregate(n.SelectExprs) || hasAggregate(n.Having) ||
		hasAggregate(n.OrderBy) {
		s.groups = s.groupBy(n.GroupBy, items)
	}
	if n.Having != nil {
		having = append(having, s.naming(items, true).expr(n.Having.Expr).condition())
	}
	q := query{fields: each(items, func(it item) field { return field{it.name, s.expr(it.expr).plain()} })}
	order := s.orderBy(n.OrderBy, items, q.fields)
	grouping := ""
	if s.groups == nil {
		where, having = append(where, having...), nil
	} else {
		grouping, q.materialized = s.groups.sql(), true
		if s.groups.rollup {
			having = append(having, "count(*) > 0")
			if len(order) == 0 {
				order = s.groups.rollupOrder()
			}
		}
	}
	q.rest = clause("FROM", from...) + clause("WHERE", strings.Join(where, " AND ")) + grouping + clause("HAVING",
		strings.Join(having, " AND "))
	if n.Distinct {
		q, order = s.distinct(q, order)
	}
	return s.ordered(q, order, n.Limit)
}

// sorting is one key of ORDER BY.
type sorting struct {
	value
	direction sqlparser.OrderDirection
}

// sortKey puts NULL before every value.
func sortKey(v value, direction sqlparser.OrderDirection) string {
	if direction == sqlparser.DescOrder {
		return v.orderKey() + " DESC NULLS LAST"
	}
	return v.orderKey() + " NULLS FIRST"
}

func (s *scope) orderBy(list sqlparser.OrderBy, items []item, fields []field) []sorting {
	return each(list, func(o *sqlparser.Order) sorting {
		position, ok := positionIn(o.Expr, len(items), "ORDER BY")
		if name, isName := o.Expr.(*sqlparser.ColName); isName {
			_, ok = findItem(items, name)
			position = slices.IndexFunc(items, func(it item) bool {
				return strings.EqualFold(it.name, name.Name.String())
			})
		}
		if ok {
			return sorting{fields[position].value, o.Direction}
		}
		return sorting{s.naming(items, false).expr(o.Expr), o.Direction}
	})
}

func (s *scope) ordered(q query, order []sorting, limit *sqlparser.Limit) query {
	q.rest += clause("ORDER BY", each(order, func(o sorting) string { return sortKey(o.value, o.direction) })...)
	if limit == nil {
		return q
	}
	count := func(e sqlparser.Expr) string {
		v := s.child().expr(e)
		refuseIf(v.literal == nil || v.class != integerClass, "LIMIT other than an integer literal")
		if v.wide {
			return "9223372036854775807" // the manual's way to write "all" is 2^64-1
		}
		return v.sql
	}
	q.rest, q.materialized = q.rest+" LIMIT "+count(limit.Rowcount), true
	if limit.Offset != nil {
		q.rest += " OFFSET " + count(limit.Offset)
	}
	return q
}

// distinct groups a query by the keys of its columns, and returns its order in terms of the groups.
func (s *scope) distinct(q query, order []sorting) (query, []sorting) {
	width := len(q.fields)
	q.materialized = true
	for _, o := range order {
		q.fields = append(slices.Clip(q.fields), field{value: o.value})
	}
	outer := s.wrap(q)
	var keys []string
	for i, f := range outer.fields {
		if i < width {
			keys = append(keys, f.key())
		}
		if i >= width {
			order[i-width].value = f.with(call("min", f.sql))
		} else if f.class == textClass {
			outer.fields[i].sql = call("min", f.sql)
		}
	}
	outer.fields, outer.rest = outer.fields[:width], outer.rest+clause("GROUP BY", keys...)
	return outer, order
}
