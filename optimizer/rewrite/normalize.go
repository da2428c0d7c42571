// Package rewrite brings a bound plan into the normal form that the planner expects:
//
//   - There is no subquery, outer reference or right join. The only lateral join is
//     an inner one, without conditions, whose right side is a Generate.
//   - Constants are folded and stand on the right of comparisons.
//   - Each condition is as low as it can go, and so are semi and anti joins.
//   - Inner joins form groups with nothing between them.
//   - Every column, call and join is needed, and every CTE is read more than once.
//   - Definitions with side effects are in Serial nodes, and those that can fail are
//     computed above the joins and limits that drop rows.
//
// Each pass's comment shows a query before and after, in SQL that also has SEMI JOIN.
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
	// optional says that the pass only makes the job faster.
	optional bool
	// plain says that it can change a tree that isPlain. For so small a query, the
	// other passes would cost a good part of the time that it runs.
	plain bool
}

var passes = []pass{
	// Folding comes first because it bares the equalities that unnesting looks for.
	{name: "fold", run: (*rewriter).foldConstants, plain: true},
	{name: "serialize", run: (*rewriter).serialize, plain: true},
	{name: "postpone_subqueries", run: (*rewriter).postponeSubqueries},
	{name: "unnest", run: (*rewriter).unnestSubqueries},
	{name: "domain", run: (*rewriter).joinDomains},
	// Unnesting moves expressions from VALUES and joins into Projects.
	{name: "serialize", run: (*rewriter).serialize},
	{name: "collate", run: (*rewriter).collateOrders, plain: true},
	{name: "raise", run: (*rewriter).raiseConstantErrors, plain: true},
	{name: "inline", run: (*rewriter).inlineCTEs},
	{name: "fences", run: (*rewriter).dropIdleFences, optional: true},
	{name: "renames", run: (*rewriter).dropRenames, optional: true, plain: true},
	{name: "outer_joins", run: (*rewriter).strengthenJoins, optional: true},
	{name: "projects", run: (*rewriter).liftProjects, optional: true, plain: true},
	{name: "push", run: (*rewriter).pushConditions, plain: true},
	{name: "semi_joins", run: (*rewriter).pushSemiJoins, optional: true},
	{name: "foreign_semi_joins", run: (*rewriter).openRemoteSemiJoins, optional: true},
	{name: "whole_partitions", run: (*rewriter).groupWholePartitions, optional: true},
	{name: "pivots", run: (*rewriter).filterPivots, optional: true},
	{name: "quotients", run: (*rewriter).divideSums, optional: true},
	{name: "scales", run: (*rewriter).levelScales, optional: true, plain: true},
	// Keys are known only while scans still have their columns, so pruning follows.
	{name: "aggregates", run: (*rewriter).simplifyAggregates, optional: true},
	{name: "repeat_checks", run: (*rewriter).dropRepeatChecks, optional: true},
	{name: "prune", run: (*rewriter).pruneColumns, plain: true},
	{name: "existence", run: (*rewriter).thinJoins, optional: true},
	{name: "extremes", run: (*rewriter).keepExtremes, optional: true},
	{name: "trivial_nodes", run: (*rewriter).dropTrivialNodes, optional: true, plain: true},
	{name: "tidy", run: (*rewriter).tidy, plain: true},
	{name: "postpone", run: (*rewriter).postponeFailures},
	{name: "limits", run: (*rewriter).pushLimits, optional: true},
}

// Optional returns the names of the passes that may be left out.
func Optional() []string {
	var names []string
	for _, p := range passes {
		if p.optional {
			names = append(names, p.name)
		}
	}
	return names
}

// isPlain reports whether a tree only filters and computes from one table, without a subquery.
func isPlain(root plan.Node) bool {
	return readsOneTable(root) && !plan.HasExpr(root, (*plan.Expr).HasSubquery)
}

// Normalize rewrites q in place, without the Optional passes that are disabled.
func Normalize(q *plan.Query, disabled ...string) error {
	if row := constantRow(q.Root); row != nil {
		q.Root = row
		return nil
	}
	r := &rewriter{query: q, columns: q.Columns, boundColumns: len(q.Columns.List), disabled: disabled}
	plain := isPlain(q.Root)
	for _, p := range passes {
		if plain && !p.plain || p.optional && slices.Contains(disabled, p.name) {
			continue
		}
		p.run(r)
		if r.err != nil {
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

// tidy deals with what the dropping of nodes has left: Projects that meet, and CTEs
// that have lost readers. It ends because each further round has one CTE fewer.
func (r *rewriter) tidy() {
	for r.err == nil {
		r.unlessDisabled("renames", r.dropRenames)
		r.unlessDisabled("projects", r.liftProjects)
		r.pruneColumns()
		ctes := len(plan.CTEs(r.query.Root))
		r.inlineCTEs()
		if len(plan.CTEs(r.query.Root)) == ctes {
			return
		}
		r.unlessDisabled("fences", r.dropIdleFences)
		r.pushConditions()
		r.unlessDisabled("semi_joins", r.pushSemiJoins)
		r.unlessDisabled("trivial_nodes", r.dropTrivialNodes)
	}
}

func (r *rewriter) unlessDisabled(name string, run func()) {
	if !slices.Contains(r.disabled, name) {
		run()
	}
}

// rewriter is what the passes share.
type rewriter struct {
	query        *plan.Query
	columns      *plan.Columns
	boundColumns int
	disabled     []string
	// effects says that some call has side effects, and subqueries lists all that the
	// binder made. Folding finds both out.
	effects    bool
	subqueries []*plan.Subquery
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

// eachBoundTree replaces the query's tree, each subquery's and each CTE's, before unnesting.
func (r *rewriter) eachBoundTree(f func(plan.Node) plan.Node) {
	roots := []*plan.Node{&r.query.Root}
	for _, sub := range r.subqueries {
		roots = append(roots, &sub.Root)
	}
	seen := map[*plan.CTE]bool{}
	for ; len(roots) > 0; roots = roots[1:] {
		*roots[0] = f(*roots[0])
		plan.Walk(*roots[0], func(node plan.Node) {
			if ref, ok := node.(*plan.CTERef); ok && !seen[ref.CTE] {
				seen[ref.CTE] = true
				roots = append(roots, &ref.CTE.Root)
			}
		})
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
