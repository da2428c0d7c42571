package optimizer

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

func (p *planner) chooseJoin(n *plan.Join, g goal) *relation {
	if !reorderable(n) {
		return p.chooseLateral(n, n.Right.(*plan.Generate), g)
	}
	if n.Kind == plan.RightJoin {
		n = &plan.Join{Kind: plan.LeftJoin, Left: n.Right, Right: n.Left, Conditions: n.Conditions}
	}
	return p.chooseJoinOrder(n, g)
}

// chooseJoinOrder finds the cheapest way to compute a tree of joins.
func (p *planner) chooseJoinOrder(root plan.Node, g goal) *relation {
	search := joinSearch{joinGraph: p.newJoinGraph(root, g)}
	var parts []*subset
	for i := range search.inputs {
		parts = append(parts, search.leaf(i))
	}
	if len(parts) <= maxExhaustiveInputs && connectedPairs(parts) <= maxExhaustivePairs {
		parts = search.exhaustive(parts)
	}
	all := search.greedy(parts)
	best := slices.MinFunc(all.plans, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.defied, b.defied), cmp.Compare(search.finalCost(a), search.finalCost(b)))
	})
	return search.relation(best)
}

// joinSearch looks for the best order of a joinGraph, and the best method for each join.
//
// It is dynamic programming over subsets of the inputs, after Selinger et al. (System R), with
// bushy trees as in DPsub (Moerkotte and Neumann). The invariant is that a subset's plans are
// final before any larger subset reads them. Counting the bit sets upwards ensures that, since
// each part of a set is a smaller number than the set.
//
// A subset keeps its cheapest plan, and also the cheapest for each layout that a later join or
// grouping could use: System R's interesting orders, extended to partitioning. Its row estimate
// is made once, so its plans differ only in cost.
//
// With too many inputs or pairs it falls back on greedy operator ordering (Fegaras), which
// also makes the cross products between parts that no condition connects.
type joinSearch struct {
	*joinGraph
	// step is reused for each pair that is looked at.
	step step
}

// subset is some inputs, joined: their estimates, and the best plan for each layout
// that could be of use.
type subset struct {
	inputs, neighbours inputSet
	// attached is set if the subset is one attached input, which is not joined yet.
	attached           *joinInput
	rows, width, bytes float64
	// distinct has the number of values of each class, or 0 for one that is absent.
	distinct []float64
	plans    []*candidate
}

func (s *joinSearch) leaf(i int) *subset {
	input := s.inputs[i]
	r := input.relation
	set := &subset{
		inputs: 1 << i, neighbours: input.neighbours, rows: r.rows, width: input.width, bytes: input.bytes,
		distinct: make([]float64, len(s.classes)),
	}
	if input.attached != nil {
		set.attached = input
	}
	keys := s.goal.grouped.Intersect(r.columns)
	for _, c := range s.classes {
		if m := c.memberIn(set.inputs); m != nil {
			set.distinct[c.index] = m.distinct
			if m.expr.Op == plan.Ref {
				keys.Add(m.expr.Column)
			}
		}
	}
	set.plans = []*candidate{{subset: set, input: input, cost: r.cost, layout: r.layoutOn(keys)}}
	return set
}

// connectedPairs counts the joins that an exhaustive search would look at, at most.
func connectedPairs(leaves []*subset) (pairs int) {
	neighbours := make([]inputSet, 1<<len(leaves)) // 0 for a subset that is not connected
	for _, leaf := range leaves {
		neighbours[leaf.inputs] = leaf.neighbours
	}
	for all := inputSet(1); int(all) < len(neighbours); all++ {
		for left, right := range all.splits {
			if neighbours[left]&right != 0 && neighbours[right] != 0 {
				neighbours[all] = neighbours[left] | neighbours[right]
				pairs++
			}
		}
	}
	return pairs
}

// exhaustive plans every connected subset from every pair of its parts. It returns
// the largest subsets, which cover all inputs.
func (s *joinSearch) exhaustive(leaves []*subset) []*subset {
	subsets := make([]*subset, 1<<len(leaves))
	for _, leaf := range leaves {
		subsets[leaf.inputs] = leaf
	}
	for all := inputSet(1); int(all) < len(subsets); all++ {
		for left, right := range all.splits {
			a, b := subsets[left], subsets[right]
			if a == nil || b == nil || !s.connect(a, b, false) {
				continue
			}
			if subsets[all] == nil {
				subsets[all] = s.union()
			}
			s.weigh(subsets[all])
		}
	}
	var parts []*subset
	for left := inputSet(len(subsets) - 1); left != 0; {
		var largest inputSet
		for part := left; part != 0; part = (part - 1) & left {
			if subsets[part] != nil && bits.OnesCount64(uint64(part)) > bits.OnesCount64(uint64(largest)) {
				largest = part
			}
		}
		parts, left = append(parts, subsets[largest]), left&^largest
	}
	return parts
}

// greedy joins the pair that gives the fewest rows until one subset is left. It
// takes a cross product only when nothing else remains.
func (s *joinSearch) greedy(parts []*subset) *subset {
	for len(parts) > 1 {
		i, j, ok := s.smallestPair(parts, false)
		if !ok {
			i, j, _ = s.smallestPair(parts, true)
		}
		s.connect(parts[i], parts[j], true)
		parts[i] = s.union()
		s.weigh(parts[i])
		parts = slices.Delete(parts, j, j+1)
	}
	return parts[0]
}

func (s *joinSearch) smallestPair(parts []*subset, cross bool) (first, second int, ok bool) {
	var fewest float64
	for j, b := range parts {
		for i, a := range parts[:j] {
			if s.connect(a, b, cross) && (!ok || s.step.rows < fewest) {
				first, second, fewest, ok = i, j, s.step.rows, true
			}
		}
	}
	return first, second, ok
}

// use says what a layout could be good for among the inputs that are still to
// come. Plans whose layouts have the same use compete.
type use struct {
	key    *class
	stored bool
	sorted bool
}

func (s *joinSearch) useOf(l layout, joined inputSet) use {
	if l.keys == nil {
		return use{}
	}
	c := s.classOf[l.keys[0]]
	if s.goal.grouped.Has(l.keys[0]) || c != nil && (c.grouped || !joined.has(c.users)) {
		return use{c, l.table != nil, l.sorted}
	}
	return use{}
}

// offer keeps a copy of a plan unless one is known that is as good.
func (s *joinSearch) offer(c *candidate) {
	set := c.subset
	c.use = s.useOf(c.layout, set.inputs)
	serves := func(a, b *candidate) bool {
		return (b.use == use{} || a.use == b.use) && (a.defied < b.defied || a.defied == b.defied && a.cost <= b.cost)
	}
	for _, other := range set.plans {
		if serves(other, c) {
			return
		}
	}
	kept := *c
	set.plans = append(slices.DeleteFunc(set.plans, func(other *candidate) bool { return serves(&kept, other) }), &kept)
}

// finalCost is the cost of a whole plan, less what its layout saves a later grouping.
func (s *joinSearch) finalCost(c *candidate) float64 {
	if c.use == (use{}) {
		return c.cost
	}
	spared := costHashGroup.at(min(c.rows, s.mostGroups())) + costLink
	if c.use.sorted {
		return c.cost - c.rows*(spared-costSortedGroup)
	}
	return c.cost - c.rows*(spared-costPieceGroup)
}

// mostGroups bounds the groups of the later grouping.
func (s *joinSearch) mostGroups() float64 {
	groups := 1.0
	for id := range s.goal.grouped.All() {
		at := slices.IndexFunc(s.inputs, func(input *joinInput) bool { return input.relation.columns.Has(id) })
		if at < 0 {
			return math.Inf(1)
		}
		groups *= s.p.distinct(s.inputs[at].relation, id)
	}
	return groups
}
