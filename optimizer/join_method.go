package optimizer

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// candidate is one way to compute a subset: an input, or a join of two candidates.
type candidate struct {
	*subset
	input       *joinInput
	left, right *candidate
	method      JoinMethod
	// lead is the key that is merged, sought or partitioned on.
	lead int
	// cut is the layout that a Join or Merge works in, and stays says which sides have it.
	cut   layout
	stays [2]bool
	// filters has a bit for each key that is worth passing to the left side's scans,
	// and thinning is the share of rows that the best of them leaves.
	filters  uint64
	thinning float64

	// cost is the whole cost. Of the join's own, leftCost grows with the left rows
	// and rightCost with the right ones.
	cost, leftCost, rightCost float64
	// defied counts the joins that are not of the forced kind.
	defied int
	layout layout
	use    use
}

// flipped returns the kind that does the same with its sides swapped.
func flipped(kind plan.JoinKind) (plan.JoinKind, bool) {
	switch kind {
	case plan.InnerJoin, plan.FullJoin:
		return kind, true
	case plan.LeftJoin:
		return plan.RightJoin, true
	case plan.SemiJoin:
		return plan.RightSemiJoin, true
	case plan.AntiJoin:
		return plan.RightAntiJoin, true
	}
	return kind, false
}

// matchup is a step with its sides chosen, and a plan for each.
type matchup struct {
	*joinSearch
	kind plan.JoinKind
	// l and r say which of the step's sides are left and right.
	l, r        int
	left, right *candidate
	result      *subset
}

// weigh offers every way to do s.step as a plan for the result.
func (s *joinSearch) weigh(result *subset) {
	m := matchup{joinSearch: s, kind: s.step.kind, l: 0, r: 1, result: result}
	m.weighPlans()
	if kind, ok := flipped(m.kind); ok {
		m.kind, m.l, m.r = kind, 1, 0
		m.weighPlans()
	}
}

func (m *matchup) weighPlans() {
	for _, m.left = range m.step.sides[m.l].plans {
		for _, m.right = range m.step.sides[m.r].plans {
			m.weighLookup()
			if len(m.step.keys) > 0 {
				m.weighSparse()
				m.weighPiecewise()
			}
		}
	}
}

// begin returns a candidate with the cost of its inputs.
func (m *matchup) begin(method JoinMethod) candidate {
	c := candidate{
		subset: m.result, left: m.left, right: m.right, method: method, thinning: 1,
		cost: m.left.cost + m.right.cost, defied: m.left.defied + m.right.defied,
	}
	if forced := m.p.options.ForceJoin; forced != AnyJoin && forced != method {
		c.defied++
	}
	return c
}

// end adds the costs that every method has, and offers the candidate.
func (m *matchup) end(c *candidate) {
	st := &m.step
	c.leftCost += st.matched * costOutput * m.result.width
	if len(st.keys) > 0 {
		c.leftCost += st.pairs * costExpression * float64(len(st.conditions))
	}
	c.cost += c.leftCost + c.rightCost
	m.offer(c)
}

// heldBytes returns the memory that a Lookup would take.
func (m *matchup) heldBytes() float64 {
	return m.right.rows * (indexBytes + m.right.bytes + 8*float64(len(m.step.keys)))
}

func (m *matchup) fits() bool {
	return m.p.options.Memory == 0 || m.heldBytes() <= float64(m.p.options.Memory)
}

func (m *matchup) weighLookup() {
	keys, held := m.step.keys, m.right.rows
	if len(keys) > 0 && (!m.fits() || m.capturesChanges() || m.p.hosts > 0 && physical.GivesRightAlone(m.kind)) {
		return
	}
	c := m.begin(UseLookup)
	if !physical.GivesRightAlone(m.kind) {
		c.layout = m.left.layout
	}
	index, probe := held*costHashIndex.at(held), costHashProbe.at(held)
	slots := 1.0
	for _, key := range keys {
		slots *= m.p.span(key.classes[m.r].memberIn(m.right.inputs).expr)
	}
	switch {
	case len(keys) == 0:
		index, probe = m.keylessCosts()
	case suitsArray(slots, held):
		index, probe = held*costArrayIndex.at(slots/slotsForEntry)+slots*costArraySlot, costArrayProbe.at(slots)
	}
	// While one player indexes the reference, the others wait.
	c.rightCost = held*(costGather+costHeldColumn*m.right.width) + index*float64(len(m.p.options.Nodes))
	// Each host needs a copy of its own.
	c.rightCost += m.p.linkCost(held, m.right.width) * float64(m.p.hosts) / 2
	if values := m.rightKeyValues(); len(keys) > 0 && held > 2*values {
		c.rightCost += held * costRegroup.at(held) * float64(len(m.p.options.Nodes))
	}
	m.filterLeft(&c, false)
	c.leftCost = m.left.rows*c.thinning*probe + m.step.matched*m.right.width*costFetch.at(held)
	m.end(&c)
}

// rightKeyValues returns how many different keys the right rows may have.
func (m *matchup) rightKeyValues() float64 {
	values := 1.0
	for _, key := range m.step.keys {
		values *= m.step.sides[m.r].distinct[key.classes[m.r].index]
	}
	return values
}

// keylessCosts returns the cost of indexing the right rows of a match without keys, and that of each left row.
func (m *matchup) keylessCosts() (index, probe float64) {
	if attached := m.step.sides[1].attached; attached != nil {
		if _, ok := keySides(attached.attached.Test); ok {
			return 0, costPair
		}
	}
	var right plan.ColumnSet
	for rest := m.right.inputs; rest != 0; rest &= rest - 1 {
		right = right.Union(m.inputs[rest.first()].columns)
	}
	held, s := m.right.rows, m.p.findSearch(expressions(m.step.conditions), right, false)
	index = float64(len(s.alternatives)) * held * costHashIndex.at(held)
	if s.low != nil || s.high != nil {
		index = sortCost(held, 2)
	}
	return index, max(held*s.share, min(held, 1)) * costPair
}

// weighSparse offers a Sparse Lookup by each key that the right side's source can seek.
func (m *matchup) weighSparse() {
	if m.right.input == nil || physical.GivesRightAlone(m.kind) {
		return
	}
	scan, ok := m.right.input.relation.op.(*scanOp)
	// A stored table has no layout here if its key has too few values to be worth seeking.
	if !ok || scan.planned.Seek == nil || scan.table != nil && m.right.layout.table == nil {
		return
	}
	computed := func(key stepKey) bool { return m.right.streaming(key.classes[m.r]).Op != plan.Ref }
	if volatile(scan.conditions) || volatile(scan.residual) {
		return
	}
	if slices.ContainsFunc(m.step.keys, computed) || m.marksByComputedKey() {
		return
	}
	for lead, key := range m.step.keys {
		if key.nullsMatch {
			continue
		}
		seek := m.p.seek(scan, m.right.streaming(key.classes[m.r]).Column, m.left.streaming(key.classes[m.l]).Type)
		if seek == nil || seek.ReadsAll && m.p.options.ForceJoin != UseSparseLookup {
			continue
		}
		c := m.begin(UseSparseLookup)
		c.lead, c.layout = lead, m.left.layout
		c.cost += seek.Cost.Start - m.right.cost
		read := m.left.rows * cmp.Or(seek.RowsPerKey, scan.scanned/key.values)
		c.leftCost = m.left.rows*seek.KeyCost +
			read*(seek.Cost.Row+costJoinRight+(seek.Cost.Word+costHeldColumn)*m.right.width)
		m.end(&c)
	}
}

// seek asks a scan's source how it would fetch rows by a column. It returns nil if it cannot.
func (p *planner) seek(scan *scanOp, key plan.ColumnID, keys column.Type) *source.Seek {
	if p.failure != nil {
		return nil
	}
	seek, err := scan.planned.Seek(key, keys)
	p.failure = err
	return seek
}

// marksByComputedKey reports whether the step is a mark join whose test would become a key that
// the right side has to compute. A sparse lookup has no stage on that side.
func (m *matchup) marksByComputedKey() bool {
	input := m.step.sides[1].attached
	if input == nil {
		return false
	}
	var op joinOp
	op.setMark(input.attached, m.right.input.relation.columns)
	return len(op.keys) > 0 && op.keys[0].right.Op != plan.Ref
}

// keyOn returns the step's key whose given side is equal to a column, or -1.
func (m *matchup) keyOn(c plan.ColumnID, side int) int {
	class := m.classOf[c]
	return slices.IndexFunc(m.step.keys, func(key stepKey) bool { return key.classes[side] == class })
}

func expressions(predicates []*predicate) []*plan.Expr {
	var exprs []*plan.Expr
	for _, pr := range predicates {
		exprs = append(exprs, pr.expr)
	}
	return exprs
}
