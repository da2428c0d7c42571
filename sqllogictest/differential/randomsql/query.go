package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// request says what a query is wanted for.
type request struct {
	// within has the columns of enclosing queries.
	within scope
	// types, if set, are those of the result.
	types []*sqlType
	// oneRow asks for no more than one row.
	oneRow bool
	// top says that the client reads the result, so it needs no column names and may have an order.
	top bool
}

// selection is a SELECT as far as its ORDER BY.
type selection struct {
	quantifier string
	items      []expr
	// clauses starts at FROM.
	clauses string
	in      scope
	rows    int
}

func (g *generator) query(want request) relation {
	defer g.enter("query")()
	defer func(visible []relation) { g.ctes = visible }(g.ctes)
	var with string
	if g.chance(15) && g.spendSubquery() {
		with = g.with(want.within)
	}
	var s selection
	if g.chance(15) && g.spendSubquery() {
		r := g.setOperation(want)
		if !want.oneRow && !g.chance(30) {
			r.sql = with + r.sql
			return r
		}
		s = g.selectAll(r)
	} else {
		s = g.selection(want)
	}
	r := g.finish(s, want)
	r.sql = with + r.sql
	return r
}

func (g *generator) with(within scope) string {
	if !g.chance(15) {
		within = within.closed()
	}
	name := g.name("w")
	var r relation
	var clause string
	if g.chance(25) {
		r = g.recursion(name, within.closed())
		clause = fmt.Sprintf("WITH RECURSIVE %s AS (%s) ", name, r.sql)
	} else {
		r = g.query(request{within: within})
		clause = fmt.Sprintf("WITH %s AS %s(%s) ", name, g.word("", "", "MATERIALIZED ", "NOT MATERIALIZED "), r.sql)
	}
	g.ctes = append(slices.Clip(g.ctes), relation{sql: name, columns: r.columns, rows: r.rows})
	return clause
}

// recursion returns the body of a recursive CTE. A counter ends it, and no step has more rows than the last.
func (g *generator) recursion(name string, within scope) relation {
	defer g.enter("recursion")()
	r := relation{sql: name, columns: []expr{
		{sql: "step", typ: integer}, {sql: "k", typ: bigint},
		{sql: "v", typ: pick(g.dice, []*sqlType{integer, text, date, boolean, integerArray})},
	}}
	term := func(from source, step string) string {
		in := scope{columns: from.columns, rows: maxWork}
		return fmt.Sprintf("SELECT %s AS step, %s::int8 AS k, %s AS v FROM %s", step,
			g.expr(integer, in, 1).sql, g.expr(r.columns[2].typ, in, 1).sql, from.sql)
	}
	first, steps := g.source(within, 8), g.between(1, 4)
	again := g.aliased(r)
	counter := again.columns[0].sql
	if g.chance(60) {
		again = g.keyJoin(g.word("JOIN", "LEFT JOIN"), again, within)
	}
	r.sql = fmt.Sprintf("%s UNION %s%s WHERE %s < %d", term(first, "0"), g.maybe(50, "ALL "),
		term(again, counter+" + 1"), counter, steps)
	r.rows = first.rows * (steps + 1)
	return r
}

func (g *generator) setOperation(want request) relation {
	left := g.query(request{within: want.within, types: want.types})
	types := mapped(left.columns, func(c expr) *sqlType { return g.yielding(c.typ) })
	right := g.query(request{within: want.within, types: types})
	operator := g.word("UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL")
	r := relation{
		sql:     fmt.Sprintf("(%s) %s (%s)", left.sql, operator, right.sql),
		columns: mapped(left.columns, func(c expr) expr { return expr{sql: c.sql, typ: c.typ} }),
		rows:    left.rows + right.rows,
	}
	if operator != "UNION ALL" && slices.ContainsFunc(r.columns, expr.ambiguous) {
		return g.selectCanonical(r).relation(false)
	}
	return r
}

func (g *generator) selectAll(r relation) selection {
	from := g.derived(r)
	return selection{
		items: from.columns, clauses: " FROM " + from.sql, in: scope{columns: from.columns, rows: maxWork},
		rows: r.rows,
	}
}

// selectCanonical reads a query that keeps one of several equal rows.
func (g *generator) selectCanonical(r relation) selection {
	s := g.selectAll(r)
	s.items = mapped(s.items, expr.canonical)
	s.in.columns = s.items
	return s
}

func (g *generator) selection(want request) selection {
	from := g.from(want.within, 1+g.weighted(10, 7, 3, 1))
	s := selection{clauses: " FROM " + from.sql, rows: from.rows}
	s.in = scope{
		columns: from.columns, outer: want.within.outer, identity: from.identity, rows: want.within.rows * from.rows,
	}
	s.clauses += g.where(s.in)
	if g.chance(30) || want.oneRow && g.chance(50) {
		g.group(&s, want)
	}
	if g.chance(15) && s.rows <= maxWindowRows {
		g.addWindows(&s)
	}
	defer g.enter("items")()
	s.items = mapped(want.types, func(t *sqlType) expr { return g.expr(t, s.in, g.roll(3)) })
	if in := s.in; want.types == nil {
		for range g.between(1, 4) {
			item := g.value(in)
			s.items = append(s.items, item)
			item.local = true
			if len(item.sql) < 100 { // later items may repeat it
				in.columns = append(slices.Clip(in.columns), item)
			}
		}
	}
	if g.chance(12) {
		s.quantifier = "DISTINCT "
		if slices.ContainsFunc(s.items, expr.ambiguous) {
			return g.selectCanonical(s.relation(false))
		}
	}
	return s
}

func (g *generator) where(in scope) string {
	defer g.enter("where")()
	var conditions []string
	if in.outer != nil && !g.chance(25) {
		conditions = append(conditions, g.link(in.columns, in.outer, false))
	}
	for range g.weighted(12, 9, 1) {
		conditions = append(conditions, g.predicate(in, g.between(1, 3)))
	}
	switch g.weighted(18, 1, 1) {
	case 1:
		conditions = append(conditions, g.link(in.columns, in.columns, false))
	case 2:
		conditions = append(conditions, fmt.Sprintf("(%[1]s AND %[2]s OR %[3]s AND %[1]s)", g.predicate(in, 1),
			g.predicate(in, 1), g.predicate(in, 1)))
	}
	if conditions == nil {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

// relation writes the SELECT. Without names, the server has to make them up.
func (s selection) relation(nameless bool) relation {
	r, items := relation{rows: s.rows}, slices.Clone(s.items)
	for i, item := range items {
		name := fmt.Sprint("c", i+1)
		r.columns = append(r.columns, expr{sql: name, typ: item.typ, uniform: item.uniform})
		if !nameless {
			items[i].sql += " AS " + name
		}
	}
	r.sql = "SELECT " + s.quantifier + list(items) + s.clauses
	return r
}

// finish may add DISTINCT ON, an order and limits. Whatever picks rows by their order
// orders them by all that the result shows.
func (g *generator) finish(s selection, want request) relation {
	defer g.enter("finish")()
	limited := g.chance(15) || want.oneRow && s.rows > 1
	var keys []string
	switch plain := s.quantifier == ""; {
	case plain && g.chance(7):
		on := g.value(s.in).asKey().sql
		s.quantifier, keys = "DISTINCT ON ("+on+") ", []string{on + g.direction()}
	case limited && !want.oneRow && s.rows > 1 && g.chance(15):
		r := s.relation(false)
		r.sql += fmt.Sprintf(" ORDER BY 1%s FETCH FIRST %d ROWS WITH TIES", g.direction(), g.between(1, 5))
		return r
	case plain && limited && g.chance(40):
		keys = []string{g.value(s.in).asKey().sql + g.direction()}
	}
	shown := 0
	if limited || keys != nil {
		shown = len(s.items)
	} else if want.top && g.chance(40) || g.chance(3) {
		shown = g.between(1, len(s.items))
	}
	r := s.relation(want.top && g.chance(50))
	for i := range shown {
		keys = append(keys, fmt.Sprint(i+1, g.direction()))
	}
	keys = append(keys, tieBreakers(s.items[:shown])...)
	if keys != nil {
		r.sql, r.ordered = r.sql+" ORDER BY "+strings.Join(keys, ", "), shown
	}
	if limited {
		count := pick(g.dice, []int{1, 2, 3, 5, 10, 40, 0})
		if want.oneRow {
			count = 1
		}
		r.sql += fmt.Sprint(" LIMIT ", count, g.maybe(25, " OFFSET "+g.word("1", "2", "7", "0")))
		r.rows = min(r.rows, count)
	}
	return r
}

// tieBreakers order the equal values that look different.
func tieBreakers(keys []expr) []string {
	return mapped(filter(keys, expr.ambiguous), func(e expr) string { return "concat(" + e.sql + ")" })
}

func (g *generator) direction() string {
	return g.word("", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST")
}
