package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// windowScope binds calls with OVER, and their windows.
type windowScope struct{ *scope }

func (s *scope) windows() windowScope { return windowScope{s} }

// maxWindowCalls bounds the different window function calls of one block.
const maxWindowCalls = 1000

// windowing is what a block has to do with windows.
type windowing struct {
	// clause is the WINDOW clause, and named those of its definitions that are bound.
	clause []*pg.Node
	named  map[string]*window
	calls  []*windowCall
	// inCall and inDefinition say what is being bound.
	inCall, inDefinition bool
}

// windowCall is a call whose operands are not yet columns.
type windowCall struct {
	plan.WindowCall
	window
	args   []*plan.Expr
	filter *plan.Expr
	at     int32
}

// operands returns the place of each expression that the call needs.
func (c *windowCall) operands() []**plan.Expr {
	var places []**plan.Expr
	for _, list := range [][]*plan.Expr{c.partition, c.order, c.args} {
		for i := range list {
			places = append(places, &list[i])
		}
	}
	for _, place := range []**plan.Expr{&c.filter, &c.key, &c.limits[0], &c.limits[1]} {
		if *place != nil {
			places = append(places, place)
		}
	}
	return places
}

func (b *binder) sameWindowCall(c, o *windowCall) bool {
	return c.Func == o.Func && (c.Func != 0 || c.Aggregate.Same(o.Aggregate)) && c.frame == o.frame &&
		len(c.partition) == len(o.partition) &&
		len(c.args) == len(o.args) && slices.Equal(c.directions, o.directions) &&
		slices.EqualFunc(c.operands(), o.operands(), func(x, y **plan.Expr) bool {
			return b.same(*x, *y) && !(*x).Volatile()
		})
}

// windowFunction binds a call with OVER and returns a reference to its result.
func (s windowScope) windowFunction(n *pg.FuncCall) (*plan.Expr, error) {
	name, err := s.builtinName(n.Funcname, n.Location)
	if err != nil {
		return nil, err
	}
	w := &s.block.windows
	switch c := s.block.clause; {
	case w.inDefinition:
		return nil, s.errorAt(n.Location, sqlerr.WindowingError,
			"window functions are not allowed in window definitions")
	case c != inSelectList && c != inOrderBy && c != inDistinctOn:
		return nil, s.errorAt(n.Location, sqlerr.WindowingError, "window functions are not allowed in %s", c)
	case w.inCall:
		return nil, s.errorAt(n.Location, sqlerr.WindowingError, "window function calls cannot be nested")
	case len(w.calls) == maxWindowCalls:
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a query can have at most %d window function calls",
			maxWindowCalls)
	}
	call := &windowCall{at: n.Location}
	w.inCall = true
	result, err := s.windowArguments(call, name, n)
	w.inCall = false
	if err != nil {
		return nil, err
	}
	over, err := s.over(n.Over)
	if err != nil {
		return nil, err
	}
	call.window = window{
		partition: slices.Clone(over.partition), order: slices.Clone(over.order), directions: over.directions,
	}
	if call.Func.UsesFrame() {
		call.frame, call.key, call.limits = over.frame, over.key, over.limits
	}
	if i := slices.IndexFunc(w.calls, func(o *windowCall) bool { return s.sameWindowCall(call, o) }); i >= 0 {
		return s.columns.Ref(w.calls[i].Column), nil
	}
	call.Column = s.columns.Add(name, result)
	w.calls = append(w.calls, call)
	return s.columns.Ref(call.Column), nil
}

// windowArguments binds all of a call but its window, and returns the result's type.
func (s windowScope) windowArguments(call *windowCall, name string, n *pg.FuncCall) (result column.Type, err error) {
	call.Func = function.WindowNamed(name)
	switch {
	case n.AggWithinGroup:
		return result, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"OVER is not supported for ordered-set aggregate %s", name)
	case call.Func == 0 && !function.IsAggregate(name):
		if _, err := s.scalarCall(name, n); err != nil && !function.IsGenerator(name) {
			return result, err
		}
		return result, s.errorAt(n.Location, sqlerr.WrongObjectType,
			"OVER specified, but %s is not a window function nor an aggregate function", name)
	case n.FuncVariadic:
		return result, s.unsupported(n.Location, "VARIADIC")
	case n.AggDistinct:
		return result, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"DISTINCT is not implemented for window functions")
	case len(n.AggOrder) > 0:
		return result, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"aggregate ORDER BY is not implemented for window functions")
	case call.Func != 0 && n.AggFilter != nil:
		return result, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"FILTER is not implemented for non-aggregate window functions")
	case call.Func != 0:
		return s.builtinWindowArguments(call, n)
	}
	aggregate, err := s.aggregates().aggregateCall(name, n)
	if err != nil {
		return result, err
	}
	call.Aggregate, call.args = aggregate.function, aggregate.args
	if n.AggFilter != nil {
		call.filter = aggregate.filter
	}
	return call.Aggregate.Result, nil
}

// windowForms describes the arguments of each window function: whether the first is
// a value of any type, and how many there may be. The one after the value is an
// integer, and a third is a default for the value.
var windowForms = [...]struct {
	value       bool
	least, most int
	result      column.Kind
}{
	function.RowNumber:   {result: column.Int8},
	function.Rank:        {result: column.Int8},
	function.DenseRank:   {result: column.Int8},
	function.PercentRank: {result: column.Float8},
	function.CumeDist:    {result: column.Float8},
	function.Ntile:       {least: 1, most: 1, result: column.Int4},
	function.Lag:         {value: true, least: 1, most: 3},
	function.Lead:        {value: true, least: 1, most: 3},
	function.FirstValue:  {value: true, least: 1, most: 1},
	function.LastValue:   {value: true, least: 1, most: 1},
	function.NthValue:    {value: true, least: 2, most: 2},
}

func (s windowScope) builtinWindowArguments(call *windowCall, n *pg.FuncCall) (column.Type, error) {
	form := windowForms[call.Func]
	result, number := form.result.Type(), 0
	args, err := s.exprs(n.Args)
	if err != nil {
		return result, err
	}
	if form.value {
		number = 1
	}
	if len(args) < form.least || len(args) > form.most ||
		number < len(args) && !CanCoerce(args[number].Type, integerType, function.Implicit) {
		return result, s.undefinedCall(call.Func.String(), args, n.Location)
	}
	call.args = make([]*plan.Expr, len(args))
	switch {
	case len(args) == 3:
		if result, err = s.commonType(call.Func.String(), []term{args[0], args[2]}); err != nil {
			return result, s.undefinedCall(call.Func.String(), args, n.Location)
		}
	case form.value && args[0].Type == untyped:
		return result, sqlerr.New(sqlerr.DatatypeMismatch,
			"could not determine polymorphic type because input has type unknown")
	case form.value:
		result = args[0].Type
	}
	for i, arg := range args {
		if i == number {
			call.args[i], err = s.coerce(arg, integerType, function.Implicit)
		} else {
			call.args[i], err = s.branch(arg, result.Bare())
		}
		if err != nil {
			return result, err
		}
	}
	return result.Bare(), nil
}

// bindWindows checks the WINDOW clause, and that no call is needed before grouping.
func (q *selection) bindWindows(n *pg.SelectStmt) error {
	q.block.clause = inSelectList
	seen := map[string]bool{}
	for _, node := range n.WindowClause {
		def := node.GetWindowDef()
		if seen[def.Name] {
			return q.errorAt(def.Location, sqlerr.WindowingError, `window "%s" is already defined`, def.Name)
		}
		seen[def.Name] = true
		if _, err := q.windows().namedWindow(def.Name, def.Location, len(n.WindowClause)); err != nil {
			return err
		}
	}
	if len(q.block.windows.calls) == 0 {
		return nil
	}
	var aggregated, grouped plan.ColumnSet
	for _, call := range q.block.aggregates {
		aggregated.AddAll(q.readsWithHoisted(call.args...))
	}
	for _, t := range xslices.Pick(q.targets, q.groupBy) {
		grouped.AddAll(q.readsWithHoisted(t.Expr))
	}
	for _, call := range q.block.windows.calls {
		if aggregated.Has(call.Column) {
			return q.errorAt(call.at, sqlerr.GroupingError,
				"aggregate function calls cannot contain window function calls")
		}
		if grouped.Has(call.Column) {
			return q.errorAt(call.at, sqlerr.WindowingError, "window functions are not allowed in GROUP BY")
		}
	}
	return nil
}

func (b *assembler) readsWithHoisted(exprs ...*plan.Expr) plan.ColumnSet {
	reads := plan.Reads(exprs...)
	for _, id := range reads.List() {
		if operand := b.hoisted[id]; operand != nil {
			reads.AddAll(b.readsWithHoisted(operand))
		}
	}
	return reads
}
