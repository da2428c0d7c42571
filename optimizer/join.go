package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// joinOp matches a left relation, which streams, with a right one, which is held.
type joinOp struct {
	kind   plan.JoinKind
	method JoinMethod
	// keys has the leading key first, and a null-aware one last.
	keys       []joinKey
	conditions []*plan.Expr
	mark       plan.ColumnID
	test       *plan.Expr
	nullAware  bool
	// snapshots says that the join compares two sets of rows on their key.
	snapshots bool
	// cut and stays are as in a candidate.
	cut   layout
	stays [2]bool
	// fits says that the right side would fit in memory, and work is the number of
	// rows or pairs that the left side's players will see.
	fits bool
	work float64
	// groupRows is how many right rows have the same keys.
	groupRows float64
}

type joinKey struct {
	left, right *plan.Expr
	nullsMatch  bool
	// distinct is the number of values that both sides have, and kept the share of
	// left rows that have one.
	distinct, kept float64
	// filters says that passing the right keys to the left side's scans would pay.
	filters bool
}

// relation turns a candidate into a relation.
func (s *joinSearch) relation(c *candidate) *relation {
	if c.input != nil {
		return c.input.relation
	}
	left, right := s.relation(c.left), s.relation(c.right)
	s.connect(c.left.subset, c.right.subset, true)
	st := &s.step
	m := matchup{joinSearch: s, kind: st.kind, l: 0, r: 1, left: c.left, right: c.right}
	if st.sides[0] != c.left.subset {
		m.kind, _ = flipped(st.kind)
		m.l, m.r = 1, 0
	}
	op := &joinOp{
		kind: m.kind, method: c.method, keys: m.joinKeys(c), conditions: expressions(st.conditions),
		cut: c.cut, stays: c.stays, fits: m.fits(), work: max(st.pairs, left.rows),
		groupRows: right.rows / m.rightKeyValues(),
	}
	if input := st.sides[1].attached; input != nil {
		op.setMark(input.attached, right.columns)
		op.snapshots = s.p.comparesSnapshots(input.attached)
	}
	r := &relation{
		op: op, inputs: []*relation{left, right}, columns: op.kind.Output(left.columns, right.columns, op.mark),
		name: joinedName(left.name, right.name), rows: st.matched, cost: c.cost, layout: c.layout,
		equal: op.equal(left, right),
	}
	return s.p.filtered(r, expressions(st.after))
}

func (m *matchup) joinKeys(c *candidate) []joinKey {
	keys := make([]joinKey, len(m.step.keys))
	for i := range keys {
		key := &m.step.keys[i]
		left, right := key.classes[m.l], key.classes[m.r]
		keys[i] = joinKey{
			left: m.left.streaming(left), right: m.right.streaming(right), nullsMatch: key.nullsMatch,
			distinct: min(m.left.distinct[left.index], m.right.distinct[right.index]),
			kept:     m.step.kept(key, m.l), filters: c.filters>>i&1 != 0,
		}
	}
	if len(keys) > 0 {
		keys[0], keys[c.lead] = keys[c.lead], keys[0]
	}
	return keys
}

// streaming returns the member of a class that is cheapest to read: one that
// streams, and so need not be fetched from a reference.
func (c *candidate) streaming(key *class) *plan.Expr {
	for c.input == nil && c.left.inputs&key.inputs != 0 {
		c = c.left
	}
	return key.memberIn(c.inputs).expr
}

// setMark takes over a mark join's test, as a null-aware key if it is an equality.
func (op *joinOp) setMark(n *plan.Join, right plan.ColumnSet) {
	op.mark, op.test = n.Mark, n.Test
	sides, ok := keySides(n.Test)
	if !ok || n.Test.Op == plan.NotDistinct {
		return
	}
	for first := range 2 {
		if l, r := sides[first], sides[1-first]; !l.ReadsAny(right) && r.ReadsOnly(right) {
			op.keys = append(op.keys, joinKey{left: l, right: r, kept: 1})
			op.test, op.nullAware = nil, true
			return
		}
	}
}

// equal returns the columns that agree in every row of the join.
func (op *joinOp) equal(left, right *relation) plan.Equivalences {
	switch {
	case op.kind == plan.FullJoin:
		return nil
	case physical.GivesRightAlone(op.kind):
		return right.equal
	case op.kind != plan.InnerJoin:
		return left.equal
	}
	equal := left.equal.Beside(right.equal)
	for _, key := range op.keys {
		if key.left.Op == plan.Ref && key.right.Op == plan.Ref {
			equal = equal.With(key.left.Column, key.right.Column)
		}
	}
	return equal
}

func (op *joinOp) build(p *planner, r *relation, want request) *stage {
	p.adviseLayout(r, op)
	switch op.method {
	case UseLookup:
		return op.buildLookup(p, r, want)
	case UseSparseLookup:
		return op.buildSparse(p, r, want)
	}
	return op.buildPiecewise(p, r, want)
}

// match returns the join's match, and the stages that give its keys on each side.
func (op *joinOp) match(p *planner, left, right *stage) (m physical.Match, _, _ *stage) {
	m = physical.Match{Kind: op.kind, Conditions: op.conditions, Mark: op.mark, Test: op.test, NullAware: op.nullAware}
	var leftKeys, rightKeys []*plan.Expr
	var nullsMatch []bool
	for _, key := range op.keys {
		leftKeys = append(leftKeys, key.left)
		rightKeys = append(rightKeys, key.right)
		nullsMatch = append(nullsMatch, key.nullsMatch)
	}
	if slices.Contains(nullsMatch, true) {
		m.NullsMatch = nullsMatch
	}
	left, m.LeftKeys = p.materialize(left, leftKeys)
	right, m.RightKeys = p.materialize(right, rightKeys)
	if right != nil {
		left, right = op.addSearch(p, &m, left, right)
	}
	return m, left, right
}

// builtJoin is what a stage remembers of one of its matches.
type builtJoin struct {
	*joinOp
	// rightName names the right side; the rest describes the rows before the match.
	rightName      string
	leftProperties physical.Properties
}

// addMatch adds a match: to the stage on its left if that is of the same kind, and
// else to a new one.
func (p *planner) addMatch(r *relation, method JoinMethod, m physical.Match, left, right feed) *stage {
	built := builtJoin{r.op.(*joinOp), r.inputs[1].name, left.properties()}
	s := left.from
	earlier := physical.MatchesOf(s.Spec)
	alone := matchSpec(method, []physical.Match{m})
	if earlier != nil && s.Spec.Kind() == alone.Kind() && left.link.Method == physical.Same &&
		!physical.GivesRightAlone(earlier[len(earlier)-1].Kind) {
		s.attach(right)
		p.replace(s, matchSpec(method, append(earlier, m)), r.rows)
	} else {
		s = p.add(alone, r.rows, left, right)
	}
	s.joins = append(s.joins, built)
	return s
}

func matchSpec(method JoinMethod, matches []physical.Match) physical.Spec {
	switch method {
	case UseJoin:
		return &physical.Join{Matches: matches}
	case UseMerge:
		return &physical.Merge{Matches: matches}
	}
	return &physical.Lookup{Matches: matches}
}
