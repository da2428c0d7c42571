package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// aggregateScope binds calls of aggregates.
type aggregateScope struct{ *scope }

func (s *scope) aggregates() aggregateScope { return aggregateScope{s} }

// maxAggregates bounds the different aggregate calls of one block.
const maxAggregates = 10_000

// aggregateCall is a call whose arguments are not yet columns.
type aggregateCall struct {
	column   plan.ColumnID
	function *function.Aggregate
	args     []*plan.Expr
	distinct bool
	filter   *plan.Expr // true if there is none
	// direct are the arguments before WITHIN GROUP, and directUses the columns that they read.
	direct     []*plan.Expr
	directUses []use
}

func (b *binder) sameAggregate(c, o *aggregateCall) bool {
	return c.function.Same(o.function) && c.distinct == o.distinct && b.same(c.filter, o.filter) &&
		slices.EqualFunc(c.args, o.args, b.same) &&
		!c.filter.Volatile() && !slices.ContainsFunc(c.args, (*plan.Expr).Volatile)
}

// aggregate binds a call and returns a reference to its result. The call belongs to
// the innermost block whose columns it reads.
func (s aggregateScope) aggregate(name string, n *pg.FuncCall) (*plan.Expr, error) {
	marks := s.block.mark()
	var earlier []int
	for k := s.block; k != nil; k = k.outer {
		earlier = append(earlier, len(k.aggregatesAt))
	}
	setUses := s.block.setUses
	call, err := s.aggregateCall(name, n)
	if err != nil {
		return nil, err
	}
	owner, level := s.block.aggregateOwner(marks)
	for k, i := s.block, 0; i <= level; k, i = k.outer, i+1 {
		if len(k.aggregatesAt) > earlier[i] {
			return nil, s.errorAt(k.aggregatesAt[earlier[i]], sqlerr.GroupingError,
				"aggregate function calls cannot be nested")
		}
	}
	switch {
	case s.block.setUses != setUses:
		return nil, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"aggregate function calls cannot contain set-returning function calls")
	case !owner.clause.allowsAggregates():
		return nil, s.errorAt(n.Location, sqlerr.GroupingError, "aggregate functions are not allowed in %s",
			owner.clause)
	case len(owner.aggregates) == maxAggregates:
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a query can have at most %d aggregates", maxAggregates)
	}
	owner.noteAggregate(n.Location, marks[level])
	// The search for an equal call is linear, so it counts against the budget.
	if err := s.spend(len(owner.aggregates) / 128); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(owner.aggregates, func(o *aggregateCall) bool {
		return s.sameAggregate(call, o)
	}); i >= 0 {
		return s.columns.Ref(owner.aggregates[i].column), nil
	}
	call.column = s.columns.Add(name, call.function.Result)
	owner.aggregates = append(owner.aggregates, call)
	return s.columns.Ref(call.column), nil
}

func (s aggregateScope) aggregateCall(name string, n *pg.FuncCall) (*aggregateCall, error) {
	switch orderedSet := function.IsOrderedSet(name); {
	case orderedSet && n.AggWithinGroup:
		return s.orderedSetCall(name, n)
	case orderedSet:
		return nil, s.errorAt(n.Location, sqlerr.WrongObjectType,
			"WITHIN GROUP is required for ordered-set aggregate %s", name)
	case n.AggWithinGroup:
		return nil, s.errorAt(n.Location, sqlerr.WrongObjectType,
			"%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name)
	}
	args, err := s.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	for _, arg := range args {
		if name == "min" || name == "max" {
			err = cmp.Or(err, checkCollation(arg.Type), s.checkOrder(arg))
		} else if n.AggDistinct {
			err = cmp.Or(err, s.checkEquality(arg))
		}
	}
	if err != nil {
		return nil, err
	}
	call := &aggregateCall{distinct: n.AggDistinct, filter: plan.Boolean(true)}
	if call.function, err = function.ResolveAggregate(name, typesOf(args)); err != nil {
		return nil, s.locate(n.Location, err)
	}
	call.function = call.function.In(s.ctx.Style, typesOf(args))
	if len(args) == 0 && !n.AggStar {
		return nil, s.errorAt(n.Location, sqlerr.WrongObjectType,
			"%s(*) must be used to call a parameterless aggregate function", name)
	}
	if call.args, err = s.passAll(args, call.function.Args); err != nil {
		return nil, err
	}
	if err := s.orderCall(call, n); err != nil {
		return nil, err
	}
	return call, s.aggregateFilter(call, n)
}

func (s aggregateScope) aggregateFilter(call *aggregateCall, n *pg.FuncCall) (err error) {
	if n.AggFilter != nil {
		around := s.block.clause
		s.block.clause = inFilter
		call.filter, err = s.condition(n.AggFilter, "FILTER")
		s.block.clause = around
	}
	return err
}

// aggregateCalls defines each call's filter and arguments as columns above input,
// and returns the node that has them all.
func (b *assembler) aggregateCalls(input plan.Node, calls []*aggregateCall) (plan.Node, []plan.AggregateCall) {
	planned := make([]plan.AggregateCall, len(calls))
	filters := b.projectOver(input)
	for i, c := range calls {
		planned[i] = plan.AggregateCall{Column: c.column, Func: c.function, Distinct: c.distinct}
		if !c.filter.Equal(plan.Boolean(true)) {
			planned[i].Filter = filters.sharedColumn("filter", c.filter)
		}
	}
	args := b.projectOver(filters.node())
	for i, c := range calls {
		for _, arg := range c.args {
			// A row that the filter rejects must raise no error and have no effect.
			if filter := planned[i].Filter; filter != 0 && (arg.CanFail() || arg.HasEffects()) {
				arg = ifElse(b.columns.Ref(filter), arg, nullOf(arg.Type))
			}
			planned[i].Args = append(planned[i].Args, args.sharedColumn(c.function.Name+"_arg", arg))
		}
	}
	return args.node(), planned
}
