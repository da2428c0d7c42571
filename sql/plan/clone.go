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

// Clone copies a tree, giving a fresh id to each column that it defines. CTEs stay shared.
func Clone(root Node, columns *Columns) (Node, Renaming) {
	c := cloner{columns, Renaming{}}
	return c.node(root), c.renaming
}

type cloner struct {
	columns  *Columns
	renaming Renaming
}

func (c cloner) node(node Node) Node {
	node = Copy(node)
	for _, input := range node.Inputs() {
		*input = c.node(*input)
	}
	MapReads(node, c.renaming.Of)
	VisitExprs(node, func(e **Expr) { *e = (*e).Rewrite(c.subquery) })
	VisitDefined(node, func(id *ColumnID) {
		fresh := c.columns.Add(c.columns.Name(*id), c.columns.Type(*id))
		c.renaming[*id], *id = fresh, fresh
	})
	return node
}

func (c cloner) subquery(e *Expr) *Expr {
	if e.Op != SubqueryOp {
		return e
	}
	sub := *e.Subquery
	sub.Root = c.node(sub.Root)
	sub.Column = c.renaming.Of(sub.Column)
	if sub.Test != nil {
		sub.Test = sub.Test.MapColumns(c.renaming.Of).Rewrite(c.subquery)
	}
	return &Expr{Op: SubqueryOp, Type: e.Type, Subquery: &sub}
}

// Copy returns a node that shares its inputs and expressions with the given one,
// but none of its slices.
func Copy(node Node) Node {
	switch n := node.(type) {
	case *Scan:
		return &Scan{n.Source, n.Alias, slices.Clone(n.Columns), slices.Clone(n.Positions)}
	case *Values:
		return &Values{slices.Clone(n.Columns), cloneRows(n.Rows)}
	case *Generate:
		return &Generate{n.Func, slices.Clone(n.Args), slices.Clone(n.Columns)}
	case *Effects:
		return n.copy()
	case *ByKey:
		return n.copy()
	case *Sequence:
		return &Sequence{n.Input, n.Column, slices.Clone(n.Order)}
	case *Serial:
		return &Serial{n.Input, slices.Clone(n.Definitions), slices.Clone(n.Order)}
	case *Fence:
		return &Fence{n.Input}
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
	case *Window:
		return n.copy()
	case *Limit:
		return &Limit{n.Input, slices.Clone(n.Per), slices.Clone(n.Order), n.Offset, n.Count}
	case *Recursion:
		return &Recursion{n.Loop, n.Name, n.Seed, n.Step, cloneRows(n.Sources), slices.Clone(n.Columns), n.Distinct}
	case *Feedback:
		return &Feedback{n.Loop, slices.Clone(n.Columns), slices.Clone(n.Awaits)}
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

func (n *Effects) copy() *Effects {
	clone := &Effects{Result: n.Result}
	for _, c := range n.Changes {
		clone.Changes = append(clone.Changes, c.Clone())
	}
	return clone
}

func (n *ByKey) copy() *ByKey {
	clone := *n
	clone.Keys, clone.Order = slices.Clone(n.Keys), slices.Clone(n.Order)
	return &clone
}

func (n *Window) copy() *Window {
	calls := slices.Clone(n.Calls)
	for i := range calls {
		calls[i].Args = slices.Clone(calls[i].Args)
	}
	return &Window{n.Input, slices.Clone(n.Partition), slices.Clone(n.Order), slices.Clone(n.Ties), calls, n.Top}
}
