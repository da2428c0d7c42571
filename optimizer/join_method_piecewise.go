package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// suits reports whether a side's layout is on keys of the step.
func (m *matchup) suits(l layout, side int) bool {
	return l.keys != nil && !slices.ContainsFunc(l.keys, func(c plan.ColumnID) bool { return m.keyOn(c, side) < 0 })
}

// alike reports whether both sides' layouts cut the same keys in the same way.
func (m *matchup) alike() bool {
	a, b := m.left.layout, m.right.layout
	if (a.table == nil) != (b.table == nil) ||
		a.table != nil && a.table.Contents.Layout.Method != b.table.Contents.Layout.Method {
		return false
	}
	return slices.EqualFunc(a.keys, b.keys, func(x, y plan.ColumnID) bool { return m.keyOn(x, m.l) == m.keyOn(y, m.r) })
}

// weighPiecewise offers a Join, and a Merge if it needs no sort or is forced.
func (m *matchup) weighPiecewise() {
	left, right := m.left.layout, m.right.layout
	stays := [2]bool{m.suits(left, m.l), m.suits(right, m.r)}
	if stays[0] && stays[1] && !m.alike() {
		stays = [2]bool{m.left.rows >= m.right.rows, m.left.rows < m.right.rows}
	}
	cut, lead := m.cutOf(stays)
	sameBuckets := left.buckets == right.buckets
	sorted := [2]bool{stays[0] && left.sorted, stays[1] && right.sorted}
	method := UseJoin
	forced := m.p.options.ForceJoin
	if forced == UseMerge || forced != UseJoin && sorted[0] && sorted[1] && sameBuckets {
		method = UseMerge
	}
	if m.step.keys[lead].nullsMatch {
		method = UseJoin
	}

	c := m.begin(method)
	c.cut, c.stays, c.lead = cut, stays, lead
	c.layout = m.layoutAfter(&c, sorted)
	c.cost += costPiecewise
	if stays[0] {
		m.filterLeft(&c, true)
	}
	perRow := [2]float64{costJoinLeft, costJoinRight}
	if method == UseMerge {
		perRow = [2]float64{costMergeLeft, costMergeRight}
	}
	for side, from := range [2]*candidate{m.left, m.right} {
		if !stays[side] {
			perRow[side] += m.p.linkCost(1, from.width+float64(len(m.step.keys)))
		}
		if method == UseMerge && !sorted[side] {
			perRow[side] += sortCost(1, from.width)
		}
	}
	c.leftCost = m.left.rows * c.thinning * perRow[0]
	c.rightCost = m.right.rows * (perRow[1] + costHeldColumn*m.right.width)
	m.end(&c)
}

// cutOf returns the layout that both sides will have, and the key that leads it.
func (m *matchup) cutOf(stays [2]bool) (cut layout, lead int) {
	left, right := m.left.layout, m.right.layout
	switch {
	case stays[0] && stays[1]:
		cut = left
		if right.rows() > left.rows() {
			cut.table = right.table
		}
		cut.buckets = min(left.buckets, right.buckets)
		return cut, m.keyOn(left.keys[0], m.l)
	case stays[0]:
		return left, m.keyOn(left.keys[0], m.l)
	case stays[1]:
		return right, m.keyOn(right.keys[0], m.r)
	}
	for i, key := range m.step.keys {
		if key.values > m.step.keys[lead].values {
			lead = i
		}
	}
	return layout{}, lead
}

// layoutAfter returns the layout of a Join's or Merge's rows: that of the side whose
// keys are never made null.
func (m *matchup) layoutAfter(c *candidate, sorted [2]bool) layout {
	if m.kind == plan.FullJoin {
		return layout{}
	}
	side, stepSide, from := 0, m.l, m.left
	if physical.GivesRightAlone(m.kind) {
		side, stepSide, from = 1, m.r, m.right
	}
	l := c.cut
	l.sorted = sorted[side] && m.kind != plan.RightJoin && l.buckets == from.layout.buckets
	if c.stays[side] {
		l.keys = from.layout.keys
		return l
	}
	key := m.step.keys[c.lead].classes[stepSide].memberIn(from.inputs).expr
	if key.Op != plan.Ref || len(l.keys) > 1 {
		return layout{}
	}
	l.keys = []plan.ColumnID{key.Column}
	return l
}
