package rewrite

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	randomQueries = flag.Uint64("queries", 500, "how many random queries to try")
	firstSeed     = flag.Uint64("seed", 0, "the seed of the first random query")
)

func TestRandomQueriesKeepTheirAnswers(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*randomQueries; seed++ {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		sql := g.query(nil, 1+g.IntN(3))
		require.NotPanics(t, func() { requireSameAnswer(t, sql) }, sql)
	}
}

// generator writes queries that have the columns x and y and raise no error.
type generator struct {
	*rand.Rand
	aliases int
	ctes    []string
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprint("r", g.aliases)
}

func (g *generator) query(outer []string, depth int) string {
	switch choice := g.IntN(14); {
	case choice == 0 && depth > 0:
		return fmt.Sprintf("(%s) %s (%s)", g.query(outer, depth-1),
			g.oneOf("union all", "union all", "union", "except", "intersect"), g.query(outer, depth-1))
	case choice == 1 && depth > 0:
		name, body := g.alias(), g.query(nil, depth-1)
		g.ctes = append(g.ctes, name)
		defer func() { g.ctes = g.ctes[:len(g.ctes)-1] }()
		return fmt.Sprintf("with %s as (%s) select * from (%s) %s", name, body, g.query(outer, depth), g.alias())
	}
	from, own := g.from(outer, depth)
	scope := slices.Concat(outer, own, own)
	if g.IntN(4) > 0 {
		from += " where " + g.condition(scope, depth)
	}
	switch g.IntN(9) {
	case 0:
		return fmt.Sprintf("select %s as x, %s as y from %s", g.aggregate(own), g.aggregate(own), from)
	case 1:
		key := g.oneOf(own...)
		return fmt.Sprintf("select %s as x, %s as y from %s group by %s, %s", key, g.aggregate(own),
			from, key, g.oneOf(own...))
	case 2:
		return fmt.Sprintf("select distinct %s as x, %s as y from %s", g.oneOf(scope...), g.oneOf(own...), from)
	case 3:
		return fmt.Sprintf("select %s as x, %s as y from %s order by 1, 2 desc limit %d offset %d", g.value(scope, 0),
			g.oneOf(own...), from, g.IntN(4), g.IntN(2))
	}
	return fmt.Sprintf("select %s as x, %s as y from %s", g.value(scope, depth), g.value(scope, 0), from)
}

func (g *generator) aggregate(own []string) string {
	return fmt.Sprintf(g.oneOf("count(%s)", "count(distinct %s)", "sum(%s)", "max(%s)", "min(%s + 1)",
		"count(*) filter (where %s > 1)"), g.oneOf(own...))
}

func (g *generator) from(outer []string, depth int) (sql string, columns []string) {
	sql, columns = g.relation(outer, depth)
	for range g.IntN(4) - 1 {
		kind, visible := g.oneOf("join", "join", "left join", "left join", "right join", "full join"), outer
		if (kind == "join" || kind == "left join") && g.IntN(2) == 0 {
			visible = slices.Concat(outer, columns)
		}
		right, more := g.relation(visible, depth)
		if right[0] == '(' && len(visible) > len(outer) {
			right = "lateral " + right
		}
		on := g.oneOf(columns...) + " = " + g.oneOf(more...)
		columns = append(columns, more...)
		switch choice := g.IntN(5); {
		case kind == "full join" && choice < 2:
			on += " and " + g.condition(slices.Concat(outer, columns), 0)
		case choice == 0:
			on = g.condition(slices.Concat(outer, columns), depth-1)
		case choice == 1 && kind != "full join":
			on = "true"
		}
		sql = fmt.Sprintf("%s %s %s on %s", sql, kind, right, on)
	}
	return sql, columns
}

func (g *generator) relation(outer []string, depth int) (sql string, columns []string) {
	name := g.alias()
	columns = []string{name + ".x", name + ".y"}
	switch choice := g.IntN(10); {
	case choice < 3 && depth > 0:
		return fmt.Sprintf("(%s) %s", g.query(outer, depth-1), name), columns
	case choice == 3:
		return fmt.Sprintf("(values (%s, 1), (2, %s)) %s (x, y)", g.value(outer, 0), g.value(outer, depth-1),
			name), columns
	case choice < 8 && len(g.ctes) > 0:
		return g.oneOf(g.ctes...) + " " + name, columns
	}
	return g.oneOf("t", "u", "v") + " " + name + " (x, y)", columns
}

func (g *generator) value(scope []string, depth int) string {
	switch choice := g.IntN(12); {
	case choice < 3 && depth > 0:
		name := g.alias()
		if g.IntN(2) == 0 {
			return fmt.Sprintf("(select x from (%s) %s order by x limit 1)", g.query(scope, depth-1), name)
		}
		from, own := g.from(scope, depth-1)
		return fmt.Sprintf("(select %s from %s where %s)", g.aggregate(own), from, g.correlation(scope, own, depth-1))
	case choice == 3 || len(scope) == 0:
		return fmt.Sprint(g.IntN(4))
	case choice == 4:
		return fmt.Sprintf("coalesce(%s, %s)", g.oneOf(scope...), g.value(scope, depth))
	case choice == 5:
		return fmt.Sprintf("case when %s then %s else %s + 1 end", g.condition(scope, depth-1), g.value(scope, depth),
			g.oneOf(scope...))
	}
	return g.oneOf(scope...)
}

func (g *generator) correlation(outer, own []string, depth int) string {
	c := g.oneOf(own...) + g.oneOf(" = ", " = ", " = ", " < ", " + 1 = ") + g.value(outer, 0)
	if g.IntN(2) == 0 {
		c += " and " + g.condition(slices.Concat(outer, own), depth)
	}
	return c
}

func (g *generator) condition(scope []string, depth int) string {
	not := g.oneOf("", "not ")
	switch choice := g.IntN(14); {
	case choice < 2 && depth > 0:
		from, own := g.from(scope, depth-1)
		return fmt.Sprintf("%sexists (select from %s where %s)", not, from, g.correlation(scope, own, depth-1))
	case choice < 4 && depth > 0:
		return fmt.Sprintf("%s %s (select x from (%s) %s)", g.oneOf(scope...),
			g.oneOf("in", "not in", "> all", "< any"), g.query(scope, depth-1), g.alias())
	case choice == 4 || choice == 5:
		return fmt.Sprintf("%s(%s %s %s)", not, g.condition(scope, depth), g.oneOf("and", "or"),
			g.condition(scope, depth-1))
	case choice == 6:
		return fmt.Sprintf("%s is %snull", g.oneOf(scope...), not)
	case choice == 7:
		return fmt.Sprintf("%s %sin (1, %s)", g.oneOf(scope...), not, g.oneOf("2", "3", "null"))
	case choice == 8:
		return g.oneOf(scope...) + g.oneOf(" = ", " < ", " >= ") + g.oneOf("1", "2", "1.5")
	}
	return strings.Join([]string{
		g.value(scope, depth), g.oneOf("=", "=", "<=", "<>", "is not distinct from"), g.oneOf(scope...),
	}, " ")
}
