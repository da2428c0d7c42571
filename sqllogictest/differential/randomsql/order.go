package randomsql

import (
	"fmt"
	"strings"
)

// sortedRows is a FROM item whose rows come in an order without ties. Its columns are g, an
// integer that the order may begin with, n, an integer, and x, a text that tells all rows apart.
type sortedRows struct {
	// with is a WITH clause that the query which reads it must begin with, or is empty.
	with, sql string
	// byGroup says that the order begins with g, ascending. Only then is PostgreSQL sure not
	// to sort the rows again, and so unsettle them, in order to group them by g.
	byGroup bool
}

// identified returns a FROM clause of stored tables, and its scope.
func (g *generator) identified() (source, scope) {
	from := g.from(scope{rows: 1}, 1+g.weighted(3, 1))
	if from.identity == nil {
		from = g.aliased(pick(g.dice, g.schema.tables[1:5]).relation())
	}
	return from, scope{columns: from.columns, identity: from.identity, rows: from.rows}
}

// sortedQuery returns a query of g, n and x. last is added to its select list.
func (g *generator) sortedQuery(byGroup bool, last string) string {
	defer g.enter("sorted query")()
	from, in := g.identified()
	var keys []string
	if byGroup {
		keys = append(keys, "1")
	}
	for range g.roll(3) {
		keys = append(keys, g.value(in).asKey().sql+g.direction())
	}
	for _, id := range in.identity {
		keys = append(keys, id.sql+g.direction())
	}
	return fmt.Sprintf(
		"SELECT (%s %% 4)::int4 AS g, (%s %% 100)::int4 AS n, concat_ws('.', %s) AS x%s FROM %s%s ORDER BY %s%s",
		from.columns[1].sql, in.identity[0].sql, list(in.identity), last, from.sql, g.where(in),
		strings.Join(keys, ", "), g.someLimit())
}

func (g *generator) someLimit() string {
	return g.word("", "", "", "", " LIMIT 1", " LIMIT 4", " LIMIT 30", " LIMIT 3 OFFSET 2", " OFFSET 0", " OFFSET 3")
}

// sorted returns sorted rows behind some of the things that must keep their order.
func (g *generator) sorted() sortedRows {
	defer g.enter("sorted")()
	s := sortedRows{byGroup: g.chance(40)}
	s.sql = "(" + g.sortedQuery(s.byGroup, "") + ")"
	for range g.weighted(4, 4, 2) {
		switch g.weighted(3, 2, 2, 2, 1) {
		case 0:
			where := g.word("", " WHERE n % 3 <> 1", " WHERE g < 3", " WHERE x NOT LIKE '%2'")
			s.sql = fmt.Sprintf("(SELECT g, n + 1 AS n, x FROM %s s%s%s)", s.sql, where, g.someLimit())
		case 1:
			if s.with == "" {
				s.with, s.sql = fmt.Sprintf("WITH sorted AS %s%s ", g.word("", "MATERIALIZED "), s.sql), "sorted"
			}
		case 2:
			s.byGroup = false
			s.sql = fmt.Sprintf("((SELECT * FROM %s s) UNION ALL (%s))", s.sql, g.sortedQuery(false, ""))
		case 3:
			s.byGroup = false
			s.sql = fmt.Sprintf("(SELECT s.g, s.n, concat(s.x, '/', l.id) AS x FROM %s s LEFT JOIN LATERAL "+
				"(SELECT id FROM %s WHERE id %% 4 = s.g ORDER BY id%s LIMIT %d) l ON true)",
				s.sql, pick(g.dice, g.schema.tables[:3]).name, g.direction(), g.between(1, 3))
		case 4:
			s.byGroup = false
			s.sql = fmt.Sprintf("(SELECT g, n, concat(x, '/', i) AS x FROM %s s, generate_series(0, g) i)", s.sql)
		}
	}
	return s
}

// observingOrder returns a query whose answer shows the order of a sorted subquery.
func (g *generator) observingOrder() Query {
	s := g.sorted()
	from := " FROM " + s.sql + " s"
	collect := func() string {
		call := g.word("array_agg(x)", "string_agg(x, ',')", "jsonb_agg(s)", "jsonb_object_agg(coalesce(g, 9), x)",
			"any_value(x)", "array_agg(n)")
		return call + g.maybe(20, " FILTER (WHERE n % 2 = 0)")
	}
	window := func(partition string) string {
		return fmt.Sprintf(g.word(
			"row_number() OVER (%s)", "lag(x) OVER (%s)", "lead(n, 2) OVER (%s)", "ntile(3) OVER (%s)",
			"first_value(x) OVER (%s)",
			"last_value(x) OVER (%s)", "sum(n) OVER (%s ROWS UNBOUNDED PRECEDING)",
			"array_agg(x) OVER (%s ROWS 2 PRECEDING)"), partition)
	}
	q := Query{}
	choice := g.weighted(3, 2, 3, 2, 2, 3, 3)
	if !s.byGroup {
		choice = min(choice, 4) % 4
	}
	switch choice {
	case 0:
		q.SQL = "SELECT " + collect() + ", count(*), " + collect() + from
	case 1:
		q.SQL, q.Ordered = "SELECT x"+from+g.someLimit(), 1
	case 2:
		q.SQL = "SELECT x, " + window("") + ", " + window("") + from
	case 3:
		q.SQL = fmt.Sprintf(
			"SELECT i, ARRAY(SELECT x%s WHERE g <> i), (SELECT %s%s WHERE n > i) FROM generate_series(0, 2) i",
			from, collect(), from)
	case 4:
		q.SQL = "SELECT DISTINCT ON (g) g, x" + from + g.maybe(50, " ORDER BY g")
	case 5:
		q.SQL = "SELECT g, " + collect() + from + " GROUP BY g"
	case 6:
		q.SQL = "SELECT x, " + window("PARTITION BY g") + from
	}
	q.SQL = s.with + q.SQL
	return q
}
