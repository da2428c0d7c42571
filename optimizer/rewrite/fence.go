package rewrite

import "github.com/tutti-sql/tutti/sql/plan"

// dropIdleFences removes each Fence that guards nothing, so that joins can move across it. Without
// side effects, a Fence matters only above a join, since conditions keep their order at every other
// node. And even there it matters only if a condition above it can fail on its rows.
//
//	FROM (SELECT * FROM t JOIN u USING (k) OFFSET 0) q JOIN v USING (k)
//	=> FROM t JOIN u USING (k) JOIN v USING (k)
func (r *rewriter) dropIdleFences() {
	// tested has the columns that conditions depend on, and exposed those on which one can fail.
	// Both grow on the way down. Ids are unique, so they serve all branches.
	var tested, exposed plan.ColumnSet
	var visit func(plan.Node) plan.Node
	visit = func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Fence:
			failing := exposed.Union(tested.Intersect(fragileColumns(n)))
			if guards := r.effects && hasEffects(n) || hasJoin(n) && failing.Intersects(plan.Output(n)); !guards {
				return visit(n.Input)
			}
		case *plan.Project:
			for _, d := range n.Definitions {
				if tested.Has(d.Column) {
					tested.AddReads(d.Expr)
				}
				if exposed.Has(d.Column) || tested.Has(d.Column) && mayFail(d.Expr) {
					exposed.AddReads(d.Expr)
				}
			}
		case *plan.Union:
			for _, sources := range n.Sources {
				tested.Add(pick(sources, n.Columns, tested)...)
				exposed.Add(pick(sources, n.Columns, exposed)...)
			}
		case *plan.Filter, *plan.Join:
			plan.VisitExprs(n, func(e **plan.Expr) {
				tested.AddReads(*e)
				if mayFail(*e) {
					exposed.AddReads(*e)
				}
			})
		}
		for _, input := range node.Inputs() {
			*input = visit(*input)
		}
		return node
	}
	r.eachTree(func(root plan.Node, _ *plan.CTE) plan.Node { return visit(root) })
}

// pushThroughFence passes conditions that can fail only as attempts, which keep the rows on
// which they fail. The condition itself stays above, and judges those that are still there.
//
//	SELECT * FROM (SELECT value FROM answer JOIN field USING (name) OFFSET 0) q WHERE value::int > 5
//	=> filter value::int > 5 (answer where try(value::int > 5) JOIN field)
func (p *pusher) pushThroughFence(n *plan.Fence, conditions []*plan.Expr) plan.Node {
	var passed []*plan.Expr
	stuck := conditions
	if !p.effects || !hasEffects(n) {
		stuck, passed = partition(conditions, failsIn(n))
		for _, c := range stuck {
			passed = append(passed, plan.Attempt(c, plan.Boolean(true)))
		}
	}
	n.Input = p.push(n.Input, passed)
	return filter(n, stuck)
}

// failsIn returns a test of whether a condition could fail once it is pushed into a tree.
func failsIn(root plan.Node) func(*plan.Expr) bool {
	fragile := fragileColumns(root)
	return func(c *plan.Expr) bool { return c.Op != plan.Try && (mayFail(c) || c.ReadsAny(fragile)) }
}

// fragileColumns returns the columns of a tree that come from definitions that can fail.
func fragileColumns(node plan.Node) (fragile plan.ColumnSet) {
	for _, input := range node.Inputs() {
		fragile.AddAll(fragileColumns(*input))
	}
	switch n := node.(type) {
	case *plan.Project:
		for _, d := range n.Definitions {
			if mayFail(d.Expr) || d.Expr.ReadsAny(fragile) {
				fragile.Add(d.Column)
			}
		}
	case *plan.Union:
		for _, sources := range n.Sources {
			fragile.Add(pick(n.Columns, sources, fragile)...)
		}
	}
	return fragile
}
