package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// collateOrders makes each order by a language's rules an order of sort keys, because
// every stage orders strings by their bytes.
//
//	SELECT name FROM t ORDER BY name COLLATE "de-x-icu"
//	=> SELECT name FROM t ORDER BY sort_key(name)
func (r *rewriter) collateOrders() {
	if !slices.ContainsFunc(r.columns.List, func(c plan.Column) bool { return c.Type.NeedsSortKeys() }) {
		return
	}
	roots := []plan.Node{r.query.Root}
	for _, cte := range plan.CTEs(r.query.Root) {
		roots = append(roots, cte.Root)
	}
	for _, root := range roots {
		plan.Walk(root, func(node plan.Node) {
			switch n := node.(type) {
			case *plan.Window:
				n.Order, n.Ties = r.bySortKeys(&n.Input, n.Order), r.bySortKeys(&n.Input, n.Ties)
			case *plan.Serial:
				n.Order = r.bySortKeys(&n.Input, n.Order)
			case *plan.Sequence:
				n.Order = r.bySortKeys(&n.Input, n.Order)
			case *plan.Limit:
				n.Order = r.bySortKeys(&n.Input, n.Order)
			}
		})
	}
	r.query.Order = r.bySortKeys(&r.query.Root, r.query.Order)
}

func (r *rewriter) bySortKeys(input *plan.Node, order []plan.SortKey) []plan.SortKey {
	order = slices.Clone(order)
	for i, key := range order {
		if text := r.columns.Ref(key.Column); text.Type.NeedsSortKeys() {
			order[i].Column = r.define(input, r.columns.Name(key.Column)+"_key", plan.Apply(function.SortKey, text))
		}
	}
	return order
}
