package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

const (
	// maxShortlist is the longest list that a Shortlist keeps for one key.
	maxShortlist = 1 << 16
	// shortlistShare is about how many rows pass a Shortlist for each that is wanted.
	shortlistShare = 8
)

type windowOp struct{ *plan.Window }

func (p *planner) chooseWindow(n *plan.Window, g goal) *relation {
	keys := plan.SetOf(n.Partition...)
	input := p.choose(n.Input, goal{needed: g.reading(n).needed, grouped: keys})
	r := input.above(&windowOp{n}, costCall*float64(len(n.Calls)))
	r.columns = r.columns.Union(n.Defined())
	r.cost += sortCost(input.rows, 1)
	r.layout = input.layoutOn(keys)
	r.layout.sorted = r.layout.sorted && len(n.Partition) == 1
	return r
}

func (op *windowOp) build(p *planner, r *relation, want request) *stage {
	input := r.inputs[0]
	var in feed
	if len(op.Partition) == 0 {
		in = p.inOrder(op.shortlisted(p, input, p.build(input, p.towards(input, op.fullOrder()))), op.fullOrder(), 0)
	} else {
		cut := p.cutFor(r.layout, want, input.scannedRows())
		if p.fillsBuckets(p.groups(input, op.Partition)) {
			cut.grouped = op.Partition
		}
		in = op.partitioned(p, op.shortlisted(p, input, p.build(input, cut)), want)
	}
	return p.add(&physical.Window{Partition: op.Partition, Order: op.Order, Calls: op.Calls}, in.from.Rows, in)
}

// fullOrder is the order in which the Window takes each partition's rows.
func (op *windowOp) fullOrder() []plan.SortKey { return thenBy(slices.Clip(op.Order), op.Ties) }

// partitioned makes the rows of each partition adjacent and puts them in order.
func (op *windowOp) partitioned(p *planner, s *stage, want request) feed {
	in := p.together(s, op.Partition, nil, want)
	if len(op.fullOrder()) == 0 && slices.ContainsFunc(op.Calls, func(c plan.WindowCall) bool { return c.SeesTies() }) {
		in = inNaturalOrder(in)
	}
	have := in.properties()
	if have.SortedWithin(op.Partition, op.fullOrder()) {
		s.decide("No sort", 18, "the rows are in the order of the window by %s already", p.list(op.Partition))
		return in
	}
	preferred := have.Order
	if len(preferred) == 0 {
		preferred = want.order
	}
	return p.sortedPieces(in, thenBy(groupOrder(op.Partition, preferred), op.fullOrder()))
}

// shortlisted drops most of the rows that rank too low, before they are moved or sorted.
func (op *windowOp) shortlisted(p *planner, input *relation, s *stage) *stage {
	if !p.enabled(shortlists) || op.Top == 0 || op.Top > maxShortlist || len(op.Order) == 0 ||
		s.properties.SortedWithin(op.Partition, op.Order) {
		return s
	}
	wanted := float64(op.Top) * p.groups(input, op.Partition)
	if 4*wanted > s.Rows && !p.options.ForceParallel {
		return s
	}
	spec := &physical.Shortlist{Keys: op.Partition, By: op.Order[0], Count: op.Top}
	listed := p.add(spec, min(s.Rows, shortlistShare*wanted), same(s))
	listed.decide("Shortlist", 17,
		"rows that cannot rank among the first %d are dropped before they are sorted", op.Top)
	return listed
}
