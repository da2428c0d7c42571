package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// thinner turns an inner join into a semi join where one side only multiplies the
// other's rows, and it does not matter how often a row comes.
type thinner struct {
	// read grows on the way down, as the pruner's set does.
	read plan.ColumnSet
	// counted has the CTEs to some reader of which repeats matter.
	counted map[*plan.CTE]bool
	grouped map[*plan.Join]bool
	memo    props.Memo
}

// thinJoins turns an inner join into a semi join where one side only repeats the rows of the other.
//
//	SELECT DISTINCT t.a FROM t JOIN u USING (k)
//	=> SELECT DISTINCT t.a FROM t SEMI JOIN u USING (k)
func (r *rewriter) thinJoins() {
	if !hasJoin(r.query.Root) {
		return
	}
	t := &thinner{read: plan.SetOf(r.query.Output...), counted: map[*plan.CTE]bool{}, grouped: map[*plan.Join]bool{}}
	r.eachTree(func(root plan.Node, cte *plan.CTE) plan.Node {
		if cte != nil {
			t.read.Add(cte.Columns...)
		}
		t.visit(root, cte == nil || t.counted[cte])
		return root
	})
}

// visit thins the joins of a tree. counts says that repeats of its rows matter.
func (t *thinner) visit(node plan.Node, counts bool) {
	volatile := false
	plan.VisitExprs(node, func(e **plan.Expr) { volatile = volatile || (*e).Volatile() })
	counts = counts || volatile
	if j, ok := asInnerJoin(node); ok && !counts {
		t.thin(j)
	}
	t.read.AddAll(plan.NodeReads(node))
	switch n := node.(type) {
	case *plan.CTERef:
		t.counted[n.CTE] = t.counted[n.CTE] || counts
	case *plan.Filter, *plan.Project, *plan.Union, *plan.Fence:
	case *plan.Aggregate:
		counts = !every(n.Calls, ignoresRepeats)
	case *plan.Join:
		counts = counts || n.Lateral || n.Kind == plan.SingleJoin
		if n.Lateral {
			t.read.AddAll(plan.NodeReads(n.Right))
		}
		t.visit(n.Left, counts)
		t.visit(n.Right, volatile || counts && givesRight(n.Kind))
		return
	default:
		counts = true
	}
	for _, input := range node.Inputs() {
		t.visit(*input, counts)
	}
}

// thin leaves alone a join that is one of a group, whose order is still to be chosen.
func (t *thinner) thin(j *plan.Join) {
	for _, input := range j.Inputs() {
		if inner, ok := asInnerJoin(*input); ok {
			t.grouped[j], t.grouped[inner] = true, true
		}
	}
	if t.grouped[j] || !slices.ContainsFunc(j.Conditions, isEquality) || !every(j.Conditions, isHarmless) {
		return
	}
	for _, sides := range [][2]plan.Node{{j.Left, j.Right}, {j.Right, j.Left}} {
		unread := sides[1]
		if !t.read.Intersects(plan.Output(unread)) && !t.memo.Of(unread).MatchesAtMostOnce(j.Conditions) {
			j.Kind, j.Left, j.Right = plan.SemiJoin, sides[0], unread
			return
		}
	}
}

func isEquality(e *plan.Expr) bool { return e.Comparison() == function.Equal }

// ignoresRepeats reports whether a call gives the same however often each row comes.
func ignoresRepeats(call plan.AggregateCall) bool {
	return call.Distinct || call.Func.Summary.IsExtreme()
}
