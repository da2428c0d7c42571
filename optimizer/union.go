package optimizer

import (
	"math"
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type unionOp struct{ *plan.Union }

func (p *planner) chooseUnion(n *plan.Union) *relation {
	r := &relation{op: &unionOp{n}, columns: plan.SetOf(n.Columns...), name: "a union"}
	for b, branch := range n.Branches {
		input := p.choose(branch, goal{needed: plan.SetOf(n.Sources[b]...)})
		r.inputs = append(r.inputs, input)
		r.rows += input.rows
		r.cost += input.cost
	}
	for i, c := range n.Columns {
		f := p.statsOf(c)
		f.bounded, f.low, f.high = true, math.Inf(1), math.Inf(-1)
		for b, input := range r.inputs {
			source := p.statsOf(n.Sources[b][i])
			f.distinct += p.distinct(input, n.Sources[b][i])
			f.bounded, f.low, f.high = f.bounded && source.bounded, min(f.low, source.low), max(f.high, source.high)
		}
		f.distinct = min(f.distinct, f.span())
	}
	return r
}

func (op *unionOp) build(p *planner, r *relation, want request) *stage {
	spec := &physical.Funnel{Sources: slices.Clone(op.Sources)}
	players := max(p.playersFor(r.rows), want.players)
	// One player must take the branches in turn if their side effects could interleave.
	if plan.HasExpr(op.Union, (*plan.Expr).HasEffects) {
		players, want = 1, request{natural: true}
	}
	branches := make([]*stage, len(r.inputs))
	merges := true
	for b, input := range r.inputs {
		order := op.branchOrder(b, want.order)
		branches[b] = p.build(input, request{players: players, order: order, natural: want.natural})
		merges = merges && order != nil && branches[b].inTotalOrder(order)
	}
	reason := "take turns as their rows are ready"
	switch {
	case merges:
		spec.Mode, spec.Order, players = physical.SortFunnel, want.order, 1
		reason = "are each in order already, so they are merged and not sorted"
	case want.natural && len(want.order) == 0:
		spec.Mode, reason = physical.Sequence, "follow each other, as they were written"
	}
	s := &stage{Stage: physical.Stage{Partitions: players, Output: op.Columns}, natural: spec.Mode == physical.Sequence}
	for _, branch := range branches {
		s.attach(dealt(branch, players))
	}
	s.decide("Funnel", 22, "%d inputs %s", len(branches), reason)
	return p.replace(s, spec, r.rows)
}

// branchOrder restates an order in the columns of one branch, or returns nil.
func (op *unionOp) branchOrder(b int, order []plan.SortKey) []plan.SortKey {
	var restated []plan.SortKey
	for _, key := range order {
		i := slices.Index(op.Columns, key.Column)
		if i < 0 {
			return nil
		}
		restated = append(restated, plan.SortKey{Column: op.Sources[b][i], Direction: key.Direction})
	}
	return restated
}
