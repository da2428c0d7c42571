package randomsql

import "fmt"

// Counter is a sequence that every schema has. A Counted query takes values from it.
const Counter = "counter"

const next = "nextval('" + Counter + "')"

// countingCalls returns a query whose answer shows for which rows, and in which order, it calls nextval.
func (g *generator) countingCalls() Query {
	q := Query{Counted: true}
	switch g.weighted(3, 6, 3, 2) {
	case 0:
		q.SQL = g.sortedQuery(g.chance(30), ", "+g.word(next, next+", "+next, next+" + 1, currval('"+Counter+"')"))
	case 1:
		s := g.sorted()
		q.SQL = fmt.Sprintf("%sSELECT x, %s FROM %s s%s", s.with, g.countedItem(), s.sql, g.someLimit())
	case 2:
		rows := "(" + g.sortedQuery(false, ", "+next+" AS key") + ")"
		q.SQL = fmt.Sprintf(g.word(
			"SELECT count(*) FROM %s s", "SELECT x FROM %s s LIMIT 2",
			"SELECT x, key FROM %s s WHERE key %% 3 = 0 LIMIT 2",
			"SELECT x, key FROM %s s WHERE g = 1", "WITH s AS %s SELECT x, key FROM s WHERE g = 1",
			"WITH s AS %s SELECT count(*), sum(a.key) FROM s a, s b WHERE a.x = b.x AND b.g < 3",
			"SELECT key - currval('"+Counter+"') FROM %s s", "SELECT g, max(key) FROM %s s GROUP BY g"), rows)
	case 3:
		s := g.sorted()
		q.SQL = fmt.Sprintf("%sSELECT array_agg(concat(x, ':', %s))%s FROM %s s", s.with, next,
			g.maybe(40, " FILTER (WHERE n % 2 = 0)"), s.sql)
	}
	return q
}

// countedItem returns an expression on sortedRows that calls nextval.
func (g *generator) countedItem() string {
	t := pick(g.dice, g.schema.tables[:3]).name
	item := g.word(next, next, "coalesce(g, "+next+")", "(SELECT "+next+")", "(SELECT "+next+" + s.g)",
		"(SELECT "+next+" FROM "+t+" WHERE id % 4 = s.g LIMIT 1)",
		"(SELECT sum("+next+") FROM "+t+" WHERE id % 4 = s.g)",
		"ARRAY(SELECT "+next+" FROM generate_series(1, s.g))")
	if g.chance(30) {
		return "CASE WHEN n % 3 = 0 THEN " + item + " END"
	}
	return item
}
