package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// functionItem is one function of an item of FROM.
type functionItem struct {
	// call is nil for a function that returns no set, which has a value.
	call  *plan.Generate
	value *plan.Expr
	// spread returns the item's columns, given those of the call or the value.
	spread func([]target) ([]target, error)
	name   string
}

// rangeFunction binds functions in FROM. One that returns no set gives one row.
func (s fromScope) rangeFunction(n *pg.RangeFunction) (source, error) {
	s.block.clause = inFunction
	if call, name, err := s.tableFunctionOf(n); err != nil {
		return source{}, err
	} else if call != nil {
		return s.tableFunction(n, call, name)
	}
	items, err := s.functionItems(n)
	if err != nil {
		return source{}, err
	}
	name := items[0].name
	if n.Alias != nil {
		name = n.Alias.Aliasname
		if len(items) == 1 {
			items[0].name = name
		}
	}
	node, targets, err := s.functionRows(items, n.Ordinality)
	if err != nil {
		return source{}, err
	}
	var rel relation
	result := s.projectOver(node)
	for _, t := range targets {
		rel.ids, rel.names = append(rel.ids, result.column(t.name, t.Expr)), append(rel.names, t.name)
	}
	rel.node = result.node()
	r := &rangeVar{name: name, scalar: len(targets) == 1 && items[0].spread == nil}
	s.resolution.functionRange(n, r)
	return s.addRange(r, rel, n.Alias)
}

func (s fromScope) functionRows(items []functionItem, ordinality bool) (node plan.Node, targets []target, err error) {
	var calls []*plan.Generate
	for _, item := range items {
		if item.call == nil {
			item.call = &plan.Generate{Func: function.Once(item.value.Type), Args: []*plan.Expr{item.value}}
		}
		outputs := s.addOutputs(item.call, item.name)
		if item.spread != nil {
			if outputs, err = item.spread(outputs); err != nil {
				return nil, nil, err
			}
		}
		calls, targets = append(calls, item.call), append(targets, outputs...)
		if len(targets) > maxResultColumns {
			return nil, nil, sqlerr.New(sqlerr.TooManyColumns, "functions in FROM can return at most %d columns",
				maxResultColumns)
		}
	}
	all := s.zip(calls, ordinality)
	if ordinality {
		targets = append(targets, target{term: s.refTerm(all.Columns[len(all.Columns)-1]), name: "ordinality"})
	} else if len(items) == 1 && items[0].call == nil {
		return &plan.Values{Columns: all.Columns, Rows: [][]*plan.Expr{all.Args}}, targets, nil
	}
	return all, targets, nil
}

func (s fromScope) functionItems(n *pg.RangeFunction) ([]functionItem, error) {
	if len(n.Coldeflist) > 0 && (len(n.Functions) > 1 || n.Ordinality) {
		return nil, sqlerr.New(sqlerr.SyntaxError,
			"WITH ORDINALITY or several functions cannot be used with a column definition list").
			WithHint("Put the column definition list inside ROWS FROM().")
	}
	var items []functionItem
	for _, f := range n.Functions {
		parts := f.GetList().GetItems()
		more, err := s.functionItem(parts[0], slices.Concat(parts[1].GetList().GetItems(), n.Coldeflist))
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

// functionItem binds one function, or several for an unnest of several arrays.
func (s fromScope) functionItem(node *pg.Node, definitions []*pg.Node) (items []functionItem, err error) {
	call, name := node.GetFuncCall(), ""
	if call != nil {
		if name, err = s.functionName(call); err != nil {
			return nil, err
		}
	}
	switch {
	case jsonRecordFunctions[name] != "":
		item, err := s.jsonRecords(name, call, definitions)
		return []functionItem{item}, err
	case len(definitions) > 0:
		return nil, s.errorAt(parse.StartOf(definitions[0]), sqlerr.SyntaxError,
			`a column definition list is only allowed for functions returning "record"`)
	case !s.isGenerator(name):
		t, err := s.typedExpr(node)
		return []functionItem{{value: t.Expr, name: s.heading(node)}}, err
	}
	lists := [][]*pg.Node{call.Args}
	if name == "unnest" && len(call.Args) > 1 {
		lists = slices.Collect(slices.Chunk(call.Args, 1))
	}
	for _, args := range lists {
		generate, err := s.generate(name, args, call.Location)
		if err != nil {
			return nil, err
		}
		items = append(items, functionItem{call: generate, name: name})
	}
	return items, nil
}
