package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// orderCall binds the ORDER BY of an aggregate call. Keys that are not among the
// arguments are added to them. With DISTINCT, PostgreSQL sorts even without one.
func (s aggregateScope) orderCall(call *aggregateCall, n *pg.FuncCall) error {
	order := function.Ordering{Passed: len(call.args)}
	args := slices.Clip(call.args)
	for _, item := range n.AggOrder {
		key, direction, err := s.sortExpr(item.GetSortBy())
		if err != nil {
			return err
		}
		position := slices.IndexFunc(args, func(arg *plan.Expr) bool { return s.same(arg, key) })
		if position < 0 {
			if call.distinct {
				return s.errorAt(parse.StartOf(item.GetSortBy().Node), sqlerr.InvalidColumnReference,
					"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
			}
			position, args = len(args), append(args, key)
		}
		order.Keys = append(order.Keys, column.SortKey{Column: position, Direction: direction})
	}
	collects := !call.function.Result.InWords() && call.function.Result.Kind != column.Numeric
	if (len(order.Keys) > 0 || call.distinct && collects) && call.function.SeesOrder() {
		for i := 0; call.distinct && i < order.Passed; i++ {
			order.Keys = append(order.Keys, column.SortKey{Column: i})
		}
		args = bySortKeys(order.Keys, args)
		call.function, call.args = call.function.OrderedBy(order), args
	}
	return nil
}

// orderedSetCall binds a call with WITHIN GROUP.
func (s aggregateScope) orderedSetCall(name string, n *pg.FuncCall) (*aggregateCall, error) {
	firstUse := len(s.block.uses)
	direct, err := s.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	call := &aggregateCall{filter: plan.Boolean(true), directUses: slices.Clone(s.block.uses[firstUse:])}
	all, keys := slices.Clone(direct), make([]column.SortKey, len(n.AggOrder))
	for i, item := range n.AggOrder {
		value, direction, err := s.sortExpr(item.GetSortBy())
		if err != nil {
			return nil, err
		}
		all, keys[i] = append(all, term{Expr: value, at: noLocation}),
			column.SortKey{Column: len(all), Direction: direction}
	}
	if f := function.WindowNamed(name); f != 0 {
		if len(direct) != len(keys) {
			return nil, s.undefinedCall(name, all, n.Location)
		}
		if err := s.hypothetical(call, f, direct, all[len(direct):], keys); err != nil {
			return nil, err
		}
		return call, s.aggregateFilter(call, n)
	}
	if call.function = orderedSetFor(name, direct, all[len(direct):]); call.function == nil {
		return nil, s.undefinedCall(name, all, n.Location)
	}
	if call.args, err = s.passAll(all, call.function.Args); err != nil {
		return nil, err
	}
	call.args = bySortKeys(keys, call.args)
	call.direct = call.args[:len(direct)]
	call.function = call.function.OrderedBy(function.Ordering{Keys: keys, Passed: len(all), SkipsNulls: true})
	return call, s.aggregateFilter(call, n)
}

// orderedSetFor returns nil if the aggregate takes no such arguments.
func orderedSetFor(name string, direct, values []term) *function.Aggregate {
	if len(values) != 1 || name == "mode" != (len(direct) == 0) || len(direct) > 1 {
		return nil
	}
	t, float := values[0].Type.Bare(), column.Float8.Type()
	many := len(direct) == 1 && direct[0].Type.IsArray()
	if name == "percentile_cont" && t != column.Interval.Type() {
		if !CanCoerce(t, float, function.Implicit) {
			return nil
		}
		t = float
	}
	if many && t.IsArray() {
		return nil
	}
	a := function.OrderedSet(name, t, many)
	if len(direct) == 1 && !CanCoerce(direct[0].Type, a.Args[0], function.Implicit) {
		return nil
	}
	return a
}

// checkDirectArguments requires that they have one value in each group.
func (q *selection) checkDirectArguments(*pg.SelectStmt) error {
	keys := xslices.Pick(q.targets, q.groupBy)
	var ungrouped func(e, ref *plan.Expr) bool
	ungrouped = func(e, ref *plan.Expr) bool {
		return !slices.ContainsFunc(keys, func(key target) bool { return key.Equal(e) }) &&
			(e == ref || slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return ungrouped(arg, ref) }))
	}
	for _, call := range q.block.aggregates {
		for _, u := range call.directUses {
			if slices.ContainsFunc(call.direct, func(e *plan.Expr) bool { return ungrouped(e, u.ref) }) {
				return q.errorAt(u.at, sqlerr.GroupingError,
					`column "%s" must appear in the GROUP BY clause or be used in an aggregate function`, u.fullName()).
					WithDetail("Direct arguments of an ordered-set aggregate must use only grouped columns.")
			}
		}
	}
	return nil
}

// hypothetical makes call count the rows whose values sort before the direct arguments.
func (s aggregateScope) hypothetical(
	call *aggregateCall, f function.Window, direct, values []term, keys []column.SortKey,
) (err error) {
	flag := func(set bool) *plan.Expr { return plan.Constant(integerType, column.BoolValue(set)) }
	var branches, sorted []*plan.Expr
	for i, key := range keys {
		pair, _, err := s.unify("WITHIN GROUP", []term{values[i], direct[i]})
		if err != nil {
			return err
		}
		if slices.ContainsFunc(pair, (*plan.Expr).HasSubquery) || slices.ContainsFunc(pair, (*plan.Expr).Volatile) {
			return sqlerr.Unsupported("a subquery or a volatile function in a hypothetical-set aggregate")
		}
		value, given := pair[0], pair[1]
		branches = append(branches,
			plan.AndOf(isNull(value), not(isNull(given))), flag(key.NullsFirst),
			plan.AndOf(isNull(given), not(isNull(value))), flag(!key.NullsFirst),
			plan.Compare(function.Less, value, given), flag(!key.Descending),
			plan.Compare(function.Greater, value, given), flag(key.Descending))
		call.direct, sorted = append(call.direct, given), append(sorted, value)
	}
	call.args = []*plan.Expr{{Op: plan.Case, Type: integerType, Args: append(branches, flag(f == function.CumeDist))}}
	call.distinct = f == function.DenseRank
	if call.distinct {
		call.args = append(call.args, sorted...)
	}
	call.function, err = f.Hypothetical()
	return err
}
