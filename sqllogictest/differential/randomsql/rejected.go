package randomsql

import (
	"fmt"
	"strings"
)

// trap makes expressions that fail on some rows of a table, and conditions that reject those rows.
type trap struct {
	*generator
	table   *table
	modulus int
}

// failing returns an integer expression that fails where id is a multiple of the modulus.
func (t trap) failing(id string) string {
	rest := fmt.Sprintf("%s %% %d", id, t.modulus)
	return strings.ReplaceAll(t.word(
		"(100 / (?))::int4",
		"(CASE WHEN ? = 0 THEN 'n/a' ELSE (?)::text END)::int4",
		"jsonb_array_length(CASE WHEN ? = 0 THEN '1' ELSE '[1, 2]' END::jsonb)",
		"(SELECT i FROM generate_series(1, CASE WHEN ? = 0 THEN 2 ELSE 1 END) i)",
		"(SELECT count(*) FROM jsonb_object_keys(CASE WHEN ? = 0 THEN '1' ELSE '{\"a\": 1}' END::jsonb))::int4",
		"(SELECT max(7 / (?) + i) FROM generate_series(1, 2) i)::int4",
	), "?", rest)
}

func (t trap) safe(id string) string { return fmt.Sprintf("%s %% %d <> 0", id, t.modulus) }

// ids returns a query of some ids on which nothing fails.
func (t trap) ids() string {
	from := t.aliased(t.table.relation())
	id := from.columns[0].sql
	where := t.safe(id)
	if t.chance(30) {
		where += " AND " + t.predicate(scope{columns: from.columns, rows: from.rows}, 1)
	}
	return fmt.Sprintf("(SELECT %s AS id FROM %s WHERE %s%s)", id, from.sql, where,
		t.word("", "", " OFFSET 0", " GROUP BY 1"))
}

// kept returns a FROM clause, with its conditions, that keeps only safe rows of rows r.
func (t trap) kept(rows string) string {
	return fmt.Sprintf(t.word(
		"%s r JOIN %s keep ON keep.id = r.id", "%[2]s keep JOIN %[1]s r ON keep.id = r.id",
		"%[2]s keep LEFT JOIN %[1]s r ON keep.id = r.id",
		"%s r WHERE r.id IN %s", "%s r WHERE EXISTS (SELECT FROM %s keep WHERE keep.id = r.id)",
		"%s r, %s keep, generate_series(1, 2) twice WHERE keep.id = r.id",
	), rows, t.ids())
}

// rejectingRows returns a query with an expression that fails only on rows that the query rejects.
func (g *generator) rejectingRows() Query {
	t := trap{g, pick(g.dice, g.schema.tables[1:4]), g.between(2, 5)}
	var sql string
	switch g.weighted(3, 3, 3, 2) {
	case 0:
		sql = t.inView()
	case 1:
		sql = t.overFence()
	case 2:
		sql = t.guarded()
	case 3:
		sql = t.inCorrelatedQuery()
	}
	return Query{SQL: sql, Errors: OnRejectedRows}
}

// inView fails in the select list of a subquery or WITH query, whose rows are then joined.
func (t trap) inView() string {
	with, rows := "", fmt.Sprintf("(SELECT id, k, %s AS v FROM %s t)", t.failing("t.id"), t.table.name)
	for range t.weighted(4, 3, 1) {
		switch {
		case with == "" && t.chance(40):
			with, rows = "WITH typed AS "+rows+" ", "typed"
		default:
			rows = fmt.Sprintf("(SELECT id, k, %s AS v FROM %s q%s)", t.word("v", "v + 1", "abs(v)"),
				rows, t.maybe(30, " WHERE k IS NOT NULL"))
		}
	}
	return with + "SELECT " + t.word("r.id, r.v", "sum(r.v), count(r.k)", "DISTINCT r.v") + " FROM " + t.kept(rows)
}

// overFence fails in a condition above something that conditions must not pass.
func (t trap) overFence() string {
	condition := t.failing("s.id") + t.word(" > 1", " = 2", " IS NOT NULL", " IN (1, 2, 50)")
	inner := "SELECT r.id FROM " + t.kept(t.table.name)
	if t.chance(30) {
		inner, condition = "SELECT "+t.failing("r.id")+" AS id FROM "+t.kept(t.table.name), "s.id > 1"
	}
	return fmt.Sprintf(t.word(
		"WITH s AS MATERIALIZED (%s) SELECT * FROM s WHERE %s",
		"SELECT * FROM (%s OFFSET 0) s WHERE %s",
		"WITH s AS (%s) SELECT * FROM s WHERE %s UNION ALL SELECT count(*) FROM s",
		"SELECT * FROM (%s EXCEPT SELECT 1) s WHERE %s",
		"SELECT * FROM (%[1]s INTERSECT ALL %[1]s) s WHERE %[2]s",
		"SELECT * FROM (%[1]s UNION %[1]s) s WHERE %[2]s",
		"SELECT * FROM (%[1]s UNION ALL %[1]s) s WHERE %[2]s",
	), inner, condition)
}

// guarded fails in a branch that is not taken.
func (t trap) guarded() string {
	value := t.failing("t.id")
	if t.chance(60) {
		value = fmt.Sprintf(t.word("(SELECT %s)", "(SELECT sum(%s + o.id) FROM "+t.schema.tables[1].name+" o)",
			"(SELECT max(i) FROM generate_series(0, %s %% 3) i)"), value)
	}
	return fmt.Sprintf(t.word(
		"SELECT id, CASE WHEN %s THEN %s END FROM %s t",
		"SELECT id, CASE WHEN NOT %s THEN 0 ELSE %s END FROM %s t",
		"SELECT id FROM %[3]s t WHERE NOT %[1]s OR %[2]s > 1",
		"SELECT id, %s AND %s > 1 FROM %s t",
		"SELECT sum(%[2]s) FILTER (WHERE %[1]s) FROM %[3]s t",
		"SELECT id, sum(%[2]s) FILTER (WHERE %[1]s) OVER () FROM %[3]s t",
		"SELECT id FROM %[3]s t WHERE %[2]s > 1 AND %[1]s",
	), t.safe("t.id"), value, t.table.name)
}

// inCorrelatedQuery fails on the rows of a subquery that no outer row asks for.
func (t trap) inCorrelatedQuery() string {
	test := fmt.Sprintf(t.word(
		"2 IN (SELECT %s FROM %s)", "keep.id NOT IN (SELECT %s FROM %s)", "1 < ANY (SELECT %s FROM %s)",
		"keep.id >= ALL (SELECT %s FROM %s)",
		"(SELECT %s FROM %s) > 1", "(SELECT sum(%s) FROM %s) > 1", "EXISTS (SELECT FROM %[2]s AND %[1]s > keep.id)",
	), t.failing("t.id"), t.table.name+" t WHERE t.id = keep.id")
	return fmt.Sprintf(t.word("SELECT id FROM %[2]s keep WHERE %[1]s", "SELECT id, %s FROM %s keep"), test, t.ids())
}
