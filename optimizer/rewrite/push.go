package rewrite

import (
	"slices"

	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
)

// pusher moves conditions toward the scans.
//
// Conditions keep their order, those from below first. One that can fail passes a
// node only if all before it did, so it never meets a row that they would have
// stopped. Joins are the exception, as in PostgreSQL: a condition on one side is
// tried before the join, unless a Fence is in the way. A volatile condition stays where it is.
type pusher struct {
	*rewriter
	// wanted has, for each reader of a CTE, what it asks of the CTE's rows.
	wanted map[*plan.CTE][]*plan.Expr
}

// pushConditions moves each condition as low as it can go, and adds those that follow from it.
//
//	FROM t, u WHERE t.k = u.k AND t.k > 5
//	=> FROM (t WHERE k > 5) JOIN (u WHERE k > 5) ON t.k = u.k
func (r *rewriter) pushConditions() {
	p := &pusher{rewriter: r, wanted: map[*plan.CTE][]*plan.Expr{}}
	r.eachTree(func(root plan.Node, cte *plan.CTE) plan.Node {
		if cte == nil || r.effects && hasEffects(root) {
			return p.push(root, nil)
		}
		return p.push(root, []*plan.Expr{disjunction(p.wanted[cte])})
	})
}

// push returns the rows of node for which the conditions, none volatile, are true.
func (p *pusher) push(node plan.Node, conditions []*plan.Expr) plan.Node {
	conditions = conjuncts(conditions...)
	if slices.ContainsFunc(conditions, neverTrue) {
		return emptyLike(node)
	}
	switch n := node.(type) {
	case *plan.Filter:
		passed, stuck := sift(slices.Concat(n.Conditions, conditions), stable)
		return filter(p.push(n.Input, passed), stuck)
	case *plan.Project:
		values := valuesOf(n)
		passed, stuck := sift(conditions, func(c *plan.Expr) (*plan.Expr, bool) { return p.inline(c, values) })
		n.Input = p.push(n.Input, passed)
		return filter(n, stuck)
	case *plan.Aggregate:
		return p.pushIntoGroups(n, n.Keys, conditions, true)
	case *plan.Window:
		return p.pushIntoWindow(n, conditions)
	case *plan.Limit:
		return p.pushIntoGroups(n, n.Per, conditions, n.Offset == 0 && n.Count != 0)
	case *plan.Union:
		p.pushIntoBranches(n, conditions)
		return n
	case *plan.Recursion:
		n.Seed, n.Step = p.push(n.Seed, nil), p.push(n.Step, nil)
	case *plan.Join:
		return p.pushIntoJoin(n, conditions)
	case *plan.Fence:
		return p.pushThroughFence(n, conditions)
	case *plan.Serial, *plan.Sequence:
		input := n.Inputs()[0]
		given := plan.Output(*input)
		passed, stuck := sift(conditions, func(c *plan.Expr) (*plan.Expr, bool) { return c, c.ReadsOnly(given) })
		*input = p.push(*input, passed)
		return filter(n, stuck)
	case *plan.Effects, *plan.ByKey:
		for _, input := range n.Inputs() {
			*input = p.push(*input, nil)
		}
	case *plan.CTERef:
		p.noteReader(n, conditions)
	}
	return filter(node, conditions)
}

func stable(c *plan.Expr) (*plan.Expr, bool) { return c, !c.Volatile() }

// sift splits conditions into those that go below a node, in the form that
// below gives them, and those that stay above it.
func sift(conditions []*plan.Expr, below func(*plan.Expr) (*plan.Expr, bool)) (passed, stuck []*plan.Expr) {
	for _, c := range conditions {
		if lowered, ok := below(c); ok && (len(stuck) == 0 || !lowered.CanFail()) {
			passed = append(passed, lowered)
		} else {
			stuck = append(stuck, c)
		}
	}
	return passed, stuck
}

// pushIntoGroups passes the conditions that keep or drop whole groups.
func (p *pusher) pushIntoGroups(
	node plan.Node, keys []plan.ColumnID, conditions []*plan.Expr, givesEveryGroup bool,
) plan.Node {
	keySet := plan.SetOf(keys...)
	onKeys := func(c *plan.Expr) (*plan.Expr, bool) {
		return c, len(keys) > 0 && c.ReadsOnly(keySet) && props.RespectsEquality(c) && (givesEveryGroup || !c.CanFail())
	}
	passed, stuck := sift(conditions, onKeys)
	for _, c := range stuck {
		weaker, _ := sift(implied(c, keySet), onKeys)
		passed = append(passed, weaker...)
	}
	input := node.Inputs()[0]
	*input = p.push(*input, passed)
	return filter(node, stuck)
}

// pushIntoBranches gives each branch the conditions. A set operation is a fence too.
func (p *pusher) pushIntoBranches(n *plan.Union, conditions []*plan.Expr) {
	for b, branch := range n.Branches {
		sources := map[plan.ColumnID]*plan.Expr{}
		for i, id := range n.Columns {
			sources[id] = p.columns.Ref(n.Sources[b][i])
		}
		own := make([]*plan.Expr, len(conditions))
		for i, c := range conditions {
			own[i] = c.Substitute(sources)
		}
		_, fenced := branch.(*plan.Fence)
		if !fenced && len(own) > 0 && hasJoin(branch) && slices.ContainsFunc(own, failsIn(branch)) {
			branch = &plan.Fence{Input: branch}
		}
		n.Branches[b] = p.push(branch, own)
	}
}

func (p *pusher) noteReader(ref *plan.CTERef, conditions []*plan.Expr) {
	sources := plan.Renaming{}
	for i, id := range ref.Columns {
		sources[id] = ref.CTE.Columns[ref.Positions[i]]
	}
	harmless, _ := partition(conditions, isHarmless)
	p.wanted[ref.CTE] = append(p.wanted[ref.CTE], plan.AndOf(harmless...).MapColumns(sources.Of))
}

// pushIntoWindow passes the conditions that keep or drop whole partitions, and notes
// any bound that the others put on the rank.
func (p *pusher) pushIntoWindow(n *plan.Window, conditions []*plan.Expr) plan.Node {
	if every(n.Calls, func(c plan.WindowCall) bool { return c.Func.Counts() }) {
		for _, c := range conditions {
			if top := greatestRank(n, c); top > 0 && (n.Top == 0 || top < n.Top) {
				n.Top = top
			}
		}
	}
	return p.pushIntoGroups(n, n.Partition, conditions, true)
}

// greatestRank returns a rank above which no row meets the condition, or 0.
func greatestRank(n *plan.Window, c *plan.Expr) int64 {
	comparison := c.Comparison()
	if comparison == 0 {
		return 0
	}
	ref, bound := c.Args[0], c.Args[1]
	if ref.Op != plan.Ref {
		ref, bound, comparison = bound, ref, comparison.Commuted()
	}
	ranks := ref.Op == plan.Ref && slices.ContainsFunc(n.Calls, func(call plan.WindowCall) bool {
		return call.Column == ref.Column && call.Func != function.DenseRank
	})
	if !ranks || comparison&function.Greater != 0 || bound.Op != plan.Const || !bound.Type.Kind.IsInteger() ||
		bound.Value.Word <= 0 {
		return 0
	}
	if comparison == function.Less {
		return bound.Value.Word - 1
	}
	return bound.Value.Word
}
