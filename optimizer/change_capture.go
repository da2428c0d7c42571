package optimizer

import (
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// comparesSnapshots reports whether a join pairs two sets of rows on a key of both
// and keeps all of them, so that each row is new, gone or a second version.
func (p *planner) comparesSnapshots(n *plan.Join) bool {
	return n.Kind == plan.FullJoin && p.memo.Of(n.Left).MatchesAtMostOnce(n.Conditions) &&
		p.memo.Of(n.Right).MatchesAtMostOnce(n.Conditions)
}

// capturesChanges reports whether the step compares snapshots that are both stored in
// the order of their key. It then streams, where a Lookup would hold one of them.
func (m *matchup) capturesChanges() bool {
	left, right := m.left.layout, m.right.layout
	return m.kind == plan.FullJoin && m.p.options.ForceJoin == AnyJoin &&
		m.p.comparesSnapshots(m.step.sides[1].attached.attached) &&
		left.sorted && right.sorted && m.suits(left, m.l) && m.suits(right, m.r) && m.alike()
}

// nameChangeCapture makes a Change Capture of a Merge that does nothing but compare snapshots.
func (op *joinOp) nameChangeCapture(p *planner, s *stage, r *relation) bool {
	merge, ok := s.Spec.(*physical.Merge)
	if !ok || !op.snapshots || len(merge.Matches) > 1 {
		return false
	}
	merge.CapturesChanges = true
	s.decide("Change Capture", 16, "%s and %s are both unique and in order of %s, so they are compared as they stream",
		r.inputs[0].name, r.inputs[1].name, p.list(merge.Matches[0].LeftKeys))
	return true
}
