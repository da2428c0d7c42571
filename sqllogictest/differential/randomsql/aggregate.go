package randomsql

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tutti-sql/tutti/function"
)

// exactAggregates give the same value whatever the order of their rows, except on floats.
var exactAggregates = strings.Fields(`sum avg min max bool_and bool_or every bit_and bit_or bit_xor
	var_pop var_samp stddev_pop stddev_samp`)

// aggregatesOf indexes their overloads in the function table by the argument's type.
var aggregatesOf = sync.OnceValue(func() map[*sqlType][]*function.Aggregate {
	index := map[*sqlType][]*function.Aggregate{}
	for _, a := range function.Aggregates() {
		if slices.Contains(exactAggregates, a.Name) && typeOf(a.Args[0]) != nil && typeOf(a.Result) != nil {
			index[typeOf(a.Args[0])] = append(index[typeOf(a.Args[0])], a)
		}
	}
	return index
})

// group adds GROUP BY and HAVING, and leaves the keys and some aggregates in scope.
func (g *generator) group(s *selection, want request) {
	defer g.enter("group")()
	rows := s.in
	var keys []expr
	sets := g.chance(20)
	if !want.oneRow || g.chance(15) {
		for range g.weighted(3, 6, 3, 1) {
			key := g.groupingKey(rows, sets)
			key.local = key.local || !slices.Contains(rows.columns, key)
			keys = append(keys, key)
		}
	}
	s.in.columns, s.in.identity = mapped(keys, expr.canonical), keys
	switch {
	case keys == nil:
		s.rows, s.in.rows = 1, want.within.rows
	case sets:
		s.clauses += " GROUP BY " + g.groupingSets(keys)
		s.rows, s.in.identity = 2*s.rows+1, nil
		s.in.columns = append(s.in.columns,
			expr{sql: "GROUPING(" + list(keys[g.roll(len(keys)):]) + ")", typ: integer, local: true})
	default:
		s.clauses += " GROUP BY " + list(keys)
	}
	for i := range g.between(1, 3) {
		var wanted *sqlType
		if i < len(want.types) {
			wanted = want.types[i]
		}
		s.in.columns = append(s.in.columns, g.aggregate(rows, wanted, ""))
	}
	if g.chance(20) {
		s.clauses += " HAVING " + g.predicate(s.in, 2)
	} else if keys == nil {
		s.clauses += " HAVING true" // there is one group even if no item uses an aggregate
	}
}

// groupingKey gives grouping sets no key that is constant, which PostgreSQL does not null in every
// use, or that reads only outer columns, as GROUPING would then belong to the enclosing query.
func (g *generator) groupingKey(rows scope, sets bool) expr {
	if !sets {
		return g.value(rows).asKey()
	}
	key := pick(g.dice, rows.columns)
	if g.chance(30) {
		return expr{sql: fmt.Sprintf("coalesce(%s, %s)", key.sql, g.expr(key.typ, rows, 2).sql), typ: key.typ}
	}
	return key
}

// groupingSets returns sets that between them use every key.
func (g *generator) groupingSets(keys []expr) string {
	subset := func() string { return list(filter(keys, func(expr) bool { return g.chance(50) })) }
	all := list(keys)
	return g.maybe(15, "DISTINCT ") + g.word(
		"ROLLUP ("+all+")", "CUBE ("+all+")", keys[0].sql+", ROLLUP ("+all+")",
		fmt.Sprintf("GROUPING SETS ((%s), (%s), (%s))", subset(), all, subset()))
}

// aggregate returns a call, if it can of the wanted type. Over a window it has no DISTINCT or order.
func (g *generator) aggregate(rows scope, wanted *sqlType, over string) expr {
	defer g.enter("aggregate")()
	var condition string
	if over == "" && rows.outer != nil && g.chance(20) {
		condition = g.link(rows.columns, rows.outer, false)
	} else if over == "" {
		rows.outer = nil // a call that read only those would belong to the enclosing query
	}
	if condition == "" && g.chance(15) {
		isAggregate := func(e expr) bool { return e.local }
		condition = g.predicate(scope{
			columns: slices.DeleteFunc(slices.Clone(rows.columns), isAggregate), outer: rows.outer, rows: rows.rows,
		}, 1)
	}
	arg := g.value(rows)
	if wanted != nil {
		arg = g.expr(wanted, rows, g.roll(2))
	}
	var distinct string
	if over == "" {
		distinct = g.maybe(15, "DISTINCT ")
	}
	call, picks := expr{sql: "count(*)", typ: bigint}, false
	switch choice, overloads := g.weighted(2, 2, 10, 3), aggregatesOf()[arg.typ]; {
	case choice == 0:
	case choice == 2 && overloads != nil:
		a := pick(g.dice, overloads)
		name := a.Name
		picks = name == "min" || name == "max"
		if !picks {
			name, arg = g.summable(name, arg, rows)
			if distinct != "" {
				arg = arg.canonical()
			}
		}
		call = expr{sql: name + "(" + distinct + arg.sql + ")", typ: typeOf(a.Result), uniform: picks && arg.uniform}
	case choice == 3 && over == "":
		call = g.orderedAggregate(arg.canonical(), rows, distinct)
	default:
		call.sql = "count(" + distinct + arg.sql + ")"
	}
	if condition != "" {
		call.sql += " FILTER (WHERE " + condition + ")"
	}
	call.sql, call.local = call.sql+over, true
	if picks {
		return call.canonical()
	}
	return call
}

// orderedAggregate returns a call whose order leaves no tie between different values.
func (g *generator) orderedAggregate(arg expr, rows scope, distinct string) expr {
	collect := func(format string, arg expr, result *sqlType) expr {
		keys := []expr{arg}
		if distinct == "" && g.chance(50) {
			keys = []expr{g.value(rows), arg}
		}
		return expr{sql: fmt.Sprintf(format, distinct+arg.sql, g.sortKeys(keys)), typ: result}
	}
	within := func(call string, result *sqlType) expr {
		return expr{sql: call + " WITHIN GROUP (ORDER BY " + g.sortKeys([]expr{arg}) + ")", typ: result}
	}
	switch choice := g.roll(7); {
	case choice == 0:
		return collect("array_agg(%s ORDER BY %s)", g.expr(integer, rows, 1), integerArray)
	case choice == 1:
		return collect("jsonb_agg(%s ORDER BY %s)", g.expr(text, rows, 1), jsonb)
	case choice == 2:
		return within("mode()", arg.typ)
	case choice == 3:
		return within("percentile_disc("+g.word("0.5", "0", "1", "0.3")+")", arg.typ)
	case choice == 5 && !strings.Contains(arg.sql, "SELECT"):
		return within(g.word("rank(", "dense_rank(")+arg.typ.literal(g.constant(arg.typ))+")", bigint)
	case choice == 4 && (arg.typ == smallint || arg.typ == integer):
		return within("percentile_cont("+g.word("0.5", "0", "1", "0.25")+")", float8)
	}
	return collect("string_agg(%s, ',' ORDER BY %s)", expr{sql: arg.sql + "::text", typ: text}, text)
}

// summable changes a call so that its result does not depend on the order of the rows.
func (g *generator) summable(name string, arg expr, rows scope) (string, expr) {
	switch arg.typ {
	case float4, float8:
		// Sums of small quarters are exact. Their variances are not.
		arg = expr{sql: fmt.Sprintf("(%s %% 100 / 4.0)::%s", g.expr(integer, rows, 1).sql, arg.typ.name), typ: arg.typ}
		if name != "sum" {
			name = "avg"
		}
	case interval:
		arg.sql = fmt.Sprintf("nullif(%s, '-infinity')", arg.sql) // the two infinities have no sum
	}
	return name, arg
}
