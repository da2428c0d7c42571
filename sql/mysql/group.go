package mysql

import (
	"fmt"
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// groups describes a query's GROUP BY, which has no keys if the query only has aggregates.
type groups struct {
	keys   []groupKey
	rollup bool
}

type groupKey struct {
	expr sqlparser.Expr
	// sql is what is grouped by, and shown what stands for the expression in a group.
	sql   string
	shown value
	// order is shown, but sorts as an ENUM does where a rollup has made that a mere string.
	order value
}

func (s *scope) groupBy(n *sqlparser.GroupBy, items []item) *groups {
	g := &groups{rollup: n != nil && n.WithRollup}
	if n == nil {
		return g
	}
	for _, e := range n.Exprs {
		if position, ok := positionIn(e, len(items), "GROUP BY"); ok {
			e = items[position].expr
		} else if name, ok := e.(*sqlparser.ColName); ok {
			named, isItem := findItem(items, name)
			if isItem && !s.hasOneColumn(name) {
				e = named.expr
			}
		}
		v := s.naming(items, false).expr(e).settled()
		key := groupKey{expr: e, sql: v.groupKey(), shown: v.carriedBy(v.groupKey())}
		if v.class == textClass {
			// The strings of a group are equal, but need not be spelled alike.
			key.shown = v.with(call("min", v.sql))
			if g.rollup {
				key.shown.sql = "CASE WHEN " + call("grouping", key.sql) + " = 0 THEN " + key.shown.sql + " END"
			}
		}
		key.order = key.shown
		if g.rollup {
			key.shown = key.shown.computed(key.shown.sql)
		}
		g.keys = append(g.keys, key)
	}
	return g
}

func (s *scope) hasOneColumn(n *sqlparser.ColName) bool {
	others := func(f field) bool { return !strings.EqualFold(f.name, n.Name.String()) }
	return len(slices.DeleteFunc(slices.Clone(s.fields), others)) == 1
}

func (g *groups) sql() string {
	keys := each(g.keys, func(k groupKey) string { return k.sql })
	if g.rollup {
		return " GROUP BY " + call("ROLLUP", keys...)
	}
	return clause("GROUP BY", keys...)
}

// rollupOrder puts each total after the groups that it covers.
func (g *groups) rollupOrder() (order []sorting) {
	for _, key := range g.keys {
		order = append(order, sorting{integer(call("grouping", key.sql)), sqlparser.AscOrder},
			sorting{key.order, sqlparser.AscOrder})
	}
	return order
}

func (s *scope) findKey(e sqlparser.Expr) (groupKey, bool) {
	same := sqlparser.Comparator{RefOfColName_: func(a, b *sqlparser.ColName) bool {
		if !strings.EqualFold(a.Name.String(), b.Name.String()) {
			return false
		}
		left, known := s.ownField(a)
		right, _ := s.ownField(b)
		return left.sql == right.sql && (known || a.Qualifier == b.Qualifier)
	}}
	i := slices.IndexFunc(s.groups.keys, func(k groupKey) bool { return same.Expr(e, k.expr) })
	if i < 0 {
		return groupKey{}, false
	}
	return s.groups.keys[i], true
}

// groupedValue translates an expression that is a key of the groups, or GROUPING of some.
func (s *scope) groupedValue(e sqlparser.Expr) (value, bool) {
	if _, isLiteral := e.(*sqlparser.Literal); s.groups == nil || isLiteral && !s.groups.rollup {
		return value{}, false
	}
	if n, ok := e.(*sqlparser.FuncExpr); ok && n.Name.Lowered() == "grouping" {
		return integer(call("grouping", each(n.Exprs, s.groupingArgument)...)), true
	}
	key, found := s.findKey(e)
	return key.shown, found
}

func (s *scope) groupingArgument(e sqlparser.Expr) string {
	key, found := s.findKey(e)
	if name, ok := e.(*sqlparser.ColName); ok && !found {
		if named, ok := findItem(s.items, name); ok {
			key, found = s.findKey(named.expr)
		}
	}
	if !found {
		failWith(sqlerr.GroupingError, "arguments to GROUPING must be grouping expressions")
	}
	return key.sql
}

// soleValue stands for a column that is not grouped by. That is right wherever the keys
// determine it. Elsewhere MySQL refuses the query, or takes whichever row it meets first.
func soleValue(f field) value {
	v := f.plain()
	compared := v.sql
	if v.class == jsonClass || v.class == foreignClass {
		compared = cast(v.sql, "text")
	}
	const agree = "(min($1) IS NOT DISTINCT FROM max($1) AND count($1) IN (0, count(*)))"
	condition := expand(agree, compared)
	if v.class == textClass && v.Collation != "" {
		condition = infix(condition, "OR",
			expand("(count($1) = count(*) AND $2 = $3)", v.sql, call("min", v.key()), call("max", v.key())))
	}
	message := fmt.Sprintf(
		"column %q has several values in a group, so it must appear in the "+
			"GROUP BY clause or be used in an aggregate function", f.name)
	return v.with(requiring(condition, sqlerr.GroupingError, message, call("any_value", v.sql)))
}
