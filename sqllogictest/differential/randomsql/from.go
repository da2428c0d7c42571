package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// maxWork bounds the combinations of rows that a query may have to look at, roughly.
const maxWork = 6000

// relation is a table or a query. The sql of each of its columns is the column's name.
type relation struct {
	sql     string
	columns []expr
	rows    int
	isTable bool
	// ordered is as in Query.
	ordered int
}

func (t *table) relation() relation {
	columns := mapped(t.columns, func(c tableColumn) expr {
		return expr{sql: c.name, typ: c.typ, uniform: c.declaration != c.typ.name}
	})
	return relation{sql: t.name, columns: columns, rows: t.size() * (1 + t.copies), isTable: true}
}

func (r relation) columnsAs(alias string) []expr {
	return mapped(r.columns, func(c expr) expr {
		return expr{sql: alias + "." + c.sql, typ: c.typ, uniform: c.uniform}
	})
}

// source is a FROM clause or a part of one.
type source struct {
	sql               string
	columns, identity []expr
	rows              int
	isTable           bool
}

func (g *generator) aliased(r relation) source {
	alias := g.name("r")
	s := source{sql: r.sql + " " + alias, columns: r.columnsAs(alias), rows: max(r.rows, 1), isTable: r.isTable}
	if r.isTable {
		s.identity = s.columns[:1]
	}
	return s
}

// from joins some sources. The scope has the enclosing queries' columns.
func (g *generator) from(within scope, sources int) source {
	defer g.enter("from")()
	s := g.source(within, max(1, g.roll(3*sources-2)))
	for range sources - 1 {
		s = g.join(s, within)
	}
	return s
}

// source returns one item of FROM, small enough to be repeated spare times more than its scope is.
func (g *generator) source(within scope, spare int) source {
	defer g.enter("source")()
	fits := func(r relation) bool { return r.rows <= 3 || r.rows*within.rows*spare <= maxWork }
	ctes := filter(g.ctes, fits)
	switch choice := g.weighted(10, 8, 6, 1, 1); {
	case choice == 1 && ctes != nil:
		return g.aliased(pick(g.dice, ctes))
	case choice == 2 && g.spendSubquery():
		within.rows *= spare
		return g.derived(g.query(request{within: within}))
	case choice == 3:
		return g.valuesList(within)
	case choice == 4:
		return g.functionSource(within)
	}
	tables := filter(mapped(g.schema.tables, (*table).relation), fits)
	if len(tables) > 1 && !g.chance(10) {
		tables = tables[1:] // the first is all but empty
	}
	return g.aliased(pick(g.dice, tables))
}

func (g *generator) derived(r relation) source {
	r.sql = "(" + r.sql + ")"
	return g.aliased(r)
}

func (g *generator) valuesList(within scope) source {
	r := relation{
		rows: g.between(1, 4), columns: []expr{{sql: "column1", typ: integer}, {sql: "column2", typ: g.anyType()}},
	}
	rows := make([]string, r.rows)
	for i := range rows {
		rows[i] = "(" + list(mapped(r.columns, func(c expr) expr { return g.leaf(c.typ, within) })) + ")"
	}
	r.sql = "VALUES " + strings.Join(rows, ", ")
	return g.derived(r)
}

func (g *generator) functionSource(within scope) source {
	call := g.word("generate_series({small}, {int4} % 9)", "generate_series({small}, {small}, {divisor})",
		"unnest({int4[]})")
	r := relation{sql: g.fill(form{text: call}, within, 0), columns: []expr{{sql: "k", typ: integer}}, rows: 6}
	if g.chance(30) {
		r.sql, r.columns = r.sql+" WITH ORDINALITY", append(r.columns, expr{sql: "id", typ: bigint})
	}
	s := g.aliased(r)
	s.sql += "(" + list(r.columns) + ")"
	return s
}

func (g *generator) join(left source, within scope) source {
	defer g.enter("join")()
	kind := []string{"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN"}[g.weighted(9, 6, 2, 2, 1)]
	if within.rows == 1 && kind != "CROSS JOIN" && g.chance(35) {
		return g.keyJoin(kind, left, within)
	}
	// A condition is assumed to keep a few of the pairs.
	const selectivity = 4
	beside := within
	beside.rows *= max(left.rows/selectivity, 1)
	right := g.joined(kind, left, beside)

	both := pair(kind, left, right, max(left.rows*right.rows/selectivity, left.rows, right.rows))
	switch {
	case kind == "CROSS JOIN":
		both.rows = left.rows * right.rows
	case left.isTable && right.isTable && g.chance(15):
		alias, i := g.name("j"), g.roll(2)
		name, merged := []string{"id", "k"}[i], left.columns[i].typ
		if other := right.columns[i].typ; slices.Contains(narrower[other], merged) {
			merged = other
		}
		both.sql += fmt.Sprintf(" USING (%s) AS %s", name, alias)
		// It is local because PostgreSQL does not match it with a grouping key from inside a subquery.
		both.columns = append(both.columns, expr{sql: alias + "." + name, typ: merged, local: true})
	default:
		in := scope{columns: both.columns, outer: within.outer, rows: within.rows * both.rows}
		both.sql += " ON " + g.joinCondition(left, right, in, kind == "FULL JOIN")
	}
	return both
}

// pair is a join as far as its condition.
func pair(kind string, left, right source, rows int) source {
	both := source{
		sql: left.sql + " " + kind + " " + right.sql, columns: slices.Concat(left.columns, right.columns), rows: rows,
	}
	if left.identity != nil && right.identity != nil {
		both.identity = slices.Concat(left.identity, right.identity)
	}
	return both
}

// keyJoin joins a table on its unique column, which is cheap however large both sides are.
func (g *generator) keyJoin(kind string, left source, within scope) source {
	right := g.aliased(pick(g.dice, g.schema.tables[2:]).relation())
	both := pair(kind, left, right, left.rows+right.rows)
	both.sql += " ON " + g.link(left.columns, right.identity, true)
	if g.chance(35) {
		both.sql += " AND " + g.predicate(scope{columns: both.columns, outer: within.outer, rows: both.rows}, 1)
	}
	return both
}

// joined returns the right side of a join.
func (g *generator) joined(kind string, left source, within scope) source {
	switch choice := g.weighted(16, 2, 2); {
	case choice == 1 && g.spendSubquery():
		s := g.from(within, 2)
		s.sql = "(" + s.sql + ")"
		return s
	case choice == 2 && kind != "RIGHT JOIN" && kind != "FULL JOIN" && g.spendSubquery():
		within.columns = left.columns
		within = within.inner()
		if g.chance(20) {
			return g.functionSource(within)
		}
		s := g.derived(g.query(request{within: within}))
		s.sql = "LATERAL " + s.sql
		return s
	}
	return g.source(within, 1)
}

// joinCondition starts a full join's with an equality, as PostgreSQL demands.
func (g *generator) joinCondition(left, right source, in scope, full bool) string {
	if full && in.outer != nil {
		defer func(budget int) { g.subqueries = budget }(g.subqueries)
		g.subqueries = 0 // they are not always supported here
	}
	condition := g.link(left.columns, right.columns, full)
	switch choice := g.weighted(12, 3, 5, 1, 1); {
	case choice == 1:
		return condition + " AND " + g.link(left.columns, right.columns, false)
	case choice == 2:
		return condition + " AND " + g.predicate(in, 2)
	case choice == 3 && !full:
		return condition + " OR " + g.predicate(in, 1)
	case choice == 4 && !full:
		return condition + " OR " + g.link(left.columns, right.columns, false)
	}
	return condition
}
