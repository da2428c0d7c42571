package plan

import (
	"fmt"
	"slices"
)

// Renaming maps columns to those that stand for them.
type Renaming map[ColumnID]ColumnID

// Of returns the column that stands for id, which is id itself unless it is mapped.
func (r Renaming) Of(id ColumnID) ColumnID {
	if renamed, ok := r[id]; ok {
		return renamed
	}
	return id
}

// Clone copies a tree that has no subqueries, giving a fresh id to each column that
// it defines. CTEs stay shared.
func Clone(root Node, columns *Columns) (Node, Renaming) {
	renaming := Renaming{}
	var clone func(Node) Node
	clone = func(node Node) Node {
		node = Copy(node)
		for _, input := range node.Inputs() {
			*input = clone(*input)
		}
		MapReads(node, renaming.Of)
		VisitDefined(node, func(id *ColumnID) {
			fresh := columns.Add(columns.Name(*id), columns.Type(*id))
			renaming[*id], *id = fresh, fresh
		})
		return node
	}
	return clone(root), renaming
}

// Copy returns a node that shares its inputs and expressions with the given one,
// but none of its slices.
func Copy(node Node) Node {
	switch n := node.(type) {
	case *Scan:
		return &Scan{n.Table, n.Alias, slices.Clone(n.Columns), slices.Clone(n.Positions)}
	case *Values:
		return &Values{slices.Clone(n.Columns), cloneRows(n.Rows)}
	case *Generate:
		return &Generate{n.Func, slices.Clone(n.Args), slices.Clone(n.Columns)}
	case *Import:
		return &Import{n.Name, slices.Clone(n.Columns)}
	case *CTERef:
		return &CTERef{n.CTE, slices.Clone(n.Columns), slices.Clone(n.Positions)}
	case *Filter:
		return &Filter{n.Input, slices.Clone(n.Conditions)}
	case *Project:
		return &Project{n.Input, slices.Clone(n.Definitions)}
	case *Join:
		join := *n
		join.Conditions = slices.Clone(n.Conditions)
		return &join
	case *Aggregate:
		calls := slices.Clone(n.Calls)
		for i := range calls {
			calls[i].Args = slices.Clone(calls[i].Args)
		}
		return &Aggregate{n.Input, slices.Clone(n.Keys), calls, slices.Clone(n.Carried)}
	case *Limit:
		return &Limit{n.Input, slices.Clone(n.Per), slices.Clone(n.Order), n.Offset, n.Count}
	case *Union:
		return &Union{slices.Clone(n.Branches), cloneRows(n.Sources), slices.Clone(n.Columns)}
	}
	panic(fmt.Sprintf("unknown node %T", node))
}

func cloneRows[T any](rows [][]T) [][]T {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i] = slices.Clone(rows[i])
	}
	return rows
}
