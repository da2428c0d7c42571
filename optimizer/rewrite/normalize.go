// Package rewrite brings a bound plan into the normal form that the planner expects:
//
//   - There is no subquery, outer reference or right join. The only lateral join is
//     an inner one, without conditions, whose right side is a Generate.
//   - Constants are folded and stand on the right of comparisons.
//   - Each condition is as low as it can go, and so are semi and anti joins.
//   - Inner joins form groups with nothing between them.
//   - Every column, call and join is needed, and every CTE is read more than once.
package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// pass is one step. It keeps the query's meaning.
type pass struct {
	name string
	run  func(*rewriter)
}

var passes = []pass{
	// Folding comes first because it bares the equalities that unnesting looks for.
	{"fold", (*rewriter).foldConstants},
	{"unnest", (*rewriter).unnestSubqueries},
	{"domain", (*rewriter).joinDomains},
	{"collate", (*rewriter).collateOrders},
	{"raise", (*rewriter).raiseConstantErrors},
	{"inline", (*rewriter).inlineCTEs},
	{"rename", (*rewriter).dropRenames},
	{"outer", (*rewriter).strengthenJoins},
	{"project", (*rewriter).liftProjects},
	{"push", (*rewriter).pushConditions},
	{"semi", (*rewriter).pushSemiJoins},
	{"foreign", (*rewriter).openForeignSemiJoins},
	{"window", (*rewriter).groupWholePartitions},
	{"pivot", (*rewriter).filterPivots},
	{"quotient", (*rewriter).divideSums},
	{"scales", (*rewriter).levelScales},
	// Keys are known only while scans still have their columns, so pruning follows.
	{"aggregate", (*rewriter).simplifyAggregates},
	{"repeats", (*rewriter).dropRepeatChecks},
	{"prune", (*rewriter).pruneColumns},
	{"existence", (*rewriter).thinJoins},
	{"extreme", (*rewriter).keepExtremes},
	{"trivial", (*rewriter).dropTrivialNodes},
	{"limit", (*rewriter).pushLimits},
	{"settle", (*rewriter).settle},
}

// plainPasses are those that can change a tree that isPlain. For so small a query, the
// others would cost a good part of the time that it runs.
var plainPasses = []string{"fold", "collate", "raise", "rename", "project", "push", "scales", "prune", "trivial", "settle"}

// isPlain reports whether a tree only filters and computes from one table, without a subquery.
func isPlain(root plan.Node) bool {
	if !readsOneTable(root) {
		return false
	}
	plain := true
	plan.Walk(root, func(node plan.Node) {
		plan.VisitExprs(node, func(e **plan.Expr) {
			plain = plain && !(*e).Contains(func(part *plan.Expr) bool { return part.Op == plan.SubqueryOp })
		})
	})
	return plain
}

// Normalize rewrites q in place.
func Normalize(q *plan.Query) error {
	if row := constantRow(q.Root); row != nil {
		q.Root = row
		return nil
	}
	r := &rewriter{query: q, columns: q.Columns, boundColumns: len(q.Columns.List)}
	plain := isPlain(q.Root)
	for _, p := range passes {
		if plain && !slices.Contains(plainPasses, p.name) {
			continue
		}
		if p.run(r); r.err != nil {
			return r.err
		}
	}
	return nil
}

// constantRow returns a query of nothing but constants as one node, which no pass could improve, or else nil.
func constantRow(root plan.Node) *plan.Values {
	project, ok := root.(*plan.Project)
	if !ok || !isUnit(project.Input) {
		return nil
	}
	row := &plan.Values{Rows: make([][]*plan.Expr, 1)}
	for _, d := range project.Definitions {
		if d.Expr.Op != plan.Const {
			return nil
		}
		row.Columns, row.Rows[0] = append(row.Columns, d.Column), append(row.Rows[0], d.Expr)
	}
	return row
}

// settle tidies what the dropping of nodes has left: Projects that meet, and CTEs
// that have lost readers. It ends because each further round has one CTE fewer.
func (r *rewriter) settle() {
	for r.err == nil {
		r.dropRenames()
		r.liftProjects()
		r.pruneColumns()
		ctes := len(plan.CTEs(r.query.Root))
		if r.inlineCTEs(); len(plan.CTEs(r.query.Root)) == ctes {
			return
		}
		r.pushConditions()
		r.pushSemiJoins()
		r.dropTrivialNodes()
	}
}

// rewriter is what the passes share.
type rewriter struct {
	query        *plan.Query
	columns      *plan.Columns
	boundColumns int
	// unfoldable holds the constant expressions that raise an error.
	unfoldable map[*plan.Expr]error
	// shared describes the left sides that have become CTEs, while joinDomains runs.
	shared props.Memo
	// err is the first failure. The pass that sets it may leave the plan in any state.
	err error
}

func (r *rewriter) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// maxAddedColumns stops a plan from growing exponentially as its parts are copied.
const maxAddedColumns = 100_000

// clone is plan.Clone within that bound.
func (r *rewriter) clone(node plan.Node) (plan.Node, plan.Renaming) {
	if len(r.columns.List) > r.boundColumns+maxAddedColumns {
		r.fail(sqlerr.New(sqlerr.StatementTooComplex, "statement is too complex to plan"))
		return emptyLike(node), nil
	}
	return plan.Clone(node, r.columns)
}

// eachTree replaces the query's tree and then each CTE's, readers before what they read.
// The CTE is nil for the query's own tree.
func (r *rewriter) eachTree(f func(root plan.Node, cte *plan.CTE) plan.Node) {
	r.query.Root = f(r.query.Root, nil)
	for _, cte := range slices.Backward(plan.CTEs(r.query.Root)) {
		cte.Root = f(cte.Root, cte)
	}
}

// bottomUp replaces every node, after its inputs and the CTE that it reads.
func (r *rewriter) bottomUp(f func(plan.Node) plan.Node) {
	r.query.Root = (&transformer{f: f}).apply(r.query.Root)
}

// transformer replaces nodes from the leaves up. It enters each CTE once.
type transformer struct {
	f       func(plan.Node) plan.Node
	entered map[*plan.CTE]bool
}

func (t *transformer) apply(node plan.Node) plan.Node {
	if ref, ok := node.(*plan.CTERef); ok && !t.entered[ref.CTE] {
		if t.entered == nil {
			t.entered = map[*plan.CTE]bool{}
		}
		t.entered[ref.CTE] = true
		ref.CTE.Root = t.apply(ref.CTE.Root)
	}
	for _, input := range node.Inputs() {
		*input = t.apply(*input)
	}
	return t.f(node)
}
