package mysql

import (
	"cmp"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func overOf(n sqlparser.SQLNode) *sqlparser.OverClause {
	if w, ok := n.(sqlparser.WindowFunc); ok {
		return w.GetOverClause()
	}
	return nil
}

// hasAggregate reports whether an expression makes its query a grouped one.
func hasAggregate(e sqlparser.SQLNode) (found bool) {
	_ = sqlparser.Walk(func(n sqlparser.SQLNode) (bool, error) { // the visitor never fails
		switch n.(type) {
		case *sqlparser.Subquery:
			return false, nil
		case *sqlparser.AnyValue:
		case sqlparser.AggrFunc:
			found = found || overOf(n) == nil
		}
		return !found, nil
	}, e)
	return found
}

var statistics = map[string]string{
	"std": "stddev_pop", "stddev": "stddev_pop", "stddev_pop": "stddev_pop", "stddev_samp": "stddev_samp",
	"variance": "var_pop", "var_pop": "var_pop", "var_samp": "var_samp",
}

func (s *scope) aggregate(n sqlparser.AggrFunc) value {
	arguments, over, distinct := s.ungrouped(), "", ""
	if window := overOf(n); window != nil {
		arguments, over = s, s.over(window)
	}
	if d, ok := n.(sqlparser.DistinctableAggr); ok && d.IsDistinct() {
		distinct = "DISTINCT "
	}
	aggregated := func(function, argument string) string { return "(" + call(function, distinct+argument) + over + ")" }
	switch n := n.(type) {
	case *sqlparser.CountStar:
		return integer(aggregated("count", "*"))
	case *sqlparser.GroupConcatExpr:
		return arguments.groupConcat(n)
	case *sqlparser.Count:
		return integer(aggregated("count", counted(arguments.exprs(n.Args...), n.Distinct)))
	}
	v := arguments.expr(n.GetArg()).plain()
	switch name := strings.ToLower(n.AggrName()); {
	case (name == "min" || name == "max") && v.class == textClass:
		return v.computed(unranked(aggregated(name, v.ranked())))
	case (name == "min" || name == "max") && v.class != jsonClass:
		return v.with(aggregated(name, v.sql))
	case name == "sum":
		return total(v.number(), aggregated)
	case name == "avg":
		v = v.number()
		return divide(total(v, aggregated), integer(call("nullif", aggregated("count", v.sql), "0")))
	case statistics[name] != "":
		return double(aggregated(statistics[name], v.double().sql))
	}
	return refuseNode(n)
}

func total(v value, aggregated func(function, argument string) string) value {
	if v.class == doubleClass {
		return double(aggregated("sum", v.double().sql))
	}
	return decimal(cast(aggregated("sum", v.sql), "numeric"), v.scale, v.digits())
}

// counted returns one value that is null if any of several is, and differs where they do.
func counted(args []value, distinct bool) string {
	switch {
	case len(args) == 1 && !distinct:
		return args[0].sql
	case len(args) == 1:
		return args[0].groupKey()
	}
	return chain(args, "|| ',' ||", func(v value) string { return call("quote_literal", cast(v.groupKey(), "text")) })
}

func (s *scope) groupConcat(n *sqlparser.GroupConcatExpr) value {
	refuseIf(n.Limit != nil, "GROUP_CONCAT with LIMIT")
	refuseIf(n.Distinct && len(n.Exprs) > 1, "GROUP_CONCAT(DISTINCT) of several expressions")
	args := s.exprs(n.Exprs...)
	v := concatenated(args)
	order := each(n.OrderBy, func(o *sqlparser.Order) string {
		if position, ok := positionIn(o.Expr, len(args), "ORDER BY"); ok {
			return sortKey(args[position], o.Direction)
		}
		return sortKey(s.expr(o.Expr), o.Direction)
	})
	separator := quote(unquote(cmp.Or(n.Separator, "','")))
	if n.Distinct {
		order = append(order, sortKey(args[0], sqlparser.AscOrder))
		v.sql = call("mysql_unranked", call("string_agg", v.ranked(), "''"+clause("ORDER BY", order...)), separator)
	} else {
		v.sql = call("string_agg", v.sql, separator+clause("ORDER BY", order...))
	}
	// MySQL would cut the result short, with no more than a warning.
	return v.with(requiring(infix(call("octet_length", v.sql), "<=", strconv.FormatUint(s.groupConcatBytes, 10)),
		sqlerr.FeatureNotSupported,
		"a result of GROUP_CONCAT that is longer than group_concat_max_len is not supported: raise that setting",
		v.sql))
}
