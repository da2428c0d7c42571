package randomsql

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// narrower lists the types that give way to a type where branches meet, as in CASE or UNION.
var narrower = map[*sqlType][]*sqlType{
	integer: {smallint}, bigint: {smallint, integer}, numeric: {integer, bigint}, float8: {integer, float4, bigint},
	text: {varchar, char}, timestamp: {date}, timestamptz: {date, timestamp},
}

// someType mostly returns the type of a column in scope, so that few expressions are constant.
func (g *generator) someType(in scope) *sqlType {
	if len(in.columns) == 0 || g.chance(15) {
		return g.anyType()
	}
	return pick(g.dice, in.columns).typ
}

// value returns an expression of any type, which is most often a column.
func (g *generator) value(in scope) expr {
	defer g.enter("value")()
	if len(in.columns) > 0 && !g.chance(40) {
		return pick(g.dice, in.columns)
	}
	return g.expr(g.someType(in), in, g.between(1, 3))
}

func (g *generator) expr(t *sqlType, in scope, depth int) expr {
	defer g.enter("expr")()
	switch choice := g.weighted(5, 10, 4, 1); {
	case choice == 0 || depth <= 0:
		return g.leaf(t, in)
	case t == boolean && choice != 2:
		return expr{sql: g.predicate(in, depth), typ: t}
	case choice == 2:
		return expr{sql: g.conditional(t, in, depth-1), typ: t}
	case choice == 3 && g.spendSubquery():
		return g.scalarSubquery(t, in)
	}
	choices := repertoire().safe[t]
	if risky := repertoire().risky[t]; g.risky && risky != nil && g.chance(40) {
		choices, g.tookRisk = risky, true
	}
	if choices == nil {
		return g.leaf(t, in)
	}
	return expr{sql: g.fill(pick(g.dice, pick(g.dice, choices)), in, depth-1), typ: t}
}

func (g *generator) leaf(t *sqlType, in scope) expr {
	ofType := func(e expr) bool { return e.typ == t }
	columns, outer := filter(in.columns, ofType), filter(in.outer, ofType)
	switch choice := g.weighted(70, 12, 16, 2); {
	case choice == 3:
		return expr{sql: "NULL::" + t.name, typ: t}
	case choice == 0 && columns != nil:
		return pick(g.dice, columns)
	case choice != 2 && outer != nil:
		return pick(g.dice, outer)
	}
	return expr{sql: t.literal(g.constant(t)), typ: t}
}

func (g *generator) constant(t *sqlType) string {
	switch {
	case g.probing && g.chance(50):
		return pick(g.dice, slices.Concat(t.odd, t.extreme))
	case g.chance(20):
		return pick(g.dice, t.odd)
	}
	return t.ordinary(g.roll(12))
}

// fill writes a form with an expression in each hole.
func (g *generator) fill(f form, in scope, depth int) string {
	var sql strings.Builder
	for rest := f.text; ; {
		before, after, found := strings.Cut(rest, "{")
		sql.WriteString(before)
		if !found {
			return sql.String()
		}
		var hole string
		hole, rest, _ = strings.Cut(after, "}")
		switch {
		case pools[hole] != nil:
			sql.WriteString(pick(g.dice, pools[hole]))
		case hole == "any":
			sql.WriteString(g.expr(g.someType(in), in, depth).sql)
		default:
			sql.WriteString(g.expr(findType(func(t *sqlType) bool { return t.name == hole }), in, depth).sql)
		}
	}
}

// yielding returns t, or a type that gives way to it.
func (g *generator) yielding(t *sqlType) *sqlType {
	if narrower[t] != nil && g.chance(20) {
		return pick(g.dice, narrower[t])
	}
	return t
}

func (g *generator) conditional(t *sqlType, in scope, depth int) string {
	first, second := g.expr(t, in, depth).sql, g.expr(g.yielding(t), in, depth).sql
	switch choice := g.roll(5); {
	case choice == 0:
		return fmt.Sprintf("coalesce(%s, %s)", first, second)
	case choice == 1:
		return fmt.Sprintf("%s(%s, %s)", g.word("greatest", "least"), first, second)
	case choice == 2 && t != varchar: // which NULLIF turns into text
		return fmt.Sprintf("nullif(%s, %s)", first, g.expr(t, in, 0).sql)
	case choice == 3:
		return fmt.Sprintf("(CASE WHEN %s THEN %s END)", g.predicate(in, depth), first)
	}
	return fmt.Sprintf("(CASE WHEN %s THEN %s ELSE %s END)", g.predicate(in, depth), second, first)
}

func (g *generator) comparator() string { return g.word("=", "<", ">", "<=", ">=", "<>") }

// predicate returns a boolean expression in brackets.
func (g *generator) predicate(in scope, depth int) string {
	defer g.enter("predicate")()
	choice := g.weighted(10, 8, 1, 1, 2, 5)
	switch {
	case choice == 1 && depth > 0:
		return fmt.Sprintf("(%s %s %s)", g.predicate(in, depth-1), g.word("AND", "OR", "OR"), g.predicate(in, depth-1))
	case choice == 2 && depth > 0:
		return fmt.Sprintf("(NOT %s)", g.predicate(in, depth-1))
	case choice == 3 && depth > 0:
		return fmt.Sprintf("(%s IS %s%s)", g.predicate(in, depth-1), g.maybe(50, "NOT "),
			g.word("TRUE", "FALSE", "UNKNOWN"))
	case choice == 4:
		return "(" + g.fill(pick(g.dice, pick(g.dice, repertoire().safe[boolean])), in, depth-1) + ")"
	case choice == 5 && depth > 0 && g.spendSubquery():
		return g.subqueryPredicate(in)
	}
	return "(" + g.comparison(in, depth-1) + ")"
}

func (g *generator) comparison(in scope, depth int) string {
	left, not := g.expr(g.someType(in), in, depth), g.maybe(35, "NOT ")
	constant := func() string {
		if g.chance(25) {
			return quote(g.constant(left.typ))
		}
		t := g.relative(left.typ)
		return t.literal(g.constant(t))
	}
	operand := func() string {
		if g.chance(40) {
			return g.expr(g.relative(left.typ), in, depth).sql
		}
		return constant()
	}
	switch g.weighted(10, 2, 2, 3, 1, 1) {
	case 1:
		return fmt.Sprintf("%s IS %sNULL", left.sql, not)
	case 2:
		return fmt.Sprintf("%s %sBETWEEN %s%s AND %s", left.sql, not, g.maybe(20, "SYMMETRIC "), operand(), operand())
	case 3:
		return fmt.Sprintf("%s %sIN (%s)", left.sql, not, g.members(left.typ, in))
	case 4:
		return fmt.Sprintf("%s IS %sDISTINCT FROM %s", left.sql, not, operand())
	case 5:
		second := g.value(in)
		return fmt.Sprintf("(%s, %s) %s (%s, %s)", left.sql, second.sql, g.comparator(), operand(),
			g.leaf(second.typ, in).sql)
	}
	return fmt.Sprintf("%s %s %s", left.sql, g.comparator(), operand())
}

// members returns the list of an IN.
func (g *generator) members(t *sqlType, in scope) string {
	if !g.chance(15) {
		in = in.closed()
	}
	members := make([]expr, pick(g.dice, []int{1, 2, 3, 4, 12}))
	for i := range members {
		members[i] = g.leaf(g.yielding(t), in)
	}
	return list(members)
}

// link returns a condition that ties a column of one list to a column of the other.
func (g *generator) link(left, right []expr, onlyEquality bool) string {
	defer g.enter("link")()
	if len(left) == 0 || len(right) == 0 {
		return "true"
	}
	if !g.chance(25) {
		isKey := func(e expr) bool { return slices.Contains([]string{".id", ".k", ".u"}, path.Ext(e.sql)) }
		left, right = preferring(left, isKey), preferring(right, isKey)
	}
	a := pick(g.dice, preferring(left, func(a expr) bool {
		return slices.ContainsFunc(right, func(b expr) bool { return a.typ.comparesWith(b.typ) })
	}))
	b := pick(g.dice, preferring(right, func(b expr) bool { return a.typ.comparesWith(b.typ) }))
	if !a.typ.comparesWith(b.typ) {
		a.sql, b.sql = a.sql+"::text", b.sql+"::text"
	}
	switch choice := g.weighted(15, 3, 1, 1); {
	case onlyEquality || choice == 0:
	case choice == 1:
		return fmt.Sprintf("%s %s %s", a.sql, g.comparator(), b.sql)
	case choice == 2:
		return fmt.Sprintf("%s IS NOT DISTINCT FROM %s", a.sql, b.sql)
	case a.typ.comparesWith(b.typ):
		return fmt.Sprintf("%s BETWEEN %s AND %s", a.sql, b.sql,
			g.expr(b.typ, scope{columns: right, rows: maxWork}, 1).sql)
	}
	return a.sql + " = " + b.sql
}

// preferring returns the items that pass a test, or all if none does.
func preferring[T any](items []T, test func(T) bool) []T {
	if kept := filter(items, test); kept != nil {
		return kept
	}
	return items
}

func (g *generator) spendSubquery() bool {
	g.subqueries--
	return g.subqueries >= 0
}

func (g *generator) scalarSubquery(t *sqlType, in scope) expr {
	if t == integerArray && g.chance(50) {
		elements := g.derived(g.query(request{within: in.inner(), types: []*sqlType{integer}}))
		return expr{
			sql: fmt.Sprintf("ARRAY(SELECT * FROM %s ORDER BY 1%s LIMIT 9)", elements.sql, g.direction()), typ: t,
		}
	}
	want := request{within: in.inner(), types: []*sqlType{t}, oneRow: true}
	if g.risky && g.chance(20) {
		want.oneRow, g.tookRisk = false, true
	}
	return expr{sql: "(" + g.query(want).sql + ")", typ: t}
}

func (g *generator) subqueryPredicate(in scope) string {
	not := g.maybe(40, "NOT ")
	choice := g.weighted(4, 4, 1, 2, 2)
	if choice == 0 {
		return fmt.Sprintf("(%sEXISTS (%s))", not, g.query(request{within: in.inner()}).sql)
	}
	left := []expr{g.value(in)}
	if choice == 2 {
		left = append(left, g.value(in))
	}
	types := mapped(left, func(e expr) *sqlType { return g.relative(e.typ) })
	operator := not + "IN"
	switch choice {
	case 3:
		operator = g.comparator() + g.word(" ANY", " ALL")
	case 4:
		return fmt.Sprintf("(%s %s %s)", left[0].sql, g.comparator(), g.scalarSubquery(types[0], in).sql)
	}
	return fmt.Sprintf("((%s) %s (%s))", list(left), operator, g.query(request{within: in.inner(), types: types}).sql)
}
