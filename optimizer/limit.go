package optimizer

import (
	"math"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type limitOp struct{ *plan.Limit }

func (p *planner) chooseLimit(n *plan.Limit, g goal) *relation {
	per := plan.SetOf(n.Per...)
	input := pushLimit(p.choose(n.Input, goal{needed: g.reading(n).needed, grouped: per}), n)
	r := input.above(&limitOp{n}, 0)
	if len(n.Order)+len(n.Per) > 0 {
		r.cost += sortCost(input.rows, 1)
	}
	if n.Count != plan.NoLimit {
		r.rows = max(min(r.rows, float64(n.Count)*p.groups(input, n.Per)), 1)
	}
	r.layout = input.layoutOn(per)
	r.layout.sorted = false
	return r
}

func (op *limitOp) build(p *planner, r *relation, want request) *stage {
	if len(op.Per) > 0 {
		return op.buildPerKey(p, r, want)
	}
	var top int64
	if op.Count != plan.NoLimit && op.Offset <= math.MaxInt64-op.Count {
		top = max(op.Offset+op.Count, 1)
	}
	s := p.build(r.inputs[0], request{order: op.Order, natural: true})
	return p.add(&physical.Head{Offset: op.Offset, Count: op.Count}, r.rows, p.inOrder(s, op.Order, top))
}

func (op *limitOp) buildPerKey(p *planner, r *relation, want request) *stage {
	input := r.inputs[0]
	in := p.together(p.build(input, p.cutFor(r.layout, want, input.scannedRows())), op.Per, nil, want)
	order := thenBy(groupOrder(op.Per, op.Order), op.Order)
	if op.Offset == 0 && op.Count == 1 && in.properties().Sorted(order) < len(order) {
		s := p.sort(in, physical.Sort{Order: order, Unique: len(op.Per)})
		s.Rows = r.rows
		return s
	}
	s := p.add(&physical.RemoveDuplicates{Keys: op.Per, Offset: op.Offset, Count: op.Count}, r.rows,
		p.sortedPieces(in, order))
	s.decide("Remove Duplicates", 19, "rows with equal %s are adjacent, so each is kept or dropped as it passes",
		p.list(op.Per))
	return s
}
