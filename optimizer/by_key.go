package optimizer

import (
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type byKeyOp struct {
	*plan.ByKey
	// follows says that the input is cut like the result, so that no row need move.
	follows bool
}

// chooseByKey offers the rows in the ranges of their table, so that a join with it can merge.
func (p *planner) chooseByKey(n *plan.ByKey, g goal) *relation {
	p.tables[n.Table.ID] = n.Table
	input := p.choose(n.Input, g.reading(n))
	own := input.layoutOn(plan.SetOf(n.Keys[0]))
	op := &byKeyOp{ByKey: n, follows: own.table != nil && own.buckets == 0}
	r := input.above(op, sortCost(1, 1))
	r.layout = layout{}
	if position, ok := n.Table.RangeKey(); ok && position == n.Positions[0] && n.Table.Contents.Rows > 0 {
		r.layout = layout{keys: n.Keys[:1], table: n.Table, sorted: true}
	}
	if op.follows && (r.layout.table == nil || own.rows() > r.layout.rows()) {
		r.layout, r.layout.sorted = own, true
	}
	return r
}

func (op *byKeyOp) build(p *planner, r *relation, want request) *stage {
	input := r.inputs[0]
	cut := p.cutFor(r.layout, want, input.scannedRows())
	var own request
	if op.follows {
		own = cut
	}
	s := p.build(input, own)
	in := same(s)
	switch ranged := s.properties.RangesLead(physical.Ascending(op.Keys)); {
	case cut.ranges.Pieces > 0 && (!ranged || s.properties.Partitioning.Ranges != cut.ranges):
		in = feed{
			s, physical.Link{Method: physical.Range, Order: physical.Ascending(op.Keys[:1]), Ranges: cut.ranges},
			cut.players,
		}
	case !s.properties.Together(op.Keys):
		in = p.together(s, op.Keys, nil, want)
	}
	order := append(physical.Ascending(op.Keys), op.Order...)
	if in = p.sortedPieces(in, order); in.from != s {
		in.from.decide("Upsert", 25, "the rows for %s are sorted by its key, %s", op.Table.Name.Name, p.list(op.Keys))
	}
	switch {
	case op.Repeats != plan.KeepRepeats:
		return p.add(&physical.RemoveDuplicates{
			Keys: op.Keys, Count: 1, NullsDiffer: !op.NullsMatch, Rejects: op.Repeats == plan.RejectRepeats,
			Acts: op.Acts,
		}, r.rows, in)
	case in.link.Method != physical.Same:
		return p.add(&physical.Head{Count: plan.NoLimit}, r.rows, in)
	}
	return in.from
}
