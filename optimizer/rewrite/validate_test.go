package rewrite

import (
	"errors"
	"fmt"

	"github.com/tutti-sql/tutti/sql/plan"
)

// validate lists the ways in which a plan is not well formed, or not in normal form.
func validate(q *plan.Query) error {
	v := &validator{columns: q.Columns, readers: map[*plan.CTE]int{}}
	result := plan.SetOf(q.Output...)
	for _, key := range q.Order {
		result.Add(key.Column)
	}
	v.tree(q.Root, result)
	for _, cte := range plan.CTEs(q.Root) {
		v.tree(cte.Root, plan.SetOf(cte.Columns...))
	}
	for cte, n := range v.readers {
		v.check(n > 1, "CTE %s has one reader", cte.Name)
	}
	return v.err
}

type validator struct {
	columns *plan.Columns
	defined plan.ColumnSet
	readers map[*plan.CTE]int
	err     error
}

func (v *validator) check(ok bool, format string, args ...any) {
	if !ok {
		v.err = errors.Join(v.err, fmt.Errorf(format, args...))
	}
}

func (v *validator) available(reads, given plan.ColumnSet) {
	for id := range reads.Without(given).All() {
		v.check(false, "%s is read where it is not given", v.columns.Name(id))
	}
}

func (v *validator) tree(root plan.Node, result plan.ColumnSet) {
	v.available(result, plan.Output(root))
	v.node(root, plan.ColumnSet{})
}

func (v *validator) node(node plan.Node, given plan.ColumnSet) {
	for i, input := range node.Inputs() {
		var lateral plan.ColumnSet
		if j, ok := node.(*plan.Join); ok && j.Lateral && i == 1 {
			lateral = given
		}
		v.node(*input, lateral)
		given = given.Union(plan.Output(*input))
	}
	v.available(plan.NodeReads(node), given)
	plan.VisitDefined(node, func(id *plan.ColumnID) {
		v.check(!v.defined.Has(*id), "%s is defined twice", v.columns.Name(*id))
		v.defined.Add(*id)
	})
	plan.VisitExprs(node, func(e **plan.Expr) {
		v.check(!hasSubquery(*e), "a subquery is left")
		v.check(!(*e).Contains(func(part *plan.Expr) bool {
			return part.Op == plan.Ref && part.Type != v.columns.Type(part.Column)
		}), "%s mistakes a column's type", (*e).Format(v.columns))
	})
	switch n := node.(type) {
	case *plan.CTERef:
		v.readers[n.CTE]++
	case *plan.Project:
		for _, d := range n.Definitions {
			v.check(d.Expr.Type == v.columns.Type(d.Column), "%s is defined with another type",
				v.columns.Name(d.Column))
		}
	case *plan.Union:
		for b, branch := range n.Branches {
			v.available(plan.SetOf(n.Sources[b]...), plan.Output(branch))
		}
	case *plan.Join:
		_, generates := n.Right.(*plan.Generate)
		v.check(n.Kind != plan.RightJoin, "a right join is left")
		v.check(!n.Lateral || generates && n.Kind == plan.InnerJoin && len(n.Conditions) == 0, "a lateral join is left")
	}
}
