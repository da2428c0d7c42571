package optimizer

import (
	"fmt"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// buildPiecewise builds a Join or a Merge.
func (op *joinOp) buildPiecewise(p *planner, r *relation, want request) *stage {
	work := op.work
	for side, input := range r.inputs {
		work = max(work, input.rows)
		if op.stays[side] {
			work = max(work, input.scannedRows())
		}
	}
	cut := p.cutFor(op.cut, want, work)
	var sides [2]*stage
	for side, input := range r.inputs {
		var own request
		if op.stays[side] {
			own = cut
		}
		sides[side] = p.build(input, own)
	}
	m, leftStage, rightStage := op.match(p, sides[0], sides[1])
	left, right := op.coPartition(p, &m, leftStage, rightStage, cut.players)

	method := op.method
	if method == UseMerge && p.options.ForceJoin == UseMerge {
		left = p.sortedPieces(left, physical.Ascending(m.LeftKeys[:1]))
		right = p.sortedPieces(right, physical.Ascending(m.RightKeys[:1]))
	}
	if !physical.Mergeable(left.properties(), right.properties(), &m) {
		method = UseJoin
	}
	s := p.addMatch(r, method, m, left, right)
	if !op.nameChangeCapture(p, s, r) {
		op.explain(p, s, r, method, &m, left.link, right.link)
	}
	return s
}

// coPartition brings rows that could match into pieces of the same number. It moves
// as few as it can (R18).
func (op *joinOp) coPartition(p *planner, m *physical.Match, l, r *stage, players int) (left, right feed) {
	if l.Partitions == r.Partitions && physical.CoPartitioned(l.properties, r.properties, m) {
		return same(l), same(r)
	}
	if players == 1 {
		return collectedNaturally(l), collectedNaturally(r)
	}
	leftKeys, rightKeys := m.LeftKeys[:m.PlainKeys()], m.RightKeys[:m.PlainKeys()]
	onLeft, onRight := l.properties.PartitionedBy(leftKeys), r.properties.PartitionedBy(rightKeys)
	if onLeft != nil && (op.stays[0] || onRight == nil) {
		return same(l), feed{r, l.properties.Partitioning.Link(pick(rightKeys, onLeft)), l.Partitions}
	}
	// Later stages are more likely to share one key than all of them.
	if op.keys[0].distinct >= float64(keysForPlayer*players) {
		leftKeys, rightKeys = leftKeys[:1], rightKeys[:1]
	}
	var heavy []column.Value
	copyLeft := false
	for side, keys := range [][]plan.ColumnID{leftKeys, rightKeys} {
		if heavy == nil && len(keys) == 1 && physical.MayCopyHeavy(m.Kind, side == 1) &&
			column.KeyIsValue(p.columns.Type(keys[0])) {
			heavy, copyLeft = p.heavyValues(keys[0], heavyShare), side == 1
		}
	}
	if onRight != nil && heavy == nil {
		return feed{l, r.properties.Partitioning.Link(pick(m.LeftKeys, onRight)), r.Partitions}, same(r)
	}
	rows := max(l.Rows, r.Rows)
	left, right = hashed(l, leftKeys, rows, players), hashed(r, rightKeys, rows, players)
	if heavy != nil {
		left.link.Heavy, right.link.Heavy, left.link.CopyHeavy, right.link.CopyHeavy = heavy, heavy, copyLeft, !copyLeft
	}
	return left, right
}

func (op *joinOp) explain(
	p *planner, s *stage, r *relation, method JoinMethod, m *physical.Match, left, right physical.Link,
) {
	a, b := r.inputs[0], r.inputs[1]
	sides := fmt.Sprintf("%s, %s, and %s, %s,", a.name, countRows(a.rows), b.name, countRows(b.rows))
	key := p.list(m.LeftKeys[:1])
	if method == UseMerge {
		s.decide("Merge", 16, "%s are both in order of %s, so each range of keys is matched by itself, %s",
			sides, key, mergeIndex(p, m))
		return
	}
	reason := "costs less than a Lookup"
	switch {
	case p.options.ForceJoin == UseJoin:
		reason = "was asked for"
	case op.method == UseMerge:
		reason = "stands in for a Merge, because a side does not arrive in that order"
	case !op.fits:
		reason = "needs less memory than a Lookup, which would not fit"
	}
	s.decide("Join", 15, "%s are joined piece by piece on %s, which %s", sides, key, reason)
	for side, link := range []physical.Link{left, right} {
		if link.Method == physical.Same && !s.Sequential() {
			s.decide("No repartition", 18, "the rows of %s are partitioned by the join's key already",
				r.inputs[side].name)
		}
	}
	if left.Heavy != nil {
		s.decide("Skew", 6, "%s of %s would fill a partition, so those rows are dealt to all and their matches copied",
			count(float64(len(left.Heavy)), "value"), key)
	}
}

// mergeIndex says how a Merge finds a row's matches. The executor looks at each range's keys to decide.
func mergeIndex(p *planner, m *physical.Match) string {
	switch {
	case len(m.RightKeys) > 1 || m.NullsMatch != nil || m.NullAware:
		return "through an array if they are dense and else a hash table"
	case p.columns.Type(m.RightKeys[0]).IsOrdinal():
		return "through an array if they are dense and else by walking both sides"
	}
	return "by walking both sides"
}
