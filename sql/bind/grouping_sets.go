package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// overSets returns the block's groups: those of its Aggregate, for each set of keys.
func (g *grouping) overSets(sets []plan.ColumnSet) (plan.Node, error) {
	for _, call := range g.block.groupings {
		for _, arg := range call.args {
			key := g.keyFor(arg.Expr)
			if key == 0 {
				return nil, g.errorAt(arg.at, sqlerr.GroupingError,
					"arguments to GROUPING must be grouping expressions of the associated query level")
			}
			call.keys = append(call.keys, key)
		}
	}
	if len(sets) > 1 {
		return g.unionOfSets(sets)
	}
	whole := g.projectOver(g.node)
	for _, call := range g.block.groupings {
		whole.definitions = append(whole.definitions,
			plan.Definition{Column: call.column, Expr: call.valueFor(g.keySet)})
	}
	return whole.node(), nil
}

// level is rows from which the groups of any subset of its keys can be computed.
type level struct {
	keys  plan.ColumnSet
	rows  *sharedRows
	names plan.Renaming
}

// unionOfSets reads the input once. If the calls can be split, only the finest groups
// come from the input, and each coarser set from the smallest one that contains it.
func (g *grouping) unionOfSets(sets []plan.ColumnSet) (plan.Node, error) {
	splits := plan.Splittable(g.node.Calls)
	input, calls := g.node.Input, g.node.Calls
	var finish []plan.Definition
	if splits {
		split := plan.Split(calls, g.columns, plan.ColumnSet{})
		calls, finish = split.Combine, split.Finish
		for i := range calls {
			// A part has one column at every level.
			split.Partial[i].Column, calls[i].Args = calls[i].Column, []plan.ColumnID{calls[i].Column}
		}
		input = &plan.Aggregate{Input: input, Keys: g.node.Keys, Calls: split.Partial, Carried: g.node.Carried}
	}
	slices.SortStableFunc(sets, func(a, b plan.ColumnSet) int { return b.Len() - a.Len() })
	callsOf := make([][]plan.AggregateCall, len(sets))
	for i, set := range sets {
		callsOf[i] = calls
		if !splits {
			input, callsOf[i] = g.callsInSet(input, set)
		}
	}
	union := &plan.Union{
		Columns: plan.Output(&plan.Aggregate{Keys: g.node.Keys, Calls: calls, Carried: g.node.Carried}).List(),
	}
	levels := []level{g.newLevel(g.keySet, input)}
	for i, set := range sets {
		from := smallestContaining(levels, set)
		if !splits || from.keys.Len() > set.Len() {
			groups, err := g.regroup(from, set, callsOf[i])
			if err != nil {
				return nil, err
			}
			from = groups
			if splits {
				levels = append(levels, groups)
			}
		}
		if err := g.addBranch(union, from); err != nil {
			return nil, err
		}
	}
	for _, call := range g.block.groupings {
		union.Columns = append(union.Columns, call.column)
	}
	return (&projection{input: union, definitions: finish}).node(), nil
}

// callsInSet returns the calls for one set, and input with their arguments. A key that
// the set lacks is null in the direct arguments of an ordered-set aggregate.
func (g *grouping) callsInSet(input plan.Node, set plan.ColumnSet) (plan.Node, []plan.AggregateCall) {
	var inSet func(e *plan.Expr, direct []*plan.Expr, inside bool) *plan.Expr
	inSet = func(e *plan.Expr, direct []*plan.Expr, inside bool) *plan.Expr {
		inside = inside || slices.Contains(direct, e)
		if key := g.keyFor(e); inside && key != 0 {
			if set.Has(key) {
				return e
			}
			return nullOf(e.Type)
		}
		clone := *e
		clone.Args = slices.Clone(e.Args)
		for i, arg := range e.Args {
			clone.Args[i] = inSet(arg, direct, inside)
		}
		return &clone
	}
	calls, args := slices.Clone(g.node.Calls), g.projectOver(input)
	for i, call := range g.block.aggregates {
		if len(call.directUses) == 0 {
			continue
		}
		calls[i].Args = slices.Clone(calls[i].Args)
		for k, arg := range call.args {
			if e := inSet(arg, call.direct, false); !e.Equal(arg) {
				calls[i].Args[k] = args.column("direct_arg", e)
			}
		}
	}
	return args.node(), calls
}

func (g *grouping) newLevel(keys plan.ColumnSet, root plan.Node) level {
	rows, names := g.share("groups", root, plan.Output(root).List())
	return level{keys, rows, names}
}

// smallestContaining is given levels from fine to coarse, of which the first has every key.
func smallestContaining(levels []level, set plan.ColumnSet) level {
	for _, l := range slices.Backward(levels[1:]) {
		if set.SubsetOf(l.keys) {
			return l
		}
	}
	return levels[0]
}

// read returns the level's rows, and where each of the block's columns is in them.
func (l level) read() (plan.Node, func(plan.ColumnID) plan.ColumnID, error) {
	node, names, err := l.rows.read()
	return node, func(id plan.ColumnID) plan.ColumnID { return names.Of(l.names.Of(id)) }, err
}

func (g *grouping) regroup(from level, set plan.ColumnSet, calls []plan.AggregateCall) (level, error) {
	input, nameOf, err := from.read()
	if err != nil {
		return level{}, err
	}
	groups := plan.Copy(&plan.Aggregate{Input: input, Keys: set.List(), Calls: calls, Carried: g.node.Carried})
	plan.MapReads(groups, nameOf)
	l := g.newLevel(set, groups)
	for _, id := range append(set.List(), g.node.Carried...) {
		l.names[id] = l.names.Of(nameOf(id))
	}
	return l, nil
}

// addBranch adds a level's groups, with nulls for the keys that it lacks.
func (g *grouping) addBranch(union *plan.Union, l level) error {
	input, nameOf, err := l.read()
	if err != nil {
		return err
	}
	p := g.projectOver(input)
	var sources []plan.ColumnID
	for _, id := range union.Columns {
		e := g.columns.Ref(nameOf(id))
		if g.keySet.Has(id) && !l.keys.Has(id) {
			e = nullOf(e.Type)
		}
		sources = append(sources, p.column(g.columns.Name(id), e))
	}
	for _, call := range g.block.groupings {
		sources = append(sources, p.column("grouping", call.valueFor(l.keys)))
	}
	union.Branches, union.Sources = append(union.Branches, p.node()), append(union.Sources, sources)
	return nil
}
