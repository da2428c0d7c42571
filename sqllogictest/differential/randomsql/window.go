package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// maxWindowRows keeps PostgreSQL quick on frames for which its time is quadratic.
const maxWindowRows = 500

// addWindows puts some window functions in scope. Some of them share a window.
func (g *generator) addWindows(s *selection) {
	defer g.enter("windows")()
	rows := s.in
	var calls []expr
	w := g.window(rows)
	for range g.between(1, 3) {
		if g.chance(40) {
			w = g.window(rows)
		}
		calls = append(calls, g.windowCall(w, rows))
	}
	s.in.columns = slices.Concat(calls, calls, calls, s.in.columns) // so that they are often picked
}

// window is a window's definition without its frame.
type window struct {
	sql   string
	order []expr
	// total says that no two rows are peers, so functions may depend on the rows' positions.
	total bool
}

func (g *generator) window(rows scope) window {
	defer g.enter("window")()
	var w window
	var partition []expr
	for range g.weighted(4, 5, 1) {
		partition = append(partition, g.value(rows))
	}
	for range g.weighted(2, 6, 2) {
		w.order = append(w.order, g.value(rows))
	}
	w.total = rows.identity != nil && g.chance(55)
	if w.total {
		w.order = append(w.order, rows.identity...)
	}
	if partition != nil {
		w.sql = "PARTITION BY " + list(partition)
	}
	if w.order != nil {
		w.sql += " ORDER BY " + g.sortKeys(w.order)
	}
	return w
}

func (g *generator) sortKeys(keys []expr) string {
	return strings.Join(mapped(keys, func(key expr) string { return key.sql + g.direction() }), ", ")
}

func (g *generator) windowCall(w window, rows scope) expr {
	defer g.enter("window call")()
	over := " OVER (" + w.sql + g.frame(w) + ")"
	call := func(t *sqlType, sql string) expr { return expr{sql: sql + over, typ: t, local: true} }
	switch choice := g.weighted(3, 1, 8, 2, 1, 3, 3); {
	case choice == 0:
		return call(bigint, g.word("rank()", "dense_rank()"))
	case choice == 1:
		return call(float8, g.word("percent_rank()", "cume_dist()"))
	case choice == 2 || !w.total:
		return g.aggregate(rows, nil, over)
	case choice == 3:
		return call(bigint, "row_number()")
	case choice == 4:
		return call(integer, "ntile("+g.word("1", "2", "3", "7")+")")
	case choice == 5:
		value := g.value(rows)
		offset := g.fill(form{text: g.word("{small}", "{small}", "{int4} % 3")}, rows, 0)
		more := g.word("", ", "+offset, ", "+offset+", "+g.leaf(value.typ, rows).sql)
		return call(value.typ, g.word("lag(", "lead(")+value.sql+more+")")
	}
	value := g.value(rows)
	return call(value.typ, fmt.Sprintf(g.word("first_value(%s)", "last_value(%s)", "nth_value(%s, 2)"), value.sql))
}

// frame returns a frame clause or nothing.
func (g *generator) frame(w window) string {
	defer g.enter("frame")()
	mode, offsets := "RANGE", []string(nil)
	switch choice := g.weighted(4, 4, 2, 3); {
	case choice == 0:
		return ""
	case choice == 1 && w.total:
		mode, offsets = "ROWS", pools["count"]
	case choice == 2 && w.order != nil:
		mode, offsets = "GROUPS", pools["count"]
	case len(w.order) != 1:
	case w.order[0].typ.family == "number":
		offsets = pools["count"]
	case w.order[0].typ.family == "moment", w.order[0].typ == clock, w.order[0].typ == interval:
		offsets = quoted("", "1 day|0|36 hours|2 hours")
	}
	bounds := []string{"UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"}
	if offsets != nil {
		bounds = []string{bounds[0], "%s PRECEDING", bounds[1], "%s FOLLOWING", bounds[2]}
	}
	bound := func(i int) string {
		if strings.HasPrefix(bounds[i], "%s") {
			return fmt.Sprintf(bounds[i], pick(g.dice, offsets))
		}
		return bounds[i]
	}
	start := g.roll(len(bounds) - 1)
	end := g.between(max(start, 1), len(bounds)-1)
	return fmt.Sprintf(" %s BETWEEN %s AND %s%s", mode, bound(start), bound(end),
		g.maybe(30, " EXCLUDE "+g.word("CURRENT ROW", "GROUP", "TIES")))
}
