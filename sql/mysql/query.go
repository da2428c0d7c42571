package mysql

import (
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/format"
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

func (q query) sql() string { return q.selecting(each(q.values(), value.carried)) }

// named writes the query as a result, with its own names for the columns.
func (q query) named() string {
	return q.with + "SELECT " + commaList(q.fields, func(f field) string {
		sql := f.shown()
		if q.materialized && f.literal == nil {
			sql = f.settled().sql
		}
		if f.name == "" {
			return sql
		}
		return sql + " AS " + quoteName(format.Clip(f.name, maxNameBytes))
	}) + q.rest
}

// outputs returns the fields as the query's reader sees them, without a qualifier.
func (q query) outputs() []field {
	fields := slices.Clone(q.fields)
	for i, f := range fields {
		if f.class == nullClass {
			f.value = textOf("")
		}
		fields[i].value = f.carriedBy(outputName(i))
	}
	return fields
}

// asTable prepares the query to be read, under other names for its columns if there are any.
func (q query) asTable(columns sqlparser.Columns) query {
	if len(columns) > 0 && len(columns) != len(q.fields) {
		failWith(sqlerr.InvalidColumnReference, "%d column names were given for %d columns", len(columns),
			len(q.fields))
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
		fields: fieldsUnder(alias, outputs),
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
