package mysql

import (
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// query is a translated SELECT, whose list can still be converted to other types.
type query struct {
	with   string
	fields []field
	// rest is all that follows the select list. It never refers to the list.
	rest string
	// materialized says that MySQL would store the rows before reading them, and so round quotients.
	materialized bool
}

func (q query) values() []value { return each(q.fields, func(f field) value { return f.value }) }

func outputName(position int) string { return "c" + strconv.Itoa(position+1) }

// selecting writes the query with a list in place of its own.
func (q query) selecting(list []string) string {
	named := make([]string, len(list))
	for i, sql := range list {
		named[i] = sql + " AS " + outputName(i)
	}
	return q.with + "SELECT " + strings.Join(named, ", ") + q.rest
}

func (q query) sql() string { return q.selecting(each(q.values(), sqlOf)) }

// named writes the query as a result, with its own names for the columns.
func (q query) named() string {
	return q.with + "SELECT " + commaList(q.fields, func(f field) string {
		if f.name == "" {
			return f.settled().sql
		}
		return f.settled().sql + " AS " + quoteName(clip(f.name, maxNameBytes))
	}) + q.rest
}

// outputs returns the fields as the query's reader sees them, without a qualifier.
func (q query) outputs() []field {
	fields := slices.Clone(q.fields)
	for i, f := range fields {
		if f.class == nullClass {
			f.value = textOf("")
		}
		fields[i].value = f.with(outputName(i))
	}
	return fields
}

// asTable prepares the query to be read, under other names for its columns if there are any.
func (q query) asTable(columns sqlparser.Columns) query {
	if len(columns) > 0 && len(columns) != len(q.fields) {
		failWith(sqlerr.InvalidColumnReference, "%d column names were given for %d columns", len(columns), len(q.fields))
	}
	q.fields = slices.Clone(q.fields)
	for i := range q.fields {
		if q.materialized {
			q.fields[i].value = q.fields[i].settled()
		}
		if len(columns) > 0 {
			q.fields[i].name = columns[i].String()
		}
	}
	return q
}

// wrap returns a query that reads q.
func (s *scope) wrap(q query) query {
	q = q.asTable(nil)
	return s.reading(q.sql(), q.outputs())
}

func (s *scope) reading(sql string, outputs []field) query {
	alias := s.alias("rows")
	s.spend(len(sql))
	return query{
		fields: each(outputs, func(f field) field { return field{f.name, f.with(alias + "." + f.sql)} }),
		rest:   " FROM (" + sql + ") AS " + alias, materialized: true,
	}
}

func (s *scope) query(n sqlparser.TableStatement) (q query) {
	defer s.enter()()
	s = s.child()
	with := s.with(n.GetWith())
	switch n := n.(type) {
	case *sqlparser.Select:
		q = s.selection(n)
	case *sqlparser.Union:
		q = s.union(n)
	default:
		refuseNode(n)
	}
	q.with = with
	return q
}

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
	if slices.Reverse(list); afterDistinct < 0 {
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

// cte is a query of WITH.
type cte struct {
	name   string
	fields []field
	read   bool
}

func (s *scope) findCTE(table sqlparser.TableName) *cte {
	for ; s != nil && table.Qualifier.IsEmpty(); s = s.parent {
		if found := s.ctes[table.Name.String()]; found != nil {
			found.read = true
			return found
		}
	}
	return nil
}

// with makes the queries of WITH known in s, and returns the clause.
func (s *scope) with(n *sqlparser.With) string {
	if n == nil {
		return ""
	}
	s.ctes = map[string]*cte{}
	definitions := commaList(n.CTEs, func(written *sqlparser.CommonTableExpr) string {
		defined := &cte{name: s.alias(written.ID.String())}
		sql, recursive := "", false
		if union, ok := written.Subquery.(*sqlparser.Union); ok && n.Recursive {
			sql, recursive = s.recursion(written, union, defined)
		}
		if !recursive {
			q := s.query(written.Subquery).asTable(written.Columns)
			sql, defined.fields = q.sql(), q.outputs()
		}
		s.ctes[written.ID.String()] = defined
		return defined.name + " AS (" + sql + ")"
	})
	if n.Recursive {
		return "WITH RECURSIVE " + definitions + " "
	}
	return "WITH " + definitions + " "
}

// recursion translates a UNION whose last query reads it, and takes its types from those before.
func (s *scope) recursion(written *sqlparser.CommonTableExpr, n *sqlparser.Union, defined *cte) (sql string, recursive bool) {
	if n.With != nil {
		return "", false
	}
	start := s.query(n.Left)
	start.materialized = true
	start = start.asTable(written.Columns)
	defined.fields = each(start.outputs(), func(f field) field { return field{f.name, f.computed(f.sql)} })
	s.ctes[written.ID.String()] = defined
	step := s.query(n.Right)
	if !defined.read {
		return "", false
	}
	refuseIf(n.Limit != nil || len(n.OrderBy) > 0, "ORDER BY or LIMIT in a recursive query")
	operator := " UNION ALL "
	if n.Distinct {
		refuseIf(slices.ContainsFunc(defined.fields, func(f field) bool { return f.class == textClass }), "a recursive UNION of strings without ALL")
		operator = " UNION "
	}
	return start.convertedTo(defined.fields) + operator + step.convertedTo(defined.fields), true
}
