package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/plan"
)

// joinDomains removes the lateral joins that are left. The right side is computed
// once for the domain, which is the distinct values of the left columns that it
// reads, and is joined back on those. Outer joins go first, so that the left side
// is never correlated itself and can be shared with the domain as a CTE.
//
//	SELECT (SELECT max(x) FROM u WHERE u.k < t.k) FROM t
//	=> SELECT m FROM t LEFT JOIN (
//	   SELECT d.k, max(x) AS m FROM (SELECT DISTINCT k FROM t) d JOIN u ON u.k < d.k GROUP BY d.k
//	   ) USING (k)
func (r *rewriter) joinDomains() {
	r.eachTree(func(root plan.Node, _ *plan.CTE) plan.Node {
		r.resolveLaterals(root, nil)
		return root
	})
}

// resolveLaterals is given conditions that a row of node must meet to matter.
func (r *rewriter) resolveLaterals(node plan.Node, above []*plan.Expr) {
	switch n := node.(type) {
	case *plan.Filter:
		r.resolveLaterals(n.Input, slices.Concat(n.Conditions, above))
	case *plan.Project, *plan.Sequence:
		r.resolveLaterals(*n.Inputs()[0], above)
	case *plan.Join:
		left, right := conditionsOnSides(n, above)
		r.resolveLaterals(n.Left, left)
		if _, generates := n.Right.(*plan.Generate); n.Lateral && (!generates || n.Kind != plan.InnerJoin) {
			r.joinDomain(n, left)
		}
		r.resolveLaterals(n.Right, right)
	default:
		for _, input := range node.Inputs() {
			r.resolveLaterals(*input, nil)
		}
	}
}

func (r *rewriter) joinDomain(j *plan.Join, above []*plan.Expr) {
	// Once the left side is shared, no condition from above can reach it. Without
	// them it might be a cross product.
	known, _ := splitBySide(above, plan.Output(j.Left))
	j.Left = filter(j.Left, known)

	var reads plan.ColumnSet
	plan.Walk(j.Right, func(node plan.Node) { reads.AddAll(plan.NodeReads(node)) })
	if j.Row != 0 {
		reads.Add(j.Row)
	}
	if outer := reads.Intersect(plan.Output(j.Left)); !outer.Empty() {
		d := r.shareDomain(&j.Left, outer)
		d.row = j.Row
		right, names := d.push(j.Right)
		// What can fail must see only the rows that belong to some row of the domain.
		j.Right, j.Conditions = &plan.Fence{Input: right}, append(d.match(nil, names), j.Conditions...)
	}
	j.Lateral, j.Row = false, 0
}

// domain is the distinct values of some columns of a lateral join's left side.
type domain struct {
	*rewriter
	source *plan.CTE
	// outer are the columns, under their ids in the left side, and positions their places in source.
	outer     plan.ColumnSet
	positions []int
	notNull   plan.ColumnSet
	// row, if set, is among the outer columns and differs in each left row.
	row plan.ColumnID
}

// affects reports whether a tree must be computed for each row of the domain.
func (d *domain) affects(node plan.Node) bool {
	return readsAny(node, d.outer) || d.row != 0 && isVolatile(node)
}

// shareDomain makes the left side a CTE, and returns the domain of its outer columns.
func (r *rewriter) shareDomain(left *plan.Node, outer plan.ColumnSet) *domain {
	// The right side may tell 1.0 from 1.00, so the domain must too.
	for _, id := range outer.List() {
		if !column.KeyIsValue(r.columns.Type(id)) {
			outer.Add(r.define(left, "spelling", plan.Cast(r.columns.Ref(id), column.Text.Type())))
		}
	}
	ref := r.asCTE("outer rows", *left)
	d := &domain{rewriter: r, source: ref.CTE, outer: outer}
	notNull := r.shared.Of(ref.CTE.Root).NotNull
	for position, id := range ref.Columns {
		if outer.Has(id) {
			d.positions = append(d.positions, position)
		}
		if notNull.Has(ref.CTE.Columns[position]) {
			d.notNull.Add(id)
		}
	}
	*left = ref
	return d
}

// freshNames returns a new column for each outer one.
func (d *domain) freshNames() plan.Renaming {
	names := plan.Renaming{}
	for id := range d.outer.All() {
		names[id] = d.fresh(id)
	}
	return names
}

// list returns the columns that stand for the outer ones, always in the same order.
func (d *domain) list(names plan.Renaming) []plan.ColumnID {
	ids := d.outer.List()
	for i, id := range ids {
		ids[i] = names.Of(id)
	}
	return ids
}

// read returns the domain's rows.
func (d *domain) read() (plan.Node, plan.Renaming) {
	names := d.freshNames()
	ref := &plan.CTERef{CTE: d.source, Columns: d.list(names), Positions: slices.Clone(d.positions)}
	return &plan.Aggregate{Input: ref, Keys: d.list(names)}, names
}

// match returns the conditions that two rows belong to the same domain row.
func (d *domain) match(left, right plan.Renaming) []*plan.Expr {
	var conditions []*plan.Expr
	for id := range d.outer.All() {
		conditions = append(conditions, d.agree(left.Of(id), right.Of(id), d.notNull.Has(id)))
	}
	return conditions
}

// push returns the rows that node gives for each row of the domain, along with that
// row, and the names that its columns have there.
func (d *domain) push(node plan.Node) (plan.Node, plan.Renaming) {
	if !d.affects(node) {
		rows, names := d.read()
		return &plan.Join{Left: rows, Right: node}, names
	}
	switch n := node.(type) {
	case *plan.Values:
		return d.push(d.spreadRows(n, func(e *plan.Expr) bool { return !isConstant(e) }))
	case *plan.Generate:
		rows, names := d.read()
		plan.MapReads(n, names.Of)
		return &plan.Join{Left: rows, Right: n, Lateral: true}, names
	case *plan.Recursion:
		return d.pushRecursion(n)
	case *plan.Feedback:
		return d.pushFeedback(n)
	case *plan.Union:
		return d.pushUnion(n)
	case *plan.Join:
		return d.pushJoin(n)
	}
	names := d.pushAt(node.Inputs()[0])
	plan.MapReads(node, names.Of)
	switch n := node.(type) {
	case *plan.Serial:
		n.Order = after(names.Of(d.row), n.Order)
	case *plan.Sequence:
		n.Order = after(names.Of(d.row), n.Order)
	case *plan.Window:
		n.Partition = distinct(append(d.list(names), n.Partition...))
	case *plan.Limit:
		n.Per = distinct(append(d.list(names), n.Per...))
	case *plan.Aggregate:
		scalar := len(n.Keys) == 0
		n.Keys = distinct(append(d.list(names), n.Keys...))
		if scalar {
			rows, all := d.read()
			return d.joinGroups(rows, n, d.match(all, names)), all
		}
	}
	return node, names
}

func (d *domain) pushAt(input *plan.Node) (names plan.Renaming) {
	*input, names = d.push(*input)
	return names
}

func (d *domain) pushUnion(n *plan.Union) (plan.Node, plan.Renaming) {
	for b := range n.Branches {
		names := d.pushAt(&n.Branches[b])
		sources := slices.Concat(n.Sources[b], d.outer.List())
		for i, id := range sources {
			sources[i] = names.Of(id)
		}
		n.Sources[b] = sources
	}
	names := d.freshNames()
	n.Columns = slices.Concat(n.Columns, d.list(names))
	return n, names
}

func (d *domain) pushJoin(n *plan.Join) (plan.Node, plan.Renaming) {
	var names plan.Renaming
	switch {
	case n.Lateral:
		// From here on the right side depends on the left alone.
		names = d.pushAt(&n.Left)
		plan.Walk(n.Right, func(node plan.Node) { plan.MapReads(node, names.Of) })
	case n.Kind != plan.FullJoin && !d.affects(n.Right):
		names = d.pushAt(&n.Left)
	case n.Kind == plan.InnerJoin && !d.affects(n.Left):
		names = d.pushAt(&n.Right)
	default:
		return d.pushBothSides(n)
	}
	plan.MapReads(n, names.Of)
	return n, names
}

func (d *domain) pushBothSides(n *plan.Join) (plan.Node, plan.Renaming) {
	left, right := d.pushAt(&n.Left), d.pushAt(&n.Right)
	plan.MapReads(n, left.Of)
	n.Conditions = append(d.match(left, right), n.Conditions...)
	if n.Kind != plan.FullJoin {
		return n, left
	}
	names := d.freshNames()
	var either []plan.Definition
	for id := range d.outer.All() {
		either = append(either, plan.Definition{
			Column: names[id], Expr: coalesce(d.columns.Ref(left[id]), d.columns.Ref(right[id])),
		})
	}
	return project(n, either), names
}
