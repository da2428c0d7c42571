package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// sharedRows is a tree that the plan reads in several places.
type sharedRows struct {
	*assembler
	root plan.Node
	// cte is nil if the rows depend on an enclosing query, so that each place computes them.
	cte *plan.CTE
}

// share takes a tree over. Its column ids are then free for another node to define.
func (b *assembler) share(name string, root plan.Node, columns []plan.ColumnID) (*sharedRows, plan.Renaming) {
	root, renaming := plan.Clone(root, b.columns)
	rows := &sharedRows{assembler: b, root: root}
	if standsAlone(root) {
		rows.cte = &plan.CTE{Name: name, Root: root, Columns: renamed(columns, renaming)}
	}
	return rows, renaming
}

// read returns the rows under new columns.
func (r *sharedRows) read() (plan.Node, plan.Renaming, error) {
	before := len(r.columns.List)
	if r.cte == nil {
		node, renaming := plan.Clone(r.root, r.columns)
		return node, renaming, r.spend(8 * (len(r.columns.List) - before))
	}
	ref, renaming := r.readShared(r.cte)
	return ref, renaming, r.spend(len(ref.Columns))
}

func (b *assembler) columnLike(id plan.ColumnID) plan.ColumnID {
	return b.columns.Add(b.columns.Name(id), b.columns.Type(id))
}

func renamed(ids []plan.ColumnID, renaming plan.Renaming) []plan.ColumnID {
	ids = slices.Clone(ids)
	for i, id := range ids {
		ids[i] = renaming.Of(id)
	}
	return ids
}

func renamedOrder(order []plan.SortKey, renaming plan.Renaming) []plan.SortKey {
	order = slices.Clone(order)
	for i, key := range order {
		order[i].Column = renaming[key.Column]
	}
	return order
}

// standsAlone reports whether a tree reads nothing but what it defines itself.
func standsAlone(root plan.Node) bool {
	var reads, defined plan.ColumnSet
	walkWithSubqueries(root, func(node plan.Node) {
		reads.AddAll(plan.NodeReads(node))
		plan.VisitDefined(node, func(id *plan.ColumnID) { defined.Add(*id) })
	}, func(sub *plan.Subquery) {
		if sub.Test != nil {
			reads.AddReads(sub.Test)
		}
	})
	return reads.SubsetOf(defined) && !readsWorkingTable(root)
}

// walkWithSubqueries visits each node and each subquery of a tree, at any depth.
func walkWithSubqueries(root plan.Node, visit func(plan.Node), visitSubquery func(*plan.Subquery)) {
	var enter func(*plan.Expr) bool
	enter = func(e *plan.Expr) bool {
		if sub := e.Subquery; sub != nil {
			visitSubquery(sub)
			walkWithSubqueries(sub.Root, visit, visitSubquery)
			return sub.Test != nil && sub.Test.Contains(enter)
		}
		return false
	}
	plan.Walk(root, func(node plan.Node) {
		visit(node)
		plan.VisitExprs(node, func(e **plan.Expr) { (*e).Contains(enter) })
	})
}

// readShared returns a reader of all a CTE's columns, and what it calls them.
func (b *assembler) readShared(shared *plan.CTE) (*plan.CTERef, plan.Renaming) {
	ref := &plan.CTERef{CTE: shared, Positions: xslices.Positions(len(shared.Columns))}
	renaming := make(plan.Renaming, len(shared.Columns))
	for _, id := range shared.Columns {
		renaming[id] = b.columnLike(id)
		ref.Columns = append(ref.Columns, renaming[id])
	}
	return ref, renaming
}

// readSharedAs is readShared for a CTE that has the result and the sort keys of rel.
func (b *assembler) readSharedAs(rel relation, shared *plan.CTE) relation {
	ref, renaming := b.readShared(shared)
	order := renamedOrder(rel.order, renaming)
	return relation{node: ref, ids: renamed(rel.ids, renaming), names: rel.names, order: order}
}
