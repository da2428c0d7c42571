package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// generate binds a call of a set-returning function, so far without columns.
func (s *scope) generate(name string, nodes []*pg.Node, at int32) (*plan.Generate, error) {
	args, err := s.exprs(nodes)
	if err != nil {
		return nil, err
	}
	if overloads := s.systemGenerators(name); len(overloads) > 0 {
		f, exprs, err := chooseOverload(&s.typer, name, at, overloads, func(f *function.Generator) []column.Type {
			return f.Args
		}, args)
		return &plan.Generate{Func: f, Args: exprs}, err
	}
	args = s.withZone(name, args)
	f, err := function.ResolveGenerator(name, typesOf(args))
	if err != nil {
		return nil, s.locate(at, err)
	}
	exprs, err := s.passAll(args, f.Args)
	if err != nil {
		return nil, err
	}
	call := &plan.Generate{Func: f, Args: exprs}
	return call, s.collateGenerator(call, args)
}

// addOutputs gives a call its columns, and returns them. One without a name takes name.
func (b *assembler) addOutputs(call *plan.Generate, name string) []target {
	var targets []target
	for _, f := range call.Func.Outputs() {
		if isCollatable(f.Type) && len(call.Args) > 0 {
			f.Type.Collation = call.Args[0].Type.Collation
		}
		id := b.columns.Add(cmp.Or(f.Name, name), f.Type)
		call.Columns, targets = append(call.Columns, id),
			append(targets, target{term: b.refTerm(id), name: cmp.Or(f.Name, name)})
	}
	return targets
}

// zip returns the node that runs calls side by side.
func (b *assembler) zip(calls []*plan.Generate, ordinality bool) *plan.Generate {
	all, parts := &plan.Generate{}, make([]*function.Generator, len(calls))
	for i, call := range calls {
		parts[i], all.Args, all.Columns = call.Func, append(all.Args, call.Args...),
			append(all.Columns, call.Columns...)
	}
	all.Func = function.Zip(parts, ordinality)
	if ordinality {
		all.Columns = append(all.Columns, b.columns.Add("ordinality", all.Func.Columns[len(all.Columns)].Type))
	}
	return all
}

// setCall is a set-returning function in a select list.
type setCall struct {
	*plan.Generate
	value *plan.Expr
	// level is 0 if its arguments hold no other such call, and else one more than theirs.
	level int
}

// maxSetCalls bounds the different set-returning calls of one select list.
const maxSetCalls = maxResultColumns

// setInExpression binds a set-returning function outside FROM.
func (s *scope) setInExpression(name string, n *pg.FuncCall) (*plan.Expr, error) {
	generate, err := s.generate(name, n.Args, n.Location)
	switch c := s.block.clause; {
	case err != nil:
		return nil, err
	case c == inFunction:
		return nil, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"set-returning functions must appear at top level of FROM")
	case c != inSelectList && c != inGroupBy && c != inOrderBy && c != inDistinctOn:
		return nil, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"set-returning functions are not allowed in %s", c)
	case s.block.conditional > 0:
		return nil, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"set-returning functions are not allowed in CASE or COALESCE")
	case len(s.block.sets) == maxSetCalls:
		return nil, errTooManyResults
	}
	s.block.setUses++
	call, reads := &setCall{Generate: generate}, plan.Reads(generate.Args...)
	for _, other := range s.block.sets {
		if other.Func == call.Func && slices.EqualFunc(other.Args, call.Args, (*plan.Expr).Equal) &&
			!slices.ContainsFunc(call.Args, (*plan.Expr).Volatile) {
			return other.value, nil
		}
		if reads.Intersects(plan.SetOf(other.Columns...)) {
			call.level = max(call.level, other.level+1)
		}
	}
	outputs := s.addOutputs(generate, name)
	call.value = outputs[0].Expr
	if len(outputs) > 1 {
		call.value, err = s.record(outputs)
	}
	s.block.sets = append(s.block.sets, call)
	return call.value, err
}

// expandSets pairs each row with the results of calls. Those of a level run side by side.
// If asked to, it also returns the keys that keep each row's results together and in order.
func (q *selection) expandSets(node plan.Node, calls []*setCall, ordered bool) (_ plan.Node, ties []plan.SortKey) {
	if ordered && len(calls) > 0 && !givesOneRow(node) {
		row := &plan.Sequence{Input: node, Column: q.columns.Add("left_row", bigintType)}
		node, ties = row, []plan.SortKey{{Column: row.Column}}
	}
	for level := 0; len(calls) > 0; level++ {
		var now []*plan.Generate
		calls = slices.DeleteFunc(slices.Clone(calls), func(call *setCall) bool {
			if call.level == level {
				now = append(now, call.Generate)
			}
			return call.level == level
		})
		if now == nil {
			continue
		}
		generate := q.zip(now, false)
		if ordered {
			ties = append(ties, q.numberResults(generate)...)
		}
		for _, arg := range generate.Args {
			node = q.placeHoisted(node, arg)
		}
		if values, ok := node.(*plan.Values); ok && len(values.Columns) == 0 && len(values.Rows) == 1 {
			node = generate
		} else {
			node = &plan.Join{Left: node, Right: generate, Lateral: !allConstant(generate.Args)}
		}
	}
	return node, ties
}

// expandGroupedSets expands the calls that the keys of GROUP BY read, and leaves the others for after grouping.
func (q *selection) expandGroupedSets(node plan.Node, keys []target) plan.Node {
	var reads plan.ColumnSet
	for _, key := range keys {
		reads.AddAll(plan.Reads(key.Expr))
	}
	var early []*setCall
	for _, call := range slices.Backward(q.block.sets) {
		if reads.Intersects(plan.SetOf(call.Columns...)) {
			reads.AddAll(plan.Reads(call.Args...))
			early = append(early, call)
		}
	}
	q.block.sets = slices.DeleteFunc(q.block.sets, func(call *setCall) bool { return slices.Contains(early, call) })
	for _, call := range early {
		q.block.groupedSets.AddAll(plan.SetOf(call.Columns...))
	}
	node, _ = q.expandSets(node, early, false)
	return node
}

// withZone gives a series of instants the session's zone, unless it has one.
func (b *typer) withZone(name string, args []term) []term {
	f, err := function.ResolveGenerator(name, typesOf(args))
	if err != nil || name != "generate_series" || f.Result != instantType || len(args) != 3 {
		return args
	}
	return append(args, term{Expr: textConstant(b.ctx.Style.TimeZone().String())})
}
